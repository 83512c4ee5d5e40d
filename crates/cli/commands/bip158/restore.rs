//! `filterlab bip158 restore`

use filterlab_chain::BlockRange;
use filterlab_check::bip158::restore::{self, Settings, Subject};

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::wallet::WalletArgs;

/// Work out how much a light client downloads to restore a wallet
///
/// Give your wallet with --wallet, or only its size with --addresses. The exit status is 1 if the
/// client would miss one of the wallet's transactions.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab bip158 restore --builtin --addresses 200 --birthday 700000 --tip 900000")]
#[command(group(clap::ArgGroup::new("subject").args(["wallet", "addresses"]).required(true)))]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    /// Simulate a wallet that has used this many addresses, in place of --wallet
    #[arg(long, value_name = "N", value_parser = numbers::narrow::<u32>)]
    addresses: Option<u32>,
    /// The number of blocks in which that wallet has a transaction [default: one for each address]
    #[arg(long, value_name = "N", value_parser = numbers::whole, conflicts_with = "wallet")]
    active_blocks: Option<u64>,
    /// The height at which the client starts; not with --blocks [default: the input's first]
    #[arg(long, value_name = "HEIGHT", value_parser = numbers::whole, conflicts_with = "blocks")]
    birthday: Option<u64>,
    /// How many unused addresses the client watches past the last used one, on each branch
    #[arg(long, value_name = "N", default_value = "20", value_parser = numbers::at_most::<1_000_000>)]
    gap_limit: u64,
    /// Also estimate the cost from the birthday to this height, from the input's average sizes
    #[arg(long, value_name = "HEIGHT", value_parser = numbers::at_most::<100_000_000>)]
    tip: Option<u64>,
    #[command(flatten)]
    filters: FilterArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { birthday, tip, .. } = self;
        let from_birthday = birthday.and_then(|first| BlockRange::new(first, u64::MAX));
        let range = from_birthday.or(self.blocks.range());
        let wallet = self.wallet.open_watchlist(context)?;
        let input = match self.filters.is_given() && !self.blocks.is_given() {
            true => None,
            false => Some(self.blocks.open_named("bip158 restore", context)?.within(range)),
        };
        let blocks = input.as_ref().map(|input| input as _);
        let saved = self.filters.open(blocks, context)?;
        let addresses = self.addresses.unwrap_or_default();
        let subject = match &wallet {
            Some(wallet) => Subject::Wallet { wallet, derive: self.wallet.derive() },
            None => {
                let blocks = self.active_blocks.unwrap_or(addresses.into());
                Subject::Shape { addresses, blocks, seed: context.seed() }
            }
        };
        let settings = Settings { birthday, gap_limit: self.gap_limit.try_into()?, tip };
        let result = restore::run(subject, &settings, saved.beside(blocks, range))?;
        filterlab_view::bip158::wrong_filters(&result.scan)
            .into_iter()
            .for_each(|warning| context.note(&warning));
        context.emit(&result)?;
        Ok(Status::failed_if(result.blocks_missed > 0 || !result.scan.wrong_filters.is_empty()))
    }
}
