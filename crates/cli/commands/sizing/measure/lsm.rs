//! `filterlab measure lsm`

use filterlab_lab::measure::lsm::{self, Settings};

use super::ItemArgs;
use crate::commands::sizing::flags;
use crate::context::{Context, Status};
use crate::numbers;

/// Count the reads that Bloom filters save a database of many tables (an LSM tree)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure lsm -n 200k --tables 20 --bits-per-item 10")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// Tables to spread the keys over [default: 20]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    tables: Option<u64>,
    /// The size of each table's filter, in bits for each key
    #[arg(long, value_name = "BITS", default_value_t = Settings::default().bits_per_item)]
    #[arg(value_parser = flags::positive::<256>, allow_hyphen_values = true)]
    bits_per_item: f64,
    /// The bits that each key sets [default: the best number]
    #[arg(short = 'k', value_parser = flags::small_count, allow_hyphen_values = true)]
    hashes: Option<u32>,
    /// Lookups, half for stored keys and half for absent ones
    #[arg(long, value_name = "N", default_value_t = Settings::default().lookups)]
    #[arg(value_parser = numbers::count, allow_hyphen_values = true)]
    lookups: u64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { tables, bits_per_item, hashes, lookups, .. } = self;
        let items = self.items.open(context)?;
        let settings = Settings { items, tables, bits_per_item, hashes, lookups };
        context.emit(&lsm::run(&settings, context.seed(), &*context.observer())?)
    }
}
