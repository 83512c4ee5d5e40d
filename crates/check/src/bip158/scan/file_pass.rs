//! One pass over the user's blocks and saved filters, with a fixed set of scripts.

use filterlab_chain::bitcoin::{Block, SavedFilter, SavedFilters};
use filterlab_chain::{Needs, ReadError};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use rayon::prelude::*;

use super::ledger::Activity;
use super::matcher::{Matcher, TestedBlock};
use super::result::Match;
use super::totals::Totals;
use crate::bip158::saved::{HandledFilters, SavedCopies};
use crate::bip158::{ChainInput, Error};

/// How many saved filters without their blocks are tested in parallel. We chose enough to share
/// among the cores, and few enough to hold in memory.
const BATCH: usize = 64;

/// Tests the blocks at hand, and then the saved filters that have no block.
pub(super) fn run(
    matcher: &Matcher,
    chain: ChainInput,
    matches: &mut dyn Rows<Match>,
) -> Result<Totals, Error> {
    // With saved filters, matches that lack their blocks may belong between those that have them.
    let mut waiting = Vec::new();
    let at_hand = chain.blocks.map(|blocks| {
        let experiment = BlockPass { matcher, saved: chain.saved };
        let rows = if chain.saved.count() == 0 { &mut *matches } else { &mut waiting };
        run_listing(blocks, experiment, &mut FlatMapRows(rows, |row: Measured| matched(row.tested)))
    });
    let PassTotals { mut totals, handled } = at_hand.transpose()?.unwrap_or_default();
    let mut waiting = waiting.into_iter().peekable();
    let mut test = |batch: &[SavedFilter]| {
        for tested in batch.par_iter().map(|served| matcher.test_saved(served)).collect::<Vec<_>>()
        {
            let mut tested = tested?;
            totals.add(&mut tested);
            let Some(row) = matched(tested) else { continue };
            while let Some(earlier) = waiting.next_if(|other| precedes(other, &row)) {
                matches.push(earlier);
            }
            matches.push(row);
        }
        Ok::<_, ReadError>(())
    };
    // Each filter replaces one of the last batch. Freed all at once, their memory would go back to
    // the system and be faulted in again.
    let (mut batch, mut filled) = (Vec::new(), 0);
    handled.each_other(chain.saved, chain.range, |mut copies| {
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
    waiting.for_each(|row| matches.push(row));
    Ok(totals)
}

fn matched(TestedBlock { row, .. }: TestedBlock) -> Option<Match> {
    (!row.hits.is_empty()).then_some(row)
}

/// Orders matches by height, or else as their filters were saved. In a node's index the two orders
/// are the same.
fn precedes(first: &Match, second: &Match) -> bool {
    match first.height.zip(second.height) {
        Some((first, second)) => first <= second,
        None => first.saved_as <= second.saved_as,
    }
}

/// The part of a pass that goes over the blocks at hand.
struct BlockPass<'a> {
    matcher: &'a Matcher<'a>,
    saved: &'a dyn SavedFilters,
}

/// What a pass learns from one block at hand.
struct Measured {
    tested: TestedBlock,
    /// This is `None` once the ledger has taken it.
    activity: Option<Activity>,
    /// The numbers of the block's saved filters.
    saved: Vec<usize>,
}

#[derive(Default)]
struct PassTotals {
    totals: Totals,
    /// The saved filters that were tested together with their blocks.
    handled: HandledFilters,
}

impl Experiment for BlockPass<'_> {
    type Block = Block;
    type Row = Measured;
    type Totals = PassTotals;
    type Summary = Self::Totals;
    type Error = Error;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<Measured, Error> {
        let SavedCopies { distinct, numbers } = SavedCopies::of(self.saved.of(block.hash)?);
        let tested = self.matcher.test_block(block, only_one(&distinct)?)?;
        Ok(Measured { tested, activity: Some(self.matcher.activity(block)), saved: numbers })
    }

    fn add(
        &self,
        PassTotals { totals, handled }: &mut PassTotals,
        row: &mut Measured,
    ) -> Result<(), Error> {
        handled.add(&row.saved);
        if let Some(activity) = row.activity.take() {
            totals.follow_coins(&mut row.tested, activity);
        }
        totals.add(&mut row.tested);
        Ok(())
    }

    fn finish(self, pass: PassTotals) -> Result<PassTotals, Error> {
        (pass.totals.scanned.blocks_at_hand > 0).then_some(pass).ok_or(Error::NoBlocks)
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
