//! The table of real BIP158 programs.

use filterlab_lab::leak::study::bip158::{ClientRow, FetchLeak, Reuse};

use crate::document::{Cell, Table};
use crate::words::{self, bytes};

/// A line for each program and kind of wallet, for CSV.
pub(super) fn all(fetches: &FetchLeak) -> Table {
    Table::of("clients", "", &fetches.clients)
        .column("client", "", |row| row.policy.client)
        .column("name", "Program", |row| row.policy.name)
        .column("asks", "", |row| row.policy.asks)
        .column("address_reuse", "Address reuse", |row| Cell::name(row.address_reuse))
        .mean("bytes_a_day", "", bytes, |row| row.bytes_a_day)
        .rate("exposure", "Addresses named", |row| row.exposure)
        .rate("precision", "", |row| row.precision)
        .column("source", "Read from", |row| row.policy.source)
        .showing(0)
        .into()
}

/// A line for each program with the first kind of wallet, and what one address for everything would change.
pub(super) fn side_by_side(fetches: &FetchLeak) -> Table {
    let first = fetches.clients.first().map(|row| row.address_reuse);
    let lines = fetches.clients.iter().filter(|row| Some(row.address_reuse) == first);
    let reusing = |line: &ClientRow| {
        let mut rows = fetches.clients.iter().filter(|row| row.address_reuse == Reuse::Always);
        rows.find(|row| row.policy == line.policy && first != Some(Reuse::Always))?.exposure
    };
    let title = first.map(|reuse| {
        format!(
            "Real programs, and what the peer that they ask most often names of the addresses of {}",
            super::bip158::whose(reuse)
        )
    });
    let table: Table = Table::of(Table::UNNAMED, title.unwrap_or_default(), lines)
        .column("name", "Program", |row| row.policy.name)
        .column("asks", "Whom it asks for a block", |row| row.policy.asks)
        .mean("bytes_a_day", "Download a day", bytes, |row| row.bytes_a_day)
        .brief()
        .rate("exposure", "Addresses named", |row| row.exposure)
        .column("reusing", "The same if it keeps to one", |row| {
            reusing(row).map(|named| Cell::Percent(named.rate).worded(words::rate(&named)))
        })
        .into();
    table.with_column_if(fetches.clients.iter().any(|row| reusing(row).is_some()), "reusing")
}
