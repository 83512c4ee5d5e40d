//! The sentences and the table of a restore's cost.

use filterlab_check::bip158::restore::{Cost, Fetches, Restore};

use super::{phrases, scan, watched};
use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for Restore {
    fn document(&self) -> Document {
        let mut document = Document::default();
        let (filters, gap) = (words::counted(self.scan.filters, "filter"), self.gap_limit);
        if let Some(answer) = missed(self) {
            document.paragraph(answer);
        }
        document.paragraph(format!(
            "{} With a gap limit of {gap}, the client ends up watching {}{}.",
            words::origin(self.scan.origin, &filters),
            words::counted(self.scripts, "script"),
            if self.simulated { ", for which random ones stand in" } else { "" }
        ));
        let mut rows = vec![("counted", &self.counted)];
        rows.extend(self.projected.as_ref().map(|cost| ("projected", cost)));
        document.table(table(&rows));
        let title = "Blocks in which this client misses something of the wallet's";
        document.table(scan::table("missed_blocks", title, &self.missed_blocks));
        let points = [
            scan::heights(&self.scan),
            uncovered(self),
            projection(self),
            scan::wrong_filters(&self.scan),
            unconfirmed(self),
        ];
        let model = "The client keeps the filters and blocks that it has, and passes over the \
                     filters again whenever it has found new addresses to watch.";
        document.list(points.into_iter().flatten().chain([model.into()]));
        if !self.simulated {
            document.paragraph("To find what the client misses, more than its window was scanned.");
            watched::describe(&self.scan, self.birthday, &mut document);
        }
        document
    }
}

fn table(rows: &[(&str, &Cost)]) -> Table {
    let size = |bytes: Option<u64>| bytes.map(|bytes| Cell::Bytes(bytes as f64));
    let blocks = |fetches: Fetches| match fetches.blocks.fract() {
        0.0 => Cell::Count(fetches.blocks as u64),
        _ => Cell::Number(fetches.blocks),
    };
    Table::of("cost", "", rows)
        .column("basis", "Cost", |row| row.0)
        .column("filters", "Filters", |row| row.1.filters)
        .column("filter_bytes", "  their bytes", |row| size(Some(row.1.filter_bytes)))
        .column("right_blocks", "Blocks fetched rightly", |row| row.1.right.map(blocks))
        .column("right_bytes", "  their bytes", |row| {
            size(row.1.right.and_then(|right| right.bytes))
        })
        .column("wrong_blocks", "Blocks fetched wrongly", |row| blocks(row.1.wrong))
        .column("wrong_bytes", "  their bytes", |row| size(row.1.wrong.bytes))
        .column("unconfirmed_blocks", "Blocks fetched, unconfirmed", |row| {
            blocks(row.1.unconfirmed)
        })
        .column("unconfirmed_bytes", "  their bytes", |row| size(row.1.unconfirmed.bytes))
        .column("passes", "Passes over the filters", |row| row.1.passes)
        .column("download_bytes", "Download", |row| size(row.1.download_bytes))
        .transposed()
        .into()
}

fn uncovered(restore: &Restore) -> Option<String> {
    let Some(heights) = &restore.scan.heights else {
        let filters = words::counted(restore.scan.filters_without_height, "filter");
        return Some(format!("The height is unknown for {filters}, counted all the same."));
    };
    let birthday = restore.birthday.filter(|&birthday| birthday < heights.first)?;
    Some(format!(
        "The input starts after the birthday, {birthday}, so the counts leave out the blocks \
         before {}; --tip projects over them.",
        heights.first
    ))
}

fn projection(restore: &Restore) -> Option<String> {
    let wallet = match restore.simulated {
        true => "the wallet's blocks to be as stated, and its addresses to be used in order",
        false => "the wallet to have no blocks but those counted",
    };
    restore.projected.as_ref().map(|_| {
        format!(
            "The projection takes every block to be like the input's mean, and {wallet}. Its wrong \
             fetches are derived from the filters' rate."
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
            "Each is taken for a use of its address, and what the gap limit misses is not known."
        }
        None => "Over so many filters chance gives too many to follow, so the counts are a floor.",
    };
    (restore.counted.unconfirmed.blocks > 0.0).then(|| {
        format!(
            "A match is unconfirmed without its block and that block's spent scripts. {follows}"
        )
    })
}
