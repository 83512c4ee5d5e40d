//! The sentences and tables of a scan.

use super::phrases::{self, size};
use super::watched;
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_check::bip158::scan::{Heights, Match, Scanned};

impl Listed for Match {
    const KEY: &str = "matches";

    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![table("matches", "Matching blocks", rows)]
    }
}

impl PresentRows for Scanned {
    type Row = Match;

    fn document(&self, rows: &Listing<Match>) -> Document {
        let mut document = Document::default();
        let alone = self.filters - self.blocks_at_hand;
        let blocks = words::counted(self.blocks_at_hand, "Bitcoin block");
        let mut opening = match (self.blocks_at_hand, words::counted(alone, "saved filter")) {
            (0, filters) => words::origin(self.origin, &filters),
            _ if alone == 0 => words::origin(self.origin, &blocks),
            (_, filters) => format!("{} And {filters} alone.", words::origin(self.origin, &blocks)),
        };
        opening += &format!(" The wallet has {}.", words::counted(self.wallet_scripts, "script"));
        document.paragraph(opening).table(rows.table(0));
        let wrong = "Blocks of the wallet's that their saved filters, being wrong, do not match";
        document.table(table("missed", wrong, &self.missed));
        let disputed = "Blocks that seem to spend from the wallet, which their saved filters deny";
        document.table(table("disputed", disputed, &self.disputed));
        watched::describe(self, &mut document);
        let points = [
            Some(found(self)),
            heights(self),
            stale(self),
            Some(download(self)),
            Some(false_matches(self)),
            phrases::prevouts(self.prevouts),
            wrong_filters(self),
        ];
        document.list(points.into_iter().flatten());
        document
    }
}

fn table(name: &'static str, title: &str, rows: &[Match]) -> Table {
    Table::of(name, title, rows)
        .column("hash", "", |row| row.hash.to_string())
        .column("height", "Block", |row| phrases::block_cell(row.height, row.hash))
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
    let with = |relevant| scan.matched.get(&relevant).copied().unwrap_or(0);
    let kinds =
        [(Some(true), "real"), (Some(false), "false"), (None, "that this input cannot confirm")];
    let kinds = kinds.into_iter().filter(|&(relevant, _)| with(relevant) > 0);
    let kinds: Vec<_> =
        kinds.map(|(of, word)| format!("{} {word}", words::count(with(of)))).collect();
    let (matches, filters) =
        (words::count(scan.matched.values().sum()), words::counted(scan.filters, "filter"));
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
    let first = scan.wrong_filters.first()?;
    Some(format!(
        "Wrong, or another block's: {}. That of block {} lacks {} among the block's own outputs; \
         `bip158 verify` tells more.",
        words::counted(scan.wrong_filters.len() as u64, "saved filter"),
        phrases::block_name(first.height, first.hash),
        words::counted(first.missing_count, "script")
    ))
}
