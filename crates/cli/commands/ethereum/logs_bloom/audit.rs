//! `filterlab logs-bloom audit`

use std::path::PathBuf;

use filterlab_formats::lists;
use filterlab_lab::leak::attacker::Watching;
use filterlab_lab::leak::audit::{logs_bloom, query_bloom};
use filterlab_logs_bloom::Bloom;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Show which contracts fit the blocks whose logs your client fetched, or a bloom that it sent
///
/// With --fetched, give every block whose bloom the client tested, fetched or not. With headers alone, add
/// --candidates.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab logs-bloom audit --fetched tests/leak/fetched-ethereum.txt --builtin")]
pub struct Args {
    /// The blocks whose logs it fetched: a height or a hash on each line
    #[arg(long, value_name = "FILE", required_unless_present = "query_bloom")]
    fetched: Option<PathBuf>,
    /// A bloom of its query that it sent in place of the query, as 512 hex digits
    #[arg(long, value_name = "HEX", conflicts_with_all = ["fetched", "list"], value_parser = bloom)]
    query_bloom: Option<Box<Bloom>>,
    /// More candidates than the contracts in the blocks' logs: an address or a topic on each line
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// The client watches a list, and fetches a block that admits any of it
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    blocks: BlockArgs,
}

fn bloom(text: &str) -> anyhow::Result<Box<Bloom>> {
    Ok(Box::new(text.trim().trim_matches('"').parse()?))
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let listed = match &self.candidates {
            Some(path) => lists::bloom_items(&context.open_source(path)?)?,
            None => Vec::new(),
        };
        if let Some(query) = &self.query_bloom {
            let input = self.blocks.open_named("logs-bloom audit --query-bloom HEX", context)?;
            return context.emit(&query_bloom::run(&input, query, listed)?);
        }
        let fetched =
            lists::fetched_blocks(&context.open_source(&self.fetched.unwrap_or_default())?)?;
        let input = self.blocks.open_named("logs-bloom audit --fetched FILE", context)?;
        let watching = if self.list { Watching::List } else { Watching::One };
        context.emit(&logs_bloom::run(&input, &fetched, listed, watching, context.seed())?)
    }
}
