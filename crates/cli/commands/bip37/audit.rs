//! `filterlab bip37 audit`

use filterlab_lab::leak::audit::bip37 as audit;
use filterlab_lab::leak::world::RecordedChain;

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::universe::UniverseArgs;
use crate::wallet::WalletArgs;

/// Show whether a server could work out your addresses from your own filter
///
/// The verdict is calculated from the filter, for a whole chain of --universe addresses. The audit
/// also tests the addresses of the blocks and of --candidates, and lists those that match.
///
/// Give several filters of one wallet to see what a server learns by comparing them. With --wallet,
/// the audit also says which matches are really yours.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab bip37 audit --filter-file tests/node-output/knots/p2p-filterload.hex --builtin")]
pub struct Args {
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    universe: UniverseArgs,
    #[command(flatten)]
    wallet: WalletArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let filters = self.filters.open(context)?;
        let input = self.blocks.open_named("bip37 audit --filter HEX", context)?;
        let (universe, wallet) = (self.universe.open(context)?, self.wallet.open(context)?);
        context.emit(&audit::run(
            &RecordedChain::read(&input)?,
            &filters,
            &universe,
            wallet.as_ref(),
        )?)
    }
}
