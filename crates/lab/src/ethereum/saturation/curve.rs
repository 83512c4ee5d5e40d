//! Real blooms filled with ever more distinct items, beside the formula.

use filterlab_experiment::{Rate, Seed, random_bytes};
use filterlab_logs_bloom::{Address, Bloom};
use filterlab_sketch::sizing;
use rayon::prelude::*;
use serde::Serialize;

use super::row::{BITS, HASHES, probe};
use crate::Error;
use crate::measure::ProbedFilter;
use crate::schemes::{self, SchemePoint};

/// One bloom strays from the formula by a percentage point or two, so we fill several.
const BLOOMS: u64 = 16;
/// The numbers of distinct items to stop at. We chose them to run from an empty bloom to a nearly
/// full one.
const ITEMS: [u64; 16] =
    [0, 50, 100, 200, 300, 400, 500, 750, 1_000, 1_250, 1_500, 2_000, 2_500, 3_000, 4_000, 5_000];

/// logsBloom's false-positive rate as generated items fill it, as a result of its own.
#[derive(Debug, Serialize)]
pub struct Curve {
    pub seed: Seed,
    #[serde(flatten)]
    pub points: Points,
}

/// The points of a [`Curve`], which a result on real blocks can carry too.
#[derive(Debug, Serialize)]
pub struct Points {
    /// How many blooms were filled.
    pub blooms: u64,
    pub sweep: Vec<Point>,
    /// Every scheme at the same numbers of items.
    pub schemes: Vec<SchemePoint>,
}

/// The blooms when each holds one number of distinct items.
#[derive(Debug, Serialize)]
pub struct Point {
    pub distinct_items: u64,
    /// The share of the bits that are set, as a mean over the blooms.
    pub fill: f64,
    /// The share that the formula expects, `1 - e^(-3n/2048)`.
    pub expected_fill: f64,
    /// The cube of `expected_fill`.
    pub predicted_fp: f64,
    pub fp_measured: Option<Rate>,
}

/// Fills the blooms, and tests each with `probes` random addresses at every step.
pub fn run(probes: u32, seed: Seed) -> Result<Curve, Error> {
    let fill = |index| fill_one(probes, seed.derive("saturation sweep", index));
    let blooms: Vec<Vec<ProbedFilter>> = (0..BLOOMS).into_par_iter().map(fill).collect();
    let point = |(step, items): (usize, u64)| Point {
        distinct_items: items,
        fill: blooms.iter().map(|bloom| bloom[step].fill).sum::<f64>() / BLOOMS as f64,
        expected_fill: sizing::expected_fill(items, BITS, HASHES),
        predicted_fp: sizing::predicted_fp(items, BITS, HASHES),
        fp_measured: Rate::across(blooms.iter().map(|bloom| bloom[step].false_positives)),
    };
    let sweep = ITEMS.into_iter().enumerate().map(point).collect();
    Ok(Curve {
        seed,
        points: Points { blooms: BLOOMS, sweep, schemes: schemes::sweep(&ITEMS[1..], seed)? },
    })
}

/// Fills one bloom, and returns its state at each of [`ITEMS`].
fn fill_one(probes: u32, seed: Seed) -> Vec<ProbedFilter> {
    let (mut generator, mut members) = (seed.generator(), Vec::<Address>::new());
    let step = |items: u64| {
        members.resize_with(items as usize, || random_bytes(&mut generator));
        let bloom: Bloom = members.iter().collect();
        ProbedFilter { fill: bloom.fill(), false_positives: probe(&bloom, probes, &mut generator) }
    };
    ITEMS.map(step).into()
}
