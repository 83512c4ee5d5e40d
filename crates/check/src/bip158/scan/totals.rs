//! What one pass adds up, wherever its filters and blocks come from.

use bitcoin::Network;
use filterlab_chain::BlockSet;
use filterlab_experiment::{Rate, Tally};

use super::coverage::looks_reversed;
use super::holdings::LastBlock;
use super::ledger::{Activity, Ledger};
use super::matcher::{Placement, TestedBlock};
use super::ranges::AddressUses;
use super::result::Scanned;

/// An empty filter is its count of zero and nothing more.
pub(super) const EMPTY_FILTER_BYTES: u64 = 1;

/// All that one pass has learnt so far.
#[derive(Default)]
pub(super) struct Totals {
    pub(super) scanned: Scanned,
    pub(super) ledger: Ledger,
    /// The heights that the filters and blocks state.
    pub(super) heights: BlockSet,
    /// Those heights, without the blocks that the headers show to be off the chain.
    pub(super) heights_filled: BlockSet,
    /// Heights that two blocks fill.
    pub(super) contested: BlockSet,
    pub(super) last_block: Option<LastBlock>,
    /// Whether a matching block is not at hand.
    pub(super) lacks_a_block: bool,
    /// Whether any block is [`Placement::Unknown`].
    pub(super) has_unplaced: bool,
    pub(super) network: Option<Network>,
    pub(super) uses: AddressUses,
    /// How many of the blocks that hold nothing of the wallet's matched all the same.
    idle: Tally,
}

impl Totals {
    /// Enters a block in the ledger, and in its row the wallet's coins that it spends. This comes
    /// before [`Self::add`].
    pub(super) fn follow_coins(&mut self, tested: &mut TestedBlock, activity: Activity) {
        if tested.placement == Placement::Stale {
            return;
        }
        let row = &mut tested.row;
        for coin in self.ledger.add(activity, tested.height_filled) {
            tested.hides_a_spend |= tested.is_served && !row.hits.contains(&coin.slot);
            if row.held.is_empty() {
                row.scripts.clear();
            }
            if let Err(at) = row.held.binary_search(&coin.slot) {
                row.held.insert(at, coin.slot);
                row.scripts.insert(at, coin.script);
            }
            (row.relevant, row.derived) = (Some(true), false);
        }
    }

    /// Counts one tested filter, and its block if that is at hand.
    pub(super) fn add(&mut self, tested: &mut TestedBlock) {
        self.place(tested);
        let (scanned, row) = (&mut self.scanned, &tested.row);
        let (matched, size) = (!row.hits.is_empty(), row.block_bytes.unwrap_or(0));
        self.network = self.network.or(tested.network);
        row.held.iter().for_each(|&slot| self.uses.add(slot, true));
        if row.may_hold_more {
            self.uses.unconfirmed_filters += 1;
            row.hits.iter().for_each(|&slot| self.uses.add(slot, false));
        }
        scanned.wrong_filters.extend(tested.wrong.take());
        scanned.reversed_hashes += u64::from(row.block_bytes.is_none() && looks_reversed(row.hash));
        let is_empty = tested.parent.is_none() && tested.filter_bytes == EMPTY_FILTER_BYTES;
        scanned.empty.add_if(is_empty, row.height);
        scanned.filters += 1;
        scanned.filters_without_height += u64::from(row.height.is_none());
        scanned.blocks_at_hand += u64::from(row.block_bytes.is_some());
        scanned.approximate_blocks += u64::from(row.approximate);
        scanned.approximate.add_if(row.approximate, row.height);
        scanned.prevouts += tested.prevouts;
        scanned.filter_bytes += tested.filter_bytes;
        scanned.block_bytes += size;
        if row.relevant == Some(false) || !matched && row.block_bytes.is_none() {
            self.idle += Tally::new(matched.into(), 1);
            scanned.false_block_bytes += if matched { size } else { 0 };
        }
        if matched {
            scanned.matched.add(row);
            scanned.matched_block_bytes += size;
            self.lacks_a_block |= row.block_bytes.is_none();
        }
        if tested.hides_a_spend || !matched && row.relevant == Some(true) {
            if row.derived { &mut scanned.disputed } else { &mut scanned.missed }.push(row.clone());
        }
    }

    fn place(&mut self, &TestedBlock { ref row, height_filled, placement, .. }: &TestedBlock) {
        self.heights.add(row.height);
        self.has_unplaced |= placement == Placement::Unknown;
        if let Some(height) = height_filled {
            self.contested.add_if(self.heights_filled.contains(height), Some(height));
            if self.last_block.is_none_or(|last| last.height < height) {
                self.last_block = Some(LastBlock { height, hash: row.hash });
            }
        }
        self.heights_filled.add(height_filled);
    }

    /// `None` while a match lacks its block, since to leave that out would lower the rate.
    pub(super) fn false_match_rate(&self) -> Option<Rate> {
        self.idle.rate().filter(|_| !self.lacks_a_block)
    }
}
