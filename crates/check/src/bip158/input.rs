//! What there is to scan, and which heights of it were asked for.

use bitcoin::BlockHash;
use filterlab_chain::bitcoin::{HeaderList, SavedFilters};
use filterlab_chain::{BlockRange, BlockSet, Blocks, Observer};

#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub blocks: Option<&'a dyn Blocks>,
    pub saved: &'a dyn SavedFilters,
    /// The heights that were chosen, if not all.
    pub range: Option<BlockRange>,
    /// Without a range, every one of these blocks is asked for.
    pub headers: Option<&'a dyn HeaderList>,
    pub observer: &'a dyn Observer,
}

impl Chain<'_> {
    /// The heights that must all be there. An open range runs at least to the last header.
    pub(super) fn asked(&self, seen: &BlockSet) -> Option<BlockRange> {
        let of_headers = self.headers.and_then(HeaderList::span);
        let Some(open) = self.range.filter(|range| range.is_open()) else {
            return self.range.or(of_headers);
        };
        let ends = [of_headers, seen.span()].into_iter().flatten().map(BlockRange::last);
        BlockRange::new(open.first(), ends.fold(open.first(), u64::max))
    }

    pub(super) fn missing(&self, seen: &BlockSet) -> BlockSet {
        self.asked(seen).map(|asked| seen.missing_from(asked)).unwrap_or_default()
    }
}

/// The height that a block fills. One that a reorg undid does not stand in for that of the headers.
pub(super) fn height_filled(
    headers: Option<&dyn HeaderList>,
    block: BlockHash,
    stated: Option<u64>,
) -> Option<u64> {
    let Some(headers) = headers else { return stated };
    let is_taken = |height: &u64| headers.span().is_some_and(|span| span.contains(*height));
    headers.height_of(block).or(stated.filter(|height| !is_taken(height)))
}
