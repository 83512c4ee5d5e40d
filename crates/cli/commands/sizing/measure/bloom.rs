//! `filterlab measure bloom`

use filterlab_lab::measure::Setup;
use filterlab_lab::measure::bloom::{self};
use filterlab_lab::measure::sweep::{self, Axis};

use super::ItemArgs;
use crate::commands::sizing::flags::{self, Size};
use crate::context::{Context, Status};
use crate::numbers;

/// Build a Bloom filter, and count how often it wrongly answers "maybe"
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure bloom -n 10k -p 1%\n  \
    filterlab measure bloom --sweep k\n  \
    filterlab measure bloom -n 13 -m 128 --query item-1-0 --find-false-positive")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The false-positive rate to size for [default: 1%]
    #[arg(short = 'p', value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: Option<f64>,
    /// The filter's size in bits, or with a unit: 2048, 64KiB, 1MB, 512kbit
    #[arg(short = 'm', value_parser = flags::size, allow_hyphen_values = true)]
    size: Option<Size>,
    /// The bits that each item sets [default: the best number]
    #[arg(short = 'k', value_parser = flags::small_count, allow_hyphen_values = true)]
    hashes: Option<u32>,
    /// Absent items to test, over all the builds [default: 1M to 10M; more for a low rate]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    probes: Option<u64>,
    /// Times to build the filter, each with other hashes [default: 1 to 10,000; more if it is small]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    filters: Option<u64>,
    /// Show the rate as the hashes (k) or the items (n) vary, with the same bits
    #[arg(long, value_enum, conflicts_with_all = ["query", "find_false_positive"])]
    sweep: Option<SweepAxis>,
    /// Look this item up, and show the bits that it tests (repeat for more)
    #[arg(long, value_name = "ITEM")]
    query: Vec<String>,
    /// Search for an item that was never inserted, but gets a "maybe"
    #[arg(long)]
    find_false_positive: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SweepAxis {
    #[value(alias = "hashes")]
    K,
    #[value(alias = "items")]
    N,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { rate: fp_rate, hashes, probes, filters, find_false_positive, .. } = self;
        let (items, bits) = (self.items.open(context)?, self.size.map(Size::bits));
        let filter = Setup { items, fp_rate, bits, hashes };
        let (seed, observer) = (context.seed(), context.observer());
        let axis = match self.sweep {
            Some(SweepAxis::K) => Axis::Hashes,
            Some(SweepAxis::N) => Axis::Items,
            None => {
                let queries = self.query;
                let settings =
                    bloom::Settings { filter, probes, filters, queries, find_false_positive };
                return context.emit(&bloom::run(&settings, seed, &*observer)?);
            }
        };
        let settings = sweep::Settings { axis, filter, probes, filters };
        context.emit(&sweep::run(&settings, seed, &*observer)?)
    }
}
