//! One pass over a node's filters, and then over the blocks that match.

use std::collections::HashMap;

use bitcoin::Script;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{
    Block, Fetched, FullNode, NodeError, PrevoutCounts, Spendable, Stretch, supply_from_spends,
};
use filterlab_chain::{BlockSet, Gap, GapKind};
use filterlab_experiment::Rows;
use rayon::prelude::*;

use super::matcher::{Matcher, TestedBlock};
use super::result::Match;
use super::totals::{EMPTY_FILTER_BYTES, Totals};
use crate::bip158::Error;

/// A node, and what the passes over it so far have learnt.
pub(super) struct NodePasses<'a> {
    node: &'a dyn FullNode,
    /// The blocks that proved to be false matches, by height. Such a block is fetched again only if
    /// a script that was added since matches it too.
    false_matches: HashMap<u64, TestedBlock>,
    /// The blocks that the last pass needed and the node has pruned.
    pruned: BlockSet,
}

impl<'a> NodePasses<'a> {
    pub(super) fn new(node: &'a dyn FullNode) -> Self {
        Self { node, false_matches: HashMap::new(), pruned: BlockSet::default() }
    }

    pub(super) fn pass(
        &mut self,
        matcher: &Matcher,
        matches: &mut dyn Rows<Match>,
    ) -> Result<Totals, Error> {
        let mut totals = Totals::default();
        let mut wanted = self.test_filters(matcher, &mut totals)?;
        let mut earlier = std::mem::take(&mut self.false_matches);
        for (height, tested) in &mut wanted {
            let same = earlier.remove(height).filter(|known| known.row.hits == tested.row.hits);
            same.into_iter().for_each(|known| *tested = known);
        }
        let is_new = |tested: &TestedBlock| tested.row.block_bytes.is_none();
        let new = wanted.iter().filter(|(_, tested)| is_new(tested)).map(|&(height, _)| height);
        let mut blocks = self.node.blocks(new.collect());
        self.pruned = BlockSet::default();
        for (height, mut tested) in wanted {
            if is_new(&tested) {
                match blocks.next().transpose()?.flatten() {
                    Some(fetched) => {
                        tested = self.test_block(matcher, height, fetched, &mut totals)?
                    }
                    None => self.pruned.add(Some(height)),
                }
            }
            totals.add(&mut tested);
            if let Some(parent) = tested.parent {
                let (hash, parent) = (tested.row.hash.to_byte_array(), parent.to_byte_array());
                totals.scanned.links.add(Some(height), Some(hash), Some(parent));
            }
            if tested.row.relevant == Some(false) && totals.scanned.wrong_filters.is_empty() {
                self.false_matches.insert(height, tested.clone());
            }
            if !tested.row.hits.is_empty() {
                matches.push(tested.row);
            }
        }
        Ok(totals)
    }

    /// Counts the filters that rule their blocks out, and returns the others with their heights.
    fn test_filters(
        &self,
        matcher: &Matcher,
        totals: &mut Totals,
    ) -> Result<Vec<(u64, TestedBlock)>, Error> {
        let (mut wanted, mut heights) = (Vec::new(), self.node.heights().first()..);
        for stretch in self.node.filters() {
            let Stretch { filters, disputed } = stretch?;
            let tested: Vec<_> =
                filters.par_iter().map(|filter| matcher.test_saved(filter)).collect();
            for (tested, height) in tested.into_iter().zip(&mut heights) {
                let mut tested = tested?;
                let is_doubtful =
                    disputed.contains(&height) || tested.filter_bytes == EMPTY_FILTER_BYTES;
                if is_doubtful || !tested.row.hits.is_empty() {
                    wanted.push((height, tested));
                } else {
                    totals.add(&mut tested);
                }
            }
        }
        Ok(wanted)
    }

    /// A bare block settles a match if the ledger knows every coin of the wallet's. If it may not,
    /// the match could be the spend of an older coin, and only the spent scripts tell.
    fn test_block(
        &self,
        matcher: &Matcher,
        height: u64,
        Fetched { mut block, filter }: Fetched,
        totals: &mut Totals,
    ) -> Result<TestedBlock, Error> {
        let knows_every_coin = self.node.heights().first() <= 1 && self.pruned.is_empty();
        let mut is_settled = knows_every_coin;
        if !is_settled {
            let matched = matcher.test_saved(&filter)?.row.scripts;
            let matched = Vec::from_iter(matched.iter().map(|named| &*named.script));
            is_settled = spends_none_of(&matched, &block)?;
        }
        if !is_settled && let Some(whole) = self.node.block_with_spent_scripts(height)? {
            is_settled = whole.prevouts.unknown() == 0;
            block = whole;
        }
        let mut tested = matcher.test_block(&block, Some(&filter))?;
        totals.follow_coins(&mut tested, matcher.activity(&block));
        let row = &mut tested.row;
        if is_settled {
            (row.relevant, row.may_hold_more) = (Some(!row.held.is_empty()), false);
        }
        (row.approximate, tested.prevouts) = (!is_settled, PrevoutCounts::default());
        Ok(tested)
    }

    pub(super) fn pruned_gap(&self) -> Option<Gap> {
        Gap::of_blocks(
            GapKind::MissingBlocks,
            &self.pruned,
            |blocks| {
                format!("The node has pruned {blocks}, where the wallet may have transactions.")
            },
            "Scan at a node that keeps every block. Give --birthday only if you know that the wallet was \
             never paid before the node's `pruneheight`, which `getblockchaininfo` shows.",
        )
    }
}

/// Whether the block's own inputs show that it spends none of these scripts. If they do, the node
/// need not be asked for the spent scripts.
fn spends_none_of(scripts: &[&Script], block: &Block) -> Result<bool, NodeError> {
    let mut block = block.clone();
    supply_from_spends(&mut block).map_err(|cause| NodeError::Wrong(cause.to_string()))?;
    Ok(!Spendable::of(scripts.iter().copied()).may_be_hidden_in(&block)
        && !block.prevouts.known().any(|spent| scripts.contains(&spent)))
}
