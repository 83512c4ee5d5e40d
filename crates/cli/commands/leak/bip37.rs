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

#[derive(Clone, Copy, PartialEq)]
enum Study {
    Along(Axis),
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

/// Recover a wallet's addresses from its BIP37 filter, and count what the wallet downloads
///
/// The wallets are seeded samples of the blocks' addresses, or yours (--wallet). The profile is
/// bitcoinj-0.12 unless you choose another; for --sweep pollution it is breadwallet.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab leak bip37\n  \
    filterlab leak bip37 --profile breadwallet --sweep filters --trials 3\n  \
    filterlab leak bip37 --reproduce nick-2015")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Vary one thing; pollution follows a filter that the node updates, block after block
    #[arg(long, value_name = "AXIS", value_parser = one_of(SWEEPS))]
    sweep: Option<Study>,
    /// Put a published result beside its formula and a simulation; needs no blocks
    #[arg(long, value_name = "PAPER", value_parser = one_of(PAPERS))]
    #[arg(conflicts_with_all = ["sweep", "BlockArgs", "WalletArgs", "UniverseArgs", "ProfileArgs", "Knobs", "SimulationArgs"])]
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
    knobs: Knobs,
    #[command(flatten)]
    simulation: SimulationArgs,
}

/// What the wallet does, beyond its profile.
#[derive(clap::Args)]
struct Knobs {
    /// Keys that are inserted before anyone has paid them
    #[arg(long, value_name = "N", value_parser = numbers::narrow::<u32>)]
    unused_keys: Option<u32>,
    /// Whether the wallet has P2WPKH addresses too
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    segwit: Option<bool>,
    /// Which of its own outpoints the wallet inserts
    #[arg(long, value_parser = one_of(OUTPOINTS))]
    outpoints: Option<Outpoints>,
    /// When the wallet draws a new tweak
    #[arg(long, value_name = "WHEN", value_parser = one_of(TWEAKS))]
    tweak_policy: Option<TweakPolicy>,
    /// Fill the filter up to its capacity with random elements
    #[arg(long)]
    pad: bool,
    /// A sampled wallet's addresses in the blocks, half of them spent from [default: 20, or as many as there are]
    #[arg(long, value_name = "N", value_parser = numbers::count, conflicts_with_all = ["wallet", "simulate"])]
    addresses: Option<u64>,
    /// Count your addresses that the blocks lack as paid, as a server with the whole chain might see them
    #[arg(long, requires = "wallet")]
    assume_paid: bool,
    /// Filters of each wallet that the server sees [default: 2, or one a day with --simulate]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    filters: Option<u64>,
    /// What happens between two of those filters
    #[arg(long, value_name = "EVENT", default_value = "restart", value_parser = one_of(BETWEEN))]
    between: ResendReason,
    /// For the projections: blocks a year in which the wallet has a transaction [default: 50, or counted with --simulate]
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
                || self.knobs.addresses.is_some())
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
        let knobs = &self.knobs;
        let polluting = self.sweep == Some(Study::Pollution);
        let base =
            self.profile.or(if polluting { Profile::BREADWALLET } else { Profile::BITCOINJ_0_12 });
        Ok(Settings {
            profile: base
                .with_unused_keys(knobs.unused_keys.unwrap_or(base.unused_keys()))
                .with_segwit(knobs.segwit.unwrap_or(base.segwit()))
                .with_outpoints(knobs.outpoints.unwrap_or(base.outpoints()))
                .with_tweak_policy(knobs.tweak_policy.unwrap_or(base.tweak_policy())),
            wallet: self.wallet.open(context)?.map(Arc::new),
            assume_paid: knobs.assume_paid,
            // The lab would otherwise turn segwit on for blocks that have too few other addresses.
            addresses: knobs
                .addresses
                .or((knobs.segwit == Some(false)).then_some(Settings::ADDRESSES)),
            user: self.simulation.user.user(),
            padded: knobs.pad,
            filters: knobs.filters,
            between: knobs.between,
            universe: self.universe.open(context)?,
            trials: self.trials.trials,
            active_blocks_a_year: knobs.active_blocks,
        })
    }
}
