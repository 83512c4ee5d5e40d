//! What there is to scan, and which heights of it were asked for.

use bitcoin::BlockHash;
use filterlab_chain::bitcoin::{HeaderList, SavedFilters};
use filterlab_chain::{BlockRange, BlockSet, Blocks, Observer};

/// Everything that the user gave of the chain: blocks, saved filters and block headers.
#[derive(Clone, Copy)]
pub struct ChainInput<'a> {
    pub blocks: Option<&'a dyn Blocks>,
    pub saved: &'a dyn SavedFilters,
    /// The heights that were chosen, if not all.
    pub range: Option<BlockRange>,
    /// Block headers, which give filters their heights. If no range was chosen, the input is
    /// expected to cover every one of them.
    pub headers: Option<&'a dyn HeaderList>,
    /// Is told of whatever the input lacks.
    pub observer: &'a dyn Observer,
}

impl ChainInput<'_> {
    /// The heights that must all be there. An open range runs at least to the last header.
    pub(super) fn asked(&self, seen: &BlockSet) -> Option<BlockRange> {
        let of_headers = self.headers.and_then(HeaderList::span);
        let Some(open) = self.range.filter(|range| range.is_open()) else {
            return self.range.or(of_headers);
        };
        let ends = [of_headers, seen.span()].into_iter().flatten().map(BlockRange::last);
        BlockRange::new(open.first(), ends.fold(open.first(), u64::max))
    }

    /// The heights that were asked for and are not among those `seen`.
    pub(super) fn missing(&self, seen: &BlockSet) -> BlockSet {
        self.asked(seen).map(|asked| seen.missing_from(asked)).unwrap_or_default()
    }
}

/// The height that a block counts as covering. If the headers have another block at its stated
/// height, a reorg undid this one, and it covers none.
pub(super) fn height_filled(
    headers: Option<&dyn HeaderList>,
    block: BlockHash,
    stated: Option<u64>,
) -> Option<u64> {
    let Some(headers) = headers else { return stated };
    let is_taken = |height: &u64| headers.span().is_some_and(|span| span.contains(*height));
    headers.height_of(block).or(stated.filter(|height| !is_taken(height)))
}
