//! The sentences and tables of BIP158's leak.

use filterlab_lab::leak::client::Defence;
use filterlab_lab::leak::score::ExposureAfter;
use filterlab_lab::leak::study::bip158::{
    Attack, AttackScore, Bounds, ClientRow, FetchLeak, Leak, Reuse, Row,
};

use super::{bip158_clients, exposure, user};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, bytes, mean, number, percent};

impl Present for Leak {
    fn document(&self) -> Document {
        let mut document = self.fetches.as_ref().map(Present::document).unwrap_or_default();
        let rows_shown = if self.bounds.consecutive { 0 } else { 20 };
        document.paragraph(bound(&self.bounds)).table(
            Table::of("bounds", "", &self.bounds.blocks)
                .column("height", "Height", |block| block.height.map(Cell::Id))
                .column("hash", "", |block| block.hash.to_string())
                .column("scripts", "Scripts", |block| block.scripts)
                .column("shared_with_previous", "Shared with the block above", |block| {
                    block.shared_with_previous
                })
                .showing(rows_shown),
        );
        if self.fetches.is_none() {
            document.paragraph(
                "The attack on a wallet's fetches needs consecutive blocks, and these are not. Record some \
                 with `filterlab record bitcoin --blocks A:B`, or add `--simulate` to generate a week like them.",
            );
        }
        document
    }
}

impl Present for FetchLeak {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document
            .paragraph(answer(self))
            .table(summary(self))
            .table(bip158_clients::all(self))
            .table(bip158_clients::side_by_side(self))
            .table(attacks(self))
            .table(over_time(self))
            .list(findings(self));
        document
    }
}

fn answer(fetches: &FetchLeak) -> String {
    let is_only = |first: &&ClientRow| {
        fetches.clients.iter().all(|one| one.policy.client == first.policy.client)
    };
    let program = fetches.clients.first().filter(is_only).map(|client| client.policy);
    let defence = program.map_or(Defence::NONE, |program| program.defence);
    let learnt = fetches.rows.iter().find(|row| row.defence == defence).map(|row| {
        let span = words::span(row.learnt.at_end.days);
        let short = if row.learnt.is_telling() { "" } else { " These blocks are too few to tell." };
        let asks = program.map_or("It has one peer".into(), |program| format!("It runs {}, which asks {}", program.name, program.asks));
        let whole = fetches.wallet_transactions.zip(fetches.habits).filter(|_| matches!(row.reuse, Reuse::None | Reuse::Always));
        let user = whole.map(|([fewest, most], habits)| {
            let transactions = words::counted_range(fewest.into(), most.into(), "transaction");
            format!(" Each wallet has {transactions}, {}. {asks}.", user::habits(habits))
        });
        let user = user.or(program.map(|_| format!(" {asks}."))).unwrap_or_default();
        match exposure::share_of(&row.learnt, &format!("the addresses of {}", whose(row.reuse))) {
            Some(share) => format!(" After {span} of that, it names {share}.{user}{short}"),
            None => " None of your wallet's scripts is in these blocks, so its fetches are all false ones.".into(),
        }
    });
    format!(
        "A BIP158 wallet fetches the blocks whose filter matches it, and the server sees which.{}",
        learnt.unwrap_or_default()
    )
}

pub(super) fn whose(reuse: Reuse) -> &'static str {
    match reuse {
        Reuse::None => "wallets that never reuse one",
        Reuse::Some => "wallets whose addresses are each in 3 to 5 blocks",
        Reuse::Heavy => "wallets whose addresses are each in 6 to 20 blocks",
        Reuse::Always => "wallets that keep to one",
        Reuse::Supplied => "your wallet",
    }
}

fn chain(fetches: &FetchLeak) -> String {
    let blocks = match &fetches.model {
        Some(model) => exposure::generated(model),
        None => words::origin(
            fetches.origin,
            &words::counted(fetches.blocks, "consecutive Bitcoin block"),
        ),
    };
    let shape = fetches.shape.map(|shape| {
        format!(
            " A block has {} transactions of {} inputs and {} outputs. Of the inputs, {} spend a coin of their own \
             block and {} one of an earlier block of the run.",
            number(shape.transactions_per_block),
            number(shape.inputs_per_transaction),
            number(shape.outputs_per_transaction),
            percent(shape.spent_from_same_block),
            percent(shape.spent_from_earlier_block),
        )
    });
    let wallets = match (fetches.rows.first(), fetches.wallet_transactions) {
        (Some(row @ Row { reuse: Reuse::Supplied, .. }), _) => {
            format!("Each row is your wallet, with {} on that chain.", words::counted(row.addresses, "address"))
        }
        (_, Some([fewest, most])) => format!(
            "Wallets that never or always reuse an address are whole wallets of that chain, with {}. Each {}. The others \
             are samples of its addresses.",
            words::counted_range(fewest.into(), most.into(), "transaction"),
            fetches.habits.map(user::habits).unwrap_or_default(),
        ),
        _ => "The wallets are samples of those addresses, with a guess at which output is change. Give --wallet \
              for a real one."
            .into(),
    };
    format!("{blocks}{} {wallets}", shape.unwrap_or_default())
}

pub fn defence_name(defence: Defence) -> String {
    match defence {
        Defence::NONE => "none".into(),
        Defence { peers, peers_asked: asked @ 2.., .. } => format!("{asked} of {peers} peers"),
        Defence { peers: peers @ 2.., .. } => words::counted(peers, "peer"),
        Defence { range_blocks: blocks @ 2.., .. } => format!("ranges of {blocks}"),
        _ => format!("{} a fetch", words::counted(defence.decoy_fetches, "decoy")),
    }
}

fn reuse_name(reuse: Reuse) -> Cell {
    Cell::name(reuse).worded(match reuse {
        Reuse::None => "never",
        Reuse::Some => "3-5 blocks",
        Reuse::Heavy => "6-20 blocks",
        Reuse::Always => "always",
        Reuse::Supplied => "yours",
    })
}

fn setting<Line>(table: TableBuilder<Line>, row: fn(&Line) -> &Row) -> TableBuilder<Line> {
    table
        .column("address_reuse", "Reuse", |line| reuse_name(row(line).reuse))
        .column("decoy_fetches", "", |line| row(line).defence.decoy_fetches)
        .column("peers", "", |line| row(line).defence.peers)
        .column("defence", "Defence", |line| defence_name(row(line).defence))
}

fn summary(fetches: &FetchLeak) -> Table {
    let title = "The share of a wallet's addresses that the server names (95% intervals)";
    setting(Table::of("fetches", title, &fetches.rows), |row| row)
        .mean("fetched_blocks", "Fetched", number, |row| row.fetched_blocks)
        .brief()
        .mean("bytes_a_day", "A day", bytes, |row| row.bytes_a_day)
        .brief()
        .rate("elimination_recall", "", |row| row.score(Attack::Elimination)?.recall)
        .mean("elimination_anonymity_set", "", number, |row| {
            row.score(Attack::Elimination)?.anonymity_set
        })
        .rate("likely_precision", "", |row| row.score(Attack::Likely)?.precision)
        .rate("likely_recall", "", |row| row.score(Attack::Likely)?.recall)
        .column("range_blocks", "", |row| row.defence.range_blocks)
        .column("wallets", "Wallets", |row| row.wallets)
        .rate("exposure", "Named", |row| row.score(Attack::Named)?.recall)
        .rate("precision", "Right", |row| row.score(Attack::Named)?.precision)
        .brief()
        .column("days_to_name_half", "Half named", |row| exposure::half_named(&row.learnt))
        .column("peers_asked", "", |row| row.defence.peers_asked)
        .into()
}

fn over_time(fetches: &FetchLeak) -> Table {
    let lines: Vec<(&Row, &ExposureAfter)> = fetches
        .rows
        .iter()
        .flat_map(|row| row.learnt.points.iter().map(move |after| (row, after)))
        .collect();
    let table = setting(Table::of("exposure", "", &lines), |line| line.0).column(
        "range_blocks",
        "",
        |line| line.0.defence.range_blocks,
    );
    exposure::columns(table, |line| line.1).showing(0).into()
}

fn attacks(fetches: &FetchLeak) -> Table {
    let lines: Vec<(&Row, &AttackScore)> = fetches
        .rows
        .iter()
        .flat_map(|row| row.attacks.iter().map(move |score| (row, score)))
        .collect();
    setting(Table::of("attacks", "", &lines), |line| line.0)
        .column("attack", "Attack", |line| Cell::name(line.1.attack))
        .mean("returned", "Returned", number, |line| line.1.returned)
        .brief()
        .rate("precision", "Precision", |line| line.1.precision)
        .rate("recall", "Recall", |line| line.1.recall)
        .mean("anonymity_set", "Anonymity set", number, |line| line.1.anonymity_set)
        .brief()
        .column("range_blocks", "", |line| line.0.defence.range_blocks)
        .showing(0)
        .into()
}

fn findings(fetches: &FetchLeak) -> Vec<String> {
    let kinds = fetches.rows.chunk_by(|a, b| a.reuse == b.reuse);
    let assumed = "The server knows the defence, and peers do not collude: together they would see every fetch. \
        Naming none is this attacker's limit, not safety. Its scores are not calibrated.";
    let tables = "`--table exposure` follows each row over time, `--table attacks` has each method apart, and \
        `--table clients` says where each program's policy was read. `--sweep users` varies the user.";
    let electrum = format!(
        "A wallet that asks an Electrum server tells it every address. Derived from the sizes of the protocol's \
         messages, it downloads only {} a day.",
        bytes(fetches.electrum_bytes_a_day)
    );
    let fetches_most = |row: &Row| {
        row.defence == Defence::NONE
            && row.fetched_blocks.is_some_and(|fetched| 2.0 * fetched.mean > fetches.blocks as f64)
    };
    let short = fetches.rows.iter().any(fetches_most).then(|| {
"Some wallets fetch most of these blocks, which leaves little to rule out: the run is too short to \
         show their leak.".into()
});
    let controls = fetches.rows.iter().filter_map(|row| row.learnt.null_control.as_ref());
    let control = exposure::null_controls(controls, "clients that fetch as many blocks at random").or(Some(
        "Too few of these blocks hold several new addresses to check the attacker on fetches made at random.".into(),
    ));
    let findings = kinds
        .filter_map(best_defence)
        .chain(short)
        .chain([electrum, chain(fetches)])
        .chain(control);
    findings.chain([assumed.into(), tables.into()]).collect()
}

/// For one kind of wallet, the defence that surely hides some addresses and does most for its bytes.
fn best_defence(rows: &[Row]) -> Option<String> {
    let plain = rows.iter().find(|row| row.defence == Defence::NONE)?;
    let leak = plain.learnt.at_end.exposure?;
    let gain = |row: &Row| {
        let left = row.learnt.at_end.exposure.filter(|left| left.high < leak.low)?;
        let extra = (row.bytes_a_day?.mean - plain.bytes_a_day?.mean).max(0.0);
        Some(((leak.rate - left.rate) / extra.max(1.0), left))
    };
    let gains = rows.iter().filter_map(|row| Some((row, gain(row)?)));
    let (row, (_, left)) = gains.rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    Some(format!(
        "For {}, the defence that does most for its bytes is \"{}\": {} named in place of {}.",
        whose(plain.reuse),
        defence_name(row.defence),
        words::rate(&left),
        words::rate(&leak),
    ))
}

fn bound(bounds: &Bounds) -> String {
    format!(
        "{}{} A block holds {} scripts on average, which is the most cover that one fetch can have. If the server \
         knew that two fetches were for one address, only the scripts that both blocks share would be left.",
        words::origin(bounds.origin, &words::counted(bounds.blocks.len() as u64, "Bitcoin block")),
        if bounds.approximate { " Approximate: some spent scripts are unknown." } else { "" },
        mean(bounds.scripts_per_block, number),
    )
}
