//! The sources that hold one chain's blocks.

use std::sync::Arc;

use filterlab_chain::{BlockRange, Cause, Observer, Place, ReadError, Unit};

use crate::Source;

/// One chain's sources, each with its format, and the heights that were asked for.
pub(crate) struct Sources<Format> {
    pub(crate) all: Vec<(Source, Format)>,
    pub(crate) range: Option<BlockRange>,
    pub(crate) observer: Arc<dyn Observer>,
}

impl<Format> Sources<Format> {
    pub(crate) fn new(observer: Arc<dyn Observer>) -> Self {
        Self { all: Vec::new(), range: None, observer }
    }

    pub(crate) fn name(&self, source: usize) -> &str {
        self.all[source].0.name()
    }

    /// Starts a stage of progress that reading each source once will complete.
    pub(crate) fn begin_pass(&self, label: &str) {
        let total = self.all.iter().map(|(source, _)| source.stored_bytes()).sum();
        self.observer.begin(label, total, Unit::Bytes);
    }
}

pub(crate) fn range_error(range: BlockRange, fault: String) -> ReadError {
    ReadError::new(format!("--blocks {range}"), Place::WholeFile, Cause::Unsupported(fault))
}
