//! How the comparison of two sources reads.

use filterlab_check::ethereum::verify::LogId;
use filterlab_check::ethereum::verify::against::{Comparison, DifferenceKind, Side};

use super::findings;
use crate::document::{Cell, Document, Table};
use crate::ethereum::by_block;
use crate::words;

pub(super) fn add_comparison(document: &mut Document, comparison: &Comparison) {
    let side = |side| match side {
        Side::Input => Cell::from("input"),
        Side::Against => Cell::from("against").worded("--against"),
    };
    let logs = Table::of("missing_logs", "Logs that one source lacks.", &comparison.missing_logs);
    document.table(
        by_block(logs, |row| row.block)
            .column("missing_from", "Missing from", |row| side(row.missing_from))
            .column("transaction_index", "Transaction", |row| {
                row.log.transaction_index.map(Cell::Id)
            })
            .column("transaction_hash", "", |row| {
                row.log.transaction_hash.map(|hash| hash.to_string())
            })
            .column("log_index", "Log in block", |row| row.log.log_index.map(Cell::Id))
            .column("address", "Address", |row| row.address.map(|address| format!("{address:#x}")))
            .column("topic0", "Event", |row| {
                let topic = row.topics.first()?.to_string();
                Some(Cell::from(&*topic).worded(format!("{topic:.10}...")))
            }),
    );
    let title = "Blocks whose logs one source lacks altogether; `--blocks` can leave them out.";
    document.table(
        by_block(Table::of("missing_blocks", title, &comparison.missing_blocks), |row| row.block)
            .column("missing_from", "Missing from", |row| side(row.missing_from))
            .column("logs", "Logs in the other source", |row| row.logs),
    );
    let place = |log: &Option<LogId>| log.as_ref().map(findings::log);
    let others =
        Table::of("differences", "Logs that differ in another way.", &comparison.differences);
    document.table(
        by_block(others, |row| row.block)
            .column("kind", "Difference", |row| Cell::name(row.kind))
            .column("input", "Input", |row| place(&row.input))
            .column("against", "--against", |row| place(&row.against)),
    );
    document.list(differences(comparison));
}

/// A sentence for each way in which the sources differ.
fn differences(comparison: &Comparison) -> Vec<String> {
    let mut sentences = Vec::from_iter((comparison.differing > 0).then(|| {
        format!(
            "The input lacks {} and --against lacks {}. They have {} in common.",
            words::counted(comparison.input_lacks, "log"),
            words::counted(comparison.against_lacks, "log"),
            words::counted(comparison.compared, "block"),
        )
    }));
    for (kind, opening, noun) in [
        (DifferenceKind::Repeated, "A source repeats", "log"),
        (DifferenceKind::OtherTransaction, "The sources name a different transaction for", "log"),
        (DifferenceKind::OtherBlock, "Logs name another block than their own in", "block"),
        (DifferenceKind::Renumbered, "Warning: the sources give a different log index to", "log"),
    ] {
        let count = comparison.differences.iter().filter(|one| one.kind == kind).count() as u64;
        sentences
            .extend((count > 0).then(|| format!("{opening} {}.", words::counted(count, noun))));
    }
    if comparison.other_block_hash > 0 {
        sentences.push(format!(
            "The sources' logs name different block hashes at {}.",
            words::counted(comparison.other_block_hash, "height")
        ));
    }
    sentences
}
