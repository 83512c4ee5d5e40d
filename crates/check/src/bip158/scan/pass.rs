//! One pass over the blocks and the saved filters, with a fixed set of scripts.

use bitcoin::Network;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{Block, SavedFilter};
use filterlab_chain::{BlockSet, Needs, ReadError};
use filterlab_experiment::{Experiment, Picked, Rows, Tally, run_listing};
use rayon::prelude::*;

use super::client::{Client, Tested};
use super::coverage::looks_reversed;
use super::ranges::Uses;
use super::result::{Match, Scanned};
use crate::bip158::saved::{Copies, Done};
use crate::bip158::{Chain, Error};

/// Saved filters without their blocks that are tested together.
const BATCH: usize = 64;
/// An empty filter is its count of zero and nothing more.
const EMPTY_FILTER_BYTES: u64 = 1;

pub(super) fn run(
    client: &Client,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<Totals, Error> {
    let rows = &mut Picked(matches, |Tested { row, .. }| (!row.hits.is_empty()).then_some(row));
    let at_hand = chain.blocks.map(|blocks| run_listing(blocks, client, rows)).transpose()?;
    let (mut totals, done) = at_hand.unwrap_or_default();
    let mut test = |batch: &[SavedFilter]| {
        for tested in batch.par_iter().map(|served| client.test_saved(served)).collect::<Vec<_>>() {
            let mut tested = tested?;
            totals.add(&mut tested);
            rows.push(tested);
        }
        Ok::<_, ReadError>(())
    };
    // Each filter replaces one of the last batch. Freed all at once, their memory would go back to
    // the system and be faulted in again.
    let (mut batch, mut filled) = (Vec::new(), 0);
    done.each_other(chain.saved, chain.range, |mut copies| {
        only_one(&copies)?;
        let Some(served) = copies.pop() else { return Ok(()) };
        match batch.get_mut(filled) {
            Some(slot) => *slot = served,
            None => batch.push(served),
        }
        filled = (filled + 1) % BATCH;
        if filled == 0 { test(&batch) } else { Ok(()) }
    })?;
    test(&batch[..filled])?;
    Ok(totals)
}

impl Experiment for &Client<'_> {
    type Block = Block;
    type Row = Tested;
    type Totals = (Totals, Done);
    type Summary = Self::Totals;
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<Tested, Error> {
        let Copies { distinct, numbers } = Copies::of(self.saved.of(block.hash)?);
        Ok(Tested { saved: numbers, ..self.test_block(block, only_one(&distinct)?)? })
    }

    fn add(&self, (totals, done): &mut Self::Totals, tested: &mut Tested) -> Result<(), Error> {
        done.add(&tested.saved);
        totals.add(tested);
        Ok(())
    }

    fn finish(self, totals: Self::Totals) -> Result<Self::Totals, Error> {
        (totals.0.scanned.blocks_at_hand > 0).then_some(totals).ok_or(Error::NoBlocks)
    }
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) scanned: Scanned,
    /// Matches among the blocks that hold nothing of the wallet's.
    pub(super) idle: Tally,
    pub(super) heights: BlockSet,
    /// Whether a matching block is not at hand.
    pub(super) lacks_a_block: bool,
    pub(super) network: Option<Network>,
    pub(super) uses: Uses,
}

impl Totals {
    fn add(&mut self, tested: &mut Tested) {
        let (scanned, row) = (&mut self.scanned, &tested.row);
        let (matched, size) = (!row.hits.is_empty(), row.block_bytes.unwrap_or(0));
        self.heights.add(row.height);
        self.network = self.network.or(tested.network);
        row.held.iter().for_each(|&slot| self.uses.add(slot, true));
        if row.may_hold_more {
            self.uses.unconfirmed_filters += 1;
            row.hits.iter().for_each(|&slot| self.uses.add(slot, false));
        }
        scanned.wrong_filters.extend(tested.wrong.take());
        scanned.reversed_hashes += u64::from(row.block_bytes.is_none() && looks_reversed(row.hash));
        match tested.parent {
            Some(parent) => {
                let (hash, parent) = (row.hash.to_byte_array(), parent.to_byte_array());
                scanned.links.add(row.height, Some(hash), Some(parent));
            }
            None => scanned.empty.add_if(tested.filter_bytes == EMPTY_FILTER_BYTES, row.height),
        }
        scanned.filters += 1;
        scanned.filters_without_height += u64::from(row.height.is_none());
        scanned.blocks_at_hand += u64::from(row.block_bytes.is_some());
        scanned.approximate_blocks += u64::from(row.approximate);
        scanned.approximate.add_if(row.approximate, row.height);
        scanned.heights_filled.add(tested.height_filled);
        scanned.prevouts += tested.prevouts;
        scanned.filter_bytes += tested.filter_bytes;
        scanned.block_bytes += size;
        if row.relevant == Some(false) {
            self.idle += Tally::new(matched.into(), 1);
            scanned.false_block_bytes += if matched { size } else { 0 };
        }
        if matched {
            *scanned.matched.entry(row.relevant).or_default() += 1;
            scanned.matched_block_bytes += size;
            self.lacks_a_block |= row.block_bytes.is_none();
        } else if row.relevant == Some(true) {
            if row.derived { &mut scanned.disputed } else { &mut scanned.missed }.push(row.clone());
        }
    }
}

/// A block's one saved filter, if it has any.
fn only_one(copies: &[SavedFilter]) -> Result<Option<&SavedFilter>, ReadError> {
    let [_, .., last] = copies else { return Ok(copies.first()) };
    let block = last.block;
    Err(last.error(format!(
        "block {block} has filters that differ; `bip158 verify` tells which is right"
    )))
}
