//! What a BIP158 client downloads: every block's filter, and each block that matches.

use filterlab_bip158::{Params, Query};
use filterlab_chain::bitcoin::bits_per_element;
use filterlab_experiment::{Mean, Rate, Seed, Tally, random_bytes};
use rayon::prelude::*;
use serde::Serialize;

use super::{BitcoinPrices, BlockCost, BlockPrice, PricedBlock, any_of};
use crate::leak::world::{BITCOIN_BLOCKS_A_DAY, BitcoinWorld};

/// The lookups of absent scripts that are made in all the filters together. We chose the number so
/// that about 30 match, at BIP158's rate of 1 in 784,931.
const PROBES: u64 = 24_000_000;
/// The absent scripts in one query. Each batch has a seed of its own.
const PROBES_AT_ONCE: u64 = 1 << 16;

/// What a block's filter, of any design, costs a wallet that has nothing in the block.
#[derive(Clone, Copy)]
pub(crate) struct IdleCost {
    /// The chance that the filter matches all the same.
    pub(crate) false_fetch_chance: f64,
    /// The block's size times that chance.
    pub(crate) wasted_bytes: f64,
    /// The wasted bytes and the filter's own.
    pub(crate) bytes: f64,
}

impl IdleCost {
    /// `rate` is for each of the wallet's `scripts`. A block whose filter is empty matches nothing, so
    /// it must not count in `block_bytes`.
    pub(crate) fn new(filter_bytes: f64, block_bytes: f64, scripts: u64, rate: f64) -> Self {
        let false_fetch_chance = any_of(scripts, rate);
        let wasted_bytes = false_fetch_chance * block_bytes;
        Self { false_fetch_chance, wasted_bytes, bytes: filter_bytes + wasted_bytes }
    }
}

/// The sizes and the false-positive rate of the recorded blocks' BIP158 filters. Means are across
/// the blocks.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CompactFilters {
    pub elements: Option<Mean>,
    pub fewest_elements: u64,
    pub filter_bytes: Option<Mean>,
    pub bits_per_element: Option<f64>,
    /// The false-positive rate for each script of a wallet, `1 / M`.
    pub predicted_fp: f64,
    pub fp_measured: Option<Rate>,
}

impl PricedBlock {
    fn filter_bytes(&self) -> f64 {
        self.filter.as_bytes().len() as f64
    }
}

impl BitcoinPrices {
    /// What a block costs a BIP158 wallet that watches so many scripts.
    pub(crate) fn bip158(&self, scripts: u64) -> BlockPrice {
        let cost = |block: &PricedBlock| {
            let (filter, bytes) = (block.filter_bytes(), block.bytes as f64);
            let matchable = if block.filter.n() == 0 { 0.0 } else { bytes };
            let idle =
                IdleCost::new(filter, matchable, scripts, Params::BASIC.false_positive_rate());
            BlockCost { idle: idle.bytes, wasted: idle.wasted_bytes, active: filter + bytes }
        };
        BlockPrice::across(&Vec::from_iter(self.blocks.iter().map(cost)))
    }

    pub(crate) fn compact_filters(&self, seed: Seed) -> CompactFilters {
        let elements = || self.blocks.iter().map(|block| u64::from(block.filter.n()));
        let bytes = || self.blocks.iter().map(PricedBlock::filter_bytes);
        CompactFilters {
            elements: Mean::of(elements().map(|count| count as f64)),
            fewest_elements: elements().min().unwrap_or(0),
            filter_bytes: Mean::of(bytes()),
            bits_per_element: bits_per_element(bytes().sum::<f64>() as u64, elements().sum()),
            predicted_fp: Params::BASIC.false_positive_rate(),
            fp_measured: self.false_matches(seed),
        }
    }

    /// The same absent scripts serve every block, since each block's key scatters them anew.
    fn false_matches(&self, seed: Seed) -> Option<Rate> {
        let batches = (PROBES / self.blocks.len().max(1) as u64).div_ceil(PROBES_AT_ONCE);
        let hits_by_block = |batch: u64| {
            let generator = &mut seed.derive("absent scripts", batch).generator();
            let query = Query::new((0..PROBES_AT_ONCE).map(|_| random_bytes::<16>(generator)));
            let hits = |block: &PricedBlock| block.filter.matching(&block.key, &query).len() as u64;
            self.blocks.par_iter().map(hits).collect()
        };
        let hits: Vec<Vec<u64>> = (0..batches).into_par_iter().map(hits_by_block).collect();
        let of_block =
            |at| Tally::new(hits.iter().map(|batch| batch[at]).sum(), batches * PROBES_AT_ONCE);
        Rate::across((0..self.blocks.len()).map(of_block))
    }
}

impl BitcoinWorld<'_> {
    /// The daily download of a BIP158 client that fetched these of the world's blocks, each in so
    /// many `copies`. A generated block is as large as the recorded ones are on average.
    pub(in crate::leak) fn bytes_a_day_fetching(self, fetched: &[usize], copies: u64) -> f64 {
        let prices = &self.recorded.prices;
        let blocks = match self.generated {
            Some(_) => fetched.len() as f64 * prices.mean(|block| block.bytes as f64),
            None => fetched.iter().map(|&at| prices.blocks[at].bytes as f64).sum(),
        };
        prices.mean(PricedBlock::filter_bytes) * BITCOIN_BLOCKS_A_DAY as f64
            + copies as f64 * blocks / self.days()
    }
}
