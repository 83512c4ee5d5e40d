//! Wording and columns that the attacks share.

use filterlab_lab::leak::audit::Fetches;
use filterlab_lab::leak::score::{Exposure, ExposureAfter, NullControl};
use filterlab_lab::leak::world::ChainModel;

use crate::document::{Cell, TableBuilder};
use crate::words;

/// Follows a sentence on a generated chain that could not take after the input.
pub const DEFAULT_SHAPE: &str = " The input's Bitcoin blocks are too quiet to go by, so the generated ones are as busy as mainnet's in 2021.";

pub(super) fn generated(model: &ChainModel) -> String {
    format!(
        "Simulated: {}, in which {} of wallets keep to one address.{}",
        words::counted(model.blocks, "block"),
        words::percent(model.reuse),
        if model.fitted { " They take after the input's." } else { DEFAULT_SHAPE },
    )
}

/// `27.0% (22.6-31.9%) of` some items, and how many of those names are right.
pub(super) fn share_of(learnt: &Exposure, items: &str) -> Option<String> {
    let named = learnt.at_end.exposure?;
    Some(match learnt.at_end.precision.filter(|_| named.hits > 0) {
        Some(right) => format!(
            "{} of {items}, and {} of its names are right",
            words::rate_with_interval(&named),
            words::rate(&right)
        ),
        None => format!("none of {items}"),
    })
}

pub(super) fn half_named(learnt: &Exposure) -> Cell {
    match learnt.days_to_name_half {
        Some(days) => Cell::Number(days).worded(words::span(days)),
        None => Cell::Missing.worded(format!("over {}", words::span(learnt.at_end.days))),
    }
}

/// `who` are the users of the control, in the plural.
pub(super) fn null_controls<'a>(
    all: impl Iterator<Item = &'a NullControl>,
    who: &str,
) -> Option<String> {
    let all = Vec::from_iter(all);
    let sum =
        |count: fn(&NullControl) -> u64| all.iter().map(|control| count(control)).sum::<u64>();
    (!all.is_empty()).then(|| {
        format!(
            "As a check, the server also attacked {who}. It named something for {} of {}.{}",
            sum(|control| control.fooled_by),
            sum(|control| control.users),
            if all.iter().all(|control| control.passed) {
                ""
            } else {
                " That is too many, so the check FAILED."
            },
        )
    })
}

pub(super) fn columns<Row>(
    table: TableBuilder<Row>,
    after: fn(&Row) -> &ExposureAfter,
) -> TableBuilder<Row> {
    table
        .column("blocks", "Blocks", |row| after(row).blocks)
        .column("days", "After", |row| {
            Cell::Number(after(row).days).worded(words::span(after(row).days))
        })
        .rate("exposure", "Named", |row| after(row).exposure)
        .rate("precision", "Precision", |row| after(row).precision)
}

pub(super) fn fetched(fetches: &Fetches) -> String {
    format!("The client fetched {} of them.", words::count(fetches.fetched_blocks))
}
