//! How `bip158 audit` reads.

use filterlab_lab::leak::audit::bip158::{Audit, Prediction, Recovered, SingledOutScript};
use filterlab_lab::leak::client::Defence;

use super::exposure::fetched;
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, count, counted};

impl Present for Audit {
    fn document(&self) -> Document {
        let fetches = &self.fetches;
        let blocks = words::origin(self.origin, &counted(fetches.block_count, "Bitcoin block"));
        let mut document = Document::default();
        let is_scored = self.prediction.is_some();
        let either_side = Table::of(
            "wallet_or_counterparty",
            "The wallet's, or those of someone who deals with it",
            &self.wallet_or_counterparty,
        );
        let scored = Table::of("score", "", [self].into_iter().filter(|_| is_scored))
            .rate("exposure", "Named", |audit| audit.exposure)
            .rate("precision", "Right", |audit| audit.precision);
        let opening = [Some(answer(self)), marks(self)].into_iter().flatten();
        let prediction = self.prediction.as_ref().map(|one| predicted(one, self));
        let input = [blocks, fetched(fetches)].into_iter().chain(prediction);
        let suspected = "Suspected, with too low a score to be named";
        document
            .paragraph(Vec::from_iter(opening).join(" "))
            .paragraph(Vec::from_iter(input).join(" "))
            .table(scored_scripts("recovered", "", &self.recovered, is_scored))
            .table(scored_scripts("suspects", suspected, &self.suspects, is_scored))
            .table(with_truth(scripts(either_side, |row| row), |row| row, is_scored))
            .table(scored.showing(0))
            .list(caveats(self));
        document
    }
}

fn answer(audit: &Audit) -> String {
    let (seen, blocks) = (audit.fetches.fetched_blocks, audit.fetches.block_count);
    let suspected = match audit.suspects.len() as u64 {
        0 => String::new(),
        suspects => format!(", and suspects {}", counted(suspects, "other")),
    };
    match audit.recovered.len() as u64 {
        _ if seen == 0 => "With no fetch to go by, this attacker names no script.".into(),
        _ if seen == blocks => {
            "The client fetched every block given, so these blocks single out no \
                                script. Give the blocks that it passed over too."
                .into()
        }
        _ if audit.defence.implies_every_block(seen, blocks) => format!(
            "No attack was run: if each of {} is asked for this many blocks, the client fetches them \
             all. List only what one server saw, or lower --peers if this one saw more than its share.",
            counted(audit.defence.peers, "peer")
        ),
        0 if !audit.wallet_or_counterparty.is_empty() => format!(
            "This attacker names no script{suspected}. The fetches do single out {}, but do not show \
             whether the wallet or someone who deals with it is the owner.",
            counted(audit.wallet_or_counterparty.len() as u64, "script")
        ),
        0 => format!(
            "This attacker names no script{suspected}. That is not safety: a longer history, or \
             amounts and script types, could."
        ),
        named => {
            format!(
                "This attacker names {} as probably the wallet's{suspected}.",
                counted(named, "script")
            )
        }
    }
}

/// How the answer compares with the user's wallet, if there is one.
fn marks(audit: &Audit) -> Option<String> {
    let watched = counted(audit.prediction.as_ref()?.watched_scripts, "script");
    let Some(exposure) = audit.exposure else {
        return Some(format!(
            "Your wallet has {watched} and none is in these blocks, so check the file and --derive."
        ));
    };
    let own = counted(exposure.trials, "script");
    Some(match audit.precision {
        None => format!("Your wallet has {own} in these blocks."),
        Some(precision) => format!(
            "It is right about {} of {}, and so exposes {} of the {own} that your wallet has in these blocks.",
            count(precision.hits),
            count(precision.trials),
            words::percent(exposure.rate),
        ),
    })
}

fn predicted(prediction: &Prediction, audit: &Audit) -> String {
    const SHOWN: usize = 5;
    let by_chance = match prediction.false_matches {
        0 => String::new(),
        blocks => format!(" ({} by chance)", count(blocks)),
    };
    let matching = format!(
        "The {} of your wallet match the filters of {}{by_chance}",
        counted(prediction.watched_scripts, "script"),
        counted(prediction.matching_blocks, "block"),
    );
    let difference = |blocks: &[String], what: &str| {
        let more = if blocks.len() > SHOWN { " and more" } else { "" };
        let examples = blocks[..blocks.len().min(SHOWN)].join(", ");
        let number = count(blocks.len() as u64);
        (!blocks.is_empty()).then(|| format!("{number} {what} ({examples}{more})"))
    };
    let differences = [
        difference(&prediction.matched_but_not_fetched, "matched without being fetched"),
        difference(&prediction.fetched_but_not_matched, "fetched without matching"),
    ];
    let differences = Vec::from_iter(differences.into_iter().flatten()).join(", and ");
    match &*differences {
        "" => format!("{matching}, which is exactly what the client fetched."),
        _ if audit.defence != Defence::NONE => {
            format!("{matching}. Its defence shows in the difference: {differences}.")
        }
        _ => format!(
            "{matching}. That is not what the client fetched: {differences}. Check that the file and \
             --derive give just the scripts that it watches."
        ),
    }
}

fn scripts<Row>(
    table: TableBuilder<Row>,
    singled: fn(&Row) -> &SingledOutScript,
) -> TableBuilder<Row> {
    table.column("script", "", |row| &*singled(row).script).column("address", "Address", |row| {
        match singled(row) {
            SingledOutScript { address: Some(address), .. } => Cell::from(&**address),
            SingledOutScript { script, .. } => Cell::from("").worded(format!("({script})")),
        }
    })
}

fn with_truth<Row>(
    table: TableBuilder<Row>,
    singled: fn(&Row) -> &SingledOutScript,
    shown: bool,
) -> Table {
    let table = table.column("in_wallet", "In your wallet", |row| singled(row).in_wallet);
    Table::from(table.showing(60)).with_column_if(shown, "in_wallet")
}

fn scored_scripts(name: &'static str, title: &str, rows: &[Recovered], is_scored: bool) -> Table {
    let table = scripts(Table::of(name, title, rows), |row| &row.singled)
        // An inference is never certain, even where the arithmetic rounds to one.
        .column("score", "Score", |row| {
            Cell::Number(row.score).worded(words::number(row.score.min(0.999)))
        })
        .column("method", "Method", |row| Cell::name(row.method));
    with_truth(table, |row| &row.singled, is_scored)
}

fn caveats(audit: &Audit) -> impl Iterator<Item = String> {
    let peers = match audit.defence.peers {
        1 => "It takes the client to have tested every block given, and to have fetched all its matches from this \
              server. If not, set --blocks or --peers, or it will rule out the wallet's own scripts."
            .into(),
        peers => format!("It takes this server to be one of {} that do not collude.", counted(peers, "peer")),
    };
    [
        Some(format!(
            "Of {}, {} are in a fetched block and not ruled out. It names the top \
             scripts while their mean score is at least 0.9. Scores are not calibrated probabilities.",
            counted(audit.scripts, "script"),
            count(audit.remaining_scripts),
        )),
        (!audit.wallet_or_counterparty.is_empty()).then(|| {
            "Fetches single out transactions, and each has a payer and a payee. Someone who deals only with \
             the wallet, as a test chain's faucet does, leaves the same trail as the wallet itself."
                .into()
        }),
        (audit.fetches_without_cover > 0).then(|| {
            format!(
                "Only one script is left to explain {} of the fetches. If the client also fetches blocks that \
                 hold nothing of its own, such a script is named wrongly.",
                count(audit.fetches_without_cover)
            )
        }),
        Some(peers),
        (audit.gaps > 0).then(|| {
            format!("The blocks are not one run: {}. Coins cannot be followed across those.", counted(audit.gaps, "gap"))
        }),
        (audit.unknown_spent_scripts > 0).then(|| {
            format!("Unknown, and so beyond naming: {}.", counted(audit.unknown_spent_scripts, "spent script"))
        }),
    ]
    .into_iter()
    .flatten()
}
