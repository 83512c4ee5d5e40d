//! Saturation across blocks: in all, and by year.

use std::collections::BTreeMap;

use filterlab_experiment::{Histogram, Mean, Rate, RunningMean, RunningRate};
use filterlab_sketch::sizing::fp_from_fill;
use serde::Serialize;

use super::row::{BITS, BlockSaturation, HASHES};

/// The figures of [`BlockSaturation`] across blocks. Each mean is over the blocks that have that
/// figure.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// The blocks that have a bloom or logs.
    pub blocks: u64,
    pub blocks_with_logs: u64,
    /// Blocks whose bloom has every bit set.
    pub full_blooms: u64,
    /// Blocks whose logs do not make their header's bloom.
    pub logs_differ_from_header: u64,
    pub logs: Option<Mean>,
    pub items: Option<Mean>,
    pub distinct_items: Option<Mean>,
    pub contracts: Option<Mean>,
    pub download_bytes: Option<Mean>,
    /// Of all logs, the share that could each be dropped without changing a bloom.
    pub share_hidden_by_bloom: Option<f64>,
    pub fill: Mean,
    pub fp_from_fill: Mean,
    pub fp_from_distinct: Option<Mean>,
    pub fp_from_items: Option<Mean>,
    pub fp_measured: Rate,
}

/// One figure for the median block, and for the block at the 95th percentile.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub median: f64,
    pub p95: f64,
}

/// The blocks of one calendar year, in UTC.
#[derive(Debug, Serialize)]
pub struct Year {
    /// `None` gathers the blocks without a timestamp.
    pub year: Option<u64>,
    pub blocks: u64,
    pub logs: Option<Spread>,
    pub distinct_items: Option<Spread>,
    pub fill: Option<Spread>,
    pub fp_from_fill: Option<Spread>,
    pub fp_measured: Option<Rate>,
}

/// What is kept of the blocks so far, to make a [`Summary`] and each [`Year`].
#[derive(Default)]
pub(super) struct Totals {
    full_blooms: u64,
    logs_differ_from_header: u64,
    /// Logs that could each be dropped without changing a bloom.
    hidden: u64,
    logs: RunningMean,
    items: RunningMean,
    distinct_items: RunningMean,
    contracts: RunningMean,
    download_bytes: RunningMean,
    fill: RunningMean,
    fp_from_fill: RunningMean,
    fp_from_distinct: RunningMean,
    fp_from_items: RunningMean,
    fp_measured: RunningRate,
    /// Blocks without a number or a hash all have the same seed, and so test the same addresses. If
    /// there is such a block, this is how many addresses those are.
    probes_in_common: Option<u64>,
    /// Keyed first by whether the year is unknown, so that the unknown year sorts last.
    years: BTreeMap<(bool, Option<u64>), YearTotals>,
}

#[derive(Default)]
struct YearTotals {
    logs: Histogram,
    distinct_items: Histogram,
    bits_set: Histogram,
    fp_measured: RunningRate,
}

impl Totals {
    pub(super) fn add(&mut self, block: &BlockSaturation) {
        let Some(probes) = block.fp_measured.map(|rate| rate.tally()) else { return };
        self.full_blooms += u64::from(block.bits_set == Some(BITS));
        self.logs_differ_from_header += u64::from(block.logs_match_header == Some(false));
        self.hidden += block.logs_hidden_by_bloom.unwrap_or(0);
        self.logs.add_count(block.logs);
        self.items.add_count(block.items);
        self.distinct_items.add_count(block.distinct_items);
        self.contracts.add_count(block.contracts);
        self.download_bytes.add_count(block.download_bytes);
        self.fill.extend(block.fill);
        self.fp_from_fill.extend(block.fp_from_fill);
        self.fp_from_distinct.extend(block.fp_from_distinct);
        self.fp_from_items.extend(block.fp_from_items);
        self.fp_measured.extend([probes]);
        if block.id.number.is_none() && block.id.hash.is_none() {
            self.probes_in_common = Some(probes.trials);
        }
        let year = self.years.entry((block.year.is_none(), block.year)).or_default();
        year.logs.extend(block.logs);
        year.distinct_items.extend(block.distinct_items);
        year.bits_set.extend(block.bits_set);
        year.fp_measured.extend([probes]);
    }

    /// `pool` is the number of addresses from which the blocks drew their probes. Sharing them
    /// widens the measured rate's interval.
    pub(super) fn summary(&self, pool: u64) -> Option<Summary> {
        Some(Summary {
            blocks: self.fill.samples(),
            blocks_with_logs: self.logs.samples(),
            full_blooms: self.full_blooms,
            logs_differ_from_header: self.logs_differ_from_header,
            logs: self.logs.mean(),
            items: self.items.mean(),
            distinct_items: self.distinct_items.mean(),
            contracts: self.contracts.mean(),
            download_bytes: self.download_bytes.mean(),
            share_hidden_by_bloom: (self.logs.sum() > 0.0)
                .then(|| self.hidden as f64 / self.logs.sum()),
            fill: self.fill.mean()?,
            fp_from_fill: self.fp_from_fill.mean()?,
            fp_from_distinct: self.fp_from_distinct.mean(),
            fp_from_items: self.fp_from_items.mean(),
            fp_measured: self.measured(&self.fp_measured, pool)?,
        })
    }

    pub(super) fn years(&self, pool: u64) -> Vec<Year> {
        let spread = |counts: &Histogram, scale: fn(u64) -> f64| {
            Some(Spread {
                median: counts.quantile(0.5, scale)?,
                p95: counts.quantile(0.95, scale)?,
            })
        };
        let year = |(&(_, year), totals): (_, &YearTotals)| Year {
            year,
            blocks: totals.bits_set.samples(),
            logs: spread(&totals.logs, |count| count as f64),
            distinct_items: spread(&totals.distinct_items, |count| count as f64),
            fill: spread(&totals.bits_set, fill),
            fp_from_fill: spread(&totals.bits_set, |bits| fp_from_fill(fill(bits), HASHES)),
            fp_measured: self.measured(&totals.fp_measured, pool),
        };
        self.years.iter().map(year).collect()
    }

    fn measured(&self, blocks: &RunningRate, pool: u64) -> Option<Rate> {
        blocks.rate_sharing(self.probes_in_common.map_or(pool, |common| common.min(pool)))
    }
}

/// The share of a logsBloom that so many bits are.
pub(super) fn fill(bits_set: u64) -> f64 {
    bits_set as f64 / BITS as f64
}
