//! Count-Min's overestimates on a skewed stream, against its bound.

use std::borrow::Cow;
use std::cmp::Reverse;

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::CountMin;
use filterlab_sketch::sizing::CountMinShape;
use rand::RngExt;
use rand_distr::Zipf;
use serde::Serialize;

use super::probes::observed;
use super::{Error, ItemSource, Items, Sizing, limits};
use crate::size;
use filterlab_experiment::{Rate, Seed, Tally, quantile};

/// The items that a generated stream draws from. Our choice: many times the default sketch's width,
/// so that items share counters.
const DEFAULT_ITEMS: u64 = 100_000;
/// How many of the most frequent items are listed. Our choice, for a short table.
const HEAVIEST: usize = 5;

/// An estimate is too high by more than `epsilon` of all events with a chance of at most `delta`.
#[derive(Clone, Copy, Debug)]
pub struct Guarantee {
    pub epsilon: f64,
    pub delta: f64,
}

impl Guarantee {
    /// Our choice of example.
    pub const DEFAULT: Self = Self { epsilon: 0.001, delta: 0.01 };
}

/// The stream and the sketch of `measure count-min`.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A list is the stream itself. Otherwise these are the items that the stream draws from.
    pub items: Items,
    pub sizing: Sizing<Guarantee, CountMinShape>,
    /// The length of a generated stream.
    pub events: u64,
    /// Its Zipf exponent: the item of rank `r` occurs in proportion to `r^-skew`.
    pub skew: f64,
}

impl Default for Settings {
    fn default() -> Self {
        let sizing = Sizing::For(Guarantee::DEFAULT);
        Self { items: Items::Default, sizing, events: 1_000_000, skew: 1.1 }
    }
}

/// The result of `measure count-min`: every item's estimate against its true count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overestimates {
    pub item_source: ItemSource,
    /// The distinct items that occur.
    pub items: u64,
    pub events: u64,
    /// `None` for the user's own stream.
    pub skew: Option<f64>,
    /// With `target_delta`, the guarantee that the sketch is held to. It is the target, or else
    /// what the given shape guarantees.
    pub target_epsilon: f64,
    pub target_delta: f64,
    pub width: u64,
    pub depth: u32,
    pub bytes: u64,
    /// The overestimate that the guarantee allows, `target_epsilon * events`.
    pub bound: f64,
    /// Estimates below the true count, of which a correct sketch has none.
    pub underestimates: u64,
    /// All the items, and then the frequent and the rare ones, if there are any.
    pub groups: Vec<Group>,
    /// The most frequent items.
    pub heaviest: Vec<FrequentItem>,
}

/// Which items a [`Group`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Frequency {
    All,
    /// Those that occur more often than the bound.
    Frequent,
    /// The others.
    Rare,
}

/// The errors of the estimates for one group of items.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    pub group: Frequency,
    pub items: u64,
    pub median_count: f64,
    pub mean_overestimate: f64,
    pub max_overestimate: u64,
    /// The median of the estimate over the true count.
    pub median_ratio: f64,
    /// The share of the estimates that are too high by more than the bound.
    pub over_bound: Rate,
}

/// One of the stream's most frequent items, with its true count and the sketch's estimate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FrequentItem {
    pub item: String,
    pub count: u64,
    pub estimate: u64,
}

/// The true count and the estimate of the item with this index.
#[derive(Clone, Copy)]
struct Answer {
    index: u64,
    count: u64,
    estimate: u64,
}

pub fn run(
    settings: &Settings,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Overestimates, Error> {
    let (shape, guarantee, size_flags, depth_flag) = match settings.sizing {
        Sizing::For(target) => {
            let shape = size::count_min::shape(target.epsilon, target.delta)?;
            (shape, target, "--epsilon, --delta", "--delta")
        }
        Sizing::Exactly(shape) => {
            let guarantee = Guarantee { epsilon: shape.epsilon(), delta: shape.delta() };
            (shape, guarantee, "--width, --depth", "--depth")
        }
    };
    limits::check_memory(size_flags, shape.bytes())?;
    limits::check(depth_flag, shape.depth().into(), "rows", limits::HASHES)?;
    let (counts, skew) = match &settings.items {
        Items::Listed(list) => (Cow::from(&list.counts), None),
        _ => (zipf_counts(settings, seed, observer)?.into(), Some(settings.skew)),
    };
    let population = settings.items.population(seed);
    let occurring = || (0..).zip(counts.iter().copied()).filter(|&(_, count)| count > 0);
    // The counters are sums, so the order of the stream makes no difference.
    let mut sketch = CountMin::new(shape)?;
    occurring().for_each(|(index, count)| sketch.add(population.key(index), count));
    let answer =
        |(index, count)| Answer { index, count, estimate: sketch.estimate(population.key(index)) };
    let mut answers: Vec<Answer> = occurring().map(answer).collect();
    answers.sort_by_key(|answer| Reverse(answer.count));

    let bound = guarantee.epsilon * sketch.total() as f64;
    let (frequent, rare) = answers.split_at(answers.partition_point(|a| a.count as f64 > bound));
    let groups =
        [(Frequency::All, &answers[..]), (Frequency::Frequent, frequent), (Frequency::Rare, rare)];
    let heavy = |&Answer { index, count, estimate }| FrequentItem {
        item: population.name(index),
        count,
        estimate,
    };
    Ok(Overestimates {
        item_source: population.source(),
        items: answers.len() as u64,
        events: sketch.total(),
        skew,
        target_epsilon: guarantee.epsilon,
        target_delta: guarantee.delta,
        width: shape.width(),
        depth: shape.depth(),
        bytes: shape.bytes(),
        bound,
        underestimates: answers.iter().filter(|a| a.estimate < a.count).count() as u64,
        groups: groups
            .iter()
            .filter_map(|&(frequency, group)| Group::of(frequency, group, bound))
            .collect(),
        heaviest: answers.iter().take(HEAVIEST).map(heavy).collect(),
    })
}

/// How often each item occurs in a stream drawn from Zipf's law.
fn zipf_counts(
    settings: &Settings,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Vec<u64>, Error> {
    let items = settings.items.count().unwrap_or(DEFAULT_ITEMS);
    limits::check("-n", items, "distinct items", limits::HELD_ITEMS)?;
    limits::check("--events", settings.events, "events", limits::STREAMED)?;
    let zipf = Zipf::new(items as f64, settings.skew)
        .map_err(|cause| Error::Conflict(format!("-n, --skew: {cause}")))?;
    let mut generator = seed.derive("stream", 0).generator();
    let mut counts = vec![0; items as usize];
    observer.begin("Drawing the stream", settings.events, Unit::Items);
    for _ in observed(0..settings.events, observer) {
        let rank = (generator.sample(zipf) as u64).clamp(1, items);
        counts[rank as usize - 1] += 1;
    }
    Ok(counts)
}

impl Group {
    fn of(group: Frequency, answers: &[Answer], bound: f64) -> Option<Self> {
        let excesses = || answers.iter().map(|a| a.estimate.saturating_sub(a.count));
        Some(Self {
            group,
            items: answers.len() as u64,
            median_count: quantile(answers.iter().map(|a| a.count as f64), 0.5)?,
            mean_overestimate: excesses().sum::<u64>() as f64 / answers.len() as f64,
            max_overestimate: excesses().max()?,
            median_ratio: quantile(
                answers.iter().map(|a| a.estimate as f64 / a.count as f64),
                0.5,
            )?,
            over_bound: excesses().map(|excess| excess as f64 > bound).collect::<Tally>().rate()?,
        })
    }
}
