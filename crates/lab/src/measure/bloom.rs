//! The Bloom formula against real filters, and a look inside one of them.

use filterlab_chain::Observer;
use filterlab_sketch::{BloomFilter, sizing};
use rayon::prelude::*;
use serde::Serialize;

use super::items::Population;
use super::trial::{self, Plan};
use super::{Error, ItemSource, List, Point, Setup, probes};
use filterlab_experiment::Seed;

/// The largest filter whose bits are given one by one. We chose the size of a logsBloom.
const DRAWN_BITS: u64 = 2_048;
/// The strangers to try in the search for a false positive, unless `probes` says otherwise. Our
/// choice, so that a search of a filter that hardly errs still ends.
const SEARCH_LIMIT: u64 = 100_000_000;

/// What `measure bloom` builds, and what it asks of it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub filter: Setup,
    /// The strangers to test, over all the filters. By default the number suits the rate.
    pub probes: Option<u64>,
    /// How many times to build the filter, each time with other hashes. By default a small filter
    /// is built more often.
    pub filters: Option<u64>,
    /// Items to look up in the first filter.
    pub queries: Vec<String>,
    pub find_false_positive: bool,
}

/// The result of `measure bloom`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bloom {
    pub item_source: ItemSource,
    /// How many times the filter was built.
    pub filters: u64,
    /// The size of one filter.
    pub bytes: u64,
    #[serde(flatten)]
    pub point: Point,
    /// The true mean rate, without the formula's assumption that bits are independent. It is
    /// computed only for a small filter.
    pub exact_fp: Option<f64>,
    /// Whether each prediction lies within the measurement's 99.9% interval.
    pub agrees_with_formula: bool,
    pub agrees_with_exact: Option<bool>,
    pub agrees_with_fill: bool,
    #[serde(flatten)]
    pub first: FirstFilter,
}

/// The first of the filters. It hashes the items as they are, so anyone who inserts them into a
/// [`BloomFilter`] of this shape gets the same bits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FirstFilter {
    pub bits_set: u64,
    /// The number of items that its fill suggests. `None` if every bit is set.
    pub estimated_items: Option<f64>,
    pub false_negatives: u64,
    /// A `0` or `1` for each bit, from bit 0. Only for a small filter.
    pub bit_array: Option<String>,
    /// The queries that were asked for, and then the false positive that was found.
    pub queries: Vec<Query>,
    pub search: Option<Search>,
}

/// One lookup in the first filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Query {
    pub item: String,
    /// The bits that it tests.
    pub positions: Vec<u64>,
    /// Those of them that are not set.
    pub clear_positions: Vec<u64>,
    pub verdict: Verdict,
}

/// The filter's answer to a query, judged against what was really inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Absent,
    /// The filter says maybe, and the item was inserted.
    Member,
    FalsePositive,
}

/// The search for a stranger that the first filter passes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Search {
    pub tries: u64,
    /// The first such stranger, or `None` if no try found one.
    pub false_positive: Option<String>,
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<Bloom, Error> {
    let load = settings.filter.load()?;
    settings.filter.check(load, load.shape.bytes())?;
    let probes = probes::budget(settings.probes, load.shape.predicted_fp(load.items))?;
    let plan = Plan::new(&[load], settings.filters, probes)?;
    let population = settings.filter.items.population(seed);
    let inspect = |filters: &[BloomFilter]| inspect(&filters[0], load.items, population, settings);
    let (mut points, first) = trial::run(&[load], plan, population, inspect, observer)?;
    let point = points.remove(0);
    let exact_fp = sizing::exact_fp(point.items, point.bits, point.hashes);
    Ok(Bloom {
        item_source: population.source(),
        filters: plan.filters,
        bytes: load.shape.bytes(),
        exact_fp,
        agrees_with_formula: point.fp_measured.agrees_with(point.predicted_fp),
        agrees_with_exact: exact_fp.map(|exact| point.fp_measured.agrees_with(exact)),
        agrees_with_fill: point.fp_measured.agrees_with(point.fp_from_fill),
        point,
        first,
    })
}

fn inspect(
    filter: &BloomFilter,
    items: u64,
    population: Population,
    settings: &Settings,
) -> FirstFilter {
    let bits = filter.shape().bits();
    let limit = settings.probes.unwrap_or(SEARCH_LIMIT);
    let search = settings.find_false_positive.then(|| search(filter, population, limit));
    let asked = settings.queries.iter().map(|item| List::trimmed(item));
    let found = search.iter().filter_map(|search| search.false_positive.as_deref());
    let query = |item| query(filter, item, population.holds(item, items));
    let missing = (0..items).into_par_iter().filter(|&at| !filter.contains(population.key(at)));
    let digit = |index| if filter.bit(index) { '1' } else { '0' };
    FirstFilter {
        bits_set: filter.bits_set(),
        estimated_items: filter.estimate_items(),
        false_negatives: missing.count() as u64,
        bit_array: (bits <= DRAWN_BITS).then(|| (0..bits).map(digit).collect()),
        queries: asked.chain(found).map(query).collect(),
        search,
    }
}

fn query(filter: &BloomFilter, item: &str, inserted: bool) -> Query {
    let positions: Vec<u64> = filter.shape().positions(item).collect();
    let clear_positions = positions.iter().copied().filter(|&index| !filter.bit(index)).collect();
    let verdict = match (filter.contains(item), inserted) {
        (false, _) => Verdict::Absent,
        (true, true) => Verdict::Member,
        (true, false) => Verdict::FalsePositive,
    };
    Query { item: item.into(), positions, clear_positions, verdict }
}

fn search(filter: &BloomFilter, population: Population, limit: u64) -> Search {
    let passes = |index| population.named_stranger(index).filter(|name| filter.contains(name));
    match (0..limit).into_par_iter().find_map_first(|index| Some((index, passes(index)?))) {
        Some((index, name)) => Search { tries: index + 1, false_positive: Some(name) },
        None => Search { tries: limit, false_positive: None },
    }
}
