//! Counts the blocks of the chosen range, and those that it lacks.

use std::collections::BTreeMap;

use filterlab_chain::{BlockRange, BlockSet, Gap, GapKind};
use filterlab_experiment::Rows;
use serde::Serialize;

use super::decoded::RowCounts;
use super::finding::Weight;
use super::row::{BlockVerdict, Check, Standing};
use crate::Verdict;
use crate::ethereum::Unchecked;
use crate::patchy::Patchy;

/// The counts over all blocks. Each block is in exactly one of the first five, by its [`Standing`].
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub failed: u64,
    pub in_doubt: u64,
    pub fully_checked: u64,
    pub partly_checked: u64,
    pub unchecked: u64,
    /// Blocks whose logs are proved to be all there are.
    pub logs_proved: u64,
    /// Of the proved blocks, those whose header's hash was not checked.
    pub proved_to_unchecked_header: u64,
    /// Of the proved blocks, those that have logs in their receipts and were compared with no
    /// export.
    pub proved_without_export: u64,
    /// Of the proved blocks, those that may also have system logs, which no root covers.
    pub proved_but_for_system_logs: u64,
    /// Blocks with logs given apart from receipts, as `eth_getLogs` serves them.
    pub with_exported_logs: u64,
    /// How many logs those exports hold.
    pub exported_logs: u64,
    /// The logs that the filter selects, of the receipts or else of the export. 0 without a filter.
    pub filter_logs: u64,
    /// Blocks whose worst finding is about the numbering of their logs.
    pub numbering_warnings: u64,
    /// Blocks whose logs are vouched for by a matching bloom and nothing else.
    pub bloom_only: u64,
    /// Of those blocks' logs, the share that could each be dropped without changing a bloom.
    pub share_hidden_by_bloom: Option<f64>,
    /// Why checks could not be made.
    pub reasons: Vec<Reason>,
    /// Heights between the first and the last that the input lacks. A sample has many.
    pub heights_skipped: u64,
    /// What the input lacks of the range that was asked for.
    pub missing_blocks: Vec<BlockRange>,
    /// Blocks on which some check was made.
    #[serde(skip)]
    pub(super) with_a_check: u64,
    /// Whether an export was given, even one that has nothing of these blocks.
    #[serde(skip)]
    pub has_export: bool,
    /// Whether an export was held against the receipts of some block.
    #[serde(skip)]
    pub(super) export_meets_receipts: bool,
    #[serde(skip)]
    pub(super) decoded_rows: RowCounts,
}

/// One reason why one check could not be made, and in how many blocks.
#[derive(Debug, Serialize)]
pub struct Reason {
    pub check: Check,
    pub reason: Unchecked,
    pub blocks: u64,
}

/// Counts the verdicts of the chosen range and passes them on. They must come in order of height.
pub(super) struct Counter<'a> {
    rows: &'a mut dyn Rows<BlockVerdict>,
    range: Option<BlockRange>,
    totals: Totals,
}

/// The summary so far, with what is needed to finish it.
#[derive(Default)]
struct Totals {
    summary: Summary,
    /// By the check and the reason's text, which is the order in which they are reported.
    reasons: BTreeMap<(Check, String), Reason>,
    /// The logs of the blocks for which only the bloom vouches.
    logs: u64,
    /// How many of those could each be dropped without changing their bloom.
    hidden: u64,
    /// The height of the last block.
    last: Option<u64>,
    /// The blocks that came with a header or receipts. Logs alone skip the blocks that have none.
    whole: BlockSet,
    in_doubt: BlockSet,
    headers: Patchy,
    /// Receipts, or logs that stand for them, among the blocks that need any.
    bodies: Patchy,
}

impl<'a> Counter<'a> {
    pub(super) fn new(rows: &'a mut dyn Rows<BlockVerdict>, range: Option<BlockRange>) -> Self {
        Self { rows, range, totals: Totals::default() }
    }

    pub(super) fn finish(self) -> (Summary, Vec<Gap>) {
        let Totals { mut summary, reasons, logs, hidden, whole, in_doubt, headers, bodies, .. } =
            self.totals;
        let asked = self.range.filter(|_| whole.span().is_some());
        let missing = asked.map(|range| whole.missing_from(range)).unwrap_or_default();
        summary.missing_blocks = missing.runs().collect();
        let gaps = [
            Gap::of_missing(&missing),
            Gap::of_blocks(
                GapKind::InDoubt,
                &in_doubt,
                |blocks| format!("Receipts or logs may be missing or mislabelled in {blocks}."),
                "The findings say why. Where a block lacks receipts, supply all of them.",
            ),
            Gap::of_blocks(
                GapKind::MissingBlocks,
                &headers.holes(self.range),
                |blocks| format!("The input has other blocks' headers, but none for {blocks}."),
                "Add what is missing, or choose other heights with --blocks.",
            ),
            Gap::of_blocks(
                GapKind::MissingLogs,
                &bodies.holes(self.range),
                |blocks| format!("The input has other blocks' receipts, but none for {blocks}."),
                "Add what is missing, or choose other heights with --blocks.",
            ),
        ];
        let summary = Summary {
            share_hidden_by_bloom: (logs > 0).then(|| hidden as f64 / logs as f64),
            reasons: reasons.into_values().collect(),
            ..summary
        };
        (summary, gaps.into_iter().flatten().collect())
    }

    /// Notes the block's height, and which of its parts were given.
    fn place(&mut self, block: &BlockVerdict) {
        let (totals, number) = (&mut self.totals, block.id.number);
        if let Some((number, last)) = number.and_then(|at| Some((at, totals.last.replace(at)?))) {
            totals.summary.heights_skipped += number.saturating_sub(last).saturating_sub(1);
        }
        let (has_header, has_receipts) = (block.given.header, block.receipts.is_some());
        totals.in_doubt.add_if(block.standing == Standing::InDoubt, number);
        if has_header || has_receipts {
            totals.whole.add(number);
            totals.headers.add(number, has_header);
        }
        // Where an export is meant to reach, its findings say what it lacks.
        let is_bare = has_header && !block.given.export && !block.given.is_skipped_by_export;
        if has_receipts || (is_bare && !block.logs_proved) {
            totals.bodies.add(number, has_receipts);
        }
    }
}

impl Rows<BlockVerdict> for Counter<'_> {
    fn push(&mut self, block: BlockVerdict) {
        if BlockRange::excludes(self.range, block.id.number) {
            return;
        }
        self.place(&block);
        let (totals, given) = (&mut self.totals, block.given);
        let summary = &mut totals.summary;
        *match block.standing {
            Standing::Failed => &mut summary.failed,
            Standing::InDoubt => &mut summary.in_doubt,
            Standing::FullyChecked => &mut summary.fully_checked,
            Standing::PartlyChecked => &mut summary.partly_checked,
            Standing::Unchecked => &mut summary.unchecked,
        } += 1;
        summary.logs_proved += u64::from(block.logs_proved);
        summary.proved_to_unchecked_header +=
            u64::from(block.logs_proved && block.header_hash != Verdict::Match);
        summary.proved_without_export +=
            u64::from(block.logs_proved && !given.export && block.logs > Some(0));
        summary.proved_but_for_system_logs +=
            u64::from(block.logs_proved && block.chain.has_system_logs());
        summary.with_exported_logs += u64::from(given.export);
        summary.exported_logs += given.exported_logs;
        summary.filter_logs += given.filter_logs;
        summary.has_export |= given.export || given.is_skipped_by_export;
        summary.export_meets_receipts |=
            (given.export || given.is_skipped_by_export) && block.receipts.is_some();
        summary.decoded_rows += block.decoded_rows;
        summary.numbering_warnings += u64::from(block.findings.weight() == Weight::Warning);
        let is_checked = block.unchecked.len() < Check::COUNT || given.part_of_bloom;
        summary.with_a_check += u64::from(is_checked || block.standing == Standing::Failed);
        for (&check, reason) in &block.unchecked {
            let first = || Reason { check, reason: reason.clone(), blocks: 0 };
            totals.reasons.entry((check, reason.to_string())).or_insert_with(first).blocks += 1;
        }
        if let Some((logs, hidden)) = block.logs.zip(block.logs_hidden_by_bloom) {
            summary.bloom_only += 1;
            (totals.logs, totals.hidden) = (totals.logs + logs, totals.hidden + hidden);
        }
        self.rows.push(block);
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.totals = Totals::default();
    }
}
