//! `filterlab size cuckoo`

use filterlab_lab::size::cuckoo::{self, Settings};

use super::{ExactSet, Fingerprint, Size};
use crate::context::{Context, Status};
use crate::numbers;

/// Size a cuckoo filter, which can remove items, and see whether a Bloom filter would be smaller
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab size cuckoo -n 1M -p 1%\n  \
    filterlab size cuckoo --buckets 4096 -f 12")]
pub struct Args {
    /// Distinct items: 1000000, 1e6 or 1M [default: the capacity]
    #[arg(short = 'n', value_parser = numbers::count, allow_hyphen_values = true)]
    items: Option<u64>,
    #[command(flatten)]
    fingerprint: Fingerprint,
    /// Buckets of four slots, a power of two
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    buckets: Option<u64>,
    #[command(flatten)]
    exact_set: ExactSet,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { items, fingerprint, buckets, exact_set: ExactSet { key_bytes } } = self;
        let Fingerprint { rate: fp_rate, size, fingerprint_bits } = fingerprint;
        let bits = size.map(Size::bits);
        let settings = Settings { items, fp_rate, bits, buckets, fingerprint_bits, key_bytes };
        context.emit(&cuckoo::solve(&settings)?)
    }
}
