//! The filters side by side: saturation, cost and privacy.
//!
//! Nothing is measured here. Each figure comes from a study of the leak lab, or from `saturation`, so
//! another command gives the same value and can vary it.

mod bitcoin;
mod ethereum;
mod exposure;
mod saturation;

use std::sync::Arc;

use filterlab_chain::bitcoin::Wallet;
use filterlab_chain::ethereum::Block;
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::{Experiment, Rationed, Seed};
use serde::{Serialize, Serializer};

pub use bitcoin::BitcoinBasis;
pub use exposure::{Bip158User, Chain, ClientKind, ExposureRow, OnRecorded};
pub use saturation::{BuiltBy, Deployment, RateUnit, Row};

use crate::Error;
use crate::ethereum::saturation::{Overview, SurveyBlooms};
use crate::leak::attacker::Universe;
use crate::leak::study::logs_bloom::CANDIDATES;
use crate::leak::world::{GeneratedChain, Habits, ReadBlooms, ReadChain, RecordedChain, User};
use crate::measure::lsm;
use crate::schemes::{SameItems, SchemeSummary};

/// What the user can choose in `compare`: who is simulated, how many candidates the server tries,
/// and how much is worked out.
#[derive(Clone)]
pub struct Settings {
    /// The user's own wallet, to be attacked on the recorded blocks in place of sampled ones.
    pub wallet: Option<Arc<Wallet>>,
    /// Whether the wallet's addresses that the blocks lack are among the server's candidates
    /// anyway.
    pub assume_paid: bool,
    /// How busy every Bitcoin user is. Without it they are busy, and BIP158 has a row for an occasional one too.
    pub transactions_a_week: Option<u64>,
    pub habits: Habits,
    /// The addresses that a BIP37 server tries.
    pub universe: Universe,
    /// How many contracts an Ethereum server tries.
    pub contracts: u64,
    /// How many users to simulate for each row. Without it, as many as a narrow interval takes.
    pub trials: Option<u64>,
    /// Whether to work out cost and privacy, and not saturation alone.
    pub exposure: bool,
    /// Whether to add the other wallet programs and another length of watch list.
    pub variants: bool,
    /// Whether to put the blocks' items into other structures too.
    pub structures: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wallet: None,
            assume_paid: false,
            transactions_a_week: None,
            habits: Habits::USUAL,
            universe: Universe::default(),
            contracts: CANDIDATES,
            trials: None,
            exposure: true,
            variants: false,
            structures: false,
        }
    }
}

impl Settings {
    /// The user of every Bitcoin row that does not say otherwise.
    fn user(&self) -> User {
        let transactions_a_week =
            self.transactions_a_week.unwrap_or(User::BUSY.transactions_a_week);
        User { transactions_a_week, reuses_address: false, habits: self.habits }
    }

    /// One number of candidates for both chains, if the user gives one.
    pub fn with_universe(mut self, size: Option<u64>) -> Self {
        size.inspect(|&size| (self.universe.size, self.contracts) = (size, size));
        self
    }
}

/// The result of `compare`.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub origin: Origin,
    pub seed: Seed,
    /// How full each filter is, on the input.
    pub rows: Vec<Row>,
    /// What each client downloads, and what the server learns of it.
    pub exposure: Vec<ExposureRow>,
    /// The blocks' items in other structures, if the settings ask for that.
    pub structures: Vec<SchemeSummary>,
    /// What Ethereum's rows rest on. `None` if the input has no such blocks.
    #[serde(serialize_with = "summary_alone")]
    pub ethereum: Option<Overview>,
    /// The same for Bitcoin.
    pub bitcoin: Option<BitcoinBasis>,
    /// The contracts that the Ethereum server considers.
    pub contracts: u64,
}

fn summary_alone<S: Serializer>(
    blooms: &Option<Overview>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    blooms.as_ref().map(|blooms| &blooms.summary).serialize(serializer)
}

/// Compares the filters of whichever chains the input has.
pub fn run(blocks: &dyn Blocks, settings: &Settings, seed: Seed) -> Result<Comparison, Error> {
    Ok(run_sharing_pass(blocks, settings, seed, None::<SurveyBlooms>)?.comparison)
}

/// A comparison, with everything else that came of reading the blocks for it. `report` uses those,
/// so that it need not read the blocks again.
pub(crate) struct SharedPass<Summary> {
    pub(crate) comparison: Comparison,
    /// The summary of the experiment that shared the pass.
    pub(crate) other: Summary,
    /// Bitcoin's blocks as they were read.
    pub(crate) chain: Option<RecordedChain>,
    /// The week that was generated from those.
    pub(crate) week: Option<GeneratedChain>,
}

/// As [`run`], and feeds the experiment `beside` from the same pass over Ethereum's blocks.
pub(crate) fn run_sharing_pass<E: Experiment<Block = Block, Error = Error>>(
    blocks: &dyn Blocks,
    settings: &Settings,
    seed: Seed,
    beside: E,
) -> Result<SharedPass<E::Summary>, Error> {
    let (origin, observer) = (blocks.origin(), blocks.observer());
    bitcoin::check_limits(settings)?;
    let read_blooms =
        ReadBlooms { origin, list_lengths: ethereum::watching(settings).list_lengths() };
    let same_items = settings.structures.then(|| Rationed(SameItems::new(None, seed)));
    let ((overview, blooms), (structures, other)) = filterlab_experiment::run(
        blocks,
        ((SurveyBlooms::new(seed), read_blooms), (same_items, beside)),
    )?;
    let chain = filterlab_experiment::run(blocks, ReadChain(origin))?;
    match (overview.is_some(), chain.is_some()) {
        (false, false) => return Err(Error::NothingToCompare),
        (true, true) if blocks.range().is_some() => return Err(Error::AmbiguousRange),
        (_, false) if settings.wallet.is_some() => return Err(Error::WalletWithoutBlocks),
        _ => {}
    }

    let mut comparison = Comparison {
        origin,
        seed,
        rows: Vec::new(),
        exposure: Vec::new(),
        structures: structures.unwrap_or_default(),
        ethereum: None,
        bitcoin: None,
        contracts: settings.contracts,
    };
    if let Some((overview, blooms)) = overview.zip(blooms) {
        comparison.add_ethereum(overview, &blooms, settings, observer)?;
    }
    let mut week = None;
    if let Some(chain) = &chain {
        week = comparison.add_bitcoin(chain, settings, observer)?;
        if settings.structures {
            let same_items =
                SameItems::<filterlab_chain::bitcoin::Block>::new(Some(chain.blocks()), seed);
            comparison.structures.extend(filterlab_experiment::run(blocks, same_items)?);
        }
    }
    comparison.rows.push(Row::lsm(&lsm::run(&lsm::Settings::default(), seed, observer)?));
    Ok(SharedPass { comparison, other, chain, week })
}
