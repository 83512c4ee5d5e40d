//! The sentences and the table of a restore's cost.

use filterlab_check::bip158::restore::{Cost, Fetches, Restore};

use super::phrases::{self, size};
use super::{scan, watched};
use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for Restore {
    fn document(&self) -> Document {
        let mut document = Document::default();
        if let Some(failure) = missed(self) {
            document.paragraph(failure);
        }
        document.paragraph(answer(self));
        let origin = words::origin(self.scan.origin, &words::counted(self.scan.filters, "filter"));
        let coverage = [Some(origin), uncovered(self), Some(watching(self))];
        document.paragraph(Vec::from_iter(coverage.into_iter().flatten()).join(" "));
        let mut columns =
            vec![Basis { key: "counted", heading: "In the input", cost: &self.counted }];
        columns.extend(self.projected.as_ref().map(|cost| Basis {
            key: "projected",
            heading: "Projected",
            cost,
        }));
        document.table(table(&columns));
        let title = "Blocks in which this client misses something of the wallet's";
        document.table(scan::table("missed_blocks", title, &self.missed_blocks));
        let points = [scan::wrong_filters(&self.scan), projection(self), unconfirmed(self)];
        document.list(points.into_iter().flatten());
        document.details("how the client behaves and what was scanned", |details| {
            details.paragraph(
                "The client keeps the filters and blocks that it has downloaded. It goes through \
                 the filters again whenever it has found new addresses to watch.",
            );
            if !self.simulated {
                details.paragraph(
                    "To learn what the client misses, the scan watched more addresses than the \
                     client does.",
                );
                watched::describe(&self.scan, details);
            }
        });
        document
    }
}

/// The download, from the projection if there is one.
fn answer(restore: &Restore) -> String {
    let cost = restore.projected.as_ref().unwrap_or(&restore.counted);
    let (blocks, filters) = (words::counted(cost.filters, "block"), size(cost.filter_bytes));
    let (verb, caveat) = match restore.projected {
        Some(_) => ("would download about", " That is a projection from the input."),
        None => ("downloads", ""),
    };
    let amount = match cost.download_bytes {
        Some(total) => format!(
            "{}: {filters} of filters and {} of blocks",
            size(total),
            size(total - cost.filter_bytes)
        ),
        None => format!("{filters} of filters, and some blocks whose size the input does not give"),
    };
    format!("To restore this wallet over {blocks}, a light client {verb} {amount}.{caveat}")
}

/// The scripts that the client ends up with.
fn watching(restore: &Restore) -> String {
    let scripts = words::counted(restore.scripts, "script");
    let unused = words::counted(restore.gap_limit.into(), "unused address");
    match restore.simulated {
        false if restore.scan.watched.is_empty() => format!("The client watches {scripts}."),
        simulated => format!(
            "The client watches {unused} past the last used one on each branch (--gap-limit), and \
             so ends up with {scripts}.{}",
            if simulated { " The wallet is simulated, with random scripts." } else { "" }
        ),
    }
}

/// One column of the table: the cost as it was counted, or as it is projected.
struct Basis<'a> {
    key: &'static str,
    heading: &'static str,
    cost: &'a Cost,
}

fn table(rows: &[Basis]) -> Table {
    let size = |bytes: Option<u64>| bytes.map(|bytes| Cell::Bytes(bytes as f64));
    let has_unconfirmed = rows.iter().any(|row| row.cost.unconfirmed.blocks > 0.0);
    let if_unconfirmed = |heading| if has_unconfirmed { heading } else { "" };
    let blocks = |fetches: Fetches| match fetches.blocks.fract() {
        0.0 => Cell::Count(fetches.blocks as u64),
        _ => Cell::Number(fetches.blocks),
    };
    Table::of("cost", "", rows)
        .column("basis", "Cost", |row| Cell::from(row.key).worded(row.heading))
        .column("filters", "Filters", |row| row.cost.filters)
        .column("filter_bytes", "  their size", |row| size(Some(row.cost.filter_bytes)))
        .column("right_blocks", "Blocks with the wallet's transactions", |row| {
            row.cost.right.map(blocks)
        })
        .column("right_bytes", "  their size", |row| {
            size(row.cost.right.and_then(|right| right.bytes))
        })
        .column("wrong_blocks", "Blocks that match by chance", |row| blocks(row.cost.wrong))
        .column("wrong_bytes", "  their size", |row| size(row.cost.wrong.bytes))
        .column("unconfirmed_blocks", if_unconfirmed("Blocks that may be either"), |row| {
            blocks(row.cost.unconfirmed)
        })
        .column("unconfirmed_bytes", if_unconfirmed("  their size"), |row| {
            size(row.cost.unconfirmed.bytes)
        })
        .column("passes", "Passes over the filters", |row| row.cost.passes)
        .column("download_bytes", "Total download", |row| size(row.cost.download_bytes))
        .transposed()
        .into()
}

/// Which heights the counts cover.
fn uncovered(restore: &Restore) -> Option<String> {
    let Some(heights) = &restore.scan.heights else {
        let filters = words::counted(restore.scan.filters_without_height, "filter");
        return Some(format!("The counts include {filters} whose height is unknown."));
    };
    let is_projected =
        restore.projected.as_ref().is_some_and(|all| all.filters > restore.scan.filters);
    let late = restore.birthday.filter(|&birthday| birthday < heights.first).map(|birthday| {
        let remedy = match is_projected {
            true => "The projection starts there.",
            false => "--tip would project the cost from there.",
        };
        format!(" The wallet's birthday is earlier, at {birthday}. {remedy}")
    });
    Some(scan::heights(&restore.scan)? + &late.unwrap_or_default())
}

fn projection(restore: &Restore) -> Option<String> {
    let wallet = match restore.simulated {
        true => {
            "uses its addresses in order, in as many blocks as --active-blocks says (by default, one each)"
        }
        false => "has no transactions but those in the input",
    };
    restore.projected.as_ref().map(|_| {
        format!(
            "The projection assumes that every block and filter has the input's average size, and \
             that the wallet {wallet}. Its matches by chance follow from BIP158's false-positive rate."
        )
    })
}

fn missed(restore: &Restore) -> Option<String> {
    let first = restore.missed_blocks.first().or(restore.scan.missed.first())?;
    let first = phrases::block_name(first.height, first.hash);
    let blocks = match restore.blocks_missed {
        1 => format!("block {first}"),
        count => format!("{}, starting with block {first}", words::counted(count, "block")),
    };
    let remedy = match restore.gap_limit_needed {
        Some(needed) => format!("It needs a gap limit of {needed}, and has {}.", restore.gap_limit),
        None => "A wrong filter is the cause, so no gap limit would help.".into(),
    };
    Some(format!("This client misses transactions of the wallet's in {blocks}. {remedy}"))
}

fn unconfirmed(restore: &Restore) -> Option<String> {
    let follows = match restore.counted.passes {
        Some(_) => {
            "Each such match is counted as a use of its address, and what the gap limit misses is \
             not known."
        }
        None => {
            "Over so many filters, too many match by chance for the client's addresses to be \
             followed, so the real cost may be higher."
        }
    };
    (restore.counted.unconfirmed.blocks > 0.0).then(|| {
        format!(
            "Without its block and the scripts that the block spends, a match may be real or by \
             chance. {follows}"
        )
    })
}
