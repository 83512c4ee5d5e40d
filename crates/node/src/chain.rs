//! What the recorder needs of each chain.

use bitcoin::Network;

use crate::fault::Fault;
use crate::{RecordError, Tag};

/// What is remembered of a recorded block.
pub(crate) struct BlockSummary {
    pub(crate) height: u64,
    pub(crate) hash: String,
    pub(crate) parent: Option<String>,
    /// The names of the checks that failed.
    pub(crate) mismatches: Vec<&'static str>,
    pub(crate) fully_checked: bool,
}

/// What each line of a recording holds, and of which chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineKind {
    /// Other programs' recordings may state no chain id.
    Ethereum {
        chain_id: Option<u64>,
        has_receipts: bool,
    },
    Bitcoin(Network),
}

/// Blocks that are fetched and written together.
#[derive(Default)]
pub(crate) struct Chunk {
    /// Recording lines, each with its newline.
    pub(crate) lines: Vec<u8>,
    pub(crate) entries: Vec<BlockSummary>,
}

/// A node, and the kind of line that is recorded from it.
pub(crate) trait Chain: Send + Sync {
    fn line_kind(&self) -> LineKind;

    /// The latest height when the recording began.
    fn tip(&self) -> u64;

    /// The height of the `safe` or `finalized` block. It is the same throughout a run.
    fn settled(&self, tag: Tag) -> Result<u64, Fault>;

    fn blocks_per_chunk(&self) -> u64 {
        1
    }

    fn fetch(&self, heights: &[u64]) -> Result<Chunk, RecordError>;

    /// The hash of the block that the node now has at `height`.
    fn hash_at(&self, height: u64) -> Result<String, Fault>;

    /// Reads back a line, if it is one that [`Self::fetch`] could have written.
    fn reread(&self, line: &[u8]) -> Option<BlockSummary>;
}
