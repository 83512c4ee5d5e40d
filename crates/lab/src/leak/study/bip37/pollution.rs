//! How a filter that is never reloaded fills up, as the node adds an outpoint for each false match.
//!
//! That takes thousands of blocks, so the matches are drawn: each output push matches with the
//! chance that the filter's fill gives it, and each match sets random bits. The draw starts from
//! real filters, at the given blocks' rate of outputs, and is checked against serving those blocks.

use filterlab_bip37::{Capacity, Filter, Profile};
use filterlab_chain::{Blocks, Silent};
use filterlab_experiment::{Generator, Mean, Seed, quantile};
use filterlab_sketch::sizing::fp_from_fill;
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::serving::{Connection, serve};
use super::wallets::WalletStudy;
use super::{Basis, ProfileSummary, Settings};
use crate::Error;
use crate::leak::world::{BLOCKS_A_YEAR, BitcoinWorld, RecordedChain, Wallet};

/// The numbers of blocks after which the filters are reported. They are our choice.
const CHECKPOINTS: [u64; 14] =
    [0, 1, 3, 10, 30, 100, 300, 500, 1_000, 2_000, 3_000, 5_000, 10_000, BLOCKS_A_YEAR];

/// The target rate of the filters that the draw is checked with. We chose it high enough that a few
/// blocks visibly pollute a filter.
const CHECK_RATE: f64 = 5e-4;

/// We call a filter saturated from this rate for each element, since its client is then sent most
/// transactions.
const SATURATED: f64 = 0.5;

/// breadwallet starts afresh once it is sent this many times its target's share of transactions.
/// Its peer manager compares the observed rate with `BLOOM_DEFAULT_FALSEPOSITIVE_RATE*10.0`.
const RELOAD_AT: f64 = 10.0;

/// The result of `leak bip37 --sweep pollution`.
#[derive(Clone, Debug, Serialize)]
pub struct Pollution {
    #[serde(flatten)]
    pub basis: Basis,
    pub profile: ProfileSummary,
    /// The drawn filters of wallets without transactions, at each checkpoint. The figures are
    /// medians, because filters tip over at different times.
    pub points: Vec<Point>,
    /// The median number of blocks until the rate passes one half; `None` if over a year's.
    pub blocks_to_saturate: Option<f64>,
    /// For breadwallet, the median number of blocks until it would send a new filter. The rest of
    /// this result is then what would happen if it did not.
    pub blocks_to_reload: Option<f64>,
    pub check: Option<Check>,
    /// BIP158's rate for each script, which no block changes.
    pub bip158_fp: f64,
}

/// The state of the filters after so many blocks.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub blocks: u64,
    pub fill: f64,
    pub fp_from_fill: f64,
    /// The 5th and 95th percentiles of that rate.
    pub fp_p5: f64,
    pub fp_p95: f64,
    /// The size of the falsely matched transactions of an average block, derived from the median
    /// rate.
    pub wasted_bytes: f64,
}

/// A check of the draw against really serving the given blocks. It compares the bits that filters
/// of a high rate gain in each way.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub target_fp: f64,
    pub bits_gained_counted: Option<Mean>,
    pub bits_gained_drawn: Option<Mean>,
}

/// Follows the filters for up to a year, and checks the draw on the blocks.
pub fn run(blocks: &dyn Blocks, settings: &Settings, seed: Seed) -> Result<Pollution, Error> {
    settings.check_limits()?;
    let chain = &RecordedChain::read(blocks)?;
    Ok(Pollution {
        check: Some(check(blocks, chain, settings, seed)?),
        ..unchecked(chain, settings, seed)?
    })
}

/// The first filters of wallets like those of `settings`, of which the blocks hold nothing, and those settings as fitted.
fn idle_filters(
    chain: &RecordedChain,
    settings: &Settings,
    seed: Seed,
) -> Result<(Vec<Filter>, Settings), Error> {
    let wallets = WalletStudy::new(
        BitcoinWorld { recorded: chain, generated: None },
        settings,
        seed,
        &Silent,
    )?;
    let owners = wallets.owners(0..settings.trials.unwrap_or(Settings::FIXED_TRIALS))?;
    let first = |owner| Ok(wallets.filters_of_absent_twin(owner)?.swap_remove(0).filter);
    Ok((owners.par_iter().map(first).collect::<Result<_, Error>>()?, wallets.settings.clone()))
}

fn check(
    blocks: &dyn Blocks,
    chain: &RecordedChain,
    settings: &Settings,
    seed: Seed,
) -> Result<Check, Error> {
    let profile =
        Profile::BREADWALLET.with_target_fp(CHECK_RATE).with_capacity(Capacity::Headroom(0));
    let trials = settings.trials.max(Some(20));
    let (filters, _) = idle_filters(
        chain,
        &Settings { profile, addresses: Some(0), trials, ..Settings::default() },
        seed,
    )?;
    let connections =
        Vec::from_iter(filters.iter().map(|filter| Connection::new(&Wallet::default(), filter)));
    let served = serve(blocks, connections.iter().collect())?;
    let counted = served
        .iter()
        .zip(&filters)
        .map(|(after, before)| after.filter.bits_set() - before.bits_set());
    let histories = FillHistory::of_each(&filters, chain, seed);
    let drawn =
        histories.iter().map(|history| history.set_after(chain.blocks()) - history.at_start);
    Ok(Check {
        target_fp: CHECK_RATE,
        bits_gained_counted: Mean::of(counted.map(f64::from)),
        bits_gained_drawn: Mean::of(drawn.map(f64::from)),
    })
}

/// As [`run`], without the check, which would read the blocks again.
pub(crate) fn unchecked(
    chain: &RecordedChain,
    settings: &Settings,
    seed: Seed,
) -> Result<Pollution, Error> {
    let (filters, ref settings) = idle_filters(chain, settings, seed)?;
    let histories = FillHistory::of_each(&filters, chain, seed);
    let point = |blocks| {
        let rate =
            |share| quantile(histories.iter().map(|history| history.rate_after(blocks)), share);
        Some(Point {
            blocks,
            fill: quantile(histories.iter().map(|history| history.fill_after(blocks)), 0.5)?,
            fp_from_fill: rate(0.5)?,
            fp_p5: rate(0.05)?,
            fp_p95: rate(0.95)?,
            wasted_bytes: chain.prices.bip37_wasted_bytes(rate(0.5)?),
        })
    };
    let blocks_until = |rate| {
        let median = quantile(histories.iter().map(|history| history.blocks_until(rate)), 0.5);
        median.filter(|&blocks| blocks <= BLOCKS_A_YEAR as f64)
    };
    let elements_each = chain.prices.elements_a_transaction();
    let reloads = settings.profile.name() == Profile::BREADWALLET.name();
    let reload_rate = reloads.then(|| RELOAD_AT * settings.profile.target_fp() / elements_each);
    Ok(Pollution {
        basis: Basis::new(
            BitcoinWorld { recorded: chain, generated: None },
            filters.len() as u64,
            seed,
        ),
        profile: ProfileSummary::of(settings),
        points: CHECKPOINTS.into_iter().filter_map(point).collect(),
        blocks_to_saturate: blocks_until(SATURATED),
        blocks_to_reload: reload_rate.and_then(blocks_until),
        check: None,
        bip158_fp: filterlab_bip158::Params::BASIC.false_positive_rate(),
    })
}

/// How one filter fills up over time.
struct FillHistory {
    bits: u32,
    hashes: u32,
    /// The bits that are set at the start.
    at_start: u32,
    /// The time, in blocks, at which each further bit is set.
    gained_at: Vec<f64>,
}

impl FillHistory {
    fn of_each(filters: &[Filter], chain: &RecordedChain, seed: Seed) -> Vec<Self> {
        let draw = |(trial, filter): (usize, &Filter)| {
            let generator = &mut seed.derive("pollution", trial as u64).generator();
            Self::draw(filter, chain.prices.polluting_pushes(filter.update()), generator)
        };
        filters.par_iter().enumerate().map(draw).collect()
    }

    /// Draws false matches as a Poisson process, with `pushes_a_block * rate` of them in a block.
    /// Each sets as many random bits as the filter has hashes, which raises the rate.
    fn draw(filter: &Filter, pushes_a_block: f64, generator: &mut Generator) -> Self {
        let (bits, hashes) = (filter.size().bits(), filter.size().hashes());
        let mut history = Self { bits, hashes, at_start: filter.bits_set(), gained_at: Vec::new() };
        let (mut set, mut time) = (history.at_start, 0.0);
        while set < bits && hashes > 0 {
            let wait = -(1.0 - generator.random::<f64>()).ln();
            time += wait / (pushes_a_block * history.rate_with(set));
            if time.is_nan() || time > BLOCKS_A_YEAR as f64 {
                break;
            }
            for _ in 0..hashes {
                // Which bits are set does not matter, only how many.
                if generator.random_range(0..bits) >= set {
                    set += 1;
                    history.gained_at.push(time);
                }
            }
        }
        history
    }

    fn set_after(&self, blocks: u64) -> u32 {
        self.at_start + self.gained_at.partition_point(|&time| time <= blocks as f64) as u32
    }

    fn fill_with(&self, set: u32) -> f64 {
        if self.bits == 0 { 1.0 } else { f64::from(set) / f64::from(self.bits) }
    }

    fn rate_with(&self, set: u32) -> f64 {
        fp_from_fill(self.fill_with(set), self.hashes)
    }

    fn fill_after(&self, blocks: u64) -> f64 {
        self.fill_with(self.set_after(blocks))
    }

    fn rate_after(&self, blocks: u64) -> f64 {
        self.rate_with(self.set_after(blocks))
    }

    /// [`f64::MAX`] if not within a year, so that a median can still be taken.
    fn blocks_until(&self, rate: f64) -> f64 {
        let times = std::iter::once(&0.0).chain(&self.gained_at);
        let mut states = (self.at_start..).zip(times);
        states.find(|&(set, _)| self.rate_with(set) >= rate).map_or(f64::MAX, |(_, &time)| time)
    }
}
