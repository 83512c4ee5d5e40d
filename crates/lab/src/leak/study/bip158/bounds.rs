//! What single blocks say about a fetch, whether or not they are consecutive.

use bitcoin::BlockHash;
use filterlab_chain::Origin;
use filterlab_experiment::Mean;
use serde::Serialize;

use crate::leak::world::RecordedChain;

/// How many scripts each recorded block holds, which bounds the cover that fetching it can give.
#[derive(Debug, Serialize)]
pub struct Bounds {
    pub origin: Origin,
    /// Some spent scripts are unknown, so the counts may be low.
    pub approximate: bool,
    /// Whether the blocks, in any order, are an unbroken run of two or more.
    pub consecutive: bool,
    /// The most scripts that one fetch can leave the server to choose from.
    pub scripts_per_block: Option<Mean>,
    pub blocks: Vec<BlockBound>,
}

/// The scripts in one block.
#[derive(Debug, Serialize)]
pub struct BlockBound {
    pub height: Option<u64>,
    pub hash: BlockHash,
    pub scripts: u64,
    /// The scripts that are also in the block before it in the input. They are the cover of an
    /// address that is in both, if the server knew that the two fetches were for one address.
    pub shared_with_previous: Option<u64>,
}

impl Bounds {
    pub(super) fn of(chain: &RecordedChain) -> Self {
        let scripts = |at: usize| &chain.graph.blocks[at].scripts;
        let shared = |at, other| {
            scripts(at).iter().filter(|id| scripts(other).binary_search(id).is_ok()).count()
        };
        let blocks = Vec::from_iter(chain.ids.iter().enumerate().map(|(at, id)| BlockBound {
            height: id.height,
            hash: id.hash,
            scripts: scripts(at).len() as u64,
            shared_with_previous: at.checked_sub(1).map(|before| shared(at, before) as u64),
        }));
        Self {
            origin: chain.origin,
            approximate: chain.is_approximate(),
            consecutive: chain.is_consecutive(),
            scripts_per_block: Mean::of(blocks.iter().map(|block| block.scripts as f64)),
            blocks,
        }
    }
}
