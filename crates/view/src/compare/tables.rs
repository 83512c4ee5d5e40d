//! The comparison's two main tables. CSV has more of each row than the page shows.

use filterlab_experiment::Rate;
use filterlab_lab::compare::{Chain, Comparison, Deployment, ExposureRow, Row};
use filterlab_lab::leak::score::NullControl;

use super::answer::{client_name, filter_name};
use crate::document::{Cell, Table, TableBuilder};
use crate::words::{self, bytes, one_in};

/// Starts a table with a line for each filter.
pub(super) fn filters<'a>(
    name: &'static str,
    title: &str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, Row> {
    Table::of(name, title, &comparison.rows)
        .column("deployment", "Filter", |row| Cell::name(row.deployment).worded(filter_name(row)))
}

/// Starts a table with a line for each client.
pub(super) fn clients<'a>(
    name: &'static str,
    title: &str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, ExposureRow> {
    Table::of(name, title, &comparison.exposure)
        .column("deployment", "Client", |row| Cell::from(&*row.deployment).worded(client_name(row)))
        .column("watched", "", |row| row.watched)
}

/// How full each filter is, and how often it errs.
pub fn saturation<'a>(name: &'static str, comparison: &'a Comparison) -> TableBuilder<'a, Row> {
    let title = "How full each filter is on these blocks. The last row is a database's Bloom filter \
        of made-up keys, which has the room that it needs.";
    filters(name, title, comparison)
        .column("built_by", "", |row| Cell::name(row.built_by))
        .column("parameters", "", |row| &*row.parameters)
        .column("holds", "Holds", |row| match row.deployment {
            Deployment::LogsBloom => "block's logs",
            Deployment::Bip37Bitcoinj => "wallet's keys",
            Deployment::Bip37Breadwallet => "wallet's addresses",
            Deployment::Bip158 => "block's addresses",
            Deployment::Lsm => "database's keys",
        })
        .column("items", "Items", |row| {
            row.items.map(|items| Cell::Number(items).worded(words::count(items.round() as u64)))
        })
        .column("bytes", "Size", |row| row.bytes.map(Cell::Bytes))
        .column("bits_per_item", "Bits per item", |row| row.bits_per_item.map(Cell::Number))
        .column("fill", "Bits set", |row| {
            row.fill.map_or(Cell::Missing.worded("n/a"), Cell::Percent)
        })
        .column("rate_unit", "", |row| Cell::name(row.rate_unit))
        .column("predicted_fp", "", |row| row.predicted_fp.map(Cell::Percent))
        .rate("fp_measured", "False \"maybe\"", |row| row.fp_measured)
        .worded(|row| match (row.fp_measured, row.predicted_fp) {
            (Some(rate), _) => Some(words::odds(&rate)),
            (None, predicted) => Some(format!("{}, by formula", one_in(predicted?))),
        })
        .mean("idle_block_bytes", "", bytes, |row| row.price.idle_block_bytes)
        .mean("wasted_bytes", "", bytes, |row| row.price.wasted_bytes)
        .mean("active_block_bytes", "", bytes, |row| row.price.active_block_bytes)
}

/// Stands where the given blocks do not let an attack show anything.
pub(super) const TOO_FEW_BLOCKS: &str = "too few blocks";

/// How the share that is named reads, on the given blocks or in the week.
fn share_named(row: &ExposureRow, measured: Option<Rate>, control: Option<&NullControl>) -> String {
    match (measured, row.client) {
        (Some(named), _) if control.is_some_and(|control| !control.passed) => {
            format!("{}, check failed", words::rate(&named))
        }
        (Some(named), _) => words::rate_with_interval(&named),
        (None, client) if client.has_filter() => TOO_FEW_BLOCKS.into(),
        (None, _) if row.exposure == Some(0.0) => "none".into(),
        (None, _) => "all".into(),
    }
}

/// How the share that is named in the simulated week reads.
pub fn named_in_the_week(row: &ExposureRow) -> String {
    share_named(row, row.exposure_measured, row.null_control.as_ref())
}

/// The share that is named after the first day of that week.
pub(super) fn after_a_day(row: &ExposureRow) -> Option<Rate> {
    row.points.iter().find(|point| point.days == 1.0)?.exposure
}

fn time_to_name_half(row: &ExposureRow) -> String {
    match (row.days_to_name_half, row.client) {
        (Some(0.0), _) => "at once".into(),
        // On Bitcoin, that is the first time at which the server tries.
        (Some(1.0), _) if row.chain == Chain::Bitcoin => "1 day or less".into(),
        (Some(days), _) => words::span(days),
        (None, client) if client.has_filter() => format!("over {}", words::span(row.days)),
        (None, _) => "never".into(),
    }
}

/// What each client downloads, and how much of what it watches the server names.
pub fn exposure<'a>(
    name: &'static str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, ExposureRow> {
    let title = "What each client downloads, and the share of its addresses or contracts that the \
        server names. Brackets are 95% intervals.";
    let on_input = |row: &ExposureRow| Some(row.recorded.as_ref()?.exposure);
    let lacks_wallet = comparison
        .bitcoin
        .as_ref()
        .and_then(|bitcoin| bitcoin.wallet)
        .is_some_and(|wallet| !wallet.simulated && wallet.on_chain() == 0);
    clients(name, title, comparison)
        .column("fp_rate", "", |row| row.fp_rate.map(Cell::Percent))
        .column("rate_unit", "", |row| Cell::name(row.rate_unit))
        .column("bytes_a_day", "Download, MB a day", |row| row.bytes_a_day.map(Cell::Number))
        .worded(|row| {
            Some(row.bytes_a_day.map_or("no logs".into(), |all| words::number(all / 1e6)))
        })
        .column("recorded_blocks", "", |row| row.recorded.as_ref().map(|recorded| recorded.blocks))
        .rate("recorded_exposure", "Named on these blocks", on_input)
        .worded(|row| {
            match row.chain == Chain::Bitcoin && row.client.has_filter() && lacks_wallet {
                true => Some("wallet not in them".into()),
                false => Some(share_named(
                    row,
                    on_input(row),
                    row.recorded.as_ref().and_then(|one| one.null_control.as_ref()),
                )),
            }
        })
        .column("recorded_control_passed", "", |row| {
            Some(row.recorded.as_ref()?.null_control.as_ref()?.passed)
        })
        .rate("recorded_precision", "", |row| row.recorded.as_ref()?.precision)
        .column("exposure_after_a_day", "", |row| row.exposure_after_a_day.map(Cell::Percent))
        .column("exposure", "Named in a simulated week", |row| row.exposure.map(Cell::Percent))
        .worded(|row| Some(named_in_the_week(row)))
        .column("control_passed", "", |row| Some(row.null_control.as_ref()?.passed))
        .column("exposure_low", "", |row| {
            row.exposure_measured.map(|named| Cell::Percent(named.low))
        })
        .column("exposure_high", "", |row| {
            row.exposure_measured.map(|named| Cell::Percent(named.high))
        })
        .column("days", "", |row| Cell::Number(row.days))
        .rate("precision", "", |row| row.precision)
        .column("days_to_name_half", "Time until half is named", |row| {
            row.days_to_name_half.map(Cell::Number)
        })
        .worded(|row| Some(time_to_name_half(row)))
        .column("exposure_after_a_day_low", "", |row| Some(Cell::Percent(after_a_day(row)?.low)))
        .column("exposure_after_a_day_high", "", |row| Some(Cell::Percent(after_a_day(row)?.high)))
}
