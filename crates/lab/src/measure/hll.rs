//! The spread of HyperLogLog's errors against 1.04 / sqrt(m), from tens of items to millions.

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::HyperLogLog;
use filterlab_sketch::sizing::HllShape;
use serde::Serialize;

use super::probes::observed;
use super::{Error, ItemSource, Items, Sizing, limits};
use crate::size;
use filterlab_experiment::{Mean, Rate, Seed, Tally};

/// This and the default error are our choice of example. The items are hundreds of times the
/// registers, so the curve reaches the range where the standard error applies.
const DEFAULT_ITEMS: u64 = 2_000_000;
pub const DEFAULT_ERROR: f64 = 0.02;
/// Our budget of inserts for each true count, which keeps a run quick. Small counts are cheap, so
/// they get more sketches.
const INSERTS_FOR_EACH_POINT: u64 = 4_000_000;

/// The sketch that `measure hll` builds, and how far it counts.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The largest true count.
    pub items: Items,
    /// The target is a standard error.
    pub sizing: Sizing<f64, HllShape>,
    /// How many sketches to build for each true count.
    pub sketches: Option<u64>,
}

/// The result of `measure hll`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CountErrors {
    pub item_source: ItemSource,
    pub items: u64,
    pub precision: u32,
    pub registers: u64,
    /// The predicted error, `1.04 / sqrt(registers)`.
    pub standard_error: f64,
    /// The first sketch's estimate of all the items. That sketch hashes them as they are, without a
    /// salt.
    pub estimate: f64,
    pub points: Vec<ErrorSpread>,
}

/// The errors of many sketches at one true count, each as a share of that count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ErrorSpread {
    pub items: u64,
    pub sketches: u64,
    /// The mean error, with its sign.
    pub bias: f64,
    /// The root of the mean squared error, which is what the standard error predicts.
    pub rms_error: Mean,
    pub max_error: f64,
    /// The share of the sketches that err by more than the standard error.
    pub beyond_standard_error: Rate,
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<CountErrors, Error> {
    let (shape, flag) = match settings.sizing {
        Sizing::For(error) => (size::hll::shape(error)?, "--error"),
        Sizing::Exactly(shape) => (shape, "--precision"),
    };
    let items = settings.items.count().unwrap_or(DEFAULT_ITEMS).max(1);
    limits::check_memory(flag, shape.registers())?;
    limits::check("-n", items, "items", limits::STREAMED)?;
    limits::check("--sketches", settings.sketches.unwrap_or(0), "sketches", limits::STRUCTURES)?;
    // Reading an estimate costs a pass over the registers, and a register a 16th of an insert.
    let sketches_at = |count: u64| match settings.sketches {
        Some(sketches) => sketches.max(1),
        None => (INSERTS_FOR_EACH_POINT / count.max(shape.registers() / 16)).clamp(16, 400),
    };
    let counts = checkpoints(items);
    let reached = |sketch: u64| counts.iter().copied().filter(move |&n| sketch < sketches_at(n));
    let sketches = sketches_at(counts[0]);
    let inserts = (0..sketches).filter_map(|sketch| reached(sketch).next_back()).sum();
    observer.begin("Counting", inserts, Unit::Items);

    let population = settings.items.population(seed);
    let estimates = limits::within_memory(sketches, shape.registers(), |number| {
        let (population, mut sketch) = (population.repeat(number), HyperLogLog::new(shape)?);
        let mut held = 0;
        let grow_to = |count| {
            sketch.extend(observed(held..count, observer).map(|index| population.key(index)));
            held = count;
            sketch.estimate()
        };
        Ok(reached(number).map(grow_to).collect::<Vec<f64>>())
    })?;
    let spread = |(at, &count): (usize, &u64)| {
        let estimates = estimates.iter().filter_map(|sketch| sketch.get(at));
        let errors: Vec<f64> = estimates.map(|estimate| estimate / count as f64 - 1.0).collect();
        ErrorSpread::of(count, &errors, shape.standard_error())
    };
    Ok(CountErrors {
        item_source: population.source(),
        items,
        precision: shape.precision(),
        registers: shape.registers(),
        standard_error: shape.standard_error(),
        estimate: estimates[0][counts.len() - 1],
        points: counts.iter().enumerate().filter_map(spread).collect(),
    })
}

/// 10, 30, 100, 300 and so on, and then `items` itself.
fn checkpoints(items: u64) -> Vec<u64> {
    let steps = (1..).flat_map(|zeros| [1, 3].map(|lead| lead * 10u64.pow(zeros)));
    steps.take_while(|&count| count < items).chain([items]).collect()
}

impl ErrorSpread {
    fn of(items: u64, errors: &[f64], standard_error: f64) -> Option<Self> {
        let squares = Mean::of(errors.iter().map(|error| error * error))?;
        let (low, high) = (squares.low.map(f64::sqrt), squares.high.map(f64::sqrt));
        let beyond: Tally = errors.iter().map(|error| error.abs() > standard_error).collect();
        Some(Self {
            items,
            sketches: squares.samples,
            bias: errors.iter().sum::<f64>() / errors.len() as f64,
            rms_error: Mean { mean: squares.mean.sqrt(), low, high, ..squares },
            max_error: errors.iter().map(|error| error.abs()).fold(0.0, f64::max),
            beyond_standard_error: beyond.rate()?,
        })
    }
}
