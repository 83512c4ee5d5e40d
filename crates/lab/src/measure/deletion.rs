//! What removing items does to a plain Bloom filter, and to the two filters that are made for it.
//!
//! Removing `r` items from a plain filter of `m` bits and `k` hashes leaves each bit untouched with
//! the chance `e^(-kr/m)`. An item that was kept is lost if any of its `k` bits was cleared, which
//! has the chance `1 - (e^(-kr/m))^k`.

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::sizing::{self, BloomShape, CuckooShape};
use filterlab_sketch::{BloomFilter, CountingBloomFilter, CuckooFilter, Key};
use serde::Serialize;

use super::items::Population;
use super::probes::observed;
use super::{Error, ItemSource, Items, Setup, limits};
use crate::size;
use filterlab_experiment::{Rate, Seed, Tally};

/// How many of the items that the first removal loses are named. Our choice, to fit a sentence.
const NAMED_VICTIMS: usize = 5;
/// Enough copies of one item to pass a 4-bit counter's ceiling of 15.
const COPIES: u64 = 20;

/// The items of `measure deletion`, and how many to remove.
#[derive(Clone, Debug)]
pub struct Settings {
    pub items: Items,
    /// The false-positive rate for which all three filters are sized.
    pub fp_rate: f64,
    /// How many of the first items to remove. A tenth of them by default.
    pub removals: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { items: Items::Default, fp_rate: 0.01, removals: None }
    }
}

/// The result of `measure deletion`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Deletion {
    pub item_source: ItemSource,
    pub items: u64,
    pub removals: u64,
    pub target_fp: f64,
    /// The plain filter's bits, which are also the counting filter's counters.
    pub bits: u64,
    pub hashes: u32,
    pub first_removal: FirstRemoval,
    /// The plain, the counting and the cuckoo filter.
    pub structures: [AfterRemoval; 3],
    pub saturation: StuckCounter,
}

/// What happened when the first item alone was removed from the plain filter, by clearing its bits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FirstRemoval {
    pub item: String,
    pub bits_cleared: u64,
    /// The other items that the filter then no longer found.
    pub false_negatives: u64,
    /// The first few of them.
    pub examples: Vec<String>,
}

/// One of the three filters from which items are removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Structure {
    /// A plain Bloom filter, which is not made for removal.
    Bloom,
    /// A Bloom filter with a counter in place of each bit.
    Counting,
    Cuckoo,
}

/// One filter after all the removals.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AfterRemoval {
    pub structure: Structure,
    pub bytes: u64,
    pub bits_per_item: f64,
    /// The predicted share of false negatives.
    pub predicted_fn: f64,
    /// Of the items that were kept, the share that the filter no longer finds.
    pub fn_measured: Rate,
    /// Of the items that were removed, the share that it still passes.
    pub still_present: Rate,
}

/// The first item put back into the counting filter many times, and then taken out as often.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StuckCounter {
    pub item: String,
    /// The position of the counter that `steps` follow.
    pub counter: u64,
    pub steps: Vec<CounterStep>,
    /// Among the items that were kept, after the last step.
    pub false_negatives: u64,
}

/// The counter after so many further inserts and removals of the item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CounterStep {
    pub inserts: u64,
    pub removals: u64,
    pub value: u8,
    /// Whether the filter answers "maybe" for the item.
    pub present: bool,
}

/// The items that go into each filter, of which the first `removals` are then removed.
struct Removals<'a> {
    population: Population<'a>,
    items: u64,
    removals: u64,
    observer: &'a dyn Observer,
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<Deletion, Error> {
    let fp_rate = Some(settings.fp_rate);
    let setup = Setup { items: settings.items.clone(), fp_rate, ..Setup::default() };
    let load = setup.load()?;
    let (items, shape) = (load.items, load.shape);
    let cuckoo =
        CuckooShape::for_rate(items, settings.fp_rate).map_err(size::Error::blaming("-n, -p"))?;
    setup.check(load, shape.counting_bytes())?;
    limits::check_memory("-n, -p", cuckoo.bytes())?;
    let removals = settings.removals.unwrap_or(items.div_ceil(10));
    if !(1..items).contains(&removals) {
        return Err(Error::Conflict(format!(
            "--remove: removing {removals} of {items} must leave at least one item to look for"
        )));
    }
    // Each filter inserts all, removes some and looks up all; two more checks look up the rest.
    observer.begin("Inserting and removing", 8 * items + 2 * removals - 1, Unit::Items);
    let trial = Removals { population: settings.items.population(seed), items, removals, observer };
    let (plain, first_removal) = trial.plain(shape)?;
    let (counting, saturation) = trial.counting(shape)?;
    Ok(Deletion {
        item_source: trial.population.source(),
        items,
        removals,
        target_fp: settings.fp_rate,
        bits: shape.bits(),
        hashes: shape.hashes(),
        first_removal,
        structures: [plain, counting, trial.cuckoo(cuckoo)?],
        saturation,
    })
}

impl Removals<'_> {
    fn keys(&self, indices: std::ops::Range<u64>) -> impl Iterator<Item = Key> {
        observed(indices, self.observer).map(|index| self.population.key(index))
    }

    /// `BloomFilter` rightly cannot clear a bit, so a second filter records the bits cleared.
    fn plain(&self, shape: BloomShape) -> Result<(AfterRemoval, FirstRemoval), Error> {
        let (mut filter, mut cleared) = (BloomFilter::new(shape)?, BloomFilter::new(shape)?);
        filter.extend(self.keys(0..self.items));
        let contains = |cleared: &BloomFilter, key: Key| {
            shape.positions(key).all(|index| filter.bit(index) && !cleared.bit(index))
        };
        cleared.insert(self.population.key(0));
        let others = observed(1..self.items, self.observer);
        let lost: Vec<u64> =
            others.filter(|&at| !contains(&cleared, self.population.key(at))).collect();
        let first = FirstRemoval {
            item: self.population.name(0),
            bits_cleared: cleared.bits_set(),
            false_negatives: lost.len() as u64,
            examples: lost.iter().take(NAMED_VICTIMS).map(|&at| self.population.name(at)).collect(),
        };
        cleared.extend(self.keys(0..self.removals));
        let untouched = 1.0 - sizing::expected_fill(self.removals, shape.bits(), shape.hashes());
        let predicted_fn = 1.0 - sizing::fp_from_fill(untouched, shape.hashes());
        let outcome = self.outcome(Structure::Bloom, shape.bytes(), |key| contains(&cleared, key));
        Ok((AfterRemoval { predicted_fn, ..outcome }, first))
    }

    fn counting(&self, shape: BloomShape) -> Result<(AfterRemoval, StuckCounter), Error> {
        let mut filter = CountingBloomFilter::new(shape)?;
        filter.extend(self.keys(0..self.items));
        self.keys(0..self.removals).try_for_each(|key| filter.remove(key))?;
        let outcome =
            self.outcome(Structure::Counting, shape.counting_bytes(), |key| filter.contains(key));
        Ok((outcome, self.saturate(filter)?))
    }

    fn saturate(&self, mut filter: CountingBloomFilter) -> Result<StuckCounter, Error> {
        let key = self.population.key(0);
        let counter = filter.shape().positions(key).next().expect("a shape has at least one hash");
        let mut steps = Vec::new();
        for done in 0..=2 * COPIES {
            let (inserts, removals) = (done.min(COPIES), done.saturating_sub(COPIES));
            match (inserts, removals) {
                (0, _) => {}
                (_, 0) => filter.insert(key),
                _ => filter.remove(key)?,
            }
            if done % 5 == 0 {
                let (value, present) = (filter.counter(counter), filter.contains(key));
                steps.push(CounterStep { inserts, removals, value, present });
            }
        }
        let lost = self.keys(self.removals..self.items).filter(|&key| !filter.contains(key));
        let false_negatives = lost.count() as u64;
        Ok(StuckCounter { item: self.population.name(0), counter, steps, false_negatives })
    }

    fn cuckoo(&self, shape: CuckooShape) -> Result<AfterRemoval, Error> {
        let mut filter = CuckooFilter::new(shape)?;
        self.keys(0..self.items).try_for_each(|key| filter.insert(key))?;
        self.keys(0..self.removals).try_for_each(|key| filter.remove(key))?;
        Ok(self.outcome(Structure::Cuckoo, shape.bytes(), |key| filter.contains(key)))
    }

    fn outcome(&self, structure: Structure, bytes: u64, has: impl Fn(Key) -> bool) -> AfterRemoval {
        let rate = |tally: Tally| tally.rate().expect("some items go and some stay");
        AfterRemoval {
            structure,
            bytes,
            bits_per_item: bytes as f64 * 8.0 / self.items as f64,
            predicted_fn: 0.0,
            fn_measured: rate(self.keys(self.removals..self.items).map(|key| !has(key)).collect()),
            still_present: rate(self.keys(0..self.removals).map(&has).collect()),
        }
    }
}
