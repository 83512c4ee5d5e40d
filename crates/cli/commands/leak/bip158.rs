//! `filterlab leak bip158`

use std::collections::BTreeSet;
use std::sync::Arc;

use filterlab_lab::leak::client::Defence;
use filterlab_lab::leak::study::bip158::{self, Reuse, Settings};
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

/// Measure what a BIP158 client's block fetches tell the server
///
/// Needs consecutive blocks. Without a path it simulates a week. Blocks that are not
/// consecutive, such as the built-in ones, give only bounds unless you add --simulate.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab leak bip158 --decoy-fetches 2 --peers 4 --trials 3")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    /// A sampled wallet's addresses that appear on the chain
    #[arg(long, value_name = "N", default_value = "20", value_parser = numbers::count)]
    addresses: u64,
    /// Its scripts that do not, which cause false fetches
    #[arg(long, value_name = "N", default_value = "271", value_parser = numbers::whole, conflicts_with = "wallet")]
    unused_keys: u64,
    /// Only wallets that reuse addresses so: never, in 3-5 blocks each, in 6-20, or one for everything (repeat for more)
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
    /// Try spreading fetches over N peers (repeat for more); 1 alone tries no defence [default: 2 and 8]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    peers: Vec<u64>,
    #[command(flatten)]
    simulation: SimulationArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context
            .request(Format::Table)
            .check_table(&["fetches", "attacks", "exposure", "bounds"])?;
        let simulate = self.simulation.chosen(!self.blocks.is_given())?;
        let chosen = self
            .decoy_fetches
            .into_iter()
            .map(Defence::decoys)
            .chain(self.range_blocks.into_iter().map(Defence::ranges))
            .chain(self.peers.into_iter().map(Defence::peers));
        let mut defences: Vec<_> = [Defence::NONE].into_iter().chain(chosen).collect();
        let any_chosen = defences.len() > 1;
        defences.sort();
        defences.dedup();
        let settings = Settings {
            wallet: self.wallet.open(context)?.map(Arc::new),
            addresses: self.addresses,
            unused: self.unused_keys,
            kinds: BTreeSet::from_iter(self.address_reuse).into_iter().collect(),
            transactions_a_week: self.simulation.transactions,
            trials: self.trials.trials,
            defences: if any_chosen { defences } else { Settings::default().defences },
            ..Settings::default()
        };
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
}
