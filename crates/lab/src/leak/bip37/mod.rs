//! BIP37: what a server recovers from the filters of simulated wallets, or of the user's.

pub mod pollution;
pub mod reproduce;
pub mod sweep;

mod attack;
mod calibration;
mod compact_cost;
mod download;
mod outcome;
mod score;
mod settings;
mod wallet;

use serde::Serialize;

pub use calibration::{Bin, Calibration};
pub use compact_cost::CompactCost;
pub use download::Download;
pub use outcome::{FilterSummary, Linking, Outcome, WalletSummary};
pub use score::{Attack, AttackScore, Recovered};
pub use settings::{Between, ProfileSummary, Settings};

pub(super) use score::{Scorer, evidence_name};
pub(super) use wallet::Wallet;

use super::{Error, Survey};
use crate::{Origin, Seed};

/// What every BIP37 experiment states about its run.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Basis {
    pub origin: Origin,
    pub block_count: u64,
    /// Some spent scripts are unknown, so addresses and BIP158 elements may be missing.
    pub approximate: bool,
    pub seed: Seed,
    pub trials: u64,
}

impl Basis {
    fn new(survey: &Survey, settings: &Settings, seed: Seed) -> Self {
        let (origin, block_count, approximate) =
            (survey.origin(), survey.blocks, survey.approximate);
        Self { origin, block_count, approximate, seed, trials: settings.trials }
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Leak {
    #[serde(flatten)]
    pub basis: Basis,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub prior: &'static str,
    pub calibration: Calibration,
    /// The first wallet's matches in all of its filters, the likeliest first.
    pub recovered: Vec<Recovered>,
}

pub fn run(survey: &Survey, settings: &Settings, seed: Seed) -> Result<Leak, Error> {
    Ok(run_each(survey, std::slice::from_ref(settings), seed)?.remove(0))
}

/// One result for each of `settings`. Those with the same script types get the same wallets.
pub(crate) fn run_each(
    survey: &Survey,
    settings: &[Settings],
    seed: Seed,
) -> Result<Vec<Leak>, Error> {
    let leak = |(scenario, settings): (outcome::Scenario, _)| Leak {
        basis: Basis::new(survey, settings, seed),
        outcome: scenario.outcome,
        prior: super::PRIOR,
        calibration: Calibration::of(&scenario.forecasts),
        recovered: scenario.recovered,
    };
    Ok(outcome::run_all(survey, settings, seed)?.into_iter().zip(settings).map(leak).collect())
}
