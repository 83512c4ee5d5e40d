//! Checks each block against its own header, and explains what does not match.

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
pub use self::finding::{Culprit, Finding, KnownCause, LogId, MissingReceipt};

pub(super) use self::row::verify as verify_block;
pub use self::row::{BlockVerdict, Check, Standing};
use self::summary::Counted;
pub use self::summary::{Reason, Summary};
use super::commitments::{Rules, Unchecked};
use super::filter::Filter;

#[derive(Debug, Serialize)]
pub struct Verification {
    pub origin: Origin,
    /// Whether the logs were held to a filter, and not to all of their block's.
    pub filtered: bool,
    pub summary: Summary,
    pub against: Option<Comparison>,
    /// `None` if no table of logs was given.
    pub export: Option<ExportSummary>,
    pub fetched: Option<Fetched>,
}

/// The blocks that were fetched from a node to prove an export.
#[derive(Debug, Serialize)]
pub struct Fetched {
    #[serde(flatten)]
    pub heights: BlockRange,
    /// Whether they are those from the export's first row to its last, for want of a chosen range.
    pub from_export: bool,
    pub has_rows_outside: bool,
}

impl Verification {
    pub fn failed(&self) -> bool {
        self.summary.failed > 0
            || !self.summary.missing_blocks.is_empty()
            || self.against.as_ref().is_some_and(|against| against.differing > 0)
    }

    /// Why nothing that was asked about was checked, if so. `against` must be filled in first.
    pub fn unproved(&self) -> Option<Gap> {
        let reason = self.summary.reasons.first().map_or("", |first| &first.reason);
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

    /// Apart from what the user asked to skip.
    pub fn checked_everything(&self) -> bool {
        self.summary.reasons.iter().all(|one| one.reason == Unchecked::Skipped.to_string())
    }
}

#[derive(Default)]
pub struct Settings {
    pub rules: Rules,
    /// What the logs given apart from receipts are meant to be, if not all of them.
    pub filter: Option<Filter>,
    pub decoding: Option<Decoding>,
    /// Whether a range was asked for, all of which an export must then cover.
    pub has_range: bool,
    /// Whether the filter may be meant for a second source alone.
    pub has_second_source: bool,
}

/// Reports what the input lacks as gaps, and leaves `against` and `fetched` to the caller.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    rows: &mut dyn Rows<BlockVerdict>,
) -> Result<Verification, ReadError> {
    // A standing is final only once the neighbours are known, so the rows are counted after that.
    let mut counted = Counted::new(rows, blocks.range());
    let mut rows = Neighbours::new(&mut counted);
    run_listing(blocks, settings, &mut rows)?;
    rows.release(None);
    let (summary, gaps) = counted.finish();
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
