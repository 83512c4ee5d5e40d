//! The comparison's two main tables. CSV has more of each row than the page shows.

use filterlab_experiment::Rate;
use filterlab_lab::compare::{Client, Comparison, Deployment, ExposureRow, Row};

use super::answer::{client_name, filter_name};
use crate::document::{Cell, Table, TableBuilder};
use crate::words::{self, bytes, one_in};

pub(super) fn filters<'a>(
    name: &'static str,
    title: &str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, Row> {
    Table::of(name, title, &comparison.rows)
        .column("deployment", "Filter", |row| Cell::name(row.deployment).worded(filter_name(row)))
}

pub(super) fn clients<'a>(
    name: &'static str,
    title: &str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, ExposureRow> {
    Table::of(name, title, &comparison.exposure)
        .column("deployment", "Client", |row| Cell::from(&*row.deployment).worded(client_name(row)))
        .column("watched", "", |row| row.watched)
}

pub fn saturation<'a>(name: &'static str, comparison: &'a Comparison) -> TableBuilder<'a, Row> {
    let title = "Saturation, counted on the input. The LSM table is made up, to show a filter that fits its load.";
    filters(name, title, comparison)
        .column("built_by", "", |row| Cell::name(row.built_by))
        .column("parameters", "", |row| &*row.parameters)
        .column("holds", "What it holds", |row| match row.deployment {
            Deployment::LogsBloom => "a block's logs",
            Deployment::Bip37Bitcoinj => "a wallet's keys",
            Deployment::Bip37Breadwallet => "a wallet's addresses",
            Deployment::Bip158 => "a block's addresses",
            Deployment::Lsm => "a database's keys",
        })
        .column("items", "Items", |row| {
            row.items.map(|items| Cell::Number(items).worded(words::count(items.round() as u64)))
        })
        .column("bytes", "Size", |row| row.bytes.map(Cell::Bytes))
        .column("bits_per_item", "", |row| row.bits_per_item.map(Cell::Number))
        .column("fill", "Bits set", |row| {
            row.fill.map_or(Cell::Missing.worded("not bits"), Cell::Percent)
        })
        .column("rate_unit", "", |row| Cell::name(row.rate_unit))
        .column("predicted_fp", "", |row| row.predicted_fp.map(Cell::Percent))
        .rate("fp_measured", "Wrong \"maybe\"", |row| row.fp_measured)
        .worded(|row| match (row.fp_measured, row.predicted_fp) {
            (Some(rate), _) if rate.hits == 0 => Some(format!("under {}", one_in(rate.high))),
            // A few dozen hits leave the second digit to chance.
            (Some(rate), _) if rate.hits < 100 => {
                Some(format!("{} to {}", one_in(rate.high), &one_in(rate.low)["1 in ".len()..]))
            }
            (Some(rate), _) => Some(one_in(rate.rate)),
            (None, predicted) => Some(format!("{}, by formula", one_in(predicted?))),
        })
        .mean("idle_block_bytes", "", bytes, |row| row.price.idle_block_bytes)
        .mean("wasted_bytes", "", bytes, |row| row.price.wasted_bytes)
        .mean("active_block_bytes", "", bytes, |row| row.price.active_block_bytes)
}

/// How the share that is named reads, on the input or in the week.
pub fn share_named(row: &ExposureRow, measured: Option<Rate>) -> String {
    match (measured, row.client) {
        (Some(named), _) => words::rate_with_interval(&named),
        (None, Client::EthGetLogs) => "all".into(),
        (None, Client::EveryEthereumBlock | Client::EveryBitcoinBlock) => "none".into(),
        (None, _) => "too few to tell".into(),
    }
}

fn time_to_name_half(row: &ExposureRow) -> String {
    match (row.days_to_name_half, row.client) {
        (Some(0.0), _) => "at once".into(),
        (Some(days), _) => words::span(days),
        (None, client) if client.has_filter() => format!("over {}", words::span(row.days)),
        (None, _) => "never".into(),
    }
}

pub fn exposure<'a>(
    name: &'static str,
    comparison: &'a Comparison,
) -> TableBuilder<'a, ExposureRow> {
    let title = "Cost, and the share of a user's addresses or contracts that the server names (95% intervals)";
    let on_input = |row: &ExposureRow| Some(row.recorded.as_ref()?.exposure);
    clients(name, title, comparison)
        .column("fp_rate", "", |row| row.fp_rate.map(Cell::Percent))
        .column("rate_unit", "", |row| row.rate_unit)
        .column("bytes_a_day", "MB a day", |row| row.bytes_a_day.map(Cell::Number))
        .worded(|row| {
            Some(row.bytes_a_day.map_or("no logs".into(), |all| words::number(all / 1e6)))
        })
        .column("recorded_blocks", "", |row| row.recorded.as_ref().map(|recorded| recorded.blocks))
        .rate("recorded_exposure", "On the input", on_input)
        .worded(|row| Some(share_named(row, on_input(row))))
        .rate("recorded_precision", "", |row| row.recorded.as_ref()?.precision)
        .column("exposure_after_a_day", "", |row| row.exposure_after_a_day.map(Cell::Percent))
        .column("exposure", "In a simulated week", |row| row.exposure.map(Cell::Percent))
        .worded(|row| Some(share_named(row, row.exposure_measured)))
        .column("exposure_low", "", |row| {
            row.exposure_measured.map(|named| Cell::Percent(named.low))
        })
        .column("exposure_high", "", |row| {
            row.exposure_measured.map(|named| Cell::Percent(named.high))
        })
        .column("days", "", |row| Cell::Number(row.days))
        .rate("precision", "", |row| row.precision)
        .column("days_to_name_half", "Half named", |row| row.days_to_name_half.map(Cell::Number))
        .worded(|row| Some(time_to_name_half(row)))
}
