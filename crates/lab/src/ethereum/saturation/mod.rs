//! How full each logsBloom is, and how often it answers "maybe" for what is not there.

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

/// Random addresses to test against each bloom, unless the user chooses.
pub const PROBES: u32 = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub probes: u32,
    /// Overrides the rules that a block's chain id selects.
    pub chain: Option<&'static Chain>,
    pub seed: Seed,
}

#[derive(Debug, Serialize)]
pub struct Saturation {
    pub origin: Origin,
    pub seed: Seed,
    /// `None` if no block has a bloom or logs.
    pub summary: Option<Summary>,
    pub years: Vec<Year>,
    pub queries: Vec<QueryRate>,
    #[serde(flatten)]
    pub curve: Option<curve::Points>,
}

/// Leaves `curve` to the caller.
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
