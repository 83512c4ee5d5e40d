//! A summary of any number of blooms in bounded memory, for `compare` and the report's charts.

use std::collections::BTreeMap;

use filterlab_chain::ethereum::Block;
use filterlab_experiment::{Experiment, Histogram, Seed};

use super::row::BlockSaturation;
use super::summary::{Summary, Totals, fill};
use super::{MeasureBlooms, PROBES, Settings};
use crate::Error;

/// The most marks that a chart of blocks gets. We chose it so that a page on any input stays small.
const MARKS: usize = 600;
/// The most runs of blocks that are kept to choose those marks from. Our choice, several times
/// [`MARKS`] so that the marks can be spread evenly.
const RUNS: usize = 4_096;

/// What `compare` and `report` know of the input's blooms.
#[derive(Debug)]
pub struct Overview {
    /// All the Ethereum blocks, with or without a bloom.
    pub blocks: u64,
    pub summary: Summary,
    /// An even sample of the blocks whose logs are known.
    pub plotted: Vec<BlockSaturation>,
    /// The blocks whose heights are known, in runs.
    pub fill_over_time: Vec<FillSpan>,
    /// A block of median fill.
    pub typical: BlockSaturation,
}

/// The fill of the blooms in a run of blocks. A run is a single block unless there are too many to
/// plot.
#[derive(Debug)]
pub struct FillSpan {
    pub first_height: u64,
    pub blocks: u64,
    pub median: f64,
    /// The 5th percentile.
    pub p5: f64,
    /// The 95th percentile.
    pub p95: f64,
}

/// The experiment that makes an [`Overview`]. It measures as `saturation` does by default, so that
/// the two give the same figures.
pub(crate) struct SurveyBlooms(MeasureBlooms);

/// What [`SurveyBlooms`] keeps of the blocks so far.
#[derive(Default)]
pub(crate) struct OverviewTotals {
    blocks: u64,
    totals: Totals,
    plotted: Halving<BlockSaturation>,
    spans: Halving<BlockRun>,
    bits_set: Histogram,
    /// For each number of bits set, the first block that had it. The typical block is one of these.
    first_with_bits: BTreeMap<u64, BlockSaturation>,
}

/// Blocks that followed each other in the input, and how many bits their blooms have set.
#[derive(Default)]
struct BlockRun {
    first_height: u64,
    bits_set: Histogram,
}

impl SurveyBlooms {
    pub(crate) fn new(seed: Seed) -> Self {
        Self(MeasureBlooms::new(Settings { probes: PROBES, chain: None, seed }))
    }
}

impl Experiment for SurveyBlooms {
    type Block = Block;
    type Row = BlockSaturation;
    type Totals = OverviewTotals;
    /// `None` if no block has a bloom or logs.
    type Summary = Option<Overview>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<BlockSaturation, Error> {
        self.0.measure(block)
    }

    fn add(&self, kept: &mut OverviewTotals, row: &mut BlockSaturation) -> Result<(), Error> {
        kept.blocks += 1;
        kept.totals.add(row);
        let Some(bits) = row.bits_set else { return Ok(()) };
        kept.bits_set.extend([bits]);
        kept.first_with_bits.entry(bits).or_insert_with(|| row.clone());
        if row.distinct_items.is_some() {
            kept.plotted.push(row.clone(), |_, _| {});
        }
        if let Some(height) = row.id.number {
            let mut span = BlockRun { first_height: height, bits_set: Histogram::default() };
            span.bits_set.extend([bits]);
            kept.spans.push(span, |span, later| span.bits_set.merge(&later.bits_set));
        }
        Ok(())
    }

    fn finish(self, mut kept: OverviewTotals) -> Result<Self::Summary, Error> {
        let span = |runs: &[BlockRun]| {
            let mut bits = Histogram::default();
            runs.iter().for_each(|run| bits.merge(&run.bits_set));
            let [p5, median, p95] = [0.05, 0.5, 0.95].map(|share| bits.quantile(share, fill));
            Some(FillSpan {
                first_height: runs[0].first_height,
                blocks: bits.samples(),
                median: median?,
                p5: p5?,
                p95: p95?,
            })
        };
        let median = kept.bits_set.nth(kept.bits_set.samples() / 2);
        let typical = median.and_then(|bits| kept.first_with_bits.remove(&bits));
        Ok(kept.totals.summary(self.0.pool.addresses()).zip(typical).map(|(summary, typical)| {
            Overview {
                blocks: kept.blocks,
                summary,
                plotted: kept.plotted.groups(MARKS).map(|group| group[0].clone()).collect(),
                fill_over_time: kept.spans.groups(MARKS / 3).filter_map(span).collect(),
                typical,
            }
        }))
    }
}

/// A sequence of any length, held as at most [`RUNS`] equal runs. When there would be more, each
/// two runs are merged into one.
#[derive(Default)]
struct Halving<T> {
    runs: Vec<T>,
    seen: usize,
    halvings: u32,
}

impl<T> Halving<T> {
    /// Splits the runs into at most `most` equal groups.
    fn groups(&self, most: usize) -> impl Iterator<Item = &[T]> {
        self.runs.chunks(self.runs.len().div_ceil(most).max(1))
    }

    fn push(&mut self, item: T, merge: fn(&mut T, &T)) {
        if self.seen == RUNS << self.halvings {
            let mut all = std::mem::take(&mut self.runs).into_iter();
            while let Some(mut run) = all.next() {
                all.next().inspect(|later| merge(&mut run, later));
                self.runs.push(run);
            }
            self.halvings += 1;
        }
        match self.runs.last_mut() {
            Some(run) if !self.seen.is_multiple_of(1 << self.halvings) => merge(run, &item),
            _ => self.runs.push(item),
        }
        self.seen += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_keeps_equal_runs_of_everything() {
        let mut runs = Halving::default();
        (0..20_000).for_each(|at| runs.push((at, 1), |run, later| run.1 += later.1));
        assert!(runs.runs.into_iter().eq((0..20_000).step_by(8).map(|first| (first, 8))));
    }
}
