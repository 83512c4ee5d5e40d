//! `filterlab bip158 scan`

use anyhow::Context as _;
use filterlab_check::bip158::scan;
use filterlab_view::bip158::wrong_filters;

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::wallet::WalletArgs;

/// Find a wallet's blocks as a light client would, from blocks or from saved filters alone
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip158 scan tests/node-output/knots/getblock-3.json \\\n    \
    --wallet tests/node-output/knots/descriptor.txt"
)]
#[command(mut_arg("wallet", |wallet| wallet.required(true)))]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    /// Extend each branch past --derive until this many addresses in a row are unused
    #[arg(long, value_name = "N", default_value = "20", value_parser = numbers::narrow::<u32>)]
    gap_limit: u32,
    /// Watch only what the file spells out, up to --derive: no implied branch, and no gap limit
    #[arg(long, conflicts_with = "gap_limit")]
    exact: bool,
    #[command(flatten)]
    filters: FilterArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let wallet = self.wallet.open_watchlist(context)?;
        let mut wallet = wallet.context("no wallet named: add --wallet FILE")?;
        wallet.retain_branches(|branch| !self.exact || branch.implied.is_none());
        let gap_limit = if self.exact { 0 } else { self.gap_limit };
        let reach = scan::Reach { derive: self.wallet.derive(), gap_limit };
        let input = match self.filters.is_given() && !self.blocks.is_given() {
            true => None,
            false => Some(self.blocks.open_named("bip158 scan --wallet FILE", context)?),
        };
        let (blocks, mut rows) = (input.as_ref().map(|input| input as _), context.listing());
        let saved = self.filters.open(blocks, context)?;
        let chain = saved.beside(blocks, self.blocks.range());
        let result = scan::run(&wallet, reach, chain, &mut rows)?;
        wrong_filters(&result).into_iter().for_each(|warning| context.note(&warning));
        context.emit_rows(rows, &result)?;
        let sound = result.missed.is_empty() && result.wrong_filters.is_empty();
        Ok(Status::failed_if(!sound))
    }
}
