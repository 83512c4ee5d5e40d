//! `filterlab measure deletion`

use filterlab_lab::measure::deletion::{self, Settings};

use super::ItemArgs;
use crate::context::{Context, Status};
use crate::numbers;

/// Remove items from a plain, a counting and a cuckoo filter, and count the other items that each loses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure deletion -n 10k --remove 1000")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The false-positive rate to size each filter for
    #[arg(short = 'p', default_value_t = Settings::default().fp_rate)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: f64,
    /// Remove the first so many items [default: a tenth of them]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    remove: Option<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let items = self.items.open(context)?;
        let settings = Settings { items, fp_rate: self.rate, removals: self.remove };
        context.emit(&deletion::run(&settings, context.seed(), &*context.observer())?)
    }
}
