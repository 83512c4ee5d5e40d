//! How long work reports to whoever started it, since libraries do not print.

use crate::Gap;

/// What a stage of work is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Items,
}

/// Receives notes, gaps and progress, from any thread.
pub trait Observer: Send + Sync {
    /// Something that the user should know and that takes nothing from the answer. A second pass
    /// over the input repeats its notes.
    fn note(&self, _message: &str) {}

    /// Something that was asked about was not seen, and the work goes on without it. An observer
    /// that keeps no [`Account`](crate::Account) takes it as a note.
    fn gap(&self, gap: Gap) {
        self.note(&gap.to_string());
    }

    /// A stage of `total` units begins, and the one before it is over.
    fn begin(&self, _label: &str, _total: u64, _unit: Unit) {}

    /// `done` more units of the current stage are finished.
    fn advance(&self, _done: u64) {}
}

/// Ignores everything.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Observer for Silent {}
