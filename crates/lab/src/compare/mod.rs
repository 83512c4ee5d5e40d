//! The deployments side by side: saturation, cost and privacy.

mod rows;
pub mod structures;

use std::sync::Arc;

use filterlab_bip37::Profile;
use filterlab_blocks::bitcoin::wallet::Wallet;
use filterlab_blocks::{BlockRange, Input, ReadError};
use serde::Serialize;

pub use rows::{Deployment, Row};

use crate::ethereum::saturation::{self, Saturation, Summary};
use crate::leak::bip37::pollution::{self, Pollution};
use crate::leak::bip158::{self, Defence, FetchLeak};
use crate::leak::{self, BLOCKS_A_DAY, Survey, bip37};
use crate::measure::{self, lsm};
use crate::{Origin, Seed};
use structures::Contest;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Leak(#[from] leak::Error),
    #[error(transparent)]
    Measure(#[from] measure::Error),
    #[error(transparent)]
    Sketch(#[from] filterlab_sketch::Error),
    #[error("the input holds no block with a logsBloom, logs or Bitcoin transactions")]
    NoBlocks,
    #[error("--blocks {0} selects none of the input's blocks")]
    NoBlocksInRange(BlockRange),
    #[error("--blocks is ambiguous with blocks of two chains; name the files of one")]
    AmbiguousRange,
    #[error("--wallet needs Bitcoin blocks, and the input holds none")]
    WalletWithoutBlocks,
}

#[derive(Clone)]
pub struct Settings {
    pub wallet: Option<Arc<Wallet>>,
    pub assume_paid: bool,
    pub universe: leak::Universe,
    pub trials: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { wallet: None, assume_paid: false, universe: leak::Universe::default(), trials: 5 }
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub origin: Origin,
    pub seed: Seed,
    pub rows: Vec<Row>,
    pub structures: Vec<Contest>,
    /// The experiments behind the rows; `None` for a chain that the input lacks.
    pub ethereum: Option<Summary>,
    pub bitcoin: Option<Bitcoin>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bitcoin {
    pub bitcoinj: bip37::Leak,
    pub breadwallet: bip37::Leak,
    pub bitcoinj_pollution: Pollution,
    pub breadwallet_pollution: Pollution,
    /// On the input if that is a day or more of consecutive blocks, else on a generated chain.
    pub bip158_fetches: FetchLeak,
}

pub fn run(input: &Input, settings: &Settings, seed: Seed) -> Result<Comparison, Error> {
    let blooms = saturation::run(input, &probing(input)?, seed)?;
    let survey = Survey::of(input)?;
    match (blooms.summary.is_some(), survey.is_some()) {
        (false, false) => {
            return Err(input.range().map_or(Error::NoBlocks, Error::NoBlocksInRange));
        }
        (true, true) if input.range().is_some() => return Err(Error::AmbiguousRange),
        (_, false) if settings.wallet.is_some() => return Err(Error::WalletWithoutBlocks),
        _ => {}
    }
    let bitcoin = survey.map(|survey| Bitcoin::of(input, &survey, settings, seed)).transpose()?;
    let table = lsm::run(&lsm::Settings::default(), seed, input.observer())?;

    let mut rows = Vec::from_iter(Row::logs_bloom(&blooms));
    rows.extend(bitcoin.iter().flat_map(Row::bitcoin));
    rows.push(Row::lsm(&table));
    let structures = contests(input, &blooms, bitcoin.as_ref(), seed)?;
    Ok(Comparison {
        origin: Origin::of(input),
        seed,
        rows,
        structures,
        ethereum: blooms.summary,
        bitcoin,
    })
}

/// Fewer probes for each bloom when there are many blooms, since only the summaries are shown.
pub(crate) fn probing(input: &Input) -> Result<saturation::Settings, ReadError> {
    const IN_ALL: usize = 20_000_000;
    let blocks = filterlab_blocks::ethereum::map_blocks(input, "Counting blocks", |_| ())?.len();
    let default = saturation::Settings::default();
    let probes = (IN_ALL / blocks.max(1)).clamp(200, default.probes as usize) as u32;
    Ok(saturation::Settings { probes, ..default })
}

fn contests(
    input: &Input,
    blooms: &Saturation,
    bitcoin: Option<&Bitcoin>,
    seed: Seed,
) -> Result<Vec<Contest>, Error> {
    let mut contests = Vec::new();
    if let Some(summary) = &blooms.summary {
        contests.extend(structures::on_ethereum(input, summary.blocks_with_logs, seed)?);
    }
    if let Some(bitcoin) = bitcoin {
        contests.extend(structures::on_bitcoin(input, bitcoin.bitcoinj.basis.block_count, seed)?);
    }
    Ok(contests)
}

impl Bitcoin {
    fn of(input: &Input, survey: &Survey, settings: &Settings, seed: Seed) -> Result<Self, Error> {
        let base = bip37::Settings {
            wallet: settings.wallet.clone(),
            assume_paid: settings.assume_paid,
            universe: settings.universe.clone(),
            trials: settings.trials,
            ..bip37::Settings::default()
        }
        .fitted_to(survey);
        // One choice of script types gives both profiles the very same addresses.
        let breadwallet = Profile::BREADWALLET.with_segwit(base.profile.segwit());
        let both = [base.clone(), bip37::Settings { profile: breadwallet, ..base }];
        let mut leaks = bip37::run_each(survey, &both, seed)?;

        let fetching = bip158::Settings {
            wallet: settings.wallet.clone(),
            trials: settings.trials,
            defences: vec![Defence::NONE],
            ..bip158::Settings::default()
        };
        let long_run =
            leaks[0].basis.block_count >= BLOCKS_A_DAY && bip158::Bounds::of(input)?.consecutive;
        let bip158_fetches = match long_run.then(|| bip158::on_recorded(input, &fetching, seed)) {
            None
            | Some(Err(leak::Error::TooFewAddresses { .. } | leak::Error::OverLimit { .. })) => {
                bip158::on_generated(&fetching, seed, input.observer())?
            }
            Some(recorded) => recorded?,
        };
        Ok(Self {
            bitcoinj: leaks.remove(0),
            breadwallet: leaks.remove(0),
            bitcoinj_pollution: pollution::unchecked(survey, &both[0], seed)?,
            breadwallet_pollution: pollution::unchecked(survey, &both[1], seed)?,
            bip158_fetches,
        })
    }
}
