//! `filterlab size count-min`

use filterlab_lab::size::count_min::{self, Settings};

use super::{ExactSet, flags};
use crate::context::{Context, Status};
use crate::numbers;

/// Size a Count-Min sketch, which estimates how often each item occurs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab size count-min --epsilon 1% --delta 1% -n 1M")]
pub struct Args {
    /// The overestimate to allow, as a share of all events: 0.001 or 0.1%
    #[arg(long, value_name = "E", value_parser = numbers::rate, allow_hyphen_values = true)]
    epsilon: Option<f64>,
    /// The chance that an estimate is worse than that: 1% for 99% confidence
    #[arg(long, value_name = "D", value_parser = numbers::rate, allow_hyphen_values = true)]
    delta: Option<f64>,
    /// Counters in a row, in place of --epsilon
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    width: Option<u64>,
    /// Rows, in place of --delta
    #[arg(long, value_name = "N", value_parser = flags::small_count, allow_hyphen_values = true)]
    depth: Option<u32>,
    /// Distinct items, to compare the size with storing the items themselves
    #[arg(short = 'n', value_parser = numbers::count, allow_hyphen_values = true)]
    items: Option<u64>,
    #[command(flatten)]
    exact_set: ExactSet,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { epsilon, delta, width, depth, items, exact_set: ExactSet { key_bytes } } = self;
        note_confidence(delta.unwrap_or_default(), context);
        context.emit(&count_min::solve(&Settings {
            epsilon,
            delta,
            width,
            depth,
            items,
            key_bytes,
        })?)
    }
}

/// Some libraries take the confidence where this takes its complement.
pub fn note_confidence(delta: f64, context: &Context) {
    if delta > 0.5 {
        context.note("--delta is the chance of failure, not the confidence: 99% confidence is 1%");
    }
}
