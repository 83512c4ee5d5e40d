//! Every experiment that the report draws, run on one input.

use filterlab_bip37::Profile;
use filterlab_chain::Blocks;
use filterlab_experiment::Seed;
use serde::Serialize;

use crate::Error;
use crate::bip158::sweep::{ParameterSweep, SweepParameters};
use crate::compare::{self, Comparison, SharedPass};
use crate::ethereum::saturation::PROBES;
use crate::ethereum::saturation::curve::{self, Curve};
use crate::leak::study::bip37;
use crate::leak::study::bip37::pollution::{self, Pollution};
use crate::leak::study::bip37::sweep::{Axis, LeakSweep};
use crate::leak::study::bip158::{GridSettings, UserGrid};
use crate::leak::world::{BitcoinWorld, GeneratedChain, RecordedChain};
use crate::measure::sweep::{self as bloom_sweep, BloomSweep};
use crate::size::{self, Memory};
use crate::successors::bitcoin::{self, CompareFilters};
use crate::successors::ethereum::{self, CompareIndexes};
use crate::successors::what_if::{RebuildBlooms, WhatIf};

/// The results from which `report` draws its page.
pub struct Report {
    /// The result of `compare`, with which the page opens.
    pub comparison: Comparison,
    /// logsBloom's false-positive rate as generated items fill it.
    pub curve: Curve,
    /// `None` if no Ethereum block has its logs.
    pub ethereum_successors: Option<EthereumSuccessors>,
    /// `None` if the input has no Bitcoin blocks.
    pub bitcoin: Option<Bitcoin>,
    /// The default Bloom filter of `measure bloom`, as its number of items varies.
    pub bloom_by_items: BloomSweep,
    /// The same filter, as its number of hashes varies.
    pub bloom_by_hashes: BloomSweep,
    pub sizes: Vec<Size>,
}

/// The results of `successors ethereum` and `successors what-if`, at their default settings.
pub struct EthereumSuccessors {
    pub indexes: ethereum::Successors,
    pub what_if: WhatIf,
}

/// The report's experiments on Bitcoin blocks.
pub struct Bitcoin {
    /// What a BIP37 filter leaks as its wallet grows. `None` if the blocks have too few addresses.
    pub by_addresses: Option<LeakSweep>,
    /// The same, as the filter's false-positive rate varies.
    pub by_rate: Option<LeakSweep>,
    /// How a BIP37 filter fills when its server adds each match to it.
    pub pollution: Pollution,
    /// The result of `bip158 sweep`.
    pub bip158_costs: ParameterSweep,
    /// What BIP158's fetches leak about each kind of user. `None` if no week of blocks was
    /// generated.
    pub bip158_users: Option<UserGrid>,
    pub successors: Option<bitcoin::Successors>,
}

/// One structure as `size` gives it at its default settings.
#[derive(Serialize)]
pub struct Size {
    /// Its name for people.
    pub structure: &'static str,
    /// Its shape as it is printed, such as `m=9585059 k=7`.
    pub parameters: String,
    /// The false-positive rate, the epsilon or the standard error that it delivers.
    pub error: f64,
    pub memory: Memory,
}

/// Runs every experiment. `settings` are those of the comparison, whose trials and address universe
/// the other experiments share.
pub fn run(blocks: &dyn Blocks, settings: &compare::Settings, seed: Seed) -> Result<Report, Error> {
    let (origin, observer) = (blocks.origin(), blocks.observer());
    let indexes = CompareIndexes::new(Default::default(), origin, seed)?;
    let blooms = RebuildBlooms::new(Default::default(), origin, seed)?;
    let SharedPass { comparison, other: (indexes, blooms), chain, week } =
        compare::run_sharing_pass(blocks, settings, seed, (indexes, blooms))?;
    let bitcoin = chain.map(|chain| Bitcoin::of(&chain, week, blocks, settings, seed));
    let over = |axis| bloom_sweep::run(&bloom_sweep::Settings::over(axis), seed, observer);
    Ok(Report {
        comparison,
        curve: curve::run(PROBES, seed)?,
        ethereum_successors: indexes
            .zip(blooms)
            .map(|(indexes, what_if)| EthereumSuccessors { indexes, what_if }),
        bitcoin: bitcoin.transpose()?,
        bloom_by_items: over(bloom_sweep::Axis::Items)?,
        bloom_by_hashes: over(bloom_sweep::Axis::Hashes)?,
        sizes: sizes()?,
    })
}

impl Bitcoin {
    fn of(
        chain: &RecordedChain,
        week: Option<GeneratedChain>,
        blocks: &dyn Blocks,
        settings: &compare::Settings,
        seed: Seed,
    ) -> Result<Self, Error> {
        let (origin, observer) = (blocks.origin(), blocks.observer());
        let (universe, trials) = (settings.universe.clone(), settings.trials);
        let base = bip37::Settings { universe, trials, filters: Some(1), ..Default::default() };
        let world = BitcoinWorld { recorded: chain, generated: None };
        let grid = |week: GeneratedChain| {
            let (world, cells) = (
                BitcoinWorld { generated: Some(&week), ..world },
                GridSettings { trials, ..Default::default() },
            );
            UserGrid::of(world, week.model, cells, seed, observer)
        };
        let bip158_users = week.map(grid).transpose()?;
        let sweep = |axis| match LeakSweep::of(world, &base, axis, None, seed, observer) {
            Err(Error::TooFewAddresses { .. }) => Ok(None),
            swept => swept.map(Some),
        };
        let costs = SweepParameters::new(&Default::default(), origin, seed)?;
        let filters = bitcoin::Settings { trials, ..Default::default() };
        let (bip158_costs, successors) = filterlab_experiment::run(
            blocks,
            (costs, CompareFilters::new(filters, origin, observer, seed)?),
        )?;
        let polluted =
            bip37::Settings { profile: Profile::BREADWALLET, trials, ..Default::default() };
        Ok(Self {
            by_addresses: sweep(Axis::Addresses)?,
            by_rate: sweep(Axis::Rate)?,
            pollution: pollution::unchecked(chain, &polluted, seed)?,
            bip158_costs,
            bip158_users,
            successors,
        })
    }
}

fn sizes() -> Result<Vec<Size>, size::Error> {
    let bloom = size::bloom::solve(&Default::default())?;
    let counting = size::counting::solve(&Default::default())?;
    let cuckoo = size::cuckoo::solve(&Default::default())?;
    let count_min = size::count_min::solve(&Default::default())?;
    let hll = size::hll::solve(&Default::default())?;
    let size = |structure, parameters, error, memory| Size { structure, parameters, error, memory };
    let (m, k) = (bloom.bits, bloom.solution.hashes);
    let (f, buckets) = (cuckoo.fingerprint_bits, cuckoo.buckets);
    Ok(vec![
        size("Bloom", format!("m={m} k={k}"), bloom.solution.predicted_fp, bloom.memory),
        size(
            "Counting Bloom",
            format!("m={} k={}", counting.counters, counting.solution.hashes),
            counting.solution.predicted_fp,
            counting.memory,
        ),
        size("Cuckoo", format!("f={f} buckets={buckets}"), cuckoo.predicted_fp, cuckoo.memory),
        size(
            "Count-Min",
            format!("w={} d={}", count_min.width, count_min.depth),
            count_min.epsilon,
            count_min.memory,
        ),
        size("HyperLogLog", format!("m={}", hll.registers), hll.standard_error, hll.memory),
    ])
}
