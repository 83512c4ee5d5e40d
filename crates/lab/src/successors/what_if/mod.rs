//! logsBloom under more traffic, with another shape, and with a log for every ETH transfer.
//!
//! A block of several times the traffic is made by merging that many consecutive blocks, so that
//! their popular items count once. Past the largest merge, distinct items are projected to grow as
//! `traffic^g`, where
//! `g = ln(items at the largest merge / items of one block) / ln(largest merge)`.

mod formula;
mod items;
mod merging;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::{Experiment, Mean, Seed};
use serde::Serialize;

pub use items::Transfers;

use super::coverage::{Coverage, Covered};
use crate::Error;
use crate::schemes::WideBloom;
use formula::RateAt;
use items::BlockItems;
use merging::{Means, Merged, Merger};

/// The multiples of the input's traffic that are always shown. Our choice.
const TRAFFIC: [u64; 6] = [1, 2, 4, 8, 16, 32];

/// What `successors what-if` changes about today's bloom.
#[derive(Clone)]
pub struct Settings {
    /// The shape to show beside today's.
    pub other_bloom: WideBloom,
    /// Multiples to show beside the usual ones.
    pub traffic: Vec<u64>,
    /// The ETH transfers to assume in a block that is given without its transactions. The default
    /// is our own round figure.
    pub transfers: u64,
    /// The false-positive rate to find a size for.
    pub target: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { other_bloom: WideBloom::default(), traffic: Vec::new(), transfers: 80, target: 0.01 }
    }
}

/// The result of `successors what-if`.
#[derive(Debug, Serialize)]
pub struct WhatIf {
    pub origin: Origin,
    pub seed: Seed,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The blocks that make whole groups for the longest merge, on which every row is measured.
    pub merged_blocks: u64,
    pub other_bloom: WideBloom,
    pub target_fp: f64,
    pub transfers: Transfers,
    /// Without EIP-7708's logs, and with them.
    pub answers: Vec<Answer>,
    pub rows: Vec<Row>,
}

/// The traffic at which today's bloom errs half the time, in one scenario.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// Whether each ETH transfer has a log.
    pub eip_7708: bool,
    /// Distinct items grow as traffic to this power. `None` without consecutive blocks.
    pub growth_exponent: Option<f64>,
    /// The traffic at which today's bloom errs half the time: 1 if it does already. `None` if no
    /// row reaches that.
    pub half_wrong_at: Option<f64>,
    /// Whether that lies past the rows that were measured.
    pub projected: bool,
}

/// The blooms at one level of traffic, in one scenario.
#[derive(Debug, Serialize)]
pub struct Row {
    pub eip_7708: bool,
    /// The traffic, as a multiple of the input's.
    pub traffic: u64,
    /// Whether the row is projected, not measured. If so, the items were scaled up, the rates are
    /// the formula's, and the means have no samples.
    pub projected: bool,
    pub distinct_items: Mean,
    /// The rate of today's bloom, from the fill of real blooms.
    pub fp_today: Mean,
    /// The rate of the other bloom, likewise.
    pub fp_other: Mean,
    /// By the formula, the smallest fixed bloom whose mean rate meets the target.
    pub bytes_for_target: u64,
    /// That bloom's number of hashes.
    pub hashes_for_target: u64,
    /// The smallest that meets the target with today's three hashes.
    pub bytes_with_three_hashes: u64,
}

pub fn run(blocks: &dyn Blocks, settings: Settings, seed: Seed) -> Result<WhatIf, Error> {
    let experiment = RebuildBlooms::new(settings, blocks.origin(), seed)?;
    filterlab_experiment::run(blocks, experiment)?.ok_or(Error::NoLogs)
}

/// The experiment behind `successors what-if`.
pub(crate) struct RebuildBlooms {
    /// Its `traffic` holds every multiple to show, ascending.
    settings: Settings,
    /// The multiples that are measured, which are the powers of two. Groups of any other size would
    /// leave out some blocks that the other rows are of.
    doublings: Vec<u64>,
    origin: Origin,
    seed: Seed,
}

impl RebuildBlooms {
    pub(crate) fn new(mut settings: Settings, origin: Origin, seed: Seed) -> Result<Self, Error> {
        settings.other_bloom.check_limits()?;
        Error::check_limit(settings.transfers, 10_000, "--transfers")?;
        Error::check_limit(settings.traffic.len() as u64, 16, "values of --traffic")?;
        Error::check_limit((1.0 / settings.target) as u64, 1_000_000_000, "for 1 / --fp-rate")?;
        settings.traffic.extend(TRAFFIC);
        settings.traffic.sort_unstable();
        settings.traffic.dedup();
        Error::check_limit(settings.traffic[settings.traffic.len() - 1], 1_000, "for --traffic")?;
        let doublings = settings.traffic.iter().copied().filter(|n| n.is_power_of_two()).collect();
        Ok(Self { settings, doublings, origin, seed })
    }

    /// The answer and the rows of one scenario. `measured` has the figures for as many of the
    /// doublings as could be merged.
    fn scenario(&self, eip_7708: bool, measured: &[&Merged]) -> Option<(Answer, Vec<Row>)> {
        let Settings { traffic, other_bloom, target, .. } = &self.settings;
        let (first, last) = (measured.first()?, measured.last()?);
        let (reach, most) = (self.doublings[measured.len() - 1] as f64, last.items.mean()?.mean);
        let growth = (most / first.items.mean()?.mean).ln() / reach.ln();
        let growth_exponent = growth.is_finite().then_some(growth);
        let row = |&traffic: &u64| {
            // The busiest that was measured, and is no busier than this.
            let at = (traffic.ilog2() as usize).min(measured.len() - 1);
            let (merged, times) = (measured[at], traffic as f64 / self.doublings[at] as f64);
            let projected = traffic != self.doublings[at];
            let (loads, Means { distinct_items, fp_today, fp_other }) = match projected {
                false => (merged.loads.scaled(1.0), merged.means()?),
                true => {
                    let scale = times.powf(growth_exponent?);
                    let loads = merged.loads.scaled(scale);
                    let [today, other] = [WideBloom::TODAY, *other_bloom].map(|of| loads.rate(of));
                    let derived = |mean| Mean { mean, samples: 0, low: None, high: None };
                    let means = Means {
                        distinct_items: derived(merged.items.mean()?.mean * scale),
                        fp_today: derived(today),
                        fp_other: derived(other),
                    };
                    (loads, means)
                }
            };
            let smallest = loads.smallest(*target);
            Some(Row {
                eip_7708,
                traffic,
                projected,
                distinct_items,
                fp_today,
                fp_other,
                bytes_for_target: smallest.bytes,
                hashes_for_target: smallest.hashes,
                bytes_with_three_hashes: loads.bytes_for(*target, WideBloom::TODAY.hashes),
            })
        };
        let rows: Vec<_> = traffic.iter().filter_map(row).collect();
        // A row that was asked for between the usual ones does not move the answer.
        let usual = rows.iter().filter(|row| row.traffic.is_power_of_two() || row.traffic > 32);
        let rates: Vec<_> = usual
            .map(|row| RateAt { traffic: row.traffic as f64, rate: row.fp_today.mean })
            .collect();
        let half_wrong_at = formula::traffic_at_half(&rates);
        let projected = half_wrong_at.is_some_and(|traffic| traffic > reach);
        Some((Answer { eip_7708, growth_exponent, half_wrong_at, projected }, rows))
    }
}

/// What [`RebuildBlooms`] keeps of the blocks so far.
#[derive(Default)]
pub(crate) struct Totals {
    coverage: Coverage,
    merger: Merger,
    transfers: Transfers,
}

impl Experiment for RebuildBlooms {
    type Block = Block;
    type Row = Covered<BlockItems>;
    type Totals = Totals;
    /// `None` if no block has its logs.
    type Summary = Option<WhatIf>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let items =
            block.has_logs().then(|| BlockItems::of(block, self.settings.transfers, self.seed));
        Ok(Covered { coverage: Coverage::of(block), logs: items })
    }

    fn add(&self, totals: &mut Totals, block: &mut Self::Row) -> Result<(), Error> {
        totals.coverage.add(&block.coverage);
        if let Some(items) = block.logs.take() {
            totals.transfers.add(&items);
            totals.merger.add(items, &self.doublings, self.settings.other_bloom);
        }
        Ok(())
    }

    fn finish(self, totals: Totals) -> Result<Self::Summary, Error> {
        let Totals { coverage, merger, transfers } = totals;
        let Settings { other_bloom, target, transfers: assumed_a_block, .. } = &self.settings;
        let Some(reach) = merger.finish(&self.doublings, *other_bloom) else { return Ok(None) };
        let scenarios = [false, true].into_iter().filter_map(|eip_7708| {
            let measured = reach.merged.iter().map(|both| both.get(eip_7708));
            self.scenario(eip_7708, &Vec::from_iter(measured))
        });
        let (answers, rows): (_, Vec<_>) = scenarios.unzip();
        Ok(Some(WhatIf {
            origin: self.origin,
            seed: self.seed,
            coverage,
            merged_blocks: reach.blocks,
            other_bloom: *other_bloom,
            target_fp: *target,
            transfers: Transfers { assumed_a_block: *assumed_a_block, ..transfers },
            answers,
            rows: rows.into_iter().flatten().collect(),
        }))
    }
}
