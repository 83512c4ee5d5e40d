//! BIP158 filters as a node or a peer served them. Their bytes may not be valid.

use bitcoin::{BlockHash, FilterHeader};

use crate::{BlockRange, Cause, Place, ReadError};

/// One saved filter, with as much as was saved beside it.
#[derive(Clone)]
pub struct SavedFilter {
    /// Counted from 0, in the order saved.
    pub number: usize,
    pub block: BlockHash,
    pub height: Option<u64>,
    pub header: Option<FilterHeader>,
    pub filter: Vec<u8>,
    pub file: String,
    pub place: Place,
}

impl SavedFilter {
    /// A fault of this filter, named by where it was saved.
    pub fn error(&self, fault: impl Into<String>) -> ReadError {
        ReadError::new(&*self.file, self.place, Cause::Malformed(fault.into()))
    }
}

/// The headers of one unbroken chain.
pub trait HeaderList: Sync {
    /// From the first that was given to the last.
    fn span(&self) -> Option<BlockRange>;

    fn height_of(&self, block: BlockHash) -> Option<u64>;
}

/// Saved filters, of which there may be too many to hold in memory.
pub trait SavedFilters: Sync {
    fn count(&self) -> usize;

    /// Every copy that was saved for a block, in the order saved.
    fn of(&self, block: BlockHash) -> Result<Vec<SavedFilter>, ReadError>;

    /// Shows `visit` each block's copies: by height if every height is known, and else in the
    /// order saved. It may pass over blocks that are known to lie outside `range`.
    fn each(
        &self,
        range: Option<BlockRange>,
        visit: &mut dyn FnMut(Vec<SavedFilter>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError>;

    /// Sentences on what could not be read. Each was reported as a gap when the filters were opened.
    fn gaps(&self) -> &[String];

    /// For a node's index, which keeps the filters of stale blocks: how many were left out.
    fn stale(&self) -> Option<u64> {
        None
    }
}
