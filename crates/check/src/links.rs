//! Finds where blocks of neighbouring heights are not of one chain, as after a reorg in mid-download.

use filterlab_chain::{BlockSet, Gap, GapKind};

type Hash = [u8; 32];

/// Checks that each block names the block before it as its parent. Blocks must be added in order of
/// height.
///
/// A reorg may leave several blocks at one height, and one unbroken line through them is enough. A
/// hash that is unknown, or a parent of zeros, breaks nothing.
#[derive(Debug, Default)]
pub(crate) struct Links {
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
    pub(crate) fn add(&mut self, height: Option<u64>, hash: Option<Hash>, parent: Option<Hash>) {
        let Some(height) = height else { return };
        if self.height != Some(height) {
            self.note_break();
            let reached =
                if self.linked.is_empty() { &mut self.unlinked } else { &mut self.linked };
            self.before = std::mem::take(reached);
            self.unlinked.clear();
            if self.height.replace(height) != height.checked_sub(1) {
                self.before.clear();
            }
        }
        let is_linked = parent.is_none_or(|parent| parent == Hash::default())
            || self.before.is_empty()
            || self.before.iter().any(|before| before.is_none() || *before == parent);
        if is_linked { &mut self.linked } else { &mut self.unlinked }.push(hash);
    }

    fn note_break(&mut self) {
        self.broken.add_if(self.is_broken_here(), self.height);
    }

    fn is_broken_here(&self) -> bool {
        self.linked.is_empty() && !self.unlinked.is_empty()
    }

    /// The gap that names every break, if there is one.
    pub(crate) fn gap(&self) -> Option<Gap> {
        let mut broken = self.broken.clone();
        broken.add_if(self.is_broken_here(), self.height);
        Gap::of_blocks(
            GapKind::InDoubt,
            &broken,
            |blocks| {
                format!(
                    "The chain breaks at {blocks}: the parent named there is not the block given \
                     for the height before. One side may have been undone by a reorg."
                )
            },
            "Fetch the blocks on both sides of the break again.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of blocks as (height, hash, parent).
    fn breaks(blocks: &[(u64, u8, u8)]) -> Vec<u64> {
        let mut links = Links::default();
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
}
