//! What a BIP37 client downloads: a merkleblock for every block, and each transaction that matches.
//!
//! A transaction of `e` elements matches a filter of rate `r` in vain with the chance `1 - (1 - r)^e`.
//! Each false match can also make the node insert an outpoint, so the rate rises until the wallet
//! sends a new filter. It is taken to do that once a day.

use filterlab_bip37::{Filter, Update};
use filterlab_sketch::sizing::fp_from_fill;

use super::bitcoin::Bip37Traffic;
use super::{BitcoinPrices, BlockCost, BlockPrice, any_of};
use crate::leak::world::BITCOIN_BLOCKS_A_DAY;

/// The size of a BIP37 `merkleblock` without a match: the header, the transaction count, the root
/// as the only hash, and one byte of flags. Each of the two lists has a byte for its length.
const EMPTY_MERKLEBLOCK_BYTES: f64 = 80.0 + 4.0 + (1.0 + 32.0) + (1.0 + 1.0);
/// Opening a node of the merkle tree adds one hash and two bits of flags.
const BRANCH_BYTES: f64 = 32.25;
/// The filter's rate rises through a day, so the day is priced at the rate in the middle of each of
/// so many equal parts. Twelve is our choice, and divides a day's 144 blocks.
const PARTS_OF_A_DAY: u64 = 12;

impl BitcoinPrices {
    /// What a block costs wallets that send these filters. An active block holds one transaction of
    /// average size.
    pub(in crate::leak) fn bip37<'a>(
        &self,
        filters: impl Iterator<Item = &'a Filter>,
    ) -> BlockPrice {
        let days = Vec::from_iter(filters.map(|filter| self.rates_through_a_day(filter)));
        if days.is_empty() {
            return BlockPrice::default();
        }
        let mean_rate =
            |part| days.iter().map(|day: &Vec<f64>| day[part]).sum::<f64>() / days.len() as f64;
        let rates = Vec::from_iter((0..PARTS_OF_A_DAY as usize).map(mean_rate));
        let cost = |traffic: &Bip37Traffic| {
            let wasted = rates.iter().map(|&rate| traffic.wasted_bytes(rate)).sum::<f64>();
            let wasted = wasted / rates.len() as f64;
            let idle = EMPTY_MERKLEBLOCK_BYTES + wasted;
            let all = traffic.sum(|_, alike| alike.count as f64);
            let own =
                traffic.sum(|_, alike| alike.bytes as f64) / all + BRANCH_BYTES * all.log2().ceil();
            BlockCost { idle, wasted, active: idle + own }
        };
        BlockPrice::across(&Vec::from_iter(self.blocks.iter().map(|block| cost(&block.traffic))))
    }

    /// What false matches at this rate cost in an average block.
    pub(in crate::leak) fn bip37_wasted_bytes(&self, rate: f64) -> f64 {
        self.mean(|block| block.traffic.wasted_bytes(rate))
    }

    /// The pushes of an average block whose match makes the node insert an outpoint.
    pub(in crate::leak) fn polluting_pushes(&self, update: Update) -> f64 {
        self.mean(|block| match update {
            Update::All => block.traffic.output_pushes as f64,
            Update::P2pubkeyOnly => block.traffic.bare_pushes as f64,
            _ => 0.0,
        })
    }

    /// The mean number of elements that a node tests in a transaction.
    pub(in crate::leak) fn elements_a_transaction(&self) -> f64 {
        self.mean(|block| block.traffic.sum(|elements, alike| (elements * alike.count) as f64))
            / self.mean(|block| block.traffic.sum(|_, alike| alike.count as f64))
    }

    /// The filter's rate in each part of a day, as false matches make the node insert outpoints.
    /// Each of those leaves a clear bit clear with the chance `exp(-hashes / bits)`.
    fn rates_through_a_day(&self, filter: &Filter) -> Vec<f64> {
        let (size, pushes) = (filter.size(), self.polluting_pushes(filter.update()));
        // How many times each bit would be chosen in one block, if every push matched.
        let insertions_per_bit = pushes * f64::from(size.hashes()) / f64::from(size.bits().max(1));
        let (mut fill, mut rate) = (filter.fill(), filter.false_positive_rate());
        let after_a_block = |_| {
            fill = 1.0 - (1.0 - fill) * (-insertions_per_bit * rate).exp();
            std::mem::replace(&mut rate, fp_from_fill(fill, size.hashes()))
        };
        let (rates, part) = (
            Vec::from_iter((0..BITCOIN_BLOCKS_A_DAY).map(after_a_block)),
            BITCOIN_BLOCKS_A_DAY / PARTS_OF_A_DAY,
        );
        rates.into_iter().skip(part as usize / 2).step_by(part as usize).collect()
    }
}

impl Bip37Traffic {
    /// The expected size of the falsely matched transactions and of their merkle branches.
    fn wasted_bytes(&self, rate: f64) -> f64 {
        let bytes = self.sum(|elements, alike| any_of(elements, rate) * alike.bytes as f64);
        let matches = self.sum(|elements, alike| any_of(elements, rate) * alike.count as f64);
        let all = self.sum(|_, alike| alike.count as f64);
        // A node of the merkle tree is opened if any transaction under it matches.
        let opened = |height: u32| {
            let nodes = all / f64::from(height).exp2();
            nodes.max(1.0) * any_of((1 << height).min(all as u64), (matches / all).min(1.0))
        };
        bytes + BRANCH_BYTES * (1..=all.log2().ceil() as u32).map(opened).sum::<f64>()
    }
}
