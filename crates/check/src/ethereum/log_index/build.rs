//! The maps of some blocks, each as figures to compare with another implementation's.

use filterlab_chain::Blocks;
use filterlab_chain::ethereum::Block;
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use filterlab_log_index::maps::Map;
use serde::Serialize;

use super::{Error, Hashed, Indexed, Settings, Walk};

#[derive(Debug, Serialize)]
pub struct BuiltMap {
    pub map: u32,
    pub marks_by_layer: Vec<u64>,
    pub rows_used: u64,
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

pub fn run(
    blocks: &dyn Blocks,
    settings: Settings,
    rows: &mut dyn Rows<BuiltMap>,
) -> Result<Indexed, Error> {
    let walk =
        run_listing(blocks, Build(settings), &mut FlatMapRows(rows, |row: Row| row.finished))?;
    let (indexed, last) = walk.finish(settings.first_index, blocks)?;
    last.iter().for_each(|map| rows.push(BuiltMap::of(map)));
    Ok(indexed)
}

struct Build(Settings);

struct Row {
    block: Hashed,
    finished: Vec<BuiltMap>,
}

impl Experiment for Build {
    type Block = Block;
    type Row = Row;
    type Totals = Walk;
    type Summary = Walk;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Row, Error> {
        Ok(Row { block: Hashed::of(block, self.0.rules), finished: Vec::new() })
    }

    fn add(&self, walk: &mut Walk, row: &mut Row) -> Result<(), Error> {
        let (_, maps) = walk.add(&row.block, self.0.first_index)?;
        row.finished.extend(maps.iter().map(BuiltMap::of));
        Ok(())
    }

    fn finish(self, walk: Walk) -> Result<Walk, Error> {
        Ok(walk)
    }
}
