//! `filterlab measure cuckoo`

use anyhow::Context as _;
use filterlab_lab::measure::Sizing;
use filterlab_lab::measure::cuckoo::{self, Settings};
use filterlab_lab::size::CuckooShape;

use super::ItemArgs;
use crate::commands::sizing::flags;
use crate::context::{Context, Status};
use crate::numbers;

/// Fill a cuckoo filter until it refuses an item, and count its false positives on the way
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure cuckoo -n 100k -p 1%")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The false-positive rate to size for
    #[arg(short = 'p', default_value_t = cuckoo::DEFAULT_FP_RATE)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: f64,
    /// Buckets of four slots, a power of two; with -f, in place of -p
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    #[arg(requires = "fingerprint_bits", conflicts_with = "rate")]
    buckets: Option<u64>,
    /// Bits in a fingerprint, the short hash that is kept of each item
    #[arg(short = 'f', long, value_name = "BITS", requires = "buckets", conflicts_with = "rate")]
    #[arg(value_parser = flags::small_count, allow_hyphen_values = true)]
    fingerprint_bits: Option<u32>,
    /// Absent items to test at each stage [default: 1M to 10M; more for a low rate]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    probes: Option<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let sizing = match self.buckets.zip(self.fingerprint_bits) {
            Some((buckets, bits)) => {
                Sizing::Exactly(CuckooShape::new(buckets, bits).context("--buckets, -f")?)
            }
            None => Sizing::For(self.rate),
        };
        let settings = Settings { items: self.items.open(context)?, sizing, probes: self.probes };
        context.emit(&cuckoo::run(&settings, context.seed(), &*context.observer())?)
    }
}
