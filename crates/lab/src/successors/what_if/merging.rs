//! Merges consecutive blocks into busier ones, and rebuilds their blooms.
//!
//! Rows can be compared only if they are of the same blocks, and a short run of blocks cannot be
//! merged far. For example, a run of 10 blocks has 10 that can be merged in pairs, but only 8 that
//! can be merged in fours or eights.
//!
//! So the figures are kept apart for each *reach*, which is the largest group: 1, 2, 4 and so on. A
//! reach counts only the blocks that make whole groups of its size. One reach is chosen at the end.

use filterlab_experiment::{Mean, RunningMean};
use rayon::prelude::*;

use super::formula::Loads;
use super::items::BlockItems;
use crate::schemes::WideBloom;

/// A longer run of blocks is cut here. Our choice, which bounds the blocks that are held.
const LONGEST_RUN: usize = 64;

/// Gathers runs of consecutive blocks, and merges each run in groups of every size.
#[derive(Default)]
pub(crate) struct Merger {
    /// The consecutive blocks that have not been merged yet.
    run: Vec<BlockItems>,
    /// One for each largest group: 1, 2, 4 and so on.
    reaches: Vec<Reach>,
}

/// The figures for the blocks that make whole groups of one size.
#[derive(Default)]
pub(super) struct Reach {
    pub(super) blocks: u64,
    /// One for each size of group, from 1 up to its own.
    pub(super) merged: Vec<Scenarios<Merged>>,
}

/// One value without EIP-7708's logs, and one with them.
#[derive(Default)]
pub(super) struct Scenarios<T> {
    without_eip_7708: T,
    with_eip_7708: T,
}

impl<T> Scenarios<T> {
    pub(super) fn get(&self, eip_7708: bool) -> &T {
        if eip_7708 { &self.with_eip_7708 } else { &self.without_eip_7708 }
    }
}

/// The figures for all the groups of one size, each merged into one block.
#[derive(Default)]
pub(super) struct Merged {
    /// The distinct items in a merged block.
    pub(super) items: RunningMean,
    pub(super) loads: Loads,
    fp_today: RunningMean,
    fp_other: RunningMean,
}

/// The means over merged blocks: their items, and the rates of today's bloom and of the other.
pub(super) struct Means {
    pub(super) distinct_items: Mean,
    pub(super) fp_today: Mean,
    pub(super) fp_other: Mean,
}

/// The figures of one merged block.
#[derive(Clone, Copy)]
struct Sample {
    items: u64,
    fp_today: f64,
    fp_other: f64,
}

impl Merged {
    fn add(&mut self, sample: Sample) {
        self.items.add_count(sample.items);
        self.loads.add(sample.items);
        self.fp_today.extend([sample.fp_today]);
        self.fp_other.extend([sample.fp_other]);
    }

    pub(super) fn means(&self) -> Option<Means> {
        let rate = |of: &RunningMean| {
            of.mean().map(|mean| Mean { high: mean.high.map(|high| high.min(1.0)), ..mean })
        };
        Some(Means {
            distinct_items: self.items.mean()?,
            fp_today: rate(&self.fp_today)?,
            fp_other: rate(&self.fp_other)?,
        })
    }
}

impl Merger {
    /// `multiples` are 1, 2, 4 and so on.
    pub(super) fn add(&mut self, block: BlockItems, multiples: &[u64], other: WideBloom) {
        let is_broken = self.run.last().is_some_and(|last| !block.link.follows(&last.link));
        if is_broken || self.run.len() == LONGEST_RUN {
            self.end_run(multiples, other);
        }
        self.run.push(block);
    }

    /// Chooses the reach to report. `None` if there were no blocks.
    ///
    /// It is the longest that keeps nine tenths of the blocks that can be paired. If under a third
    /// of all blocks can be paired, nothing is merged. Both shares are our choice, so that the rows
    /// stand for most of the input.
    pub(super) fn finish(mut self, multiples: &[u64], other: WideBloom) -> Option<Reach> {
        self.end_run(multiples, other);
        let all = self.reaches.first()?.blocks;
        let paired =
            self.reaches.get(1).map(|pairs| pairs.blocks).filter(|&pairs| 3 * pairs >= all);
        let enough = paired.map_or(all, |paired| (9 * paired).div_ceil(10));
        self.reaches.into_iter().rfind(|reach| reach.blocks >= enough)
    }

    fn end_run(&mut self, multiples: &[u64], other: WideBloom) {
        let run = std::mem::take(&mut self.run);
        let multiples = &multiples[..multiples.partition_point(|&size| size <= run.len() as u64)];
        let groups = |&size: &u64| -> Vec<_> {
            run.chunks_exact(size as usize).map(|group| rebuild(group, other)).collect()
        };
        let samples: Vec<_> = multiples.par_iter().map(groups).collect();
        self.reaches.resize_with(self.reaches.len().max(multiples.len()), Reach::default);
        for (at, (reach, &longest)) in self.reaches.iter_mut().zip(multiples).enumerate() {
            let blocks = run.len() as u64 / longest * longest;
            reach.blocks += blocks;
            reach.merged.resize_with(at + 1, Default::default);
            for ((merged, samples), size) in reach.merged.iter_mut().zip(&samples).zip(multiples) {
                for both in &samples[..(blocks / size) as usize] {
                    merged.without_eip_7708.add(both.without_eip_7708);
                    merged.with_eip_7708.add(both.with_eip_7708);
                }
            }
        }
    }
}

/// Merges a group into one block, and builds today's bloom and the other from its items.
fn rebuild(group: &[BlockItems], other: WideBloom) -> Scenarios<Sample> {
    let mut all: Vec<&[u8; 32]> = group.iter().flat_map(|block| &block.of_logs).collect();
    let [without_eip_7708, with_eip_7708] = [false, true].map(|eip_7708| {
        all.extend(group.iter().filter(|_| eip_7708).flat_map(|block| &block.of_transfers));
        all.sort();
        all.dedup();
        let [fp_today, fp_other] =
            [WideBloom::TODAY, other].map(|bloom| bloom.rate_with(all.iter().copied()));
        Sample { items: all.len() as u64, fp_today, fp_other }
    });
    Scenarios { without_eip_7708, with_eip_7708 }
}
