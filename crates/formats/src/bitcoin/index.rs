//! Two passes that find, elsewhere in the input, what a block does not say about itself.
//!
//! The first links the blocks and lists the outputs that they spend without a recorded script.
//! The second collects those outputs and no others, so the order of the input does not matter.

use std::collections::HashMap;

use bitcoin::{BlockHash, OutPoint, ScriptBuf};

use super::copies::{Claim, Claims};
use super::links::{self, Link};
use super::reader::{Numbered, Parsed, Reader, size};
use crate::parallel::map_in_order;
use filterlab_chain::bitcoin::{Block, PrevoutSource};
use filterlab_chain::{BlockRange, ReadError};

/// What the two passes found: the order of the blocks, and the outputs that they spend.
#[derive(Default)]
pub(crate) struct Index {
    /// The ordinals of the best copies, in the chain's order.
    pub(super) chain_order: Vec<usize>,
    blocks: HashMap<BlockHash, BestCopy>,
    /// Sorted, with the script of each in `scripts`.
    wanted: Vec<OutPoint>,
    scripts: Vec<Option<ScriptBuf>>,
}

/// Of the copies of one block, the first with the most recorded scripts.
struct BestCopy {
    ordinal: usize,
    link: Link,
    unknown: u64,
}

impl Index {
    pub(super) fn take(reader: &Reader) -> Result<Self, ReadError> {
        let mut index = Self::default();
        index.list_blocks(reader)?;
        index.link_blocks(reader.sources.range);
        if !index.wanted.is_empty() {
            index.collect_outputs(reader)?;
        }
        Ok(index)
    }

    fn list_blocks(&mut self, reader: &Reader) -> Result<(), ReadError> {
        let range = reader.sources.range;
        let describe = |(ordinal, piece): Numbered| {
            // A block outside the range may be the one that tells the others' heights.
            let Parsed::Block(block) = piece.parse(None)? else { return Ok(None) };
            let (hash, parent) = (block.hash, block.block.header.prev_blockhash);
            let link = Link { hash, parent, height: block.height, network: block.network };
            let spends =
                unknown_spends(&block).filter(|_| !BlockRange::excludes(range, block.height));
            let wanted: Vec<_> = spends.map(|(_, outpoint)| outpoint).collect();
            let copy = BestCopy { ordinal, link, unknown: block.prevouts.unknown() };
            Ok(Some((copy, wanted, Claim::of(&block, &piece))))
        };
        let mut claims = Claims::default();
        map_in_order(
            reader.pass("Listing Bitcoin blocks", range, true),
            size,
            describe,
            |described| {
                if let Some((copy, wanted, claim)) = described {
                    claims.add(claim)?;
                    self.add(copy, wanted);
                }
                Ok(())
            },
        )
    }

    fn add(&mut self, copy: BestCopy, wanted: Vec<OutPoint>) {
        let Some(best) = self.blocks.get_mut(&copy.link.hash) else {
            self.blocks.insert(copy.link.hash, copy);
            return self.wanted.extend(wanted);
        };
        best.link.height = best.link.height.or(copy.link.height);
        best.link.network = best.link.network.or(copy.link.network);
        if copy.unknown < best.unknown {
            (best.ordinal, best.unknown) = (copy.ordinal, copy.unknown);
            self.wanted.extend(wanted);
        }
    }

    fn link_blocks(&mut self, range: Option<BlockRange>) {
        let mut copies: Vec<_> = self.blocks.values_mut().collect();
        copies.sort_by_key(|copy| copy.ordinal);
        let mut order = Vec::new();
        for position in links::arrange(&copies.iter().map(|copy| copy.link).collect::<Vec<_>>()) {
            let link = &mut copies[position.index].link;
            link.height = link.height.or(position.height);
            link.network = link.network.or(position.network);
            order.push((link.height, copies[position.index].ordinal));
        }
        order.retain(|&(height, _)| !BlockRange::excludes(range, height));
        // A block of unknown height stays where it is, after its parent. The others go by height.
        let mut known =
            Vec::from_iter(order.iter().copied().filter(|(height, _)| height.is_some()));
        known.sort_unstable();
        let places = order.iter_mut().filter(|(height, _)| height.is_some());
        places.zip(known).for_each(|(place, block)| *place = block);
        self.chain_order = order.into_iter().map(|(_, ordinal)| ordinal).collect();
    }

    fn collect_outputs(&mut self, reader: &Reader) -> Result<(), ReadError> {
        self.wanted.sort_unstable();
        self.wanted.dedup();
        self.scripts = vec![None; self.wanted.len()];
        let earlier = reader.sources.range.and_then(|range| BlockRange::new(0, range.last()));
        let find = |(_, piece): Numbered| match piece.parse(earlier)? {
            Parsed::Block(block) => Ok(outputs_among(&self.wanted, &block)),
            _ => Ok(Vec::new()),
        };
        map_in_order(reader.pass("Finding spent outputs", earlier, false), size, find, |found| {
            found.into_iter().for_each(|(at, script)| self.scripts[at] = Some(script));
            Ok(())
        })
    }

    /// Fills in what was found. False if the input has a better copy of the block.
    pub(super) fn complete(&self, ordinal: usize, block: &mut Block) -> bool {
        let Some(best) = self.blocks.get(&block.hash).filter(|best| best.ordinal == ordinal) else {
            return false;
        };
        (block.height, block.network) = (best.link.height, best.link.network);
        for (input, outpoint) in unknown_spends(block).collect::<Vec<_>>() {
            let found = self.wanted.binary_search(&outpoint).ok();
            if let Some(script) = found.and_then(|at| self.scripts.get(at)?.clone()) {
                block.prevouts.supply(input, script, PrevoutSource::EarlierOutputs);
            }
        }
        true
    }
}

fn unknown_spends(block: &Block) -> impl Iterator<Item = (usize, OutPoint)> {
    let spends = block.inputs().zip(block.prevouts.scripts()).enumerate();
    spends
        .filter(|(_, (_, script))| script.is_none())
        .map(|(at, (input, _))| (at, input.previous_output))
}

/// The block's outputs that are in the sorted list, each with its position there.
fn outputs_among(wanted: &[OutPoint], block: &Block) -> Vec<(usize, ScriptBuf)> {
    let mut found = Vec::new();
    for (txid, tx) in block.txids.iter().zip(&block.block.txdata) {
        let first = wanted.partition_point(|outpoint| outpoint.txid < *txid);
        let of_tx = wanted[first..].iter().take_while(|outpoint| outpoint.txid == *txid);
        found.extend((first..).zip(of_tx).filter_map(|(at, outpoint)| {
            Some((at, tx.output.get(outpoint.vout as usize)?.script_pubkey.clone()))
        }));
    }
    found
}
