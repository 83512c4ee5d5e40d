//! Results on Ethereum blocks.

mod build;
pub(crate) mod log_index;
mod provider;
mod query;
pub(crate) mod saturation;
pub(crate) mod verify;

use filterlab_chain::ethereum::{BlockId, hex};

use crate::document::{Cell, TableBuilder};

/// Opens a table with the block's number and, in CSV, its hash.
fn by_block<'a, Row>(
    table: TableBuilder<'a, Row>,
    id: fn(&Row) -> BlockId,
) -> TableBuilder<'a, Row> {
    table
        .column("number", "Block", |row| id(row).number.map(Cell::Id))
        .column("hash", "", |row| id(row).hash.map(hex))
}

fn percent(share: Option<f64>) -> Option<Cell> {
    share.map(Cell::Percent)
}
