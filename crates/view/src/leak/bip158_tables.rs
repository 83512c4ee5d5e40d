//! The tables of `leak bip158` that have a row for each defence, and their keys.

use filterlab_experiment::Tally;
use filterlab_lab::leak::client::Defence;
use filterlab_lab::leak::score::ExposureAfter;
use filterlab_lab::leak::study::bip158::{Attack, AttackScore, FetchLeak, Reuse, Row};

use super::bip158::kinds;
use super::{exposure, sentences};
use crate::document::{Cell, Table, TableBuilder};
use crate::words::{self, bytes, number};

/// A defence in a few words, such as `2 peers`.
pub fn defence_name(defence: Defence) -> String {
    match defence {
        Defence::NONE => "none".into(),
        Defence { peers, peers_asked: asked @ 2.., .. } => format!("{asked} of {peers} peers"),
        Defence { peers: peers @ 2.., .. } => words::counted(peers, "peer"),
        Defence { range_blocks: blocks @ 2.., .. } => format!("ranges of {blocks}"),
        _ => format!("{} a fetch", words::counted(defence.decoy_fetches, "decoy")),
    }
}

fn reuse_name(reuse: Reuse) -> &'static str {
    match reuse {
        Reuse::None => "never",
        Reuse::Some => "3-5 blocks",
        Reuse::Heavy => "6-20 blocks",
        Reuse::Always => "always",
        Reuse::Supplied => "yours",
    }
}

/// Adds the columns that say which row a line is about.
fn setting<Line>(table: TableBuilder<Line>, row: fn(&Line) -> &Row) -> TableBuilder<Line> {
    table
        .column("address_reuse", "Address reuse", |line| {
            Cell::name(row(line).reuse).worded(reuse_name(row(line).reuse))
        })
        .column("decoy_fetches", "", |line| row(line).defence.decoy_fetches)
        .column("peers", "", |line| row(line).defence.peers)
        .column("defence", "Defence", |line| defence_name(row(line).defence))
}

/// A line for each kind of wallet under each defence.
pub(super) fn rows(fetches: &FetchLeak) -> Table {
    let title = "The share of a wallet's addresses that the server works out, or \"names\"";
    let table = setting(Table::of("fetches", title, &fetches.rows), |row| row)
        .mean("fetched_blocks", "Blocks fetched", number, |row| row.fetched_blocks)
        .brief()
        .mean("bytes_a_day", "Download a day", bytes, |row| row.bytes_a_day)
        .brief()
        .rate("elimination_recall", "", |row| row.score(Attack::Elimination)?.recall)
        .mean("elimination_anonymity_set", "", number, |row| {
            row.score(Attack::Elimination)?.anonymity_set
        })
        .rate("likely_precision", "", |row| row.score(Attack::Likely)?.precision)
        .rate("likely_recall", "", |row| row.score(Attack::Likely)?.recall)
        .column("range_blocks", "", |row| row.defence.range_blocks)
        .column("wallets", "Wallets", |row| row.wallets)
        .rate("exposure", "Addresses named", |row| row.score(Attack::Named)?.recall)
        .rate("precision", "Names that are right", |row| row.score(Attack::Named)?.precision)
        .brief()
        .column("days_to_name_half", "Time until half is named", |row| {
            exposure::half_named(&row.learnt)
        })
        .column("peers_asked", "", |row| row.defence.peers_asked);
    Table::from(table).with_column_if(kinds(fetches).count() > 1, "address_reuse")
}

/// The same in brief: a line for each defence, and a column for each kind of wallet.
pub(super) fn by_kind(fetches: &FetchLeak) -> Table {
    let title =
        "The share of a wallet's addresses that the server works out, by how the wallet uses them";
    let first = kinds(fetches).next().unwrap_or_default();
    let mut table = Table::of(Table::UNNAMED, title, first)
        .column("defence", "Defence", |row| defence_name(row.defence))
        // A share can read "none" too.
        .worded(|row| (row.defence == Defence::NONE).then(|| "no defence".into()));
    for of_kind in kinds(fetches) {
        let heading = match of_kind[0].reuse {
            Reuse::None => "Never reused",
            Reuse::Some => "Reused in 3-5 blocks",
            Reuse::Heavy => "Reused in 6-20 blocks",
            Reuse::Always => "Always the same",
            Reuse::Supplied => "Yours",
        };
        table = table.column("exposure", heading, |line| {
            let named =
                of_kind.iter().find(|row| row.defence == line.defence)?.learnt.at_end.exposure?;
            Some(Cell::Percent(named.rate).worded(exposure::share(&named)))
        });
    }
    table.mean("bytes_a_day", "Download a day", bytes, |row| row.bytes_a_day).brief().into()
}

/// The key to [`rows`].
pub(super) fn key_to_rows(fetches: &FetchLeak) -> impl Iterator<Item = String> {
    let ends = fetches.rows.iter().map(|row| row.learnt.at_end);
    let rates = ends.flat_map(|end| [end.exposure, end.precision]).flatten();
    exposure::brackets(rates).into_iter().chain(defences(fetches))
}

/// The key to [`by_kind`]. That table has no room for intervals, so this says how wide they are.
pub(super) fn key_by_kind(fetches: &FetchLeak) -> impl Iterator<Item = String> {
    let wallets = || fetches.rows.iter().map(|row| row.wallets);
    let named = fetches.rows.iter().filter_map(|row| row.learnt.at_end.exposure);
    let reach = named.map(|named| exposure::reach(&named));
    let right = fetches.rows.iter().filter_map(|row| Some(row.learnt.at_end.precision?.tally()));
    let right = right.sum::<Tally>().rate().map(|right| {
        format!(
            " Over the whole table, {} of the server's answers are right.",
            exposure::share(&right)
        )
    });
    let columns = format!(
        "Each share is of {}, and the least certain could be off by {:.0} percentage points (95% \
         confidence).{} The download is that of the first kind of wallet.",
        words::counted_range(wallets().min().unwrap_or(0), wallets().max().unwrap_or(0), "wallet"),
        100.0 * reach.fold(0.0, f64::max),
        right.unwrap_or_default(),
    );
    [columns].into_iter().chain(defences(fetches))
}

/// What each defence in the table is, and what is assumed of the server.
fn defences(fetches: &FetchLeak) -> impl Iterator<Item = String> {
    let has = |is_it: fn(Defence) -> bool| fetches.rows.iter().any(|row| is_it(row.defence));
    let meanings = sentences([
        has(|one| one.decoy_fetches > 0).then_some("A decoy is a random block that is fetched as cover."),
        has(|one| one.range_blocks > 1)
            .then_some("With ranges, the wallet fetches a whole run of blocks for each one that it needs."),
        has(|one| one.peers > 1).then_some(
            "With several peers, the wallet picks at random whom to ask for each block, and the server is one of \
             them. The peers are assumed not to share what they see.",
        ),
        has(|one| one.peers_asked > 1)
            .then_some("Where a row gives two numbers, the wallet asks that many of its peers for each block."),
    ]);
    let limits =
        "The server knows the defence. Where it names none, a better attacker still might.";
    let is_sampled = |row: &Row| matches!(row.reuse, Reuse::Some | Reuse::Heavy);
    let samples = sentences([fetches.rows.iter().any(is_sampled).then_some(
        "The wallets that reuse an address in some blocks are made of unrelated addresses. A real wallet \
         spends from one of its addresses to another, and the server follows that trail. These leave no \
         trail, so a lower share for them does not show that reuse is safer.",
    )]);
    [meanings, samples, limits.into()].into_iter().filter(|point| !point.is_empty())
}

/// A line for each row and each time at which the server attacked, which only `--table` shows.
pub(super) fn over_time(fetches: &FetchLeak) -> Table {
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

/// A line for each row and each of the server's methods, which only `--table` shows.
pub(super) fn attacks(fetches: &FetchLeak) -> Table {
    let lines: Vec<(&Row, &AttackScore)> = fetches
        .rows
        .iter()
        .flat_map(|row| row.attacks.iter().map(move |score| (row, score)))
        .collect();
    setting(Table::of("attacks", "", &lines), |line| line.0)
        .column("attack", "Attack", |line| Cell::name(line.1.attack))
        .mean("returned", "Addresses returned", number, |line| line.1.returned)
        .brief()
        .rate("precision", "Share of those that are right", |line| line.1.precision)
        .rate("recall", "Share of the wallet's found", |line| line.1.recall)
        .mean("anonymity_set", "Returned for each right one", number, |line| line.1.anonymity_set)
        .brief()
        .column("range_blocks", "", |line| line.0.defence.range_blocks)
        .showing(0)
        .into()
}
