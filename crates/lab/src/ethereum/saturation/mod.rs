//! How full each logsBloom is, and how often it answers "maybe" for what is not there.
//!
//! An absent item tests three bits, so a bloom with the share `fill` of its bits set passes it with
//! the chance `fill^3`. From `n` distinct items alone, the Bloom formula predicts
//! `(1 - e^(-3n/2048))^3`. Both are shown beside a count with random addresses.

pub mod curve;

mod overview;
mod pool;
mod realistic;
mod row;
mod summary;

use filterlab_chain::ethereum::{Block, Chain};
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, Seed, run_listing};
use serde::Serialize;

pub(crate) use self::overview::SurveyBlooms;
pub use self::overview::{FillSpan, Overview};
use self::pool::ProbePool;
use self::realistic::RealQueries;
pub use self::realistic::{QueryKind, QueryRate};
pub use self::row::BlockSaturation;
use self::summary::Totals;
pub use self::summary::{Spread, Summary, Year};
use crate::Error;

/// The random addresses to test against each bloom, unless the user chooses. We chose enough to
/// give one block's rate to within a percentage point.
pub const PROBES: u32 = 10_000;

/// How `saturation` measures each bloom.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The random addresses to test against each bloom.
    pub probes: u32,
    /// Overrides the rules that a block's chain id selects.
    pub chain: Option<&'static Chain>,
    pub seed: Seed,
}

/// The result of `saturation`, apart from its rows for single blocks.
#[derive(Debug, Serialize)]
pub struct Saturation {
    pub origin: Origin,
    pub seed: Seed,
    /// `None` if no block has a bloom or logs.
    pub summary: Option<Summary>,
    pub years: Vec<Year>,
    pub queries: Vec<QueryRate>,
    /// Blooms of generated items, if `--sweep` asks for them.
    #[serde(flatten)]
    pub curve: Option<curve::Points>,
}

/// Measures every block's bloom, and hands each block's row to `rows`. The result has no `curve`: a
/// caller that wants one adds it from [`curve::run`].
pub fn run(
    blocks: &dyn Blocks,
    settings: Settings,
    rows: &mut dyn Rows<BlockSaturation>,
) -> Result<Saturation, Error> {
    let (Settings { chain, seed, .. }, measure) = (settings, MeasureBlooms::new(settings));
    let shared = measure.pool.addresses();
    let both = (measure, RealQueries { chain, seed });
    let (totals, queries) = run_listing(blocks, both, &mut FlatMapRows(rows, |(row, _)| [row]))?;
    let (origin, summary, years) = (blocks.origin(), totals.summary(shared), totals.years(shared));
    Ok(Saturation { origin, seed, summary, years, queries, curve: None })
}

/// The experiment that tests each block's bloom with random addresses.
struct MeasureBlooms {
    pool: ProbePool,
    chain: Option<&'static Chain>,
    seed: Seed,
}

impl MeasureBlooms {
    fn new(Settings { probes, chain, seed }: Settings) -> Self {
        Self { pool: ProbePool::new(pool::ADDRESSES, probes, seed), chain, seed }
    }
}

impl Experiment for MeasureBlooms {
    type Block = Block;
    type Row = BlockSaturation;
    type Totals = Totals;
    type Summary = Totals;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<BlockSaturation, Error> {
        let mut row = BlockSaturation::of(&Chain::of(block, self.chain).committed(block));
        let generator = &mut row.seed(self.seed).generator();
        row.fp_measured = row.bloom.and_then(|bloom| self.pool.probe(&bloom, generator).rate());
        Ok(row)
    }

    fn add(&self, totals: &mut Totals, row: &mut BlockSaturation) -> Result<(), Error> {
        totals.add(row);
        Ok(())
    }

    fn finish(self, totals: Totals) -> Result<Totals, Error> {
        Ok(totals)
    }
}
