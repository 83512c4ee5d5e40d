//! `filterlab measure`

mod bloom;
mod count_min;
mod cuckoo;
mod deletion;
mod hll;
mod lsm;

use std::path::PathBuf;
use std::sync::Arc;

use filterlab_lab::measure::{Items, List};

use crate::context::{Context, Status};
use crate::numbers;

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
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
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
    /// Use your own items instead: a text file with one on each line, or - for stdin
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    items_file: Option<PathBuf>,
}

impl ItemArgs {
    fn open(&self, context: &Context) -> anyhow::Result<Items> {
        let Some(path) = &self.items_file else {
            return Ok(self.count.map_or(Items::Default, Items::Generated));
        };
        let source = context.open_source(path)?;
        Ok(Items::Listed(Arc::new(List::read(
            source.name(),
            source.lines()?,
            &*context.observer(),
        )?)))
    }
}
