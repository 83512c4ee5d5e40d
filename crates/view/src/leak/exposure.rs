//! Wording and columns that the attacks share.

use filterlab_experiment::Rate;
use filterlab_lab::leak::audit::Fetches;
use filterlab_lab::leak::score::{Exposure, ExposureAfter, NullControl};
use filterlab_lab::leak::world::ChainModel;

use crate::document::{Cell, TableBuilder};
use crate::words;

/// Follows a sentence on a generated chain that could not take after the input.
pub const DEFAULT_SHAPE: &str = " The given Bitcoin blocks are too quiet to go by, so the simulated ones are as busy as mainnet's in 2021.";

/// Follows the sentence on Bitcoin blocks that lack some of the outputs that they spend.
pub(super) const APPROXIMATE: &str =
    "Some of the addresses that they spend from are unknown, so the figures are approximate.";

/// A share whose interval reaches further than this to one side is too rough to stand alone. It is
/// twice what the default number of users is chosen to reach.
const ROUGH: f64 = 0.1;

/// How far a share's interval reaches to its further side.
pub(crate) fn reach(share: &Rate) -> f64 {
    (share.high - share.rate).max(share.rate - share.low)
}

/// Follows an answer that gives several shares, if any rests on few users.
pub(crate) fn caution_on_all(shares: impl Iterator<Item = Rate>) -> Option<String> {
    let widest = shares.map(|share| reach(&share)).fold(0.0, f64::max);
    (widest > ROUGH).then(|| {
        format!(
            "With so few users, a share may be off by {:.0} percentage points. A larger --trials \
             narrows that.",
            100.0 * widest
        )
    })
}

/// Follows an answer that could mislead: "none" from a run of under a week, or a share of few users.
pub(super) fn caution(learnt: &Exposure, is_of_simulated_users: bool) -> Option<String> {
    match learnt.at_end.exposure.filter(|named| reach(named) > ROUGH) {
        _ if !learnt.is_telling() => Some("So short a run proves nothing, though.".into()),
        Some(named) if is_of_simulated_users => Some(format!(
            "With so few users, the true share may be anything from {} to {}. A larger \
             --trials narrows that.",
            words::percent(named.low),
            words::percent(named.high),
        )),
        _ => None,
    }
}

/// Says that the attack ran on a generated chain, after a sentence on the blocks that were given.
pub(super) fn generated(model: &ChainModel) -> String {
    format!(
        "The attack runs on {}{}, where {} of all wallets keep to one address.{}",
        words::counted(model.blocks, "simulated block"),
        if model.fitted { " like those" } else { "" },
        words::percent(model.reuse),
        if model.fitted { "" } else { DEFAULT_SHAPE },
    )
}

/// A measured share in a sentence: `27.0%`, or `none`.
pub(crate) fn share(rate: &Rate) -> String {
    if rate.hits == 0 { "none".into() } else { words::percent(rate.rate) }
}

/// The least and the greatest of several shares: `from none to 27.0%`, or `100%` if they agree.
pub(crate) fn share_range(rates: impl Iterator<Item = Rate>) -> Option<String> {
    let mut rates = Vec::from_iter(rates);
    rates.sort_by(|a, b| a.rate.total_cmp(&b.rate));
    let (least, most) = (share(rates.first()?), share(rates.last()?));
    Some(if least == most { most } else { format!("from {least} to {most}") })
}

/// Completes "the server works out ...": a share of the `items`, and how often it is right.
pub(super) fn share_of(learnt: &Exposure, items: &str) -> Option<String> {
    let named = learnt.at_end.exposure?;
    let right = learnt.at_end.precision.filter(|_| named.hits > 0);
    let right = right.map(|right| format!(", and {} of its answers are right", share(&right)));
    Some(format!("{} of {items}{}", share(&named), right.unwrap_or_default()))
}

/// The point of a key that explains these rates' brackets, if there is any rate.
pub(super) fn brackets(rates: impl IntoIterator<Item = Rate>) -> Option<String> {
    Some(words::brackets(rates)).filter(|point| !point.is_empty())
}

/// A count that a formula expects, in words that a sentence can hold: `about 93`.
pub(crate) fn expected(count: f64) -> String {
    match count {
        ..0.01 => "fewer than 0.01".into(),
        ..10.0 => format!("about {}", words::number(count).trim_end_matches(".00")),
        _ => format!("about {}", words::count(count.round() as u64)),
    }
}

/// The time until the server has named half, or that the run ended first.
pub(super) fn half_named(learnt: &Exposure) -> Cell {
    match learnt.days_to_name_half {
        Some(days) => Cell::Number(days).worded(words::span(days)),
        None => Cell::Missing.worded(format!("over {}", words::span(learnt.at_end.days))),
    }
}

/// The null controls of a result's rows, taken together. Each is the same attack on users whom the
/// server cannot know, so that whatever it names for them is wrong.
pub(super) struct Controls {
    /// Says how they went. `None` if none was run.
    pub(super) report: Option<String>,
    /// The same if one failed. That puts the answer in doubt, so it belongs beside the answer.
    pub(super) failure: Option<String>,
}

impl Controls {
    /// `who` are the users of the controls, in the plural.
    pub(super) fn of<'a>(all: impl Iterator<Item = &'a NullControl>, who: &str) -> Self {
        let all = Vec::from_iter(all);
        let sum =
            |count: fn(&NullControl) -> u64| all.iter().map(|control| count(control)).sum::<u64>();
        let report = (!all.is_empty()).then(|| {
            format!(
                "As a check, the server also attacked {who}, where any answer is wrong. It gave one \
                 for {} of {}.",
                sum(|control| control.fooled_by),
                sum(|control| control.users),
            )
        });
        let failure = report.as_ref().filter(|_| all.iter().any(|control| !control.passed)).map(|report| {
            format!("{report} In at least one row that is too many, so the check FAILED, and these figures cannot be relied on.")
        });
        Self { report, failure }
    }
}

/// Adds the columns that follow a leak over time.
pub(super) fn columns<Row>(
    table: TableBuilder<Row>,
    after: fn(&Row) -> &ExposureAfter,
) -> TableBuilder<Row> {
    table
        .column("blocks", "Blocks seen", |row| after(row).blocks)
        .column("days", "Time", |row| {
            Cell::Number(after(row).days).worded(words::span(after(row).days))
        })
        .rate("exposure", "Named", |row| after(row).exposure)
        .rate("precision", "Names that are right", |row| after(row).precision)
}

/// Follows the sentence on an audit's blocks.
pub(super) fn fetched(fetches: &Fetches) -> String {
    format!("The client fetched {} of them.", words::count(fetches.fetched_blocks))
}
