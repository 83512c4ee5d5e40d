//! `filterlab leak bip37`: its arguments.

use std::sync::Arc;

use anyhow::{bail, ensure};
use clap::builder::BoolishValueParser;
use filterlab_bip37::{Outpoints, Profile, TweakPolicy};
use filterlab_lab::leak::client::ResendReason;
use filterlab_lab::leak::study::bip37::reproduce::{self, Paper};
use filterlab_lab::leak::study::bip37::sweep::{self, Axis};
use filterlab_lab::leak::study::bip37::{self, Settings, pollution};

use super::simulation::SimulationArgs;
use crate::commands::bip37::ProfileArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::numbers::one_of;
use crate::trials::TrialsArgs;
use crate::universe::UniverseArgs;
use crate::wallet::WalletArgs;

/// What `--sweep` asks for.
#[derive(Clone, Copy, PartialEq)]
enum Study {
    /// The same attack at several values of one setting.
    Along(Axis),
    /// One filter, followed while the server adds false matches to it.
    Pollution,
}

const SWEEPS: &[(&str, Study)] = &[
    ("addresses", Study::Along(Axis::Addresses)),
    ("rate", Study::Along(Axis::Rate)),
    ("filters", Study::Along(Axis::Filters)),
    ("universe", Study::Along(Axis::Universe)),
    ("countermeasures", Study::Along(Axis::Countermeasures)),
    ("profiles", Study::Along(Axis::Profiles)),
    ("pollution", Study::Pollution),
];
const PAPERS: &[(&str, Paper)] =
    &[("gervais-2014", Paper::Gervais2014), ("nick-2015", Paper::Nick2015)];
const BETWEEN: &[(&str, ResendReason)] = &[
    ("restart", ResendReason::Restart),
    ("resize", ResendReason::Resize),
    ("peer", ResendReason::Peer),
];
const OUTPOINTS: &[(&str, Outpoints)] =
    &[("none", Outpoints::None), ("except-p2pkh", Outpoints::ExceptP2pkh), ("all", Outpoints::All)];
const TWEAKS: &[(&str, TweakPolicy)] = &[
    ("per-start", TweakPolicy::PerStart),
    ("per-peer", TweakPolicy::PerPeer),
    ("fixed", TweakPolicy::Fixed),
];

/// Work out a wallet's addresses from its BIP37 filter, and count what the wallet downloads
///
/// A BIP37 wallet sends its server a filter of its own addresses. This command plays that server, and
/// attacks simulated wallets that are made of the blocks' addresses, or yours if you give --wallet.
///
/// The wallets build their filters as the program bitcoinj-0.12 does, unless --profile names another.
/// For --sweep pollution, the default is breadwallet.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab leak bip37\n  \
    filterlab leak bip37 --profile breadwallet --sweep filters --trials 3\n  \
    filterlab leak bip37 --reproduce nick-2015")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Repeat the attack while one setting varies; `pollution` follows a filter as false matches fill it up
    #[arg(long, value_name = "AXIS", value_parser = one_of(SWEEPS))]
    sweep: Option<Study>,
    /// Check a published result against its formula and a simulation; this needs no blocks
    #[arg(long, value_name = "PAPER", value_parser = one_of(PAPERS))]
    #[arg(conflicts_with_all = ["sweep", "BlockArgs", "WalletArgs", "UniverseArgs", "ProfileArgs", "BehaviourArgs", "SimulationArgs"])]
    reproduce: Option<Paper>,
    #[command(flatten)]
    trials: TrialsArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    #[command(flatten)]
    universe: UniverseArgs,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    behaviour: BehaviourArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

/// What the wallet does, beyond its profile.
#[derive(clap::Args)]
struct BehaviourArgs {
    /// How many keys the wallet puts in its filter before anyone has paid them
    #[arg(long, value_name = "N", value_parser = numbers::narrow::<u32>)]
    unused_keys: Option<u32>,
    /// Whether the wallet has native segwit (P2WPKH) addresses too
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    segwit: Option<bool>,
    /// Which of its own coins the wallet puts in its filter, each by its outpoint
    #[arg(long, value_parser = one_of(OUTPOINTS))]
    outpoints: Option<Outpoints>,
    /// When the wallet picks a new tweak, the number that changes how its filter hashes items
    #[arg(long, value_name = "WHEN", value_parser = one_of(TWEAKS))]
    tweak_policy: Option<TweakPolicy>,
    /// Fill the filter up to its capacity with random items
    #[arg(long)]
    pad: bool,
    /// How many of the blocks' addresses each simulated wallet owns, half of them spent from [default: 20, or as many as there are]
    #[arg(long, value_name = "N", value_parser = numbers::count, conflicts_with_all = ["wallet", "simulate"])]
    addresses: Option<u64>,
    /// Treat your addresses as paid even if these blocks lack them, as a server with the whole chain might
    #[arg(long, requires = "wallet")]
    assume_paid: bool,
    /// How many filters of each wallet the server sees [default: 2, or one a day with --simulate]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    filters: Option<u64>,
    /// What makes the wallet send each further filter
    #[arg(long, value_name = "EVENT", default_value = "restart", value_parser = one_of(BETWEEN))]
    between: ResendReason,
    /// In how many blocks a year the wallet has a transaction, for projecting its download [default: 50, or counted with --simulate]
    #[arg(long, value_name = "N", value_parser = numbers::whole)]
    active_blocks: Option<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let seed = context.seed();
        if let Some(paper) = self.reproduce {
            ensure!(self.trials.trials != Some(1), "--trials: an interval needs at least 2");
            return context.emit(&reproduce::run(
                paper,
                self.trials.trials,
                seed,
                &*context.observer(),
            )?);
        }
        let (settings, simulate) = (self.settings(context)?, self.simulation.chosen(false)?);
        ensure!(
            simulate.is_some() || self.simulation.user.transactions.is_none(),
            "--transactions describes a wallet of a generated chain; add --simulate"
        );
        ensure!(
            simulate.is_none()
                || !matches!(self.sweep, Some(Study::Pollution | Study::Along(Axis::Addresses))),
            "this --sweep would ignore --simulate"
        );
        if let Some(flags) = self.sweep.and_then(|sweep| self.overridden(sweep, &settings)) {
            bail!("this --sweep would ignore {flags}");
        }
        let input = self.blocks.open_or_builtin(context)?;

        match self.sweep {
            None => context.emit(&bip37::run(&input, &settings, simulate, seed)?),
            Some(Study::Along(axis)) => {
                context.emit(&sweep::run(&input, &settings, axis, simulate, seed)?)
            }
            Some(Study::Pollution) => context.emit(&pollution::run(&input, &settings, seed)?),
        }
    }

    /// The flags that a sweep sets for itself or has no use for, if one of them was changed.
    fn overridden(&self, sweep: Study, settings: &Settings) -> Option<&'static str> {
        let default = Settings::default();
        let universe = &settings.universe;
        let (filters, size) = (settings.filters.is_some(), universe.size != default.universe.size);
        match sweep {
            Study::Along(Axis::Addresses) => (settings.wallet.is_some()
                || self.behaviour.addresses.is_some())
            .then_some("--wallet and --addresses"),
            Study::Along(Axis::Rate) => self.profile.fp_rate.map(|_| "--fp-rate"),
            Study::Along(Axis::Filters) => filters.then_some("--filters"),
            Study::Along(Axis::Universe) => size.then_some("--universe"),
            Study::Along(Axis::Profiles) => {
                (settings.profile != default.profile).then_some("--profile and its overrides")
            }
            Study::Along(Axis::Countermeasures) => None,
            Study::Pollution => {
                let decoys = size || universe.revealed_share != default.universe.revealed_share;
                let attacks = filters
                    || settings.between != default.between
                    || universe.list.is_some()
                    || decoys;
                attacks.then_some(
                    "--filters, --between, --universe, --revealed-share and --candidates",
                )
            }
        }
    }

    fn settings(&self, context: &Context) -> anyhow::Result<Settings> {
        let behaviour = &self.behaviour;
        let polluting = self.sweep == Some(Study::Pollution);
        let base =
            self.profile.or(if polluting { Profile::BREADWALLET } else { Profile::BITCOINJ_0_12 });
        Ok(Settings {
            profile: base
                .with_unused_keys(behaviour.unused_keys.unwrap_or(base.unused_keys()))
                .with_segwit(behaviour.segwit.unwrap_or(base.segwit()))
                .with_outpoints(behaviour.outpoints.unwrap_or(base.outpoints()))
                .with_tweak_policy(behaviour.tweak_policy.unwrap_or(base.tweak_policy())),
            wallet: self.wallet.open(context)?.map(Arc::new),
            assume_paid: behaviour.assume_paid,
            // The lab would otherwise turn segwit on for blocks that have too few other addresses.
            addresses: behaviour
                .addresses
                .or((behaviour.segwit == Some(false)).then_some(Settings::ADDRESSES)),
            user: self.simulation.user.user(),
            padded: behaviour.pad,
            filters: behaviour.filters,
            between: behaviour.between,
            universe: self.universe.open(context)?,
            trials: self.trials.trials,
            active_blocks_a_year: behaviour.active_blocks,
        })
    }
}
