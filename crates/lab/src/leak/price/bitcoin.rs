//! What is kept of each recorded Bitcoin block, to price it for any client.

use std::collections::BTreeMap;

use bitcoin::Transaction;
use filterlab_bip158::{Filter, Key};
use filterlab_chain::bitcoin::{Block, known_filter};
use filterlab_experiment::Mean;

use crate::Error;
use crate::bip37::pushes;
use crate::leak::world::BITCOIN_BLOCKS_A_DAY;

/// The prices of the input's Bitcoin blocks, in the chain's order.
#[derive(Default)]
pub(crate) struct BitcoinPrices {
    pub(in crate::leak) blocks: Vec<PricedBlock>,
}

/// One block's size, its BIP158 filter, and what a BIP37 filter would have to face in it.
pub(in crate::leak) struct PricedBlock {
    pub(super) bytes: u64,
    pub(in crate::leak) filter: Filter,
    pub(in crate::leak) key: Key,
    pub(super) traffic: Bip37Traffic,
}

/// What a node tests against a BIP37 filter in one block.
#[derive(Default)]
pub(super) struct Bip37Traffic {
    /// The data pushes in the block's outputs.
    pub(super) output_pushes: u64,
    /// Those of them that are in bare-key or multisig outputs.
    pub(super) bare_pushes: u64,
    /// The transactions, by how many elements each offers.
    pub(super) by_elements: BTreeMap<u64, Transactions>,
}

/// Some transactions, and their size without witnesses, which is how a BIP37 client gets them.
#[derive(Default)]
pub(super) struct Transactions {
    pub(super) count: u64,
    pub(super) bytes: u64,
}

impl PricedBlock {
    pub(in crate::leak) fn of(block: &Block) -> Result<Self, Error> {
        let mut traffic = Bip37Traffic::default();
        block.block.txdata.iter().for_each(|transaction| traffic.add(transaction));
        let (filter, key) = (known_filter(block)?, Key::from_block_hash(block.hash));
        Ok(Self { bytes: block.size as u64, filter, key, traffic })
    }
}

impl Bip37Traffic {
    /// BIP37 tests the txid, each output's pushes, and each input's outpoint and pushes.
    fn add(&mut self, transaction: &Transaction) {
        let unlocking = transaction.input.iter().flat_map(|input| pushes(&input.script_sig));
        let mut elements = (1 + transaction.input.len() + unlocking.count()) as u64;
        for script in transaction.output.iter().map(|output| &output.script_pubkey) {
            let count = pushes(script).count() as u64;
            elements += count;
            self.output_pushes += count;
            if script.is_p2pk() || script.is_multisig() {
                self.bare_pushes += count;
            }
        }
        let alike = self.by_elements.entry(elements).or_default();
        alike.count += 1;
        alike.bytes += transaction.base_size() as u64;
    }

    /// Sums `part` over the groups of transactions. It is given the number of elements in each
    /// transaction of a group, and the group.
    pub(super) fn sum(&self, part: impl Fn(u64, &Transactions) -> f64) -> f64 {
        self.by_elements.iter().map(|(&elements, alike)| part(elements, alike)).sum()
    }
}

impl BitcoinPrices {
    pub(super) fn mean(&self, part: impl Fn(&PricedBlock) -> f64) -> f64 {
        self.blocks.iter().map(part).sum::<f64>() / self.blocks.len() as f64
    }

    pub(crate) fn block_bytes(&self) -> Option<Mean> {
        Mean::of(self.blocks.iter().map(|block| block.bytes as f64))
    }

    /// What a full node downloads.
    pub(crate) fn every_block_a_day(&self) -> f64 {
        self.mean(|block| block.bytes as f64) * BITCOIN_BLOCKS_A_DAY as f64
    }
}
