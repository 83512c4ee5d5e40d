//! The arguments that name a user's wallet.

use std::path::PathBuf;

use filterlab_chain::bitcoin::{Wallet, Watchlist};

use crate::context::Context;
use crate::numbers;

#[derive(clap::Args)]
pub struct WalletArgs {
    /// A wallet's export, or addresses, xpubs or descriptors, or - for stdin; never a private key
    #[arg(long, value_name = "FILE")]
    wallet: Option<PathBuf>,
    /// Addresses to derive on each branch of an xpub or ranged descriptor
    #[arg(long, value_name = "N", default_value = "1000", value_parser = numbers::count)]
    #[arg(requires = "wallet")]
    derive: u64,
}

impl WalletArgs {
    /// The wallet, if one was named.
    pub fn open(&self, context: &Context) -> anyhow::Result<Option<Wallet>> {
        let Some(path) = &self.wallet else { return Ok(None) };
        let source = context.open_source(path)?;
        Ok(Some(filterlab_wallet::read(&source, self.derive(), &*context.observer())?))
    }

    /// The same, for a command that chooses its own ranges.
    pub fn open_watchlist(&self, context: &Context) -> anyhow::Result<Option<Watchlist>> {
        let Some(path) = &self.wallet else { return Ok(None) };
        let source = context.open_source(path)?;
        Ok(Some(filterlab_wallet::read_watchlist(&source, &*context.observer())?))
    }

    pub fn derive(&self) -> u32 {
        self.derive.try_into().unwrap_or(u32::MAX)
    }
}

/// A wallet for a command that must miss nothing, and so takes the scripts that a scan begins with.
#[derive(clap::Args)]
pub struct WatchArgs {
    #[command(flatten)]
    wallet: WalletArgs,
    /// Take only what the file spells out, up to --derive: no implied branch, and no longer range
    #[arg(long, requires = "wallet")]
    exact: bool,
}

impl WatchArgs {
    /// The wallet, if one was named, and how many addresses of each branch are watched.
    pub fn open_watchlist(&self, context: &Context) -> anyhow::Result<Option<(Watchlist, u32)>> {
        Ok(self.wallet.open_watchlist(context)?.map(|list| self.watched(list)))
    }

    /// The same, with the scripts derived.
    pub fn open(&self, context: &Context) -> anyhow::Result<Option<Wallet>> {
        let Some(path) = &self.wallet.wallet else { return Ok(None) };
        let source = context.open_source(path)?;
        let (list, length) =
            self.watched(filterlab_wallet::read_watchlist(&source, &*context.observer())?);
        Ok(Some(filterlab_wallet::scripts_of(list, length, &source)?))
    }

    fn watched(&self, mut list: Watchlist) -> (Watchlist, u32) {
        list.retain_branches(|branch| !self.exact || branch.implied.is_none());
        let gap_limit = if self.exact { 0 } else { Watchlist::USUAL_GAP_LIMIT };
        let length = list.first_length(self.wallet.derive(), gap_limit);
        (list, length)
    }
}
