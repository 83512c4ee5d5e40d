//! What an Ethereum client downloads: every block's bloom, and the logs of those that say "maybe".

use std::collections::BTreeMap;

use filterlab_experiment::{Mean, RunningMean};
use filterlab_logs_bloom::Bloom;
use filterlab_sketch::sizing::fp_from_fill;

use super::{BlockPrice, any_of};
use crate::leak::world::ETHEREUM_BLOCKS_A_DAY;

/// The shortest reply to an `eth_getLogs` that finds nothing.
const EMPTY_REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":[]}"#;
/// What a client that calls `eth_getLogs` once a block is sent while its contracts are quiet.
pub const POLLING_BYTES_A_DAY: f64 = (EMPTY_REPLY.len() as u64 * ETHEREUM_BLOCKS_A_DAY) as f64;

/// The prices of those of the input's Ethereum blocks whose logs are known.
#[derive(Default)]
pub(crate) struct EthereumPrices {
    /// The size of a block's logs.
    log_bytes: RunningMean,
    /// For each length of watch list, that size times the chance of fetching the block in vain.
    wasted_bytes: BTreeMap<u64, RunningMean>,
}

impl EthereumPrices {
    pub(in crate::leak) fn add(&mut self, bloom: &Bloom, log_bytes: u64, list_lengths: &[u64]) {
        self.log_bytes.add_count(log_bytes);
        let rate = fp_from_fill(bloom.fill(), Bloom::HASHES as u32);
        for &length in list_lengths {
            let wasted = any_of(length, rate) * log_bytes as f64;
            self.wasted_bytes.entry(length).or_default().extend([wasted]);
        }
    }

    /// What a block costs a client that watches so many contracts. That must be one of the lengths
    /// that `add` was given.
    pub(crate) fn logs_bloom(&self, list_length: u64) -> BlockPrice {
        let wasted_bytes = self.wasted_bytes.get(&list_length).and_then(RunningMean::mean);
        let with_bloom = |bytes: Mean| bytes.plus(Bloom::BYTES as f64);
        BlockPrice {
            idle_block_bytes: wasted_bytes.map(with_bloom),
            wasted_bytes,
            active_block_bytes: self.log_bytes.mean().map(with_bloom),
        }
    }

    /// The same for a day in which its contracts log nothing.
    pub(crate) fn logs_bloom_a_day(&self, list_length: u64) -> Option<Mean> {
        Some(self.logs_bloom(list_length).idle_block_bytes?.times(ETHEREUM_BLOCKS_A_DAY as f64))
    }

    /// The daily download of a client that fetches the logs of every block, and so needs no bloom.
    pub(crate) fn every_block_a_day(&self) -> Option<f64> {
        Some(self.log_bytes.mean()?.mean * ETHEREUM_BLOCKS_A_DAY as f64)
    }
}
