//! How a BIP37 filter is described.

use crate::document::{Cell, TableBuilder};
use filterlab_lab::bip37::Description;

/// Adds the columns that describe a filter.
pub fn describe<Row>(
    table: TableBuilder<Row>,
    filter: fn(&Row) -> &Description,
) -> TableBuilder<Row> {
    table
        .column("bytes", "Bytes", |row| u64::from(filter(row).bytes))
        .column("hashes", "Hashes", |row| u64::from(filter(row).hashes))
        .column("tweak", "Tweak", |row| Cell::Id(filter(row).tweak.into()))
        .column("update", "Update mode", |row| filter(row).update)
        .column("fill", "Bits set", |row| Cell::Percent(filter(row).fill))
        .column("fp_from_fill", "False positives", |row| Cell::Percent(filter(row).fp_from_fill))
        .column("estimated_elements", "Elements, estimated", |row| {
            filter(row).estimated_elements.map(Cell::Number)
        })
        .column("fits_profiles", "Fits profiles", |row| {
            Some(filter(row).fits_profiles.join(" ")).filter(|names| !names.is_empty())
        })
}
