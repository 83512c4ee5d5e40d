//! `filterlab bip158 addresses`

use anyhow::Context as _;
use bitcoin::Network;
use filterlab_check::bip158::addresses;

use crate::context::{Context, Status};
use crate::numbers::one_of;
use crate::wallet::WatchArgs;

const NETWORKS: &[(&str, Network)] = &[
    ("bitcoin", Network::Bitcoin),
    ("testnet", Network::Testnet),
    ("signet", Network::Signet),
    ("regtest", Network::Regtest),
];

/// List the addresses that a scan watches for a wallet
///
/// Run this before you trust a scan, and compare the first address with your wallet's.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab bip158 addresses \
    --wallet tests/node-output/knots/descriptor.txt --derive 20 --network regtest")]
#[command(mut_arg("wallet", |wallet| wallet.required(true)))]
pub struct Args {
    #[command(flatten)]
    wallet: WatchArgs,
    /// The network to spell addresses for [default: as the wallet's keys are spelled]
    #[arg(long, value_parser = one_of(NETWORKS))]
    network: Option<Network>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (wallet, length) = self.wallet.open_watchlist(context)?.context("add --wallet FILE")?;
        let mut rows = context.listing();
        let result = addresses::list(&wallet, length, self.network, &mut rows)?;
        context.emit_rows(rows, &result)
    }
}
