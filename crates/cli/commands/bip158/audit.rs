//! `filterlab bip158 audit`

use std::path::PathBuf;

use filterlab_formats::lists;
use filterlab_lab::leak::audit::bip158 as audit;
use filterlab_lab::leak::client::Defence;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

/// Show which scripts a server would name from the blocks that your client fetched
///
/// Give every block whose filter the client tested, fetched or not.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab bip158 audit --fetched tests/leak/fetched-bitcoin.txt --builtin")]
pub struct Args {
    /// The blocks that one server was asked for: a height or a hash on each line
    #[arg(long, value_name = "FILE")]
    fetched: PathBuf,
    #[command(flatten)]
    blocks: BlockArgs,
    /// The client spreads its fetches over N peers, of which this server is one
    #[arg(long, value_name = "N", default_value = "1", value_parser = numbers::count)]
    peers: u64,
    /// It fetches N random blocks for each needed one
    #[arg(long, value_name = "N", default_value = "0", value_parser = numbers::whole)]
    decoy_fetches: u64,
    /// It fetches ranges of N blocks
    #[arg(long, value_name = "N", default_value = "1", value_parser = numbers::count)]
    range_blocks: u64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let fetched = lists::fetched_blocks(&context.open_source(&self.fetched)?)?;
        let input = self.blocks.open_named("bip158 audit --fetched FILE", context)?;
        let Self { peers, decoy_fetches, range_blocks, .. } = self;
        let audit = audit::run(&input, &fetched, Defence { peers, decoy_fetches, range_blocks })?;
        context.emit(&audit)
    }
}
