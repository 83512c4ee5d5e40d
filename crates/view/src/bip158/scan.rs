//! The sentences and tables of a scan.

use super::phrases::{self, size, so_many_are};
use super::{holdings, watched};
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_chain::Origin;
use filterlab_check::bip158::scan::{Heights, Match, MatchCounts, Scanned, WalletScan};

impl Listed for Match {
    const KEY: &str = "matches";

    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![table("matches", "Matching blocks", rows)]
    }
}

impl PresentRows for WalletScan {
    type Row = Match;

    fn document(&self, rows: &Listing<Match>) -> Document {
        let (mut document, scan) = (Document::default(), &self.scan);
        document.paragraph(holdings::answer(self));
        let coverage = [Some(input(scan)), heights(scan), Some(watched::summary(scan))];
        document.paragraph(Vec::from_iter(coverage.into_iter().flatten()).join(" "));

        // The coins support a balance. Without one, the matches say where to look next.
        let [coins, immature, transactions] = holdings::tables(self);
        let balanced_at = self.holdings.balance_sats.and(self.holdings.last_block);
        if let Some(last) = balanced_at {
            document.details("the matching blocks", |details| {
                details.paragraph(format!("The balance is that of block {}.", last.hash));
                details.paragraph(found(scan)).table(rows.table(0));
            });
            document.table(coins);
        } else {
            document.paragraph(found(scan)).table(rows.table(0));
            document.details("the unspent outputs", |details| {
                details.table(coins);
            });
        }
        document.details("the transactions", |details| {
            details.table(immature).table(transactions);
        });

        let wrong = "Blocks in which a wrong filter hides something of the wallet's";
        document.table(table("missed", wrong, &scan.missed));
        let disputed = "Blocks that seem to spend from the wallet, though their filters say no";
        document.table(table("disputed", disputed, &scan.disputed));
        let (prevouts, in_doubt) =
            (phrases::prevouts(scan.prevouts), phrases::are_in_doubt(scan.prevouts));
        let caveats = [
            wrong_filters(scan),
            watched::limits(scan, self.holdings.birthday),
            stale(scan),
            prevouts.clone().filter(|_| in_doubt),
        ];
        document.list(caveats.into_iter().flatten());

        document.details("the addresses watched", |details| watched::describe(scan, details));
        document.details("what a light client would download", |details| {
            let points = [download(scan), false_matches(scan)];
            details.list(points.into_iter().chain(prevouts.filter(|_| !in_doubt)));
        });
        document
    }
}

fn input(scan: &Scanned) -> String {
    let alone = words::counted(scan.filters - scan.blocks_at_hand, "saved filter");
    let blocks = words::counted(scan.blocks_at_hand, "Bitcoin block");
    match scan.blocks_at_hand {
        _ if scan.origin == Origin::Node => {
            format!("From the node: {} and {blocks}.", words::counted(scan.filters, "filter"))
        }
        0 => words::origin(scan.origin, &alone),
        at_hand if at_hand == scan.filters => words::origin(scan.origin, &blocks),
        _ => {
            let filters = words::counted(scan.filters - scan.blocks_at_hand, "other block");
            format!(
                "{} There are only saved filters for {filters}.",
                words::origin(scan.origin, &blocks)
            )
        }
    }
}

pub(super) fn table(name: &'static str, title: &str, rows: &[Match]) -> Table {
    Table::of(name, title, rows)
        .column("height", "Block", |row| row.height.map(Cell::Id))
        .column("hash", "Hash", |row| row.hash.to_string())
        .column("relevant", "Match", |row| {
            let word = row.relevant.map_or("unknown", |real| if real { "real" } else { "false" });
            Cell::from(row.relevant).worded(if row.derived {
                format!("{word} (derived)")
            } else {
                word.into()
            })
        })
        .column("approximate", "", |row| row.approximate)
        .column("block_bytes", "Block bytes", |row| row.block_bytes)
        .column("scripts", "Wallet's scripts", |row| {
            let names: Vec<_> = row.scripts.iter().map(phrases::script_name).collect();
            let all = Cell::from(names.join(" "));
            match &names[..] {
                [first, others @ ..] if !others.is_empty() => {
                    all.worded(format!("{first} and {} more", words::count(others.len() as u64)))
                }
                _ => all,
            }
        })
        .column("derived", "", |row| row.derived)
        .into()
}

fn found(scan: &Scanned) -> String {
    let MatchCounts { real, false_positives, unconfirmed } = scan.matched;
    let (matches, filters) =
        (words::count(scan.matched.total()), words::counted(scan.filters, "filter"));
    let matched = format!("{matches} of {filters} matched the wallet.");
    let kinds = [
        so_many_are(real, "real"),
        so_many_are(false_positives, "false"),
        so_many_are(unconfirmed, "unknown"),
    ];
    let kinds = words::listed(kinds.into_iter().flatten());
    let why = match unconfirmed {
        0 => "",
        _ => " A match is unknown if the input lacks its block, or a script that the block spends.",
    };
    match kinds.is_empty() {
        true => matched,
        false => {
            format!("{matched} A filter can match by chance, and of these matches {kinds}.{why}")
        }
    }
}

fn download(scan: &Scanned) -> String {
    let (filters, blocks) = (size(scan.filter_bytes), size(scan.matched_block_bytes));
    let Some(total) = scan.download_bytes else {
        let known = if scan.matched_block_bytes > 0 {
            format!(", {blocks} of blocks")
        } else {
            String::new()
        };
        return format!(
            "A light client would download {filters} of filters{known} and the matching blocks \
             that are not in the input."
        );
    };
    let mut sentence = format!(
        "A light client would download {}: {filters} of filters and {blocks} of blocks. False \
         matches account for {} of that.",
        size(total),
        size(scan.false_block_bytes)
    );
    if scan.blocks_at_hand == scan.filters {
        sentence += &format!(" Downloading every block would take {}.", size(scan.block_bytes));
    }
    sentence
}

fn false_matches(scan: &Scanned) -> String {
    let counted = scan.fp_measured.map(|rate| {
        let (hits, trials) = (words::count(rate.hits), words::count(rate.trials));
        format!(" Here, {hits} of {trials} such blocks did.")
    });
    format!(
        "By BIP158's formula, a block that holds nothing of this wallet's matches with a chance of \
         {}.{}",
        words::percent(scan.predicted_fp),
        counted.unwrap_or_default()
    )
}

fn stale(scan: &Scanned) -> Option<String> {
    let left_out = match scan.stale_filters? {
        0 => String::new(),
        count => format!(
            "The scan left out {} whose block a reorg undid. ",
            words::counted(count, "filter")
        ),
    };
    let unplaced = match scan.filters_without_height {
        0 => String::new(),
        count => format!(
            "The height is unknown for {}. A node's index also keeps the filters of blocks that a \
             reorg undid, and only --headers for the whole chain can tell those apart.",
            words::counted(count, "filter")
        ),
    };
    Some((left_out + &unplaced).trim_end().to_owned()).filter(|text| !text.is_empty())
}

pub(super) fn heights(scan: &Scanned) -> Option<String> {
    let &Heights { first, last, missing, .. } = scan.heights.as_ref()?;
    Some(match missing {
        _ if first == last => format!("The scan covers height {first}."),
        0 => format!("The scan covers every height from {first} to {last}."),
        _ => format!(
            "The scan covers heights {first} to {last}, with {} missing in between.",
            words::count(missing)
        ),
    })
}

/// The warning about filters that their blocks show to be wrong, if there are any.
pub fn wrong_filters(scan: &Scanned) -> Option<String> {
    let Some(first) = scan.wrong_filters.first() else {
        let hidden = scan.missed.first()?;
        let block = phrases::block_name(hidden.height, hidden.hash);
        return Some(format!(
            "The filter of block {block} is wrong: it lacks a script of the wallet's that the block \
             spends."
        ));
    };
    Some(format!(
        "The scan met {} that must be wrong, or another block's. The filter of block {} lacks {} \
         among the block's own outputs. `bip158 verify` tells more.",
        words::counted(scan.wrong_filters.len() as u64, "filter"),
        phrases::block_name(first.height, first.hash),
        words::counted(first.missing_count, "script")
    ))
}
