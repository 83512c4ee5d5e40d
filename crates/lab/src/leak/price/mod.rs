//! What each client downloads. Every byte is priced here, and from recorded blocks.
//!
//! A block has two prices: *idle* if it holds nothing of the client's, and *active* if it does. A
//! day or a year is a projection from those two.
//!
//! False matches are too rare and too uneven in size to be counted on a few blocks. So each block
//! is priced at what they cost on average: `n` tests at the rate `r` fetch it in vain with the
//! chance `1 - (1 - r)^n`. The exception is a BIP158 wallet in a study, whose defence decides what
//! it fetches. It pays for just those blocks.

mod bip158;
mod bip37;
mod bitcoin;
mod electrum;
mod ethereum;
mod query_bloom;

use filterlab_experiment::Mean;
use serde::Serialize;

pub use bip158::CompactFilters;
pub use ethereum::POLLING_BYTES_A_DAY;

pub(crate) use bip158::IdleCost;
pub(crate) use bitcoin::BitcoinPrices;
pub(crate) use ethereum::EthereumPrices;

pub(super) use bitcoin::PricedBlock;

/// What one block costs a client, as means across the recorded blocks. `None` if they cannot tell.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BlockPrice {
    pub idle_block_bytes: Option<Mean>,
    /// The part of an idle block's bytes that false positives cause.
    pub wasted_bytes: Option<Mean>,
    pub active_block_bytes: Option<Mean>,
}

/// What one particular block costs a client, in bytes. The fields are those of [`BlockPrice`].
#[derive(Clone, Copy)]
struct BlockCost {
    idle: f64,
    wasted: f64,
    active: f64,
}

impl BlockPrice {
    fn across(blocks: &[BlockCost]) -> Self {
        let mean = |part: fn(&BlockCost) -> f64| Mean::of(blocks.iter().map(part));
        Self {
            idle_block_bytes: mean(|block| block.idle),
            wasted_bytes: mean(|block| block.wasted),
            active_block_bytes: mean(|block| block.active),
        }
    }

    /// The bytes of so many blocks, of which this share is active.
    pub fn of_blocks(&self, blocks: u64, active_share: f64) -> Option<f64> {
        let (idle, active) = (self.idle_block_bytes?.mean, self.active_block_bytes?.mean);
        Some(blocks as f64 * (idle + active_share * (active - idle)))
    }
}

/// The chance that any of so many tests says "maybe" in vain, if each does at this rate.
pub(crate) fn any_of(tests: u64, rate: f64) -> f64 {
    if tests == 0 { 0.0 } else { -(tests as f64 * (-rate).ln_1p()).exp_m1() }
}
