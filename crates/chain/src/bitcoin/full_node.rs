//! A running node, from which a scan takes filters and the blocks that match.

use bitcoin::Network;

use super::{Block, SavedFilter};
use crate::{BlockRange, Gap};

/// Some heights of one chain, which was fixed when the node was first asked.
///
/// All that comes from it has been checked: each header against its parent, each block against its
/// header, and each filter against the node's chain of filter headers. A reorg does not change what
/// it serves, so the caller asks [`Self::gaps`] when it has finished.
pub trait FullNode {
    fn network(&self) -> Network;

    fn heights(&self) -> BlockRange;

    /// The node's latest height when the chain was fixed.
    fn tip(&self) -> u64;

    /// The filter of every height, in order.
    fn filters(&self) -> Replies<'_, Stretch>;

    /// The blocks of these heights, in their order and without their spent scripts. `None` stands
    /// for one that the node has pruned.
    fn blocks(&self, heights: Vec<u64>) -> Replies<'_, Option<Fetched>>;

    /// One block with the scripts that it spends, if the node has those. The reply is some five
    /// times the size of the block alone.
    fn block_with_spent_scripts(&self, height: u64) -> Result<Option<Block>, NodeError>;

    /// Why the heights may not be those of the best chain: the node is behind, or has had a reorg.
    fn gaps(&self) -> Result<Vec<Gap>, NodeError>;
}

/// A node's answers to a list of requests, in the order of the requests.
pub type Replies<'a, T> = Box<dyn Iterator<Item = Result<T, NodeError>> + 'a>;

/// The filters of some consecutive heights.
pub struct Stretch {
    pub filters: Vec<SavedFilter>,
    /// Heights at which the user's files hold another filter than the node's, which is the one given.
    pub disputed: Vec<u64>,
}

/// A block, and the node's filter of it.
pub struct Fetched {
    pub block: Block,
    pub filter: SavedFilter,
}

/// Why a node gave nothing to go on with.
#[derive(Debug, thiserror::Error)]
pub enum NodeError {
    /// It did not answer, or lacks what a scan needs.
    #[error("{0}")]
    Unavailable(String),
    /// Its answer is shown to be wrong.
    #[error("{0}")]
    Wrong(String),
}
