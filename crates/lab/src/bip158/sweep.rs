//! What a client with nothing in the blocks would download under other values of P and M.
//!
//! A larger M makes every filter longer and a false fetch rarer, so the cheapest setting moves with
//! the size of the wallet. Filter sizes are counted on each block's real elements. False fetches
//! are too rare to rank settings by, so their cost is derived, and measured beside that.

use filterlab_bip158::Params;
use filterlab_blocks::Input;
use filterlab_blocks::bitcoin::each_block;
use serde::Serialize;

use super::build::bits_per_element;
use super::counting::{Counted, count};
use super::{Error, false_match_chance};
use crate::{Origin, Rate, Seed};

pub const MAX_WALLET_SCRIPTS: u64 = 2_000_000;
pub const MAX_SETTINGS: u64 = 256;
pub const MAX_WALLET_SIZES: u64 = 32;

/// The M that takes the fewest bits for its false-positive rate is this many times 2^P (Wuille).
const BEST_RATIO: f64 = 1.497137;

/// An empty list stands for its default.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By default 8 to 30.
    pub p: Vec<u8>,
    /// By default 2^P and 1.497137 x 2^P for each P.
    pub m: Vec<u64>,
    /// By default the powers of ten from 10 to 100,000.
    pub wallet_scripts: Vec<u64>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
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

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct WalletCosts {
    pub wallet_scripts: u64,
    /// BIP158's own P and M.
    pub basic: Cost,
    pub cheapest: Cost,
    /// The share of `basic`'s total that `cheapest` saves.
    pub saving: f64,
}

/// Bytes are the mean for a block.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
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
    pub fp_measured: Option<Rate>,
}

pub fn sweep(input: &Input, settings: &Settings, seed: Seed) -> Result<Sweep, Error> {
    let (grid, sizes) = (settings.grid()?, settings.sizes()?);
    let mut counted = Vec::new();
    each_block(
        input,
        |block| count(&block, &grid, &sizes, seed),
        |block| {
            counted.push(block?);
            Ok::<_, Error>(())
        },
    )?;
    if counted.is_empty() {
        return Err(Error::NoBlocks);
    }
    let (mut wallets, mut costs) = (Vec::new(), Vec::new());
    for size in sizes.into_iter().enumerate() {
        let of_size: Vec<_> = grid
            .iter()
            .enumerate()
            .map(|(at, &params)| cost(&counted, (at, params), size))
            .collect();
        let basic = of_size[grid.partition_point(|&params| order(params) < order(Params::BASIC))];
        let cheaper = |best: Cost, cost: &Cost| {
            if cost.total_bytes < best.total_bytes { *cost } else { best }
        };
        let cheapest = of_size.iter().fold(basic, cheaper);
        let saving = 1.0 - cheapest.total_bytes / basic.total_bytes;
        wallets.push(WalletCosts { wallet_scripts: size.1, basic, cheapest, saving });
        costs.extend(of_size);
    }
    Ok(Sweep {
        origin: Origin::of(input),
        seed,
        block_count: counted.len() as u64,
        approximate_blocks: counted.iter().filter(|block| block.approximate).count() as u64,
        mean_elements: mean(&counted, |block| block.elements),
        mean_block_bytes: mean(&counted, |block| block.block_bytes),
        wallets,
        costs,
    })
}

impl Settings {
    /// Sorted, and with BIP158's own setting among them.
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
        within(grid.len() as u64, MAX_SETTINGS, "pairs of P and M")?;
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
        within(sizes.len() as u64, MAX_WALLET_SIZES, "sizes of wallet")?;
        within(sizes[sizes.len() - 1], MAX_WALLET_SCRIPTS, "scripts in a wallet")?;
        Ok(sizes)
    }
}

fn order(params: Params) -> (u8, u64) {
    (params.p(), params.m())
}

fn within(value: u64, limit: u64, of: &'static str) -> Result<(), Error> {
    if value > limit { Err(Error::OverLimit { limit, of }) } else { Ok(()) }
}

fn mean(counted: &[Counted], of: impl Fn(&Counted) -> u64) -> f64 {
    counted.iter().map(of).sum::<u64>() as f64 / counted.len() as f64
}

fn cost(
    counted: &[Counted],
    (setting, params): (usize, Params),
    (size, scripts): (usize, u64),
) -> Cost {
    let total = |of: &dyn Fn(&Counted) -> u64| counted.iter().map(of).sum();
    let filter_bytes = mean(counted, |block| block.filter_bytes[setting]);
    // An empty filter matches nothing.
    let chance = false_match_chance(params, scripts);
    let false_block_bytes =
        chance * mean(counted, |block| block.block_bytes * block.elements.min(1));
    Cost {
        wallet_scripts: scripts,
        p: params.p(),
        m: params.m(),
        bits_per_element: bits_per_element(
            total(&|b| b.filter_bytes[setting]),
            total(&|b| b.elements),
        ),
        filter_bytes,
        false_block_bytes,
        total_bytes: filter_bytes + false_block_bytes,
        predicted_fp: chance * mean(counted, |block| block.elements.min(1)),
        fp_measured: Rate::across(counted.iter().map(|block| block.fetches[setting][size])),
    }
}
