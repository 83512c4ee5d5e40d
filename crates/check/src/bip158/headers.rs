//! The chain of filter headers, over blocks that come in the chain's order, perhaps with gaps.

use std::collections::VecDeque;

use bitcoin::BlockHash;
use bitcoin::hashes::Hash;
use filterlab_bip158::{FilterHash, FilterHeader};

use super::Error;

/// How many of the latest blocks are remembered. Blocks come in order of height, so only rivals
/// from a reorg stand between a block and its parent. The number is our own generous choice.
const RECENT: usize = 64;

/// What the chain of filter headers needs to know of one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeaderLink {
    pub(super) block: BlockHash,
    pub(super) parent: BlockHash,
    pub(super) height: Option<u64>,
    pub(super) filter: FilterHash,
    /// The header that was served with the filter, which the next block then builds on.
    pub(super) served: Option<FilterHeader>,
}

/// Computes each filter header from the one before it, as the blocks pass.
#[derive(Default)]
pub(super) struct HeaderChain {
    /// The first block that was seen.
    lowest: Option<HeaderLink>,
    /// The latest blocks with their filter headers, newest first.
    recent: VecDeque<(BlockHash, Option<FilterHeader>)>,
}

impl HeaderChain {
    /// Returns the block's filter header, if the one before it is known. `previous` is the filter
    /// header of the lowest block's parent.
    pub(super) fn follow(
        &mut self,
        link: HeaderLink,
        previous: Option<FilterHeader>,
    ) -> Result<Option<FilterHeader>, Error> {
        let lowest = *self.lowest.get_or_insert(link);
        let mut of_parent =
            self.recent.iter().filter(|(block, _)| *block == link.parent).peekable();
        let is_above = lowest.height.zip(link.height).is_some_and(|(lowest, own)| lowest < own);
        let before = if link.parent == BlockHash::all_zeros() {
            if link.parent == lowest.parent
                && previous.is_some_and(|given| given != FilterHeader::all_zeros())
            {
                return Err(Error::PreviousHeaderAtGenesis);
            }
            Some(FilterHeader::all_zeros())
        } else if link.parent == lowest.parent {
            previous
        } else if previous.is_some() && of_parent.peek().is_none() && !is_above {
            return Err(Error::PreviousHeaderAmbiguous);
        } else {
            of_parent.find_map(|(_, header)| *header)
        };
        let header = before.map(|before| link.filter.filter_header(&before));
        self.recent.truncate(RECENT);
        self.recent.push_front((link.block, link.served.or(header)));
        Ok(header)
    }
}
