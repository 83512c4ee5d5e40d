//! geth's filter maps of the blocks, and what searches read and find in them.

use filterlab_experiment::{Rate, Seed, Tally, random_bytes};
use filterlab_log_index::maps::{Indexer, Map, Params, Value};
use rayon::prelude::*;
use serde::Serialize;

use super::block::IndexedBlock;
use crate::Error;

const PARAMS: Params = Params::GETH;
/// Each map is searched for random addresses in batches, which each have a seed so that they can
/// run in parallel.
const BATCHES: u64 = 25;
const BATCH: u64 = 2_000;
/// The random addresses that each map is searched for. Our choice: at the EIP's rate, a full map
/// gives about 200 false matches.
pub(super) const ABSENT: u64 = BATCHES * BATCH;

/// How often filter maps err for an absent item. Rates are for each full map's worth of indexes.
#[derive(Debug, Serialize)]
pub struct MapErrors {
    /// How many maps the blocks fill. Below one, the other figures are unlike a full map's.
    pub full_maps: f64,
    pub fp_measured: Option<Rate>,
    /// The marks that a search for an absent item reads.
    pub marks_read: f64,
    /// The rate that follows if each of those marks passes once in 256 times.
    pub fp_from_marks: f64,
    /// `marks_read` as EIP-7745 estimates it.
    pub eip_marks_read: f64,
    /// The rate as EIP-7745 estimates it.
    pub eip_fp: f64,
    /// The share of all marks that are on the base layer.
    pub base_layer_share: f64,
}

/// What the searches for some values read and found, in all.
#[derive(Clone, Copy, Default)]
pub(super) struct Reads {
    /// The matches, true and false.
    pub(super) found: u64,
    marks: u64,
    /// The bytes read. A map that is partly filled is charged that part of its rows' lengths.
    pub(super) bytes: f64,
    /// The Merkle paths needed. An item keeps its row for a run of maps, which one path proves.
    pub(super) runs: f64,
}

impl Reads {
    fn of(map: &Map, share: f64, values: impl Iterator<Item = Value>) -> Self {
        let read = |value| {
            let found = map.find(&value);
            let bytes = size(found.rows_read, found.marks_read, share);
            let layers = 0..found.rows_read as u32;
            let runs = layers.map(|at| share / f64::from(PARAMS.maps_sharing_a_row(at))).sum();
            Self { found: found.indexes.len() as u64, marks: found.marks_read, bytes, runs }
        };
        values.map(read).fold(Self::default(), Self::plus)
    }

    fn plus(self, other: Self) -> Self {
        let (found, marks) = (self.found + other.found, self.marks + other.marks);
        Self { found, marks, bytes: self.bytes + other.bytes, runs: self.runs + other.runs }
    }
}

fn size(rows: u64, marks: u64, share: f64) -> f64 {
    PARAMS.bytes(rows, 0) as f64 * share + PARAMS.bytes(0, marks) as f64
}

/// Builds the filter maps block by block, and searches each map when it is finished.
pub(super) struct Maps {
    indexer: Indexer,
    totals: MapTotals,
}

/// The sums over the finished maps.
pub(super) struct MapTotals {
    seed: Seed,
    /// One for each subject but the rare contract.
    pub(super) sought: Vec<SoughtValues>,
    /// The searches for random addresses.
    pub(super) absent: Reads,
    /// The size of all the maps.
    pub(super) bytes: f64,
    full_maps: f64,
    in_base_layer: Tally,
}

/// One subject's addresses as the maps hash them, and what the searches for them read.
pub(super) struct SoughtValues {
    values: Vec<Value>,
    pub(super) reads: Reads,
}

impl Maps {
    pub(super) fn new(sought: impl Iterator<Item = Vec<Value>>, seed: Seed) -> Result<Self, Error> {
        let totals = MapTotals {
            seed,
            sought: sought.map(|values| SoughtValues { values, reads: Reads::default() }).collect(),
            absent: Reads::default(),
            bytes: 0.0,
            full_maps: 0.0,
            in_base_layer: Tally::default(),
        };
        Ok(Self { indexer: Indexer::new(PARAMS, 0)?, totals })
    }

    pub(super) fn add(&mut self, block: &IndexedBlock) -> Result<(), Error> {
        block.logs.iter().try_for_each(|log| self.indexer.add_log(&log.values).map(drop))?;
        self.indexer.add_delimiter()?;
        self.indexer.take_finished().iter().for_each(|map| self.totals.add(map, 1.0));
        Ok(())
    }

    pub(super) fn finish(mut self) -> MapTotals {
        let all = self.indexer.next_index() as f64 / PARAMS.indexes_per_map() as f64;
        for map in self.indexer.finish() {
            self.totals.add(&map, all - f64::from(map.number()));
        }
        self.totals
    }
}

impl MapTotals {
    /// Searches a finished map, of whose indexes `share` are in use.
    fn add(&mut self, map: &Map, share: f64) {
        for SoughtValues { values, reads } in &mut self.sought {
            *reads = reads.plus(Reads::of(map, share, values.iter().copied()));
        }
        let seed = self.seed.derive("absent from a map", map.number().into());
        let batch = |batch| {
            let generator = &mut seed.derive("batch", batch).generator();
            Reads::of(map, share, (0..BATCH).map(|_| Value::of(&random_bytes::<20>(generator))))
        };
        let batches: Vec<_> = (0..BATCHES).into_par_iter().map(batch).collect();
        self.absent = batches.into_iter().fold(self.absent, Reads::plus);
        let marks = map.marks_by_layer().iter().sum();
        self.in_base_layer += Tally::new(map.marks_by_layer().first().map_or(0, |&n| n), marks);
        self.bytes += size(PARAMS.rows().into(), marks, share);
        self.full_maps += share;
    }

    pub(super) fn errors(&self) -> MapErrors {
        let searches = ABSENT as f64 * self.full_maps;
        let marks_read = self.absent.marks as f64 / searches;
        // Marks spread evenly over the rows, and as many rows full as there can be.
        let in_a_row = PARAMS.indexes_per_map() as f64 / f64::from(PARAMS.rows());
        let eip_marks_read = in_a_row * (1.0 + in_a_row / f64::from(PARAMS.row_limit(0)));
        MapErrors {
            full_maps: self.full_maps,
            fp_measured: Tally::new(self.absent.found, searches.round() as u64).rate(),
            marks_read,
            fp_from_marks: marks_read * PARAMS.false_match_chance(),
            eip_marks_read,
            eip_fp: eip_marks_read * PARAMS.false_match_chance(),
            base_layer_share: self.in_base_layer.rate().map_or(1.0, |share| share.rate),
        }
    }
}
