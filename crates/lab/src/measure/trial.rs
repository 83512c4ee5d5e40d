//! Bloom filters built many times over and probed, for one measurement or a whole sweep.

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::BloomFilter;
use filterlab_sketch::sizing::{self, BloomShape};
use serde::Serialize;

use super::items::Population;
use super::probes::{false_positives, observed};
use super::{Error, Items, limits};
use crate::size;
use filterlab_experiment::{Rate, Tally};

/// This and the default rate are our choice of an example that runs quickly.
const DEFAULT_ITEMS: u64 = 10_000;
const DEFAULT_FP_RATE: f64 = 0.01;
/// Above this many items, one filter's fill is so near the mean that it is built only once. The
/// threshold is our choice.
const LARGE_FILTER_ITEMS: u64 = 250_000;

/// The filter to build. What is left out is solved for as `size::bloom` does.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub items: Items,
    /// 1% if it is needed and not given.
    pub fp_rate: Option<f64>,
    pub bits: Option<u64>,
    pub hashes: Option<u32>,
}

/// A number of items in a filter of some shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Load {
    pub(super) items: u64,
    pub(super) shape: BloomShape,
}

/// One Bloom filter that was built and then tested with strangers.
#[derive(Clone, Copy)]
pub(crate) struct ProbedFilter {
    /// The share of its bits that are set.
    pub(crate) fill: f64,
    pub(crate) false_positives: Tally,
}

/// A number of items in a filter of one shape, with its predicted and its measured false-positive rate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub items: u64,
    pub bits: u64,
    pub hashes: u32,
    pub bits_per_item: f64,
    /// The share of the bits that the formula expects to be set, `1 - e^(-kn/m)`.
    pub expected_fill: f64,
    /// The share that really is set, as a mean over the filters.
    pub fill: f64,
    /// The textbook formula, `(1 - e^(-kn/m))^k`.
    pub predicted_fp: f64,
    /// The mean over the filters of each one's fill to the power of `hashes`.
    pub fp_from_fill: f64,
    pub fp_measured: Rate,
}

impl Setup {
    pub(super) fn load(&self) -> Result<Load, Error> {
        let items = self.items.count().or(self.bits.is_none().then_some(DEFAULT_ITEMS));
        if items.is_some() && self.bits.is_some() && self.fp_rate.is_some() {
            let flag = self.items.flag();
            return Err(Error::Conflict(format!("{flag} and -m fix the rate: leave out -p or -m")));
        }
        let (fp_rate, bits, hashes) =
            (self.fp_rate.or(Some(DEFAULT_FP_RATE)), self.bits, self.hashes);
        let given = size::bloom::Settings { items, fp_rate, bits, hashes, ..Default::default() };
        let (items, shape) = given.load()?;
        Ok(Load { items, shape })
    }

    /// Refuses a load past the limits, where the experiment needs `bytes` in all.
    pub(super) fn check(&self, load: Load, bytes: u64) -> Result<(), Error> {
        let size_flags = if self.bits.is_some() { "-m" } else { "-n, -p" };
        limits::check_memory(size_flags, bytes)?;
        let hash_flags = if self.hashes.is_some() { "-k" } else { "-k (solved for)" };
        limits::check(hash_flags, load.shape.hashes().into(), "hashes", limits::HASHES)?;
        limits::check("-n", load.items, "items", limits::STREAMED)
    }
}

/// How often to build each load, and how hard to probe it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub(super) filters: u64,
    probes_each: u64,
}

impl Plan {
    /// Small filters differ from one another, so the formula must be judged on many of them. By
    /// default a load is built as often as a million inserts allow, from 10 to 10,000 times.
    pub(super) fn new(loads: &[Load], filters: Option<u64>, probes: u64) -> Result<Self, Error> {
        let inserts: u64 = loads.iter().map(|load| load.items).sum();
        let filters = match filters {
            Some(filters) => filters.max(1),
            None if most_items(loads) > LARGE_FILTER_ITEMS => 1,
            None => (1_000_000 / inserts.max(1)).clamp(10, 10_000).min(probes),
        };
        limits::check("--filters", filters, "filters", limits::STRUCTURES)?;
        Ok(Self { filters, probes_each: probes.div_ceil(filters) })
    }
}

pub(super) fn bytes(loads: &[Load]) -> u64 {
    loads.iter().map(|load| load.shape.bytes()).fold(0, u64::saturating_add)
}

fn most_items(loads: &[Load]) -> u64 {
    loads.iter().map(|load| load.items).max().unwrap_or(0)
}

/// Measures every load. `inspect` is shown the filters of the items as they are, unsalted.
pub(super) fn run<Inspection: Send>(
    loads: &[Load],
    plan: Plan,
    population: Population,
    inspect: impl Fn(&[BloomFilter]) -> Inspection + Sync,
    observer: &dyn Observer,
) -> Result<(Vec<Point>, Inspection), Error> {
    let work = (most_items(loads) + plan.probes_each) * plan.filters;
    observer.begin("Building and probing", work, Unit::Items);
    let probe = |filters: &[BloomFilter], population| -> Vec<ProbedFilter> {
        let contains = |filter: &BloomFilter, key| filter.contains(key);
        let tallies = false_positives(filters, contains, (population, plan.probes_each), observer);
        let probed = |(filter, false_positives): (&BloomFilter, Tally)| ProbedFilter {
            fill: filter.fill(),
            false_positives,
        };
        filters.iter().zip(tallies).map(probed).collect()
    };
    let (first, seen) = {
        let filters = build(loads, population, observer)?;
        (probe(&filters, population), inspect(&filters))
    };
    let mut repeats = limits::within_memory(plan.filters - 1, bytes(loads), |number| {
        let population = population.repeat(number + 1);
        Ok(probe(&build(loads, population, observer)?, population))
    })?;
    repeats.push(first);
    let points = loads.iter().enumerate().map(|(at, load)| {
        Point::new(*load, &repeats.iter().map(|repeat| repeat[at]).collect::<Vec<_>>())
    });
    Ok((points.collect(), seen))
}

fn build(
    loads: &[Load],
    population: Population,
    observer: &dyn Observer,
) -> Result<Vec<BloomFilter>, Error> {
    let filters = loads.iter().map(|load| BloomFilter::new(load.shape));
    let mut filters = filters.collect::<Result<Vec<_>, _>>()?;
    for index in observed(0..most_items(loads), observer) {
        let key = population.key(index);
        let wanting = filters.iter_mut().zip(loads).filter(|(_, load)| index < load.items);
        wanting.for_each(|(filter, _)| filter.insert(key));
    }
    Ok(filters)
}

impl Point {
    fn new(Load { items, shape }: Load, filters: &[ProbedFilter]) -> Self {
        let (bits, hashes) = (shape.bits(), shape.hashes());
        let mean = |of: &dyn Fn(f64) -> f64| {
            filters.iter().map(|filter| of(filter.fill)).sum::<f64>() / filters.len() as f64
        };
        Self {
            items,
            bits,
            hashes,
            bits_per_item: bits as f64 / items as f64,
            expected_fill: sizing::expected_fill(items, bits, hashes),
            fill: mean(&|fill| fill),
            predicted_fp: shape.predicted_fp(items),
            fp_from_fill: mean(&|fill| sizing::fp_from_fill(fill, hashes)),
            fp_measured: Rate::across(filters.iter().map(|filter| filter.false_positives))
                .expect("a plan has at least one filter and one probe"),
        }
    }
}
