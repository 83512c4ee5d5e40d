//! `verify`: checks each block against its own header, and explains what does not match.
//!
//! A block passes through three stages. `row` makes its verdict on any thread, from the checks in
//! `commitments` and the findings of `explain`, `logs` and `decoded`. `across` then adds the
//! findings that need its neighbours, and `summary` counts it. The comparison with a second source,
//! [`against`], is a pass of its own.

mod across;
pub mod against;
mod decoded;
mod explain;
mod finding;
mod logs;
mod row;
mod summary;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{BlockRange, Blocks, Gap, GapKind, Needs, Origin, ReadError};
use filterlab_experiment::{Experiment, Rows, run_listing};
use serde::Serialize;

use self::across::Neighbours;
use self::against::Comparison;
pub use self::decoded::{
    Alteration, BadEvent, ColumnVerdict, Decoding, ExportSummary, Obstacle, RowCounts, RowId,
    WrongValue,
};
pub use self::finding::{Finding, ItemNotInBloom, KnownCause, LogId, MissingReceipt};

pub(super) use self::row::verify as verify_block;
pub use self::row::{BlockVerdict, Check, Standing};
use self::summary::Counter;
pub use self::summary::{Reason, Summary};
use super::commitments::{Rules, Unchecked};
use super::filter::Filter;

/// The result of `verify`.
#[derive(Debug, Serialize)]
pub struct Verification {
    pub origin: Origin,
    /// Whether the logs were held to a filter, and not to all of their block's.
    pub filtered: bool,
    pub summary: Summary,
    /// `None` unless a second source was given.
    pub against: Option<Comparison>,
    /// `None` if no table of logs was given.
    pub export: Option<ExportSummary>,
    /// `None` unless the blocks came from a node.
    pub fetched: Option<Fetched>,
    /// Whether a [`Shortfall`] fails the run.
    #[serde(skip)]
    pub strict: bool,
}

/// Something that is no proved fault, and that fails a run under `--strict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// A check could not be made, and the user did not ask to skip it.
    UnmadeChecks,
    /// Receipts or logs look incomplete or mislabelled.
    BlocksInDoubt,
    /// A column that was not compared may hold an argument of the event.
    UncomparedColumn,
}

/// The blocks that were fetched from a node to prove an export.
#[derive(Debug, Serialize)]
pub struct Fetched {
    #[serde(flatten)]
    pub heights: BlockRange,
    /// Whether they run from the export's first row to its last, because the user chose no range.
    pub from_export: bool,
    /// Whether the export has rows at other heights, which were not checked.
    pub has_rows_outside: bool,
}

impl Verification {
    /// What fails this run because it is strict. Empty if it is not.
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        let may_hide_an_argument =
            self.export.as_ref().is_some_and(ExportSummary::may_hide_an_argument);
        let all = [
            (Shortfall::UnmadeChecks, !self.checked_everything()),
            (Shortfall::BlocksInDoubt, self.summary.in_doubt > 0),
            (Shortfall::UncomparedColumn, may_hide_an_argument),
        ];
        all.into_iter()
            .filter_map(|(one, applies)| (self.strict && applies).then_some(one))
            .collect()
    }

    /// Whether a fault was found: a block failed, the range lacks one, or the two sources differ.
    pub fn failed(&self) -> bool {
        self.summary.failed > 0
            || !self.summary.missing_blocks.is_empty()
            || self.against.as_ref().is_some_and(|against| against.differing > 0)
    }

    /// The gap that says why nothing that was asked about was checked, if that is so. `against`
    /// must be filled in first.
    pub fn unproved(&self) -> Option<Gap> {
        let reason = self.summary.reasons.first().map(|first| first.reason.to_string());
        let reason = reason.unwrap_or_default();
        let (what, remedy) = match () {
            () if self.failed() => return None,
            () if self.checked_nothing() => (
                format!("In this input, nothing could be checked: {reason}."),
                "Give headers together with their receipts or logs.",
            ),
            () if self.filter_misses_export() => (
                "The export was not checked: the filter selects none of its logs.".into(),
                "Check --address and --event.",
            ),
            () => return None,
        };
        Some(Gap::new(GapKind::Unproved, what, remedy))
    }

    fn checked_nothing(&self) -> bool {
        self.summary.with_a_check == 0
            && self.against.as_ref().is_none_or(|against| !against.overlaps())
    }

    /// Whether there are exported logs and the filter selects no log at all, as after a typing error.
    pub fn filter_misses_export(&self) -> bool {
        self.filtered && self.summary.exported_logs > 0 && self.summary.filter_logs == 0
    }

    /// Whether every check was made on every block, apart from any that the user asked to skip.
    pub fn checked_everything(&self) -> bool {
        self.summary.reasons.iter().all(|one| one.reason == Unchecked::Skipped)
    }
}

/// What the user asked of `verify`.
#[derive(Default)]
pub struct Settings {
    pub rules: Rules,
    /// What the logs given apart from receipts are meant to be, if not all of them.
    pub filter: Option<Filter>,
    /// The events whose arguments are compared with an export's columns.
    pub decoding: Option<Decoding>,
    /// Whether a range was asked for, all of which an export must then cover.
    pub has_range: bool,
    /// Whether the filter may be meant for a second source alone.
    pub has_second_source: bool,
    /// Whether a [`Shortfall`] fails the run.
    pub strict: bool,
}

/// Verifies the blocks. Each verdict goes to `rows`, and what the input lacks is reported as gaps.
/// The caller fills in `against` and `fetched`.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    rows: &mut dyn Rows<BlockVerdict>,
) -> Result<Verification, ReadError> {
    // A standing is final only once the neighbours are known, so the rows are counted after that.
    let mut counter = Counter::new(rows, blocks.range());
    let mut rows = Neighbours::new(&mut counter);
    run_listing(blocks, settings, &mut rows)?;
    rows.release(None);
    let (summary, gaps) = counter.finish();
    let meets_logs = summary.export_meets_receipts || settings.has_second_source;
    let export = settings.decoding.as_ref();
    let export = export.and_then(|it| it.summary(summary.decoded_rows, blocks.range(), meets_logs));
    let gaps = gaps.into_iter().chain(export.as_ref().and_then(ExportSummary::gap));
    gaps.for_each(|gap| blocks.observer().gap(gap));
    Ok(Verification {
        origin: blocks.origin(),
        filtered: settings.filter.is_some(),
        summary,
        against: None,
        export,
        fetched: None,
        strict: settings.strict,
    })
}

impl Experiment for &Settings {
    type Block = Block;
    type Row = BlockVerdict;
    type Totals = ();
    type Summary = ();
    type Error = ReadError;

    const NEEDS: Needs = Needs::Neighbours;

    fn measure(&self, block: &Block) -> Result<BlockVerdict, ReadError> {
        let mut verdict = row::verify(block, self);
        if let Some(decoding) = &self.decoding {
            verdict.decoded_rows =
                decoding.judge(block, self.filter.as_ref(), &mut verdict.findings)?;
            verdict.weigh_findings();
        }
        Ok(verdict)
    }

    fn add(&self, (): &mut (), _: &mut BlockVerdict) -> Result<(), ReadError> {
        Ok(())
    }

    fn finish(self, (): ()) -> Result<(), ReadError> {
        Ok(())
    }
}
