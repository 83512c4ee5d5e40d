//! `log-index`: build geth's filter maps, or search them.

mod build;
mod query;

use filterlab_check::ethereum::Rules;
use filterlab_check::ethereum::log_index::{Indexed, Settings};
use filterlab_formats::Input;

use super::{ChainArgs, ColumnArgs};
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Args),
    Query(query::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        match self {
            Self::Build(args) => args.run(context),
            Self::Query(args) => args.run(context),
        }
    }
}

#[derive(clap::Args)]
struct IndexArgs {
    #[command(flatten)]
    input: BlockArgs,
    /// The number at which to start counting addresses and topics. To get a node's own maps, give
    /// the index at which that node starts the first block
    #[arg(long, value_name = "N", default_value = "0", value_parser = numbers::whole)]
    first_index: u64,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    chain: ChainArgs,
}

impl IndexArgs {
    fn open(self, command: &str, context: &Context) -> anyhow::Result<(Input, Settings)> {
        let renames = self.columns.renames([])?;
        let input = self.input.renaming(renames.clone()).open_named(command, context)?;
        ColumnArgs::ensure_found(&renames)?;
        let rules = Rules { chain: self.chain.chain, skip_header_hash: true };
        Ok((input, Settings { first_index: self.first_index, rules }))
    }
}

fn warn(indexed: &Indexed, context: &Context) {
    filterlab_view::index_warnings(indexed).iter().for_each(|warning| context.note(warning));
}
