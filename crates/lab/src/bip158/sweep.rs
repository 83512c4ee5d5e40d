//! What a client with nothing in the blocks would download under other values of P and M.
//!
//! A larger M makes every filter longer and a false fetch rarer, so the cheapest setting moves with
//! the size of the wallet. A wallet of `s` scripts downloads, for each block,
//! `filter bytes + (1 - (1 - 1/M)^s) * block bytes`.
//!
//! The filter's bytes are counted on each block's real elements. False fetches are too rare for a
//! count of them to rank the settings, so their cost comes from the formula, and a count is shown
//! beside it.

use filterlab_bip158::Params;
use filterlab_chain::Origin;
use filterlab_chain::bitcoin::{Block, bits_per_element};
use filterlab_experiment::{Experiment, Rate, RunningRate, Seed};
use serde::Serialize;

use super::counting::{BlockCounts, count};
use crate::Error;
use crate::leak::price::IdleCost;

/// The largest wallet. This and the next two limits are our own, and bound the work on each block.
pub const MAX_WALLET_SCRIPTS: u64 = 2_000_000;
/// The most pairs of P and M in one sweep.
pub const MAX_SETTINGS: u64 = 256;
/// The most sizes of wallet in one sweep.
pub const MAX_WALLET_SIZES: u64 = 32;

/// The M that takes the fewest bits for its false-positive rate is this many times 2^P. It comes
/// from Pieter Wuille's "Minimizing the redundancy in Golomb Coded Sets", and gives BIP158's M for
/// P = 19.
const BEST_RATIO: f64 = 1.497137;

/// The values to sweep over. An empty list stands for its default.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By default 8 to 30.
    pub p: Vec<u8>,
    /// By default 2^P and 1.497137 x 2^P for each P.
    pub m: Vec<u64>,
    /// By default the powers of ten from 10 to 100,000.
    pub wallet_scripts: Vec<u64>,
}

/// The result of `bip158 sweep`.
#[derive(Debug, Serialize)]
pub struct ParameterSweep {
    pub origin: Origin,
    pub seed: Seed,
    pub block_count: u64,
    /// Blocks whose filters lack spent scripts that are unknown.
    pub approximate_blocks: u64,
    pub mean_elements: f64,
    pub mean_block_bytes: f64,
    /// One for each size of wallet, ascending.
    pub wallets: Vec<WalletCosts>,
    /// One for each size of wallet and each setting.
    pub costs: Vec<Cost>,
}

/// What one size of wallet downloads under BIP158, and under the cheapest setting that was tried.
#[derive(Debug, Serialize)]
pub struct WalletCosts {
    pub wallet_scripts: u64,
    /// BIP158's own P and M.
    pub basic: Cost,
    pub cheapest: Cost,
    /// The share of `basic`'s total that `cheapest` saves.
    pub saving: f64,
}

/// What one size of wallet downloads under one setting. Bytes are the mean for a block.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    pub wallet_scripts: u64,
    pub p: u8,
    pub m: u64,
    pub bits_per_element: Option<f64>,
    pub filter_bytes: f64,
    /// Derived from `predicted_fp` and the sizes of the blocks.
    pub false_block_bytes: f64,
    pub total_bytes: f64,
    /// The chance that the wallet fetches a block for nothing.
    pub predicted_fp: f64,
    /// The same chance, counted with wallets of random scripts.
    pub fp_measured: Option<Rate>,
}

/// The experiment behind `bip158 sweep`.
pub struct SweepParameters {
    /// Every setting of P and M, sorted.
    grid: Vec<Params>,
    /// The wallets' numbers of scripts, ascending.
    sizes: Vec<u64>,
    origin: Origin,
    seed: Seed,
}

impl SweepParameters {
    pub fn new(settings: &Settings, origin: Origin, seed: Seed) -> Result<Self, Error> {
        Ok(Self { grid: settings.grid()?, sizes: settings.sizes()?, origin, seed })
    }
}

/// Sums over the blocks so far.
#[derive(Default)]
pub struct Totals {
    blocks: u64,
    /// Blocks whose filters lack spent scripts that are unknown.
    approximate: u64,
    elements: u64,
    block_bytes: u64,
    /// Blocks whose filter is not empty. An empty one matches nothing, so its block is never
    /// fetched.
    matchable: u64,
    /// The bytes of those blocks.
    matchable_bytes: u64,
    settings: Vec<SettingTotals>,
}

/// The sums for one setting of P and M.
struct SettingTotals {
    filter_bytes: u64,
    /// One for each size of wallet.
    false_fetches: Vec<RunningRate>,
}

impl Experiment for SweepParameters {
    type Block = Block;
    type Row = BlockCounts;
    type Totals = Totals;
    type Summary = ParameterSweep;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<BlockCounts, Error> {
        count(block, &self.grid, &self.sizes, self.seed)
    }

    fn add(&self, totals: &mut Totals, block: &mut BlockCounts) -> Result<(), Error> {
        totals.blocks += 1;
        totals.approximate += u64::from(block.approximate);
        totals.elements += block.elements;
        totals.block_bytes += block.block_bytes;
        totals.matchable += block.elements.min(1);
        totals.matchable_bytes += block.block_bytes * block.elements.min(1);
        totals.settings.resize_with(self.grid.len(), || SettingTotals {
            filter_bytes: 0,
            false_fetches: vec![RunningRate::default(); self.sizes.len()],
        });
        for (at, setting) in totals.settings.iter_mut().enumerate() {
            setting.filter_bytes += block.filter_bytes[at];
            for (rate, &tally) in setting.false_fetches.iter_mut().zip(&block.fetches[at]) {
                rate.extend([tally]);
            }
        }
        Ok(())
    }

    fn finish(self, totals: Totals) -> Result<ParameterSweep, Error> {
        if totals.blocks == 0 {
            return Err(Error::NoBlocks);
        }
        let mean = |total: u64| total as f64 / totals.blocks as f64;
        let (mut wallets, mut costs) = (Vec::new(), Vec::new());
        for (size, &wallet_scripts) in self.sizes.iter().enumerate() {
            let cost = |(&params, setting): (&Params, &SettingTotals)| {
                let (filter, block) = (mean(setting.filter_bytes), mean(totals.matchable_bytes));
                let idle =
                    IdleCost::new(filter, block, wallet_scripts, params.false_positive_rate());
                Cost {
                    wallet_scripts,
                    p: params.p(),
                    m: params.m(),
                    bits_per_element: bits_per_element(setting.filter_bytes, totals.elements),
                    filter_bytes: filter,
                    false_block_bytes: idle.wasted_bytes,
                    total_bytes: idle.bytes,
                    predicted_fp: idle.false_fetch_chance * mean(totals.matchable),
                    fp_measured: setting.false_fetches[size].rate(),
                }
            };
            let of_size: Vec<_> = self.grid.iter().zip(&totals.settings).map(cost).collect();
            let basic =
                of_size[self.grid.partition_point(|&params| order(params) < order(Params::BASIC))];
            let cheaper = |best: Cost, cost: &Cost| {
                if cost.total_bytes < best.total_bytes { *cost } else { best }
            };
            let cheapest = of_size.iter().fold(basic, cheaper);
            let saving = 1.0 - cheapest.total_bytes / basic.total_bytes;
            wallets.push(WalletCosts { wallet_scripts, basic, cheapest, saving });
            costs.extend(of_size);
        }
        Ok(ParameterSweep {
            origin: self.origin,
            seed: self.seed,
            block_count: totals.blocks,
            approximate_blocks: totals.approximate,
            mean_elements: mean(totals.elements),
            mean_block_bytes: mean(totals.block_bytes),
            wallets,
            costs,
        })
    }
}

impl Settings {
    /// Every setting to try, sorted, with BIP158's own among them.
    fn grid(&self) -> Result<Vec<Params>, Error> {
        let mut grid = vec![Params::BASIC];
        for p in if self.p.is_empty() { (8..=30).collect() } else { self.p.clone() } {
            let usual = [1.0, BEST_RATIO].map(|ratio| (ratio * f64::from(p).exp2()).round() as u64);
            for &m in if self.m.is_empty() { &usual[..] } else { &self.m } {
                match Params::new(p, m) {
                    Ok(params) => grid.push(params),
                    // A default P that does not suit the user's M is no fault of theirs.
                    Err(filterlab_bip158::ParamsError::Unbalanced { .. }) if self.p.is_empty() => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
        grid.sort_by_key(|&params| order(params));
        grid.dedup();
        Error::check_limit(grid.len() as u64, MAX_SETTINGS, "pairs of P and M")?;
        Ok(grid)
    }

    fn sizes(&self) -> Result<Vec<u64>, Error> {
        let mut sizes = self.wallet_scripts.clone();
        sizes.retain(|&size| size > 0);
        if sizes.is_empty() {
            sizes.extend([10, 100, 1_000, 10_000, 100_000]);
        }
        sizes.sort_unstable();
        sizes.dedup();
        Error::check_limit(sizes.len() as u64, MAX_WALLET_SIZES, "sizes of wallet")?;
        Error::check_limit(sizes[sizes.len() - 1], MAX_WALLET_SCRIPTS, "scripts in a wallet")?;
        Ok(sizes)
    }
}

fn order(params: Params) -> (u8, u64) {
    (params.p(), params.m())
}
