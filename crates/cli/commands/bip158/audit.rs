//! `filterlab bip158 audit`

use std::path::PathBuf;

use filterlab_formats::lists;
use filterlab_lab::leak::audit::bip158 as audit;
use filterlab_lab::leak::client::Defence;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::wallet::WatchArgs;

/// Show which addresses a server would work out from the blocks that your client fetched
///
/// List the fetched blocks with --fetched, and give every block whose filter the client tested,
/// whether it fetched it or not.
///
/// With --wallet, the audit also says which of the server's answers are right, and checks that the
/// client fetched just the blocks that match the wallet. The attack itself never sees the wallet.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab bip158 audit --fetched tests/leak/fetched-bitcoin.txt --builtin")]
pub struct Args {
    /// The blocks that one server was asked for: a height or a hash on each line, or the log of the
    /// client or of the node
    #[arg(long, value_name = "FILE")]
    fetched: PathBuf,
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WatchArgs,
    /// The client spreads its fetches over N peers, of which this server is one
    #[arg(long, value_name = "N", default_value = "1", value_parser = numbers::count)]
    peers: u64,
    /// The client fetches N random blocks for each needed one
    #[arg(long, value_name = "N", default_value = "0", value_parser = numbers::whole)]
    decoy_fetches: u64,
    /// The client fetches the whole range of N blocks around each needed one
    #[arg(long, value_name = "N", default_value = "1", value_parser = numbers::count)]
    range_blocks: u64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let source = context.open_source(&self.fetched)?;
        let fetched = lists::fetched_bitcoin_blocks(&source, &*context.observer())?;
        let input = self.blocks.open_named("bip158 audit --fetched FILE", context)?;
        let wallet = self.wallet.open(context)?;
        let Self { peers, decoy_fetches, range_blocks, .. } = self;
        let defence = Defence { peers, decoy_fetches, range_blocks, ..Defence::NONE };
        context.emit(&audit::run(&input, &fetched, defence, wallet.as_ref())?)
    }
}
