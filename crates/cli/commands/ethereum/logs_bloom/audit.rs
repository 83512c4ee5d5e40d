//! `filterlab logs-bloom audit`

use std::path::PathBuf;

use filterlab_formats::lists;
use filterlab_lab::leak::attacker::Watching;
use filterlab_lab::leak::audit::logs_bloom as audit;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Show which contracts fit the blocks whose logs your client fetched
///
/// Give every block whose bloom the client tested, fetched or not. With headers alone, add
/// --candidates.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab logs-bloom audit --fetched tests/leak/fetched-ethereum.txt --builtin")]
pub struct Args {
    /// The blocks whose logs it fetched: a height or a hash on each line
    #[arg(long, value_name = "FILE")]
    fetched: PathBuf,
    /// More candidates than the contracts in the blocks' logs: an address or a topic on each line
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// The client watches a list, and fetches a block that admits any of it
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    blocks: BlockArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let fetched = lists::fetched_blocks(&context.open_source(&self.fetched)?)?;
        let listed = match &self.candidates {
            Some(path) => lists::bloom_items(&context.open_source(path)?)?,
            None => Vec::new(),
        };
        let input = self.blocks.open_named("logs-bloom audit --fetched FILE", context)?;
        let watching = if self.list { Watching::List } else { Watching::One };
        let audit = audit::run(&input, &fetched, listed, watching, context.seed())?;
        context.emit(&audit)
    }
}
