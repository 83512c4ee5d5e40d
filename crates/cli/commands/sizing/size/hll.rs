//! `filterlab size hll`

use filterlab_lab::size::hll::{self, Settings};

use super::{ExactSet, flags};
use crate::context::{Context, Status};
use crate::numbers;

/// Size a HyperLogLog sketch, which estimates how many distinct items there are
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab size hll --error 2% -n 1M")]
pub struct Args {
    /// The standard error, or typical error, to meet: 0.02 or 2%
    #[arg(long, value_name = "S", value_parser = numbers::rate, allow_hyphen_values = true)]
    error: Option<f64>,
    /// The base-2 logarithm of the number of registers, in place of --error
    #[arg(long, value_name = "BITS", value_parser = flags::small_count, allow_hyphen_values = true)]
    precision: Option<u32>,
    /// Distinct items, to compare the size with storing the items themselves
    #[arg(short = 'n', value_parser = numbers::count, allow_hyphen_values = true)]
    items: Option<u64>,
    #[command(flatten)]
    exact_set: ExactSet,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { error, precision, items, exact_set: ExactSet { key_bytes } } = self;
        context.emit(&hll::solve(&Settings { error, precision, items, key_bytes })?)
    }
}
