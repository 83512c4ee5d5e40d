//! How a verification reads.

use filterlab_lab::ethereum::BlockId;
use filterlab_lab::ethereum::verify::against::{Comparison, Side};
use filterlab_lab::ethereum::verify::{BlockVerdict, Check, Outcome, Summary, Verification};

use super::findings;
use crate::commands::ethereum::{by_block, percent};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words;

const FINDINGS_SHOWN: usize = 40;

impl Present for Verification {
    fn document(&self) -> Document {
        let mut document = Document::default();
        let blocks = words::counted(self.blocks.len() as u64, "Ethereum block");
        document.paragraph(words::origin(self.origin, &blocks)).table(blocks_table(&self.blocks));
        add_findings(&mut document, &self.blocks);
        document.list(self.summary.reasons.iter().map(|unchecked| {
            let (check, blocks) =
                (name_of(unchecked.check), words::counted(unchecked.blocks, "block"));
            format!("{check} unchecked in {blocks}: {}.", unchecked.reason)
        }));
        document.paragraph(conclusion(self));
        if let Some(comparison) = &self.against {
            add_comparison(&mut document, comparison);
        }
        document
    }
}

fn name_of(check: Check) -> &'static str {
    match check {
        Check::Bloom => "Bloom",
        Check::ReceiptBlooms => "Receipts' blooms",
        Check::ReceiptsRoot => "Receipts root",
        Check::HeaderHash => "Header hash",
    }
}

fn blocks_table(blocks: &[BlockVerdict]) -> TableBuilder<'_, BlockVerdict> {
    let word = |outcome| match outcome {
        Outcome::Match => "match",
        Outcome::Mismatch => "mismatch",
        Outcome::Unchecked => "unchecked",
    };
    let table = by_block(Table::of("blocks", "", blocks), |block| block.id)
        .column("chain", "", |block| block.chain.name())
        .csv_only()
        .column("bloom", name_of(Check::Bloom), |block| word(block.bloom))
        .column("receipt_blooms", name_of(Check::ReceiptBlooms), |block| word(block.receipt_blooms))
        .column("receipts_root", name_of(Check::ReceiptsRoot), |block| word(block.receipts_root))
        .column("header_hash", name_of(Check::HeaderHash), |block| word(block.header_hash))
        .column("header_only_bits", "", |block| block.header_only_bits)
        .csv_only()
        .column("logs_only_bits", "", |block| block.logs_only_bits)
        .csv_only()
        .column("transactions", "", |block| block.transactions)
        .csv_only()
        .column("receipts", "Receipts", |block| block.receipts)
        .column("logs", "Logs", |block| block.logs)
        .column("logs_hidden_by_bloom", "", |block| block.logs_hidden_by_bloom)
        .csv_only()
        .column("share_hidden_by_bloom", "Could go unseen", |block| {
            percent(block.share_hidden_by_bloom())
        });
    if blocks.iter().any(|block| block.logs_hidden_by_bloom.is_some()) {
        table
    } else {
        table.csv_only()
    }
}

/// Those of failed blocks come first, as the list may be cut.
fn add_findings(document: &mut Document, blocks: &[BlockVerdict]) {
    let (failed, others): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| block.failed());
    let of_block = |block: &BlockVerdict| -> Vec<(BlockId, String, Option<String>)> {
        let rows_of = |finding| {
            let kind = findings::kind(finding);
            findings::sentences(finding).into_iter().map(move |text| (block.id, text, kind.clone()))
        };
        block.findings.iter().flat_map(rows_of).collect()
    };
    let rows: Vec<_> = failed.into_iter().chain(others).flat_map(of_block).collect();
    let shown = &rows[..rows.len().min(FINDINGS_SHOWN)];
    for of_one in shown.chunk_by(|a, b| a.0 == b.0) {
        let BlockId { number, hash, .. } = of_one[0].0;
        let number = number.map_or("of unknown height".into(), |number| number.to_string());
        let hash = hash.map(|hash| format!(" ({hash})")).unwrap_or_default();
        document.paragraph(format!("Block {number}{hash}:"));
        document.list(of_one.iter().map(|(_, text, _)| text.clone()));
    }
    if rows.len() > shown.len() {
        let more = words::counted((rows.len() - shown.len()) as u64, "more finding");
        document.paragraph(format!("... and {more}: `--table findings` shows them all."));
    }
    let table = by_block(Table::of("findings", "", &rows), |(id, ..)| *id)
        .column("kind", "", |(.., kind)| kind.clone())
        .csv_only();
    document.table(table.column("finding", "Finding", |(_, text, _)| text.clone()).showing(0));
}

fn conclusion(result: &Verification) -> String {
    let Summary { failed, in_doubt, fully_checked, partly_checked, unchecked, bloom_only, .. } =
        result.summary;
    let outcomes = [
        (failed, "failed a check"),
        (in_doubt, "failed no check but had receipts or logs missing or mislabelled"),
        (fully_checked, "passed every check"),
        (partly_checked, "passed the checks that could be made"),
        (unchecked, "could not be checked at all"),
    ];
    let outcomes = outcomes.iter().filter(|(count, _)| *count > 0);
    let outcomes: Vec<_> = outcomes
        .map(|(count, what)| format!("{} {what}", words::counted(*count, "block")))
        .collect();
    let mut text = format!("{}.", outcomes.join("; "));
    if in_doubt > 0 {
        text += " Unless you chose that data on purpose, its source is at fault: see the findings. \
            `--strict` makes this exit status 1.";
    }
    if let Some(share) = result.summary.share_hidden_by_bloom {
        text += &format!(
            " A matching bloom does not prove that logs are complete. In the {} where it is the only \
             evidence, {} of the logs could each have gone missing unseen. The receipts root would \
             show that, and needs the full header and receipts.",
            words::counted(bloom_only, "block"),
            words::percent(share),
        );
    }
    text
}

fn add_comparison(document: &mut Document, comparison: &Comparison) {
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
            .csv_only()
            .column("log_index", "Log", |row| row.log.log_index.map(Cell::Id))
            .column("address", "Address", |row| format!("{:#x}", row.address))
            .column("topic0", "Event", |row| {
                let topic = row.topics.first()?.to_string();
                Some(Cell::from(&*topic).worded(format!("{topic:.10}...")))
            }),
    );
    let title = "Blocks whose logs one source lacks altogether; `--blocks` can leave them out.";
    document.table(
        by_block(Table::of("missing_blocks", title, &comparison.missing_blocks), |row| row.block)
            .column("missing_from", "Missing from", |row| side(row.missing_from))
            .column("logs", "Logs in the other", |row| row.logs),
    );
    let compared = words::counted(comparison.compared, "block");
    document.paragraph(match comparison.differing {
        0 => format!("The two sources give the same logs in the {compared} compared."),
        differing => format!(
            "The sources differ in {}, with {compared} in both: the input lacks {} and --against lacks {}.",
            words::counted(differing, "block"),
            words::counted(comparison.input_lacks, "log"),
            words::counted(comparison.against_lacks, "log"),
        ),
    });
}
