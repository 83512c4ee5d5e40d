//! The maps of some blocks, each as figures to compare with another implementation's.

use filterlab_chain::ethereum::Block;
use filterlab_chain::{Blocks, Needs};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use filterlab_log_index::maps::Map;
use serde::Serialize;

use super::{Error, HashedBlock, Indexed, Indexing, Settings};

/// The figures of one finished map.
#[derive(Debug, Serialize)]
pub struct BuiltMap {
    /// Its number, counted from the map that holds index 0.
    pub map: u32,
    /// How many marks it has on each layer, from layer 0. Each address and topic leaves one mark.
    pub marks_by_layer: Vec<u64>,
    /// How many of its rows have a mark.
    pub rows_used: u64,
    /// The checksum that [`Map::digest`] defines, in hex.
    pub sha256: String,
}

impl BuiltMap {
    fn of(map: &Map) -> Self {
        Self {
            map: map.number(),
            marks_by_layer: map.marks_by_layer().into(),
            rows_used: map.rows().count() as u64,
            sha256: hex::encode(map.digest()),
        }
    }
}

/// Builds the maps of the blocks. Each finished map goes to `rows`.
pub fn run(
    blocks: &dyn Blocks,
    settings: Settings,
    rows: &mut dyn Rows<BuiltMap>,
) -> Result<Indexed, Error> {
    let indexing =
        run_listing(blocks, Build(settings), &mut FlatMapRows(rows, |row: Row| row.finished))?;
    let (indexed, last) = indexing.finish(settings.first_index, blocks)?;
    last.iter().for_each(|map| rows.push(BuiltMap::of(map)));
    Ok(indexed)
}

/// The experiment behind [`run`].
struct Build(Settings);

/// One block on its way into the maps, and the maps that it finished.
struct Row {
    block: HashedBlock,
    finished: Vec<BuiltMap>,
}

impl Experiment for Build {
    type Block = Block;
    type Row = Row;
    type Totals = Indexing;
    type Summary = Indexing;
    type Error = Error;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<Row, Error> {
        Ok(Row { block: HashedBlock::of(block, self.0.rules), finished: Vec::new() })
    }

    fn add(&self, indexing: &mut Indexing, row: &mut Row) -> Result<(), Error> {
        let maps = indexing.add(&row.block, self.0.first_index)?.finished;
        row.finished.extend(maps.iter().map(BuiltMap::of));
        Ok(())
    }

    fn finish(self, indexing: Indexing) -> Result<Indexing, Error> {
        Ok(indexing)
    }
}
