//! Finds where blocks of neighbouring heights are not of one chain, as after a reorg in mid-download.

use super::{BlockSet, Gap, GapKind};
use crate::BlockRange;

type Hash = [u8; 32];

/// Checks that each block names the block before it as its parent. Blocks must be added in order of
/// height.
///
/// A reorg may leave several blocks at one height, and one unbroken line through them is enough. A
/// hash that is unknown, or a parent of zeros, breaks nothing.
///
/// Where a range was chosen, its first block is also held against the block before it, which may be
/// added at any time. So the shards of a chain together check every link. They can miss a break only
/// where the height before a shard has rival blocks, since that shard cannot tell which is on the line.
#[derive(Debug, Default)]
pub struct Links {
    range: Option<BlockRange>,
    /// The blocks of the height just below the range.
    below_range: Vec<Option<Hash>>,
    /// The parents that the blocks of the range's first height name.
    first_parents: Vec<Option<Hash>>,
    /// The height of the block that was added last.
    height: Option<u64>,
    /// The blocks of the height before that the line reaches. Empty if that height is absent.
    before: Vec<Option<Hash>>,
    /// The blocks of this height that continue the line, and those that do not.
    linked: Vec<Option<Hash>>,
    unlinked: Vec<Option<Hash>>,
    /// The earlier heights at which no block continued the line.
    broken: BlockSet,
}

impl Links {
    /// For the blocks of a range, or all of them.
    pub fn within(range: Option<BlockRange>) -> Self {
        Self { range, ..Self::default() }
    }

    /// Takes the next block. One that lies further outside the range is ignored.
    pub fn add(&mut self, height: Option<u64>, hash: Option<Hash>, parent: Option<Hash>) {
        let Some(height) = height else { return };
        if let Some(range) = self.range {
            match range.first().checked_sub(height) {
                Some(0) => self.first_parents.push(parent),
                Some(1) => self.below_range.push(hash),
                _ => {}
            }
            if !range.contains(height) {
                return;
            }
        }
        if self.height != Some(height) {
            self.note_break();
            let reached =
                if self.linked.is_empty() { &mut self.unlinked } else { &mut self.linked };
            self.before = std::mem::take(reached);
            self.unlinked.clear();
            if self.height.replace(height) != height.checked_sub(1) {
                let is_first = self.range.is_some_and(|range| range.first() == height);
                self.before = if is_first { self.below_range.clone() } else { Vec::new() };
            }
        }
        let is_linked = follows(parent, &self.before);
        if is_linked { &mut self.linked } else { &mut self.unlinked }.push(hash);
    }

    fn note_break(&mut self) {
        self.broken.add_if(self.is_broken_here(), self.height);
    }

    fn is_broken_here(&self) -> bool {
        self.linked.is_empty() && !self.unlinked.is_empty()
    }

    /// The gap that names every break, if there is one.
    pub fn gap(&self) -> Option<Gap> {
        let mut broken = self.broken.clone();
        broken.add_if(self.is_broken_here(), self.height);
        let mut at_edge =
            self.first_parents.iter().map(|&parent| follows(parent, &self.below_range));
        let is_broken_at_edge = at_edge.len() > 0 && !at_edge.any(|is_linked| is_linked);
        broken.add_if(is_broken_at_edge, self.range.map(BlockRange::first));
        Gap::of_blocks(
            GapKind::InDoubt,
            &broken,
            |blocks| {
                format!(
                    "The chain breaks at {blocks}: the parent named there is not the block given \
                     for the height before. One side may have been undone by a reorg, or be of \
                     another chain."
                )
            },
            "Fetch the blocks on both sides of the break again.",
        )
    }
}

/// Whether a block with this parent may follow one of the blocks that were given for the height before.
fn follows(parent: Option<Hash>, before: &[Option<Hash>]) -> bool {
    parent.is_none_or(|parent| parent == Hash::default())
        || before.is_empty()
        || before.iter().any(|before| before.is_none() || *before == parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of blocks as (height, hash, parent).
    fn breaks(blocks: &[(u64, u8, u8)]) -> Vec<u64> {
        breaks_within(None, blocks)
    }

    fn breaks_within(range: Option<BlockRange>, blocks: &[(u64, u8, u8)]) -> Vec<u64> {
        let mut links = Links::within(range);
        for &(height, hash, parent) in blocks {
            links.add(Some(height), Some([hash; 32]), Some([parent; 32]));
        }
        links.gap().iter().flat_map(|gap| &gap.heights).map(|run| run.first()).collect()
    }

    #[test]
    fn one_line_must_run_through_neighbouring_heights() {
        assert_eq!(breaks(&[(1, 1, 9), (2, 2, 8), (3, 3, 2), (4, 4, 8)]), [2, 4]);
        assert_eq!(breaks(&[(1, 1, 9), (2, 2, 1), (2, 7, 6), (3, 8, 7)]), [3]);
        let both_sides = [(1, 1, 9), (2, 2, 1), (2, 7, 1), (3, 3, 2), (3, 8, 7), (4, 4, 8)];
        assert!(breaks(&both_sides).is_empty());
        assert!(breaks(&[(1, 1, 9), (3, 3, 2), (4, 4, 0)]).is_empty());
    }

    #[test]
    fn a_break_between_shards_is_found_by_the_later_one() {
        let broken_at_3 = [(1, 1, 9), (2, 2, 1), (3, 3, 8), (4, 4, 3)];
        assert!(breaks_within(BlockRange::new(1, 2), &broken_at_3).is_empty());
        assert_eq!(breaks_within(BlockRange::new(3, 4), &broken_at_3), [3]);
        assert!(breaks_within(BlockRange::new(4, 4), &broken_at_3).is_empty());
        let neighbour_last = [(3, 3, 8), (4, 4, 3), (2, 2, 1)];
        assert_eq!(breaks_within(BlockRange::new(3, 4), &neighbour_last), [3]);
        let only_a_rival_goes_on = [(1, 1, 9), (2, 2, 1), (2, 7, 6), (3, 8, 7)];
        assert_eq!(breaks_within(BlockRange::new(2, 3), &only_a_rival_goes_on), [3]);
    }
}
