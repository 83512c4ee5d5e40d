//! What a recording holds so far, and what is wrong with it.

use filterlab_chain::Observer;

use crate::chain::BlockSummary;

/// Only this many failing blocks get a note of their own. The figure is our own choice: a node of
/// an unknown chain may fail on every block, and `verify` lists them all.
const MISMATCHES_NOTED: u64 = 20;

/// The blocks that a recording holds so far, and how they fared in their checks.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub blocks: u64,
    /// The height of the first block, once there is one.
    pub first: u64,
    /// The height of the last.
    pub last: u64,
    /// Blocks that fail a check.
    pub mismatched: u64,
    /// Blocks that fail no check, but for which one could not be made.
    pub partly_checked: u64,
    /// The first block that is not the child of the one before it.
    pub broken_link: Option<u64>,
    pub(crate) last_hash: String,
}

impl Tally {
    /// Counts the next block, and tells `observer` what is wrong with it.
    pub(crate) fn add(&mut self, entry: BlockSummary, observer: &dyn Observer) {
        let BlockSummary { height, hash, parent, mismatches, fully_checked } = entry;
        let follows = self.blocks > 0 && height.checked_sub(1) == Some(self.last);
        if follows
            && parent.is_some_and(|parent| parent != self.last_hash)
            && self.broken_link.is_none()
        {
            self.broken_link = Some(height);
            observer.note(&format!(
                "block {height} is not the child of the block recorded before it: the chain was \
                 reorganised meanwhile, or the node serves more than one"
            ));
        }
        if mismatches.is_empty() {
            self.partly_checked += u64::from(!fully_checked);
        } else {
            self.mismatched += 1;
            if self.mismatched <= MISMATCHES_NOTED {
                let checks = mismatches.join(", ");
                observer.note(&format!("block {height}: mismatch in {checks}; recorded as served"));
            }
        }
        if self.blocks == 0 {
            self.first = height;
        }
        (self.blocks, self.last, self.last_hash) = (self.blocks + 1, height, hash);
    }
}
