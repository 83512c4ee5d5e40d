//! `filterlab measure`

mod bloom;
mod count_min;
mod cuckoo;
mod deletion;
mod drawing;
mod hll;
mod lsm;
mod sweep;

use std::path::PathBuf;
use std::sync::Arc;

use filterlab_lab::measure::{ItemSource, Items, List};

use crate::context::Context;
use crate::{numbers, words};

const FIRST_ITEM_CHARS: usize = 44;

#[derive(clap::Subcommand)]
pub enum Command {
    Bloom(bloom::Args),
    Deletion(deletion::Args),
    Cuckoo(cuckoo::Args),
    CountMin(count_min::Args),
    Hll(hll::Args),
    Lsm(lsm::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Bloom(args) => args.run(context),
            Self::Deletion(args) => args.run(context),
            Self::Cuckoo(args) => args.run(context),
            Self::CountMin(args) => args.run(context),
            Self::Hll(args) => args.run(context),
            Self::Lsm(args) => args.run(context),
        }
    }
}

#[derive(clap::Args)]
struct ItemArgs {
    /// Distinct items to generate: 10000, 1e4 or 10k
    #[arg(short = 'n', value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    count: Option<u64>,
    /// Use your own items instead: a text file with one a line, or - for stdin
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    items_file: Option<PathBuf>,
}

impl ItemArgs {
    fn open(&self, context: &Context) -> anyhow::Result<Items> {
        let Some(path) = &self.items_file else {
            return Ok(self.count.map_or(Items::Default, Items::Generated));
        };
        Ok(Items::Listed(Arc::new(List::read(&context.open_source(path)?, &*context.observer())?)))
    }
}

/// The sentence that says where `count` items came from, and what followed them up to `used`.
fn origin(origin: &ItemSource, count: u64, used: u64) -> String {
    match origin {
        ItemSource::Generated { prefix } => {
            format!(
                "Generated from the seed: {}, named from {prefix}0.",
                words::counted(count, "item")
            )
        }
        ItemSource::Supplied { file, lines, distinct, first } => {
            // A heading is an item like any other line, and this lets the user see it.
            let shown: String = first.chars().take(FIRST_ITEM_CHARS).collect();
            let cut = if shown.len() < first.len() { "..." } else { "" };
            let more = " Generated items follow them where more are needed.";
            format!(
                "From {file}: {} in {}, starting with \"{shown}{cut}\".{}",
                words::counted(*distinct, "distinct item"),
                words::counted(*lines, "line"),
                if used > *distinct { more } else { "" },
            )
        }
    }
}

fn agreement(agrees: bool) -> &'static str {
    if agrees { "within sampling error of" } else { "more than sampling error away from" }
}
