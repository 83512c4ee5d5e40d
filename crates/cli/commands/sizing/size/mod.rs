//! `filterlab size`

mod binary_fuse;
mod bloom;
pub mod count_min;
mod cuckoo;
mod hll;

use filterlab_lab::size::{self};

use super::flags::{self, Size};
use crate::context::{Context, Status};
use crate::numbers;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Size a Bloom filter: give any two of its items (-n), false-positive rate (-p) and size (-m)
    #[command(after_help = "Example:\n  filterlab size bloom -n 1M -p 1%\n  \
        filterlab size bloom -m 64KiB -p 0.1%")]
    Bloom(bloom::Args),
    /// Size a counting Bloom filter, which can remove items: give any two of -n, -p and -m
    #[command(after_help = "Example:\n  filterlab size counting -n 1M -p 1%")]
    Counting(bloom::Args),
    Cuckoo(cuckoo::Args),
    #[command(alias = "fuse")]
    BinaryFuse(binary_fuse::Args),
    CountMin(count_min::Args),
    Hll(hll::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        match self {
            Self::Bloom(args) => args.plain(context),
            Self::Counting(args) => args.counting(context),
            Self::Cuckoo(args) => args.run(context),
            Self::BinaryFuse(args) => args.run(context),
            Self::CountMin(args) => args.run(context),
            Self::Hll(args) => args.run(context),
        }
    }
}

#[derive(clap::Args)]
struct ExactSet {
    /// The size of one item, to compare with storing the items themselves
    #[arg(long, value_name = "BYTES", default_value_t = size::KEY_BYTES)]
    #[arg(value_parser = flags::key_bytes, allow_hyphen_values = true)]
    key_bytes: u32,
}

/// What decides the length of a filter's fingerprints.
#[derive(clap::Args)]
struct Fingerprint {
    /// The false-positive rate to meet: 0.01 or 1%
    #[arg(short = 'p', value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: Option<f64>,
    /// The most memory to take, in bits or with a unit: 64KiB, 1MB, 512kbit
    #[arg(short = 'm', value_parser = flags::size, allow_hyphen_values = true)]
    size: Option<Size>,
    /// Bits in a fingerprint, the short hash that is kept of each item
    #[arg(short = 'f', long, value_name = "BITS")]
    #[arg(value_parser = flags::small_count, allow_hyphen_values = true)]
    fingerprint_bits: Option<u32>,
}
