//! `filterlab measure hll`

use anyhow::Context as _;
use filterlab_lab::measure::Sizing;
use filterlab_lab::measure::hll::{self, Settings};
use filterlab_lab::size::HllShape;

use super::ItemArgs;
use crate::commands::sizing::flags;
use crate::context::{Context, Status};
use crate::numbers;

/// Count distinct items with many HyperLogLog sketches, and compare their errors with the formula
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure hll --error 2% -n 100k")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The standard error, or typical error, to size for
    #[arg(long, value_name = "S", default_value_t = hll::DEFAULT_ERROR)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    error: f64,
    /// The base-2 logarithm of the number of registers, in place of --error
    #[arg(long, value_name = "BITS", value_parser = flags::small_count, allow_hyphen_values = true)]
    #[arg(conflicts_with = "error")]
    precision: Option<u32>,
    /// Sketches for each row, each with other hashes [default: 16 to 400; more for few items]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    sketches: Option<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let sizing = match self.precision {
            Some(precision) => Sizing::Exactly(HllShape::new(precision).context("--precision")?),
            None => Sizing::For(self.error),
        };
        let settings =
            Settings { items: self.items.open(context)?, sizing, sketches: self.sketches };
        context.emit(&hll::run(&settings, context.seed(), &*context.observer())?)
    }
}
