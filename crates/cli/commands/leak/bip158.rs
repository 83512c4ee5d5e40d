//! `filterlab leak bip158`

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use filterlab_lab::leak::client::{Defence, FetchPolicy};
use filterlab_lab::leak::study::bip158::{self, GridSettings, Reuse, Settings, UserGrid};
use filterlab_lab::leak::world::{BITCOIN_BLOCKS_A_DAY, DAYS_SIMULATED};
use filterlab_view::Format;

use super::simulation::SimulationArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers::{self, one_of};
use crate::trials::TrialsArgs;
use crate::wallet::WalletArgs;

const KINDS: &[(&str, Reuse)] = &[
    ("none", Reuse::None),
    ("some", Reuse::Some),
    ("heavy", Reuse::Heavy),
    ("always", Reuse::Always),
];

/// Measure what a server learns from the blocks that a BIP158 wallet fetches
///
/// A BIP158 wallet tests each block's filter itself, and fetches the blocks that match. This command
/// plays the server that sees those fetches. It attacks several kinds of wallet under several
/// defences, which takes a minute or two; --address-reuse and the flags of the defences narrow that.
///
/// The attack needs consecutive blocks. If you give no blocks, it simulates a week of them. If yours
/// are not consecutive, add --simulate to generate a week like them.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab leak bip158 --address-reuse none --decoy-fetches 2 --peers 4 --trials 3\n  \
    filterlab leak bip158 --client bdk --address-reuse none --coin-selection random --prior-coins 30 --trials 20"
)]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    /// How many of the chain's addresses a wallet owns, where it is made of a sample of them
    #[arg(long, value_name = "N", default_value = "20", value_parser = numbers::count)]
    addresses: u64,
    /// How many unused addresses a wallet watches too; they cause false fetches
    #[arg(long, value_name = "N", default_value = "271", value_parser = numbers::whole, conflicts_with = "wallet")]
    unused_keys: u64,
    /// Attack only this kind of wallet (repeat for more): `none` never reuses an address, `some` uses each in 3-5 blocks, `heavy` in 6-20, and `always` keeps to one
    #[arg(long, value_name = "KIND", value_parser = one_of(KINDS))]
    address_reuse: Vec<Reuse>,
    #[command(flatten)]
    trials: TrialsArgs,
    /// Try fetching N random blocks for each needed one (repeat for more) [default: 1 and 4]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    decoy_fetches: Vec<u64>,
    /// Try fetching the whole range of N blocks around each needed one (repeat for more) [default: 6]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    range_blocks: Vec<u64>,
    /// Try spreading the fetches over N peers (repeat for more); `--peers 1` alone tries no defence at all [default: 2 and 8]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    peers: Vec<u64>,
    /// Try fetching as this program does (repeat for more) [default: all of them]
    #[arg(long, value_name = "NAME", value_parser = client_names())]
    client: Vec<String>,
    /// Try many users on a generated chain, varying --transactions, --coin-selection and --prior-coins
    #[arg(long, value_name = "WHAT")]
    #[arg(conflicts_with_all = ["WalletArgs", "addresses", "unused_keys", "address_reuse", "decoy_fetches", "range_blocks", "peers", "client", "coin_selection", "prior_coins"])]
    sweep: Option<Sweep>,
    #[command(flatten)]
    simulation: SimulationArgs,
}

/// What `--sweep` can vary.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Sweep {
    Users,
}

fn client_names() -> PossibleValuesParser {
    BTreeSet::from_iter(FetchPolicy::KNOWN.map(|policy| policy.client)).into()
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        if let Some(Sweep::Users) = self.sweep {
            return self.sweep_users(context);
        }
        let tables = ["fetches", "clients", "attacks", "exposure", "bounds"];
        context.request(Format::Table).check_table(&tables)?;
        let simulate = self.simulation.chosen(!self.blocks.is_given())?;
        let is_sampled = |kind: &Reuse| matches!(kind, Reuse::Some | Reuse::Heavy);
        ensure!(
            !self.simulation.user.has_habits()
                || self.address_reuse.is_empty()
                || !self.address_reuse.iter().all(is_sampled),
            "--coin-selection and --prior-coins describe a whole wallet; add --address-reuse none or always"
        );
        let chosen = self
            .decoy_fetches
            .into_iter()
            .map(Defence::decoys)
            .chain(self.range_blocks.into_iter().map(Defence::ranges))
            .chain(self.peers.into_iter().map(Defence::peers));
        let mut defences: Vec<_> = [Defence::NONE].into_iter().chain(chosen).collect();
        let any_chosen = defences.len() > 1 || !self.client.is_empty();
        let is_wanted = |policy: &FetchPolicy| {
            !any_chosen || self.client.iter().any(|name| name == policy.client)
        };
        let clients = FetchPolicy::KNOWN.into_iter().filter(is_wanted).collect();
        defences.sort();
        defences.dedup();
        let settings = Settings {
            wallet: self.wallet.open(context)?.map(Arc::new),
            addresses: self.addresses,
            unused: self.unused_keys,
            kinds: BTreeSet::from_iter(self.address_reuse).into_iter().collect(),
            transactions_a_week: self.simulation.user.transactions,
            habits: self.simulation.user.habits(),
            trials: self.trials.trials,
            defences: if any_chosen { defences } else { Settings::default().defences },
            ..Settings::default()
        }
        .with_clients(clients);
        let describes_another =
            !settings.kinds.is_empty() || settings.transactions_a_week.is_some();
        if simulate.is_none() && settings.wallet.is_some() && describes_another {
            context.note("--address-reuse and --transactions describe simulated wallets, and it is yours that is attacked");
        }
        if simulate.is_some() && settings.wallet.is_some() {
            context.note(
                "your scripts have no transactions on a generated chain, so they only add false fetches to \
                 simulated addresses; give consecutive blocks to attack your own history",
            );
        }
        let input = self.blocks.open_or_builtin(context)?;
        context.emit(&bip158::run(&input, &settings, simulate, context.seed())?)
    }

    fn sweep_users(&self, context: &Context) -> anyhow::Result<Status> {
        context.request(Format::Table).check_table(&["users"])?;
        let chain = self.simulation.chosen(true)?.unwrap_or_default();
        let week = DAYS_SIMULATED * BITCOIN_BLOCKS_A_DAY;
        ensure!(
            chain.blocks.is_none_or(|blocks| blocks >= week),
            "--sweep users counts transactions a week, so --chain-blocks must be at least {week}"
        );
        let settings = GridSettings {
            transactions_a_week: self.simulation.user.transactions,
            trials: self.trials.trials,
        };
        let input = self.blocks.open_or_builtin(context)?;
        context.emit(&UserGrid::run(&input, settings, chain, context.seed())?)
    }
}
