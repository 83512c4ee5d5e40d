//! How a verification reads.

mod against;
mod answer;
mod export;
pub(super) mod findings;

use filterlab_chain::BlockRange;
use filterlab_check::Verdict;
use filterlab_check::ethereum::verify::{BlockVerdict, Check, Standing, Summary, Verification};

use self::against::add_comparison;
pub use self::answer::shortfall;
use crate::document::{Cell, Document, Table, TableBuilder};
use crate::ethereum::{by_block, percent};
use crate::listing::{Listed, Listing, NOTABLE, PresentRows};
use crate::words;

impl Listed for BlockVerdict {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![blocks_table(rows).into(), findings_table(rows)]
    }

    fn rank(&self) -> Option<u8> {
        let has_failed = self.standing == Standing::Failed;
        (has_failed || !self.findings.is_empty()).then_some((!has_failed).into())
    }
}

impl PresentRows for Verification {
    type Row = BlockVerdict;

    fn document(&self, rows: &Listing<BlockVerdict>) -> Document {
        let (mut document, summary) = (Document::default(), &self.summary);
        answer::add(&mut document, self, rows.count());
        add_findings(&mut document, rows);
        let table = rows
            .table(0)
            .with_column_if(summary.bloom_only > 0, "share_hidden_by_bloom")
            .with_column_if(summary.failed + summary.in_doubt > 0, "standing");
        document.table(table).table(rows.table(1)).table(gaps_table(&summary.missing_blocks));
        if summary.failed > 0 && (summary.has_export || self.export.is_some()) {
            document.paragraph(
                "A block also fails if a row of your export is missing or wrong, even where these checks match.",
            );
        }
        document.list(summary.reasons.iter().map(|unchecked| {
            let blocks = words::counted(unchecked.blocks, "block");
            format!(
                "The {} went unchecked in {blocks}: {}.",
                noun_of(unchecked.check),
                unchecked.reason
            )
        }));
        if let Some(caution) = bloom_caution(summary) {
            document.paragraph(caution);
        }
        if let Some(comparison) = &self.against {
            add_comparison(&mut document, comparison);
        }
        if let Some(export) = &self.export {
            export::add_columns(&mut document, export, self.against.is_some());
        }
        document.paragraph("This run does not prove:").list(answer::unproved(self, rows.count()));
        document.details("what each check means", |details| {
            details.paragraph("What each check means:").list(MEANINGS.map(String::from));
        });
        document
    }
}

/// A point for each [`Check`], for a reader who has not met them.
const MEANINGS: [&str; 4] = [
    "Bloom: the header's logsBloom is a filter of the addresses and topics in the block's logs. It \
     is built again from the logs. A match says little, because most logs set only bits that other \
     logs set too.",
    "Receipts' blooms: a receipt records one transaction's logs, and has a bloom of its own. Each \
     is built again in the same way.",
    "Receipts root: the header holds a hash of all the block's receipts. It is worked out again \
     from the receipts, and a match proves that no log is missing or altered.",
    "Header hash: the block's hash is worked out again from the header's fields. A match ties the \
     bloom and the root to that hash.",
];

fn noun_of(check: Check) -> &'static str {
    match check {
        Check::Bloom => "bloom",
        Check::ReceiptBlooms => "receipts' blooms",
        Check::ReceiptsRoot => "receipts root",
        Check::HeaderHash => "header hash",
    }
}

fn blocks_table(blocks: &[BlockVerdict]) -> TableBuilder<'_, BlockVerdict> {
    let title = "Each check compares a value that the block states with one worked out from its data. A receipt \
        lists one transaction's logs, and the receipts root is a hash of all the receipts.";
    by_block(Table::of("blocks", title, blocks), |block| block.id)
        .column("chain", "", |block| block.chain.name)
        .column("bloom", "Bloom", |block| Cell::name(block.bloom))
        .column("receipt_blooms", "Receipts' blooms", |block| Cell::name(block.receipt_blooms))
        .column("receipts_root", "Receipts root", |block| Cell::name(block.receipts_root))
        .column("header_hash", "Header hash", |block| Cell::name(block.header_hash))
        .column("header_only_bits", "", |block| block.header_only_bits)
        .column("logs_only_bits", "", |block| block.logs_only_bits)
        .column("transactions", "", |block| block.transactions)
        .column("receipts", "Receipts", |block| block.receipts)
        .column("logs", "Logs", |block| block.logs)
        .column("logs_hidden_by_bloom", "", |block| block.logs_hidden_by_bloom)
        .column("share_hidden_by_bloom", "Logs that could be lost unseen", |block| {
            percent(block.share_hidden_by_bloom())
        })
        .column("standing", "Verdict", |block| Cell::name(block.standing))
        .column("logs_proved", "", |block| block.logs_proved)
}

fn findings_table(blocks: &[BlockVerdict]) -> Table {
    let mut rows = Vec::new();
    for (block, finding) in
        blocks.iter().flat_map(|block| block.findings.iter().map(move |one| (block, one)))
    {
        rows.extend(
            findings::sentences(finding)
                .into_iter()
                .map(|text| (block.id, findings::kind(finding), text)),
        );
    }
    by_block(Table::of("findings", "", &rows), |(id, ..)| *id)
        .column("kind", "", |(_, kind, _)| kind.clone())
        .column("finding", "Finding", |(.., text)| &**text)
        .showing(0)
        .into()
}

/// The findings in words. Those of failed blocks come first, as the list may be cut.
fn add_findings(document: &mut Document, rows: &Listing<BlockVerdict>) {
    let mut shown = 0;
    for block in rows.kept() {
        let mut sentences: Vec<_> =
            block.findings.iter().flat_map(findings::sentences).take(NOTABLE - shown).collect();
        shown += sentences.len();
        if block.findings.is_empty() {
            sentences = mismatches(block);
        }
        if !sentences.is_empty() {
            let number =
                block.id.number.map_or("of unknown height".into(), |number| number.to_string());
            let hash = block.id.hash.map(|hash| format!(" ({hash})")).unwrap_or_default();
            document.paragraph(format!("Block {number}{hash}:")).list(sentences);
        }
    }
    let all = rows.table(1).row_count();
    if all > shown {
        let more = words::counted((all - shown) as u64, "more finding");
        document.paragraph(format!("... and {more}: `--table findings` shows them all."));
    }
}

/// Names the failed checks of a block that no finding explains, as its row may not be shown.
fn mismatches(block: &BlockVerdict) -> Vec<String> {
    let checks = [
        (Check::Bloom, block.bloom),
        (Check::ReceiptBlooms, block.receipt_blooms),
        (Check::ReceiptsRoot, block.receipts_root),
        (Check::HeaderHash, block.header_hash),
    ];
    let failed = checks.into_iter().filter(|&(_, verdict)| verdict == Verdict::Mismatch);
    failed.map(|(check, _)| format!("The {} did not match.", noun_of(check))).collect()
}

/// What a matching bloom is worth, where some block has no better evidence.
fn bloom_caution(summary: &Summary) -> Option<String> {
    Some(format!(
        "A matching bloom does not prove that the logs are complete. A log can be lost unseen if other \
         logs set the same bits, which is so for {} of the logs in the {} where the bloom is the \
         only evidence. The receipts root, a hash of all the block's receipts, would show such a loss.",
        words::percent(summary.share_hidden_by_bloom?),
        words::counted(summary.bloom_only, "block"),
    ))
}

fn gaps_table(gaps: &[BlockRange]) -> TableBuilder<'_, BlockRange> {
    Table::of("gaps", "", gaps)
        .column("first", "First missing", |gap| Cell::Id(gap.first()))
        .column("last", "Last missing", |gap| Cell::Id(gap.last()))
        .showing(0)
}
