//! The log indexes of a block, sorted.

use filterlab_chain::ethereum::Log;

/// The `logIndex` values of one block's logs. A whole block counts from 0 and skips none.
pub(super) struct Numbering {
    /// In ascending order, once each.
    pub(super) indexes: Vec<u64>,
    /// The indexes that more than one log has.
    pub(super) shared: Vec<u64>,
}

impl Numbering {
    /// `None` if a log has no index.
    pub(super) fn of<'a>(logs: impl IntoIterator<Item = &'a Log>) -> Option<Self> {
        let mut indexes: Vec<u64> = logs.into_iter().map(|log| log.index).collect::<Option<_>>()?;
        indexes.sort_unstable();
        let shared =
            indexes.chunk_by(u64::eq).filter(|same| same.len() > 1).map(|same| same[0]).collect();
        indexes.dedup();
        Some(Self { indexes, shared })
    }

    /// How many values from 0 to the highest index no log has.
    pub(super) fn skipped(&self) -> u64 {
        self.indexes.last().map_or(0, |last| last - (self.indexes.len() as u64 - 1))
    }
}
