//! What can be chosen in a BIP37 experiment.

use std::sync::Arc;

use filterlab_bip37::{Capacity, Outpoints, Profile, Sizing, TweakPolicy};
use filterlab_chain::bitcoin::Wallet;
use serde::Serialize;

use crate::Error;
use crate::bip37::update_name;
use crate::leak::attacker::Universe;
use crate::leak::client::ResendReason;
use crate::leak::world::{BLOCKS_A_YEAR, User};

use super::wallets::MOST_FILTERS;

/// Our limit on the keys in all simulated wallets together, which are held in memory.
const MOST_KEYS: u64 = 2_000_000;

/// What the user can choose in `leak bip37`, which makes one *scenario*. Where a choice is `None`,
/// the lab makes one that suits the world.
#[derive(Clone)]
pub struct Settings {
    /// The wallet program, which decides what goes into a filter and how it is sized.
    pub profile: Profile,
    /// The user's wallet, in place of sampled ones. On a generated chain, wallets watch as many scripts as it has.
    pub wallet: Option<Arc<Wallet>>,
    /// Whether the user's addresses that the blocks lack are among the candidates anyway.
    pub assume_paid: bool,
    /// On recorded blocks, a sampled wallet's addresses that appear in them.
    pub addresses: Option<u64>,
    /// On a generated chain, the kind of wallet.
    pub user: User,
    /// Whether random elements fill the filter up to its capacity.
    pub padded: bool,
    /// How many filters of each wallet the server sees.
    pub filters: Option<u64>,
    /// What happens between two of those.
    pub between: ResendReason,
    pub universe: Universe,
    /// How many wallets to simulate.
    pub trials: Option<u64>,
    /// For the projections: the blocks in which the wallet has a transaction.
    pub active_blocks_a_year: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            profile: Profile::BITCOINJ_0_12,
            wallet: None,
            assume_paid: false,
            addresses: None,
            user: User::BUSY,
            padded: false,
            filters: None,
            between: ResendReason::Restart,
            universe: Universe::default(),
            trials: None,
            active_blocks_a_year: None,
        }
    }
}

impl Settings {
    /// The addresses of a sampled wallet, if the blocks have as many and the user does not choose.
    /// It is our choice of a modest wallet.
    pub const ADDRESSES: u64 = 20;
    /// The wallets for each point of a sweep, if the user does not choose. We keep it small because
    /// a sweep has too many points to give each as many as a narrow interval takes.
    pub(super) const FIXED_TRIALS: u64 = 10;

    /// As many wallets as the limit on their keys allows.
    pub(super) fn most_wallets(&self) -> u64 {
        MOST_KEYS / self.keys().max(1)
    }

    fn keys(&self) -> u64 {
        let profile = &self.profile;
        let own =
            self.wallet.as_ref().map_or(self.addresses.unwrap_or(Self::ADDRESSES), |wallet| {
                wallet.entries.len() as u64
            });
        let padding = if self.padded { profile.capacity_for(0) } else { 0 };
        own.saturating_add(profile.unused_keys().into()).saturating_add(padding.into())
    }

    pub(crate) fn check_limits(&self) -> Result<(), Error> {
        Error::check_limit(self.filters.unwrap_or(1), MOST_FILTERS, "--filters")?;
        Error::check_limit(
            self.active_blocks_a_year.unwrap_or(0),
            BLOCKS_A_YEAR,
            "--active-blocks in a year",
        )?;
        let trials = self.trials.unwrap_or(Self::FIXED_TRIALS);
        Error::check_limit(
            self.keys().saturating_mul(trials),
            MOST_KEYS,
            "keys in the wallets of all trials",
        )
    }
}

/// The wallet program's settings as they were used. Each choice is spelled as its flag takes it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ProfileSummary {
    pub name: &'static str,
    /// Whether any knob differs from the named wallet's.
    pub modified: bool,
    pub segwit: bool,
    pub inserts_keys: bool,
    pub outpoints: &'static str,
    pub unused_keys: u32,
    pub target_fp: f64,
    /// How many more elements than it holds the filter is sized for. `None` if it has a fixed
    /// capacity.
    pub headroom: Option<u32>,
    pub fixed_capacity: Option<u32>,
    pub padded: bool,
    pub tweak_policy: &'static str,
    pub update: &'static str,
    pub sizing: &'static str,
}

impl ProfileSummary {
    pub(super) fn of(settings: &Settings) -> Self {
        let profile = &settings.profile;
        let fixed = matches!(profile.capacity(), Capacity::Fixed(_));
        Self {
            name: profile.name(),
            modified: settings.padded || !Profile::KNOWN.contains(profile),
            segwit: profile.segwit(),
            inserts_keys: profile.inserts_keys(),
            outpoints: match profile.outpoints() {
                Outpoints::All => "all",
                Outpoints::ExceptP2pkh => "except-p2pkh",
                _ => "none",
            },
            unused_keys: profile.unused_keys(),
            target_fp: profile.target_fp(),
            headroom: (!fixed).then(|| profile.capacity_for(0)),
            fixed_capacity: fixed.then(|| profile.capacity_for(0)),
            padded: settings.padded,
            tweak_policy: match profile.tweak_policy() {
                TweakPolicy::PerStart => "per-start",
                TweakPolicy::PerPeer => "per-peer",
                _ => "fixed",
            },
            update: update_name(profile.update()),
            sizing: if profile.sizing() == Sizing::Core { "core" } else { "bitcoinj" },
        }
    }
}
