//! A cuckoo filter's rate as it fills, and the load at which it first refuses an item.

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::CuckooFilter;
use filterlab_sketch::sizing::CuckooShape;
use rayon::prelude::*;
use serde::Serialize;

use super::probes::{self, false_positives, observed};
use super::{Error, ItemSource, Items, Sizing, limits};
use crate::size;
use filterlab_experiment::{Rate, Seed};

/// This and the default rate are our choice of an example that runs quickly.
const DEFAULT_ITEMS: u64 = 100_000;
pub const DEFAULT_FP_RATE: f64 = 0.01;

/// The filter that `measure cuckoo` builds.
#[derive(Clone, Debug)]
pub struct Settings {
    /// By default, a filter of a given shape gets as many as it is meant to hold.
    pub items: Items,
    /// The target is a false-positive rate.
    pub sizing: Sizing<f64, CuckooShape>,
    /// The strangers to test at each stage.
    pub probes: Option<u64>,
}

/// The result of `measure cuckoo`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cuckoo {
    pub item_source: ItemSource,
    pub items: u64,
    /// `None` if the shape was given.
    pub target_fp: Option<f64>,
    pub fingerprint_bits: u32,
    pub buckets: u64,
    /// The items that it is meant to hold, at 95% of its slots.
    pub capacity: u64,
    pub bytes: u64,
    /// One for each [`FilledTo`], in that order.
    pub stages: [Stage; 3],
}

/// How far the filter had been filled when it was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FilledTo {
    /// With the items that were asked for.
    Requested,
    /// To its stated capacity.
    Capacity,
    /// Until it first refused an item.
    Full,
}

/// The filter at one stage of filling.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stage {
    pub stage: FilledTo,
    pub items: u64,
    /// The share of the slots in use.
    pub load: f64,
    /// Items that found no slot and are held beside the buckets.
    pub stashed: u64,
    pub bits_per_item: f64,
    pub predicted_fp: f64,
    pub fp_measured: Rate,
    /// Inserted items that it no longer finds.
    pub false_negatives: u64,
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<Cuckoo, Error> {
    let (items, shape, flags) = match settings.sizing {
        Sizing::For(rate) => {
            let items = settings.items.count().unwrap_or(DEFAULT_ITEMS);
            let shape =
                CuckooShape::for_rate(items, rate).map_err(size::Error::blaming("-n, -p"))?;
            (items, shape, "-n, -p")
        }
        Sizing::Exactly(shape) => {
            (settings.items.count().unwrap_or(shape.capacity()), shape, "--buckets, -f")
        }
    };
    limits::check_memory(flags, shape.bytes())?;
    limits::check("-n", items, "items", limits::STREAMED)?;
    if items > shape.capacity() {
        let (capacity, flag) = (shape.capacity(), settings.items.flag());
        let excess = format!("--buckets: their capacity is {capacity}, and {flag} is more");
        return Err(Error::Conflict(excess));
    }
    let rate = settings.sizing.target().unwrap_or(shape.predicted_fp(items));
    let probes = probes::budget(settings.probes, rate)?;
    let population = settings.items.population(seed);
    let mut filter = CuckooFilter::new(shape)?;
    observer.begin("Filling and probing", shape.slots() + 3 * probes, Unit::Items);

    let mut fill_to = |stage, goal| {
        for index in observed(filter.len()..goal, observer) {
            if filter.insert(population.key(index)).is_err() {
                break;
            }
        }
        let (items, stashed) = (filter.len(), filter.stashed());
        let contains = |filter: &&CuckooFilter, key| filter.contains(key);
        let tallies = false_positives(&[&filter], contains, (population, probes), observer);
        let lost = (0..items).into_par_iter().filter(|&at| !filter.contains(population.key(at)));
        Stage {
            stage,
            items,
            load: (items - stashed) as f64 / shape.slots() as f64,
            stashed,
            bits_per_item: shape.bytes() as f64 * 8.0 / items as f64,
            predicted_fp: shape.predicted_fp(items),
            fp_measured: tallies[0].rate().expect("there is at least one probe"),
            false_negatives: lost.count() as u64,
        }
    };
    Ok(Cuckoo {
        item_source: population.source(),
        items,
        target_fp: settings.sizing.target(),
        fingerprint_bits: shape.fingerprint_bits(),
        buckets: shape.buckets(),
        capacity: shape.capacity(),
        bytes: shape.bytes(),
        stages: [
            fill_to(FilledTo::Requested, items),
            fill_to(FilledTo::Capacity, shape.capacity()),
            fill_to(FilledTo::Full, u64::MAX),
        ],
    })
}
