//! Tells an input that has lost a part of some blocks from one that never had it.

use filterlab_chain::{BlockRange, BlockSet};

/// Finds the holes in a patchy input. It notes which blocks came with one kind of part, such as
/// their receipts, and which came without it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patchy {
    with: BlockSet,
    without: BlockSet,
}

impl Patchy {
    pub(crate) fn add(&mut self, height: Option<u64>, has_part: bool) {
        if has_part { &mut self.with } else { &mut self.without }.add(height);
    }

    /// The blocks that should have the part and do not.
    ///
    /// - If no block has the part, the input is of a kind that cannot, such as bare headers. Nothing
    ///   is missing.
    /// - If some have it and a range was chosen, every block of the range should have it.
    /// - Without a range, the user may have added it for a chosen few. So it is missed only if most
    ///   blocks have it, and then only next to a block that does.
    pub(crate) fn holes(&self, range: Option<BlockRange>) -> BlockSet {
        match range {
            Some(_) if !self.with.is_empty() => self.without.clone(),
            None if self.with.count() > self.without.count() => {
                let is_beside = |run: &BlockRange| {
                    let around = run.widened();
                    self.with.contains(around.first()) || self.with.contains(around.last())
                };
                self.without.runs().filter(is_beside).collect()
            }
            _ => BlockSet::default(),
        }
    }
}
