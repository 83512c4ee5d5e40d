//! The picture of the comparison's first table: how often each filter errs, against its room.

use filterlab_lab::compare::{Comparison, Row};

use super::{Figure, Invocation};
use crate::compare::{answer, basis, tables};
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{number, percent};

pub fn figure(comparison: &Comparison, invocation: &Invocation) -> Figure {
    Figure {
        title: "How often each filter errs, against the room that it has",
        chart: Some(Chart::Plot {
            x: Axis::linear("Bits for each item", number),
            y: Axis::log("False \"maybe\"", percent),
            series: comparison.rows.iter().map(series).collect(),
        }),
        data: tables::saturation("errors-against-room", comparison).into(),
        sentence:
            "The fewer bits a filter has for each item, the more often its \"maybe\" is false."
                .into(),
        origin: format!("{} The wallets and the database are simulated.", basis::input(comparison)),
        command: invocation.on_wallets("compare"),
    }
}

/// One filter's dot. A rate without a single hit is only a bound, and has none.
fn series(row: &Row) -> Series {
    let fill = row.fill.map(|fill| format!(", {} full", percent(fill))).unwrap_or_default();
    let name = format!("{}{fill}", answer::filter_name(row));
    Series::of(&name, Style::Dots, [row], |row| {
        Some(Mark::rate(row.bits_per_item?, row.fp_measured?))
    })
}
