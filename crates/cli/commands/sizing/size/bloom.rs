//! `filterlab size bloom` and `filterlab size counting`

use anyhow::ensure;
use filterlab_lab::size::bloom::{self, Settings};
use filterlab_lab::size::counting::{self};

use super::ExactSet;
use crate::commands::sizing::flags::{self, Size};
use crate::context::{Context, Status};
use crate::numbers;

#[derive(clap::Args)]
pub struct Args {
    /// Distinct items: 1000000, 1e6 or 1M
    #[arg(short = 'n', value_parser = numbers::count, allow_hyphen_values = true)]
    items: Option<u64>,
    /// The false-positive rate to meet: 0.01 or 1%
    #[arg(short = 'p', value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: Option<f64>,
    /// The size in bits (in counters, for a counting filter), or with a unit: 64KiB, 1MB, 512kbit
    #[arg(short = 'm', value_parser = flags::size, allow_hyphen_values = true)]
    size: Option<Size>,
    /// The bits that each item sets [default: the best number]
    #[arg(short = 'k', value_parser = flags::small_count, allow_hyphen_values = true)]
    hashes: Option<u32>,
    #[command(flatten)]
    exact_set: ExactSet,
}

impl Args {
    pub fn plain(self, context: &Context) -> anyhow::Result<Status> {
        context.emit(&bloom::solve(&self.settings(self.size.map(Size::bits)))?)
    }

    pub fn counting(self, context: &Context) -> anyhow::Result<Status> {
        let counters = self.size.map(|size| match size {
            Size::Cells(counters) => counters,
            Size::Bits(bits) => counting::counters_in(bits),
        });
        ensure!(counters != Some(0), "-m is too small for one 4-bit counter");
        context.emit(&counting::solve(&self.settings(counters))?)
    }

    fn settings(&self, bits: Option<u64>) -> Settings {
        let Self { items, rate: fp_rate, hashes, .. } = *self;
        Settings { items, fp_rate, bits, hashes, key_bytes: self.exact_set.key_bytes }
    }
}
