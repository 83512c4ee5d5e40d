//! BIP37: what a server recovers from the filters of simulated wallets, or of the user's.

pub mod pollution;
pub mod reproduce;
pub mod sweep;

mod scenario;
mod serving;
mod settings;
mod summary;
mod wallets;

use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::Seed;
use serde::Serialize;

pub use scenario::{CompactCost, Download, Linking, ScenarioResult};
pub use settings::{ProfileSummary, Settings};
pub use summary::{FilterSummary, Summary, WalletSummary};

use crate::Error;
use crate::leak::attacker::bip37::PRIOR;
use crate::leak::score::{Calibration, Recovered};
use crate::leak::world::{BitcoinWorld, ChainModel, ChainOverrides};
use scenario::Scenario;

/// The blocks, the seed and the number of wallets that a BIP37 result rests on.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Basis {
    /// Where the recorded blocks come from.
    pub origin: Origin,
    /// The number of recorded blocks.
    pub block_count: u64,
    /// Some spent scripts are unknown, so addresses and BIP158 elements may be missing.
    pub approximate: bool,
    /// The chain that was generated to take their place, if one was.
    pub model: Option<ChainModel>,
    pub seed: Seed,
    /// How many wallets were simulated.
    pub trials: u64,
}

impl Basis {
    fn new(world: BitcoinWorld, trials: u64, seed: Seed) -> Self {
        let (chain, model) = (world.recorded, world.generated.map(|chain| chain.model));
        let (origin, block_count, approximate) =
            (chain.origin, chain.blocks(), chain.is_approximate());
        Self { origin, block_count, approximate, model, seed, trials }
    }
}

/// The result of `leak bip37`.
#[derive(Debug, Serialize)]
pub struct Leak {
    #[serde(flatten)]
    pub basis: Basis,
    #[serde(flatten)]
    pub outcome: ScenarioResult,
    /// What the attacker assumed before it saw the matches, in words.
    pub prior: &'static str,
    pub calibration: Calibration,
    /// The first wallet's matches in all of its filters, the likeliest first.
    pub recovered: Vec<Recovered>,
}

/// Attacks wallets on the input's blocks. With `simulate`, a chain that is generated to their shape
/// takes their place.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    simulate: Option<ChainOverrides>,
    seed: Seed,
) -> Result<Leak, Error> {
    settings.check_limits()?;
    BitcoinWorld::read(blocks, simulate, settings.user.habits, seed, |world| {
        let filters = world.recorded.prices.compact_filters(seed);
        let mut scenario = [Scenario::run(world, settings, filters, seed, blocks.observer())?];
        Scenario::serve(&mut scenario, blocks)?;
        let [Scenario { outcome, forecasts, recovered, .. }] = scenario;
        let basis = Basis::new(world, outcome.summary.learnt.users, seed);
        let calibration = Calibration::of(&forecasts);
        Ok(Leak { basis, outcome, prior: PRIOR, calibration, recovered })
    })
}
