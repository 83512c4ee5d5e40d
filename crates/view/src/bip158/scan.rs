//! The sentences and tables of a scan.

use super::phrases::{self, size};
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
        let scripts = words::counted(scan.wallet_scripts, "script");
        document.paragraph(holdings::answer(self));
        document.paragraph(format!("{} The wallet has {scripts}.", input(scan)));
        // Beside a balance the matches are only the way there, and over mainnet nearly all false.
        let balanced_at = self.holdings.balance_sats.and(self.holdings.last_block);
        let matches = rows.table(0);
        document.table(if balanced_at.is_some() {
            Table { rows_shown: 0, ..matches }
        } else {
            matches
        });
        for table in holdings::tables(self) {
            document.table(table);
        }
        let wrong = "Blocks of the wallet's that their filters, being wrong, hide";
        document.table(table("missed", wrong, &scan.missed));
        let disputed = "Blocks that seem to spend from the wallet, which their saved filters deny";
        document.table(table("disputed", disputed, &scan.disputed));
        watched::describe(scan, self.holdings.birthday, &mut document);
        let points = [
            Some(
                found(scan)
                    + if balanced_at.is_some() { " `--table matches` lists them." } else { "" },
            ),
            heights(scan),
            balanced_at.map(|last| format!("Its last block is {}.", last.hash)),
            stale(scan),
            Some(download(scan)),
            Some(false_matches(scan)),
            phrases::prevouts(scan.prevouts),
            wrong_filters(scan),
        ];
        document.list(points.into_iter().flatten());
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
        _ => format!("{} And {alone} alone.", words::origin(scan.origin, &blocks)),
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
        .column("block_bytes", "Bytes", |row| row.block_bytes)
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
    let kinds = [
        (real, "real"),
        (false_positives, "false"),
        (unconfirmed, "that this input cannot confirm"),
    ];
    let kinds = kinds.into_iter().filter(|&(count, _)| count > 0);
    let kinds: Vec<_> =
        kinds.map(|(count, word)| format!("{} {word}", words::count(count))).collect();
    let (matches, filters) =
        (words::count(scan.matched.total()), words::counted(scan.filters, "filter"));
    match kinds.is_empty() {
        true => format!("0 of {filters} matched."),
        false => format!("{matches} of {filters} matched: {}.", kinds.join(", ")),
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
             that are not at hand."
        );
    };
    let mut sentence = format!(
        "A light client would download {}: {filters} of filters and {blocks} of blocks, {} of \
         that for false matches.",
        size(total),
        size(scan.false_block_bytes)
    );
    if scan.blocks_at_hand == scan.filters {
        sentence += &format!(" All the blocks come to {}.", size(scan.block_bytes));
    }
    sentence
}

fn false_matches(scan: &Scanned) -> String {
    let counted = scan.fp_measured.map(|rate| {
        let (hits, trials) = (words::count(rate.hits), words::count(rate.trials));
        format!("; counted here, {hits} of {trials}, {}", words::rate_with_interval(&rate))
    });
    format!(
        "A block with nothing of the wallet's matches with a derived chance of {}{}.",
        words::percent(scan.predicted_fp),
        counted.unwrap_or_default()
    )
}

fn stale(scan: &Scanned) -> Option<String> {
    let left_out = match scan.stale_filters? {
        0 => String::new(),
        count => format!("Left out as stale: {}. ", words::counted(count, "filter")),
    };
    let unplaced = match scan.filters_without_height {
        0 => String::new(),
        count => format!(
            "The height is unknown for {}, and a node's index also keeps blocks that a reorg \
             undid. --headers up to the node's tip tells them apart.",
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
        "Wrong, or another block's: {}. That of block {} lacks {} among the block's own outputs; \
         `bip158 verify` tells more.",
        words::counted(scan.wrong_filters.len() as u64, "filter"),
        phrases::block_name(first.height, first.hash),
        words::counted(first.missing_count, "script")
    ))
}
