//! `filterlab logs-bloom audit`

use std::path::PathBuf;

use filterlab_formats::lists;
use filterlab_lab::leak::attacker::Watching;
use filterlab_lab::leak::audit::{logs_bloom, query_bloom};
use filterlab_logs_bloom::Bloom;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Show which contracts a server would work out from your client's fetches, or from a bloom that it sent
///
/// List the fetched blocks with --fetched, and give every block whose bloom the client tested, whether
/// it fetched it or not. The audit tests each contract that appears in those blocks' logs. If you have
/// only headers, list the contracts to test with --candidates.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab logs-bloom audit --fetched tests/leak/fetched-ethereum.txt --builtin")]
pub struct Args {
    /// The blocks whose logs the client fetched: a height or a hash on each line
    #[arg(long, value_name = "FILE", required_unless_present = "query_bloom")]
    fetched: Option<PathBuf>,
    /// A bloom that the client sent in place of its query, as 512 hex digits
    #[arg(long, value_name = "HEX", conflicts_with_all = ["fetched", "list"], value_parser = bloom)]
    query_bloom: Option<Box<Bloom>>,
    /// More items to test than those of the blocks' logs: an address or a topic on each line
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
    /// The client watches several contracts, and fetches each block that says "maybe" to any of them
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
