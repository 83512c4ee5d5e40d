//! How a verification reads.

use filterlab_chain::BlockRange;
use filterlab_check::ethereum::verify::{
    BlockVerdict, Check, Fetched, Shortfall, Standing, Summary, Verification,
};

use super::against::add_comparison;
use super::{export, findings};
use crate::document::{Cell, Document, Table, TableBuilder};
use crate::ethereum::{by_block, percent};
use crate::listing::{Listed, Listing, NOTABLE, PresentRows};
use crate::words;

impl Listed for BlockVerdict {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![blocks_table(rows).into(), findings_table(rows)]
    }

    fn rank(&self) -> Option<u8> {
        (!self.findings.is_empty()).then_some((self.standing != Standing::Failed).into())
    }
}

impl PresentRows for Verification {
    type Row = BlockVerdict;

    fn document(&self, rows: &Listing<BlockVerdict>) -> Document {
        let mut document = Document::default();
        let blocks = words::counted(rows.count(), "Ethereum block");
        let table = rows
            .table(0)
            .with_column_if(self.summary.bloom_only > 0, "share_hidden_by_bloom")
            .with_column_if(self.summary.failed + self.summary.in_doubt > 0, "standing");
        if let Some(answer) = export::answer(self) {
            document.paragraph(answer);
        }
        document.paragraph(match &self.fetched {
            Some(Fetched { heights, .. }) => format!(
                "From the node: {blocks}, {} to {}.{}",
                heights.first(),
                heights.last(),
                if self.filtered && !self.checked_everything() {
                    " A block needs no receipts if its bloom rules out the filter."
                } else {
                    ""
                }
            ),
            None => words::origin(self.origin, &blocks),
        });
        document.table(table);
        add_findings(&mut document, rows);
        document.list(self.summary.reasons.iter().map(|unchecked| {
            let (check, blocks) =
                (name_of(unchecked.check), words::counted(unchecked.blocks, "block"));
            format!("{check} unchecked in {blocks}: {}.", unchecked.reason)
        }));
        document.paragraph(conclusion(self));
        document.table(gaps_table(&self.summary.missing_blocks));
        if let Some(comparison) = &self.against {
            add_comparison(&mut document, comparison);
        }
        if let Some(export) = &self.export {
            export::add_columns(&mut document, export, self.against.is_some());
        }
        document.paragraph(proof(self, rows.count()));
        document
    }
}

/// Why `--strict` fails a run, as a clause.
pub fn shortfall(shortfall: Shortfall) -> &'static str {
    match shortfall {
        Shortfall::UnmadeChecks => "some checks could not be made",
        Shortfall::BlocksInDoubt => "some receipts or logs are missing or mislabelled",
        Shortfall::UncomparedColumn => {
            "a column that was not compared may hold an argument of the event"
        }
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
    by_block(Table::of("blocks", "", blocks), |block| block.id)
        .column("chain", "", |block| block.chain.name)
        .column("bloom", name_of(Check::Bloom), |block| Cell::name(block.bloom))
        .column("receipt_blooms", name_of(Check::ReceiptBlooms), |block| {
            Cell::name(block.receipt_blooms)
        })
        .column("receipts_root", name_of(Check::ReceiptsRoot), |block| {
            Cell::name(block.receipts_root)
        })
        .column("header_hash", name_of(Check::HeaderHash), |block| Cell::name(block.header_hash))
        .column("header_only_bits", "", |block| block.header_only_bits)
        .column("logs_only_bits", "", |block| block.logs_only_bits)
        .column("transactions", "", |block| block.transactions)
        .column("receipts", "Receipts", |block| block.receipts)
        .column("logs", "Logs", |block| block.logs)
        .column("logs_hidden_by_bloom", "", |block| block.logs_hidden_by_bloom)
        .column("share_hidden_by_bloom", "Hidden by bloom", |block| {
            percent(block.share_hidden_by_bloom())
        })
        .column("standing", "Standing", |block| Cell::name(block.standing))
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

/// Those of failed blocks come first, as the list may be cut.
fn add_findings(document: &mut Document, rows: &Listing<BlockVerdict>) {
    let (table, mut shown) = (rows.table(1), 0);
    for block in rows.kept() {
        let sentences: Vec<_> =
            block.findings.iter().flat_map(findings::sentences).take(NOTABLE - shown).collect();
        if !sentences.is_empty() {
            let number =
                block.id.number.map_or("of unknown height".into(), |number| number.to_string());
            let hash = block.id.hash.map(|hash| format!(" ({hash})")).unwrap_or_default();
            shown += sentences.len();
            document.paragraph(format!("Block {number}{hash}:")).list(sentences);
        }
    }
    if table.row_count() > shown {
        let more = words::counted((table.row_count() - shown) as u64, "more finding");
        document.paragraph(format!("... and {more}: `--table findings` shows them all."));
    }
    document.table(table);
}

fn conclusion(result: &Verification) -> String {
    let Summary { failed, in_doubt, fully_checked, partly_checked, unchecked, bloom_only, .. } =
        result.summary;
    let outcomes = [
        (failed, "failed a check"),
        (in_doubt, "failed no check but may have receipts or logs missing or mislabelled"),
        (fully_checked, "passed every check"),
        (partly_checked, "passed the checks that could be made"),
        (unchecked, "could not be checked at all"),
    ];
    let outcomes = outcomes.iter().filter(|(count, _)| *count > 0);
    let outcomes: Vec<_> = outcomes
        .map(|(count, what)| format!("{} {what}", words::counted(*count, "block")))
        .collect();
    let mut text = format!("{}.", outcomes.join("; "));
    if result.summary.numbering_warnings > 0 {
        let warned = words::counted(result.summary.numbering_warnings, "block");
        text += &format!(" The numbering of logs drew a warning in {warned}.");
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

/// What the run proved, and what it did not.
fn proof(result: &Verification, blocks: u64) -> String {
    let summary = &result.summary;
    let count = |count| words::counted(count, "block");
    let logs = if result.filtered { "the filter's logs" } else { "the logs" };
    let proved = format!("{logs} of {} of {}", words::count(summary.logs_proved), count(blocks));
    let missing: u64 = summary.missing_blocks.iter().map(|gap| gap.last() - gap.first() + 1).sum();
    let rest = blocks - summary.logs_proved;
    let fetched = result.fetched.as_ref();
    let has_rows_outside = fetched.is_some_and(|fetched| fetched.has_rows_outside)
        || result.export.as_ref().is_some_and(|export| export.outside_range > 0);
    let open = [
        result.export.as_ref().and_then(export::uncompared),
        has_rows_outside.then(|| "the export's rows outside --blocks".into()),
        fetched.filter(|fetched| fetched.from_export).map(|_| {
            "that no rows are missing before the export's first block or after its last (give --blocks)"
                .into()
        }),
        (rest > 0).then(|| format!("{logs} of {}", count(rest))),
        result
            .filter_misses_export()
            .then(|| "the export, as the filter selects none of it".into()),
        (summary.proved_but_for_system_logs > 0)
            .then(|| "system logs, which this chain leaves out of its roots".into()),
        (missing > 0).then(|| format!("the {} missing from the range", count(missing))),
        (missing == 0 && summary.heights_skipped > 0).then(|| {
            format!("the {} between these that the input lacks", count(summary.heights_skipped))
        }),
        (summary.proved_to_unchecked_header > 0).then(|| {
            format!(
                "the header of {} of the proved",
                words::count(summary.proved_to_unchecked_header)
            )
        }),
        (summary.proved_without_export > 0 && !result.filtered).then(|| {
            match summary.with_exported_logs {
                0 => "that eth_getLogs serves these logs (`verify-provider` asks it)".into(),
                _ => format!(
                    "that the export holds the logs of {} that it does not reach",
                    count(summary.proved_without_export)
                ),
            }
        }),
        Some("that these blocks are on the canonical chain".into()),
    ];
    format!(
        "Proved complete: {proved}. Not proved: {}.",
        open.into_iter().flatten().collect::<Vec<String>>().join("; ")
    )
}

fn gaps_table(gaps: &[BlockRange]) -> TableBuilder<'_, BlockRange> {
    Table::of("gaps", "", gaps)
        .column("first", "First missing", |gap| Cell::Id(gap.first()))
        .column("last", "Last missing", |gap| Cell::Id(gap.last()))
        .showing(0)
}
