//! A Bloom filter's rate as its hashes or its items vary.

use filterlab_chain::Observer;
use filterlab_sketch::sizing::BloomShape;
use serde::Serialize;

use super::trial::{self, Load, Plan};
use super::{Error, ItemSource, Point, Setup, limits, probes};
use filterlab_experiment::Seed;

/// The loads of a sweep over items, in quarters of the load that the filter was sized for. We chose
/// them to run on until a usual filter is full.
const QUARTERS: [u64; 12] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/// A sweep over hashes takes strides to stay near this many points. Our choice, so that the table
/// fits a screen.
const HASH_POINTS: u32 = 24;

/// What a sweep varies, while the filter's bits stay the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Hashes,
    Items,
}

/// The filter that `measure bloom --sweep` starts from, and what it varies.
#[derive(Clone, Debug)]
pub struct Settings {
    pub axis: Axis,
    pub filter: Setup,
    /// The strangers to test at each point, over all its filters.
    pub probes: Option<u64>,
    /// How many times to build each point's filter.
    pub filters: Option<u64>,
}

impl Settings {
    pub fn over(axis: Axis) -> Self {
        Self { axis, filter: Setup::default(), probes: None, filters: None }
    }
}

/// The result of `measure bloom --sweep`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BloomSweep {
    pub item_source: ItemSource,
    pub axis: Axis,
    /// How many times each point's filter was built.
    pub filters: u64,
    /// With `bits` and `hashes`, the filter that the sweep starts from. It is one of the points.
    pub items: u64,
    pub bits: u64,
    pub hashes: u32,
    pub points: Vec<Point>,
}

impl BloomSweep {
    /// The first of the points at which `rate` is lowest.
    pub fn lowest(&self, rate: impl Fn(&Point) -> f64) -> Option<&Point> {
        self.points.iter().min_by(|left, right| rate(left).total_cmp(&rate(right)))
    }

    /// The point that the filter was sized for.
    pub fn start(&self) -> Option<&Point> {
        self.points.iter().find(|point| (point.items, point.hashes) == (self.items, self.hashes))
    }
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<BloomSweep, Error> {
    let start = settings.filter.load()?;
    settings.filter.check(start, start.shape.bytes())?;
    let loads = match settings.axis {
        Axis::Hashes => over_hashes(start)?,
        Axis::Items => over_items(start),
    };
    settings.filter.check(start, trial::bytes(&loads))?;
    let budget = probes::budget(settings.probes, start.shape.predicted_fp(start.items))?;
    // Every point is probed, so by default each gets less than a single measurement would.
    let probes = if settings.probes.is_some() { budget } else { budget / 4 };
    let plan = Plan::new(&loads, settings.filters, probes)?;
    let population = settings.filter.items.population(seed);
    let (points, ()) = trial::run(&loads, plan, population, |_| (), observer)?;
    Ok(BloomSweep {
        item_source: population.source(),
        axis: settings.axis,
        filters: plan.filters,
        items: start.items,
        bits: start.shape.bits(),
        hashes: start.shape.hashes(),
        points,
    })
}

/// From one hash to a little over twice the best number.
fn over_hashes(Load { items, shape }: Load) -> Result<Vec<Load>, Error> {
    let best = BloomShape::for_bits(items, shape.bits())?.hashes();
    limits::check("--sweep k", best.into(), "hashes at best", limits::HASHES)?;
    let last = (2 * best + 2).max(8);
    let strides = (1..=last).step_by(last.div_ceil(HASH_POINTS) as usize);
    let mut all: Vec<u32> = strides.chain([best, shape.hashes()]).collect();
    all.sort_unstable();
    all.dedup();
    all.into_iter().map(|k| Ok(Load { items, shape: BloomShape::new(shape.bits(), k)? })).collect()
}

fn over_items(Load { items, shape }: Load) -> Vec<Load> {
    let mut all = QUARTERS.map(|quarters| (items * quarters).div_ceil(4)).to_vec();
    all.dedup();
    all.into_iter().map(|items| Load { items, shape }).collect()
}
