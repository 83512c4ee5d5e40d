//! What each filter costs a wallet, and what its fetches give away.

use filterlab_bip158::Params;
use filterlab_chain::{Observer, Origin};
use filterlab_experiment::{Rate, Seed};
use serde::Serialize;

use super::counting::{FilterTotals, Totals};
use super::{Filter, Settings};
use crate::Error;
use crate::leak::price::{IdleCost, any_of};
use crate::leak::score::ExposureAfter;
use crate::leak::study::bip158::exposure_with_false_fetches;
use crate::leak::world::{BITCOIN_BLOCKS_A_DAY, ChainModel, ChainOverrides, Habits};

/// The result of `successors bitcoin`.
#[derive(Debug, Serialize)]
pub struct Successors {
    pub origin: Origin,
    pub seed: Seed,
    pub block_count: u64,
    /// Blocks whose filters lack spent scripts that are unknown.
    pub approximate_blocks: u64,
    pub mean_block_bytes: f64,
    /// `None`, and their rows left out, if the ranges would average under one and a half blocks.
    pub ranges: Option<Ranges>,
    /// The simulated wallets behind each exposure.
    pub attacked_wallets: u64,
    pub filters: Vec<FilterRow>,
    /// Filters of a script type that began after every one of the blocks.
    pub left_out: Vec<Filter>,
    /// One for each size of wallet and each filter.
    pub costs: Vec<Cost>,
}

/// The ranges of consecutive blocks that the input made.
#[derive(Debug, Serialize)]
pub struct Ranges {
    pub count: u64,
    pub mean_blocks: f64,
    pub longest: u64,
    /// The scripts of the ranges, as a share of those of their blocks one by one.
    pub distinct_share: Option<f64>,
}

/// One filter's size and false-positive rate.
#[derive(Debug, Serialize)]
pub struct FilterRow {
    pub filter: Filter,
    /// The blocks that it is measured on. For a filter of one script type, they are those since
    /// that type began.
    pub blocks: u64,
    /// It is built to err once in so many times.
    pub one_in: u64,
    /// The share of absent scripts that match, in the filters that are not empty.
    pub fp_measured: Option<Rate>,
    /// The blocks or ranges that have no script for it.
    pub empty_filters: u64,
    pub bytes_a_block: f64,
    /// Its size over that of the basic filters of the same blocks.
    pub share_of_basic: f64,
}

/// What one size of wallet downloads under one filter, projected to a day.
///
/// The wallet has nothing in the blocks. Under every filter, a block that holds one of its
/// transactions costs that block besides.
#[derive(Debug, Serialize)]
pub struct Cost {
    pub wallet_scripts: u64,
    pub filter: Filter,
    pub filter_bytes_a_day: f64,
    /// The blocks, and a range's basic filters, that are fetched for nothing. It is derived from
    /// the rate.
    pub vain_bytes_a_day: f64,
    pub bytes_a_day: f64,
    /// `bytes_a_day` over the basic filter's, on the same blocks.
    pub share_of_basic: f64,
    /// The chance that a block is fetched for nothing.
    pub false_fetch_chance: f64,
    /// For a range filter that saves anything: the share of ranges that may hold a transaction of
    /// the wallet's before it saves nothing. 1 if it saves even then.
    pub break_even: Option<f64>,
    /// The time to test the wallet against the filters as received, over the basic filter's.
    pub cpu_ratio: Option<f64>,
    /// What a simulated server names, with false fetches at that chance. The same small wallets
    /// stand for every size, as if their other scripts were unused.
    pub exposure: Option<ExposureAfter>,
}

/// One of the sizes of wallet that were asked for.
#[derive(Clone, Copy)]
struct WalletSize {
    column: usize,
    scripts: u64,
}

impl Successors {
    pub(super) fn of(totals: &Totals, settings: &Settings, origin: Origin, seed: Seed) -> Self {
        let blocks = totals.blocks as f64;
        let ranges = (2 * totals.blocks >= 3 * totals.ranges).then(|| Ranges {
            count: totals.ranges,
            mean_blocks: blocks / totals.ranges as f64,
            longest: totals.longest_range,
            distinct_share: totals.scripts.rate().map(|share| share.rate),
        });
        let of_ranges = Filter::OF_RANGES.into_iter().filter(|_| ranges.is_some());
        let row = |filter: Filter| {
            let counted = &totals.filters[filter as usize];
            FilterRow {
                filter,
                blocks: counted.blocks,
                one_in: filter.design(settings.range_one_in).one_in,
                fp_measured: counted.wrong.rate(),
                empty_filters: counted.empty,
                bytes_a_block: counted.bytes as f64 / counted.blocks as f64,
                share_of_basic: counted.bytes as f64 / totals.basic_beside(filter).bytes as f64,
            }
        };
        let (measured, left_out): (Vec<_>, _) = Filter::OF_BLOCKS
            .into_iter()
            .partition(|&filter| totals.filters[filter as usize].blocks > 0);
        let filters: Vec<_> = measured.into_iter().chain(of_ranges).map(row).collect();
        let costs = settings.wallet_scripts.iter().enumerate().flat_map(|(column, &scripts)| {
            filters.iter().map(move |row| Cost::of(row, WalletSize { column, scripts }, totals))
        });
        Self {
            origin,
            seed,
            block_count: totals.blocks,
            approximate_blocks: totals.approximate,
            mean_block_bytes: totals.block_bytes as f64 / blocks,
            ranges,
            attacked_wallets: 0,
            costs: costs.collect(),
            filters,
            left_out,
        }
    }

    /// Fills in each cost's exposure, by attacking wallets in a week that is generated to the shape
    /// of the blocks.
    pub(super) fn attack(
        &mut self,
        totals: &Totals,
        wallets: u64,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let week = ChainModel::like(totals.shape.shape(), ChainOverrides::default())
            .generate(Habits::USUAL, self.seed)?;
        let chances: Vec<_> = self.costs.iter().map(|cost| cost.false_fetch_chance).collect();
        let attacked = exposure_with_false_fetches(&week, &chances, wallets, self.seed, observer);
        self.attacked_wallets = attacked.wallets;
        for (cost, after) in self.costs.iter_mut().zip(attacked.exposures) {
            cost.exposure = Some(after);
        }
        Ok(())
    }
}

impl Cost {
    fn of(row: &FilterRow, wallet: WalletSize, totals: &Totals) -> Self {
        let (basic, counted) =
            (totals.basic_beside(row.filter), &totals.filters[row.filter as usize]);
        let a_day = |bytes: u64| bytes as f64 / row.blocks as f64 * BITCOIN_BLOCKS_A_DAY as f64;
        let idle = |filter: &FilterTotals, rate| {
            IdleCost::new(a_day(filter.bytes), a_day(filter.matchable_bytes), wallet.scripts, rate)
        };
        let (rate, basic_rate) = (1.0 / row.one_in as f64, Params::BASIC.false_positive_rate());
        // A false match in a range fetches its basic filters, and a block only if it errs again.
        let (range_chance, own) = match row.filter.is_of_ranges() {
            true => (any_of(wallet.scripts, rate), idle(counted, rate * basic_rate)),
            false => (0.0, idle(counted, rate)),
        };
        let refetched = range_chance * a_day(basic.bytes);
        let (bytes_a_day, basic_a_day) = (own.bytes + refetched, idle(basic, basic_rate).bytes);
        let saves = row.filter.is_of_ranges() && bytes_a_day < basic_a_day;
        let times = counted.seconds.get(wallet.column).zip(basic.seconds.get(wallet.column));
        Self {
            wallet_scripts: wallet.scripts,
            filter: row.filter,
            filter_bytes_a_day: a_day(counted.bytes),
            vain_bytes_a_day: own.wasted_bytes + refetched,
            bytes_a_day,
            share_of_basic: bytes_a_day / basic_a_day,
            false_fetch_chance: own.false_fetch_chance,
            break_even: saves
                .then(|| ((basic_a_day - bytes_a_day) / (a_day(basic.bytes) - refetched)).min(1.0)),
            cpu_ratio: times.map(|(own, basic)| own / basic + range_chance),
            exposure: None,
        }
    }
}
