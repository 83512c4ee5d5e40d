//! Real blooms filled with ever more distinct items, beside the formula.

use filterlab_logs_bloom::Bloom;
use filterlab_sketch::sizing;
use rayon::prelude::*;
use serde::Serialize;

use super::{BITS, HASHES, Settings, probe, random_address};
use crate::{Rate, Seed, Tally};

/// One bloom strays from the formula by a point or two, so several are filled.
const BLOOMS: u64 = 16;
const ITEMS: [u64; 16] =
    [0, 50, 100, 200, 300, 400, 500, 750, 1_000, 1_250, 1_500, 2_000, 2_500, 3_000, 4_000, 5_000];

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    pub seed: Seed,
    pub blooms: u64,
    pub sweep: Vec<Point>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Point {
    pub distinct_items: u64,
    /// The mean of the blooms.
    pub fill: f64,
    pub expected_fill: f64,
    pub predicted_fp: f64,
    pub fp_measured: Option<Rate>,
}

pub fn run(settings: &Settings, seed: Seed) -> Sweep {
    let fill = |index| fill_one(settings, seed.derive("saturation sweep", index));
    let blooms: Vec<Vec<(f64, Tally)>> = (0..BLOOMS).into_par_iter().map(fill).collect();
    let point = |(step, items): (usize, u64)| Point {
        distinct_items: items,
        fill: blooms.iter().map(|bloom| bloom[step].0).sum::<f64>() / BLOOMS as f64,
        expected_fill: sizing::expected_fill(items, BITS, HASHES),
        predicted_fp: sizing::predicted_fp(items, BITS, HASHES),
        fp_measured: Rate::across(blooms.iter().map(|bloom| bloom[step].1)),
    };
    Sweep { seed, blooms: BLOOMS, sweep: ITEMS.into_iter().enumerate().map(point).collect() }
}

/// The fill and the false positives at each step.
fn fill_one(settings: &Settings, seed: Seed) -> Vec<(f64, Tally)> {
    let (mut generator, mut members) = (seed.generator(), Vec::new());
    let step = |items: u64| {
        members.resize_with(items as usize, || random_address(&mut generator));
        members.sort_unstable();
        let bloom: Bloom = members.iter().collect();
        (bloom.fill(), probe(&bloom, &members, settings.probes, &mut generator))
    };
    ITEMS.map(step).into()
}
