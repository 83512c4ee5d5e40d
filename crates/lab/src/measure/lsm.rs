//! Lookups over the immutable tables of an LSM store, each guarded by its own Bloom filter.
//!
//! A log-structured merge (LSM) store looks for a key in its newest table first, and then in older
//! ones. It reads a table only if that table's filter answers "maybe".

use filterlab_chain::{Observer, Unit};
use filterlab_sketch::sizing::BloomShape;
use filterlab_sketch::{BloomFilter, Key};
use rand::RngExt;
use serde::Serialize;

use super::items::Population;
use super::probes::observed;
use super::{Error, ItemSource, Items, limits};
use filterlab_experiment::{Rate, Seed, Tally};

/// This and the default number of tables are our choice of an example that runs quickly.
const DEFAULT_KEYS: u64 = 200_000;
const DEFAULT_TABLES: u64 = 20;
/// One key in this many is written twice, so that reading the wrong table gives a stale answer. The
/// share is our choice.
const REWRITE_ONE_IN: u64 = 10;

/// The store that `measure lsm` builds, and how many lookups it makes.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The distinct keys of the whole store.
    pub items: Items,
    pub tables: Option<u64>,
    pub bits_per_item: f64,
    /// By default, the best number for `bits_per_item`.
    pub hashes: Option<u32>,
    /// They alternate between a stored key and an absent one.
    pub lookups: u64,
}

/// Ten bits a key is the usual setting of such stores, and errs about once in a hundred. The number
/// of lookups is our choice, and gives that rate some hundreds of hits.
impl Default for Settings {
    fn default() -> Self {
        Self {
            items: Items::Default,
            tables: None,
            bits_per_item: 10.0,
            hashes: None,
            lookups: 100_000,
        }
    }
}

/// The result of `measure lsm`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lsm {
    pub item_source: ItemSource,
    pub keys: u64,
    pub tables: u64,
    /// This and the fields up to `predicted_fp` are of the newest table. The other tables differ by
    /// at most one key.
    pub items: u64,
    pub bits: u64,
    pub bytes: u64,
    pub hashes: u32,
    pub bits_per_item: f64,
    pub fill: f64,
    pub predicted_fp: f64,
    /// How often a table that lacks the key is read. The interval is taken across tables.
    pub fp_measured: Option<Rate>,
    /// One for each of [`Keys`], in that order.
    pub lookups: [Lookups; 3],
}

/// Which keys were looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Keys {
    #[default]
    All,
    Stored,
    Absent,
}

/// The table reads that the lookups of one kind of key took.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Lookups {
    pub kind: Keys,
    pub lookups: u64,
    /// The tables that a store without filters would have read.
    pub reads_without_filters: u64,
    pub reads: u64,
    pub reads_avoided: u64,
    /// Reads of a table that lacked the key, which are the false positives.
    pub reads_wasted: u64,
    /// Answers that differ from those of an exact map of the same writes.
    pub wrong_answers: u64,
}

struct Table {
    filter: BloomFilter,
    /// The numbers of its keys, sorted. The value stored under each is the table's own number.
    keys: Vec<u64>,
    false_positives: Tally,
}

pub fn run(settings: &Settings, seed: Seed, observer: &dyn Observer) -> Result<Lsm, Error> {
    let keys = settings.items.count().unwrap_or(DEFAULT_KEYS);
    let count = settings.tables.unwrap_or(DEFAULT_TABLES.min(keys));
    check(settings, keys, count)?;
    observer.begin("Writing and looking up", keys + settings.lookups, Unit::Items);
    let population = settings.items.population(seed);
    let table = |number| Table::new(writes(number, count, keys), settings, population, observer);
    let mut tables = (0..count).map(table).collect::<Result<Vec<_>, _>>()?;
    let lookups = look_up_all(&mut tables, (population, keys), settings.lookups, seed, observer);

    let newest = &tables[tables.len() - 1];
    let (items, shape) = (newest.keys.len() as u64, newest.filter.shape());
    Ok(Lsm {
        item_source: population.source(),
        keys,
        tables: count,
        items,
        bits: shape.bits(),
        bytes: shape.bytes(),
        hashes: shape.hashes(),
        bits_per_item: shape.bits() as f64 / items as f64,
        fill: newest.filter.fill(),
        predicted_fp: shape.predicted_fp(items),
        fp_measured: Rate::across(tables.iter().map(|table| table.false_positives)),
        lookups,
    })
}

fn check(settings: &Settings, keys: u64, tables: u64) -> Result<(), Error> {
    limits::check("-n", keys, "distinct items", limits::HELD_ITEMS)?;
    limits::check("--tables", tables, "tables", limits::STRUCTURES)?;
    limits::check("--lookups", settings.lookups, "lookups", limits::STREAMED)?;
    limits::check("-k", settings.hashes.unwrap_or(1).into(), "hashes", limits::HASHES)?;
    let bits = (keys + keys / REWRITE_ONE_IN) as f64 * settings.bits_per_item;
    limits::check_memory("-n, --bits-per-item", (bits / 8.0) as u64)?;
    if (1..=keys).contains(&tables) {
        return Ok(());
    }
    Err(Error::Conflict(format!(
        "--tables: {tables} tables need as many keys, and there are {keys}"
    )))
}

/// The numbers of the keys in one table. They are its own share of the keys, and the last few of
/// the share before it. The first table's share follows the last one's.
fn writes(table: u64, tables: u64, keys: u64) -> Vec<u64> {
    let rewritten = if tables > 1 { keys / tables / REWRITE_ONE_IN } else { 0 };
    let (first, end) = (table * keys / tables, (table + 1) * keys / tables);
    let mut writes: Vec<u64> = (keys + first - rewritten..keys + end).map(|at| at % keys).collect();
    writes.sort_unstable();
    writes
}

impl Table {
    fn new(
        keys: Vec<u64>,
        settings: &Settings,
        population: Population,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let items = keys.len() as u64;
        let bits = (items as f64 * settings.bits_per_item).ceil() as u64;
        let mut filter = BloomFilter::new(match settings.hashes {
            Some(hashes) => BloomShape::new(bits, hashes)?,
            None => BloomShape::for_bits(items, bits)?,
        })?;
        filter.extend(keys.iter().map(|&index| population.key(index)));
        observer.advance(items);
        Ok(Self { filter, keys, false_positives: Tally::default() })
    }
}

fn look_up_all(
    tables: &mut [Table],
    (population, keys): (Population, u64),
    lookups: u64,
    seed: Seed,
    observer: &dyn Observer,
) -> [Lookups; 3] {
    let mut latest = vec![None; keys as usize];
    for (number, table) in tables.iter().enumerate() {
        table.keys.iter().for_each(|&index| latest[index as usize] = Some(number));
    }
    let mut generator = seed.derive("look-ups", 0).generator();
    let [mut all, mut stored, mut absent] =
        [Keys::All, Keys::Stored, Keys::Absent].map(|kind| Lookups { kind, ..Lookups::default() });
    for turn in observed(0..lookups, observer) {
        let (of_its_kind, index, key) = if turn % 2 == 0 {
            let index = generator.random_range(0..keys);
            (&mut stored, index, population.key(index))
        } else {
            (&mut absent, keys + turn, population.stranger(turn))
        };
        let search = look_up(tables, index, key);
        let truth = latest.get(index as usize).copied().flatten();
        all.count(&search, truth);
        of_its_kind.count(&search, truth);
    }
    [all, stored, absent]
}

/// The course of one lookup.
#[derive(Default)]
struct Search {
    /// The number of the table that held the key.
    answer: Option<usize>,
    filters_asked: u64,
    reads: u64,
}

/// Searches from the newest table back, until one holds the key.
fn look_up(tables: &mut [Table], index: u64, key: Key) -> Search {
    let mut search = Search::default();
    for (number, table) in tables.iter_mut().enumerate().rev() {
        let read = table.filter.contains(key);
        search.filters_asked += 1;
        search.reads += u64::from(read);
        if read && table.keys.binary_search(&index).is_ok() {
            search.answer = Some(number);
            break;
        }
        table.false_positives += Tally::new(read.into(), 1);
    }
    search
}

impl Lookups {
    fn count(&mut self, search: &Search, truth: Option<usize>) {
        self.lookups += 1;
        self.reads_without_filters += search.filters_asked;
        self.reads += search.reads;
        self.reads_avoided += search.filters_asked - search.reads;
        self.reads_wasted += search.reads - u64::from(search.answer.is_some());
        self.wrong_answers += u64::from(search.answer != truth);
    }
}
