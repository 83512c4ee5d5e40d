//! Timing a peer and filterlab on the same cases.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};

const FEWEST_ROUNDS: usize = 25;
const LEAST_TIME: Duration = Duration::from_secs(1);

/// Medians over the cases. Times are in nanoseconds for each unit of work.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Outcome {
    pub cases: usize,
    pub peer: f64,
    pub ours: f64,
    pub ratio: f64,
}

/// Takes each side's best thread time on each case.
///
/// A round visits every case, so the branch predictor cannot learn one by heart, and the sides
/// alternate, so a noisy spell hits both.
pub fn race<Case: Clone, Theirs, Ours>(
    cases: &[Case],
    units: impl Fn(&Case) -> usize,
    peer: impl Fn(&Case) -> Theirs,
    ours: impl Fn(&Case) -> Ours,
    equal: impl Fn(Theirs, Ours) -> bool,
) -> Outcome {
    assert!(!cases.is_empty(), "the corpus has no case for this row");
    assert!(cases.iter().all(|case| equal(peer(case), ours(case))), "the outputs differ");
    let mut best = vec![[f64::INFINITY; 2]; cases.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (case, [peer_best, our_best]) in cases.iter().zip(&mut best) {
            let units = units(case) as f64;
            *peer_best = peer_best.min(nanoseconds(case, &peer) / units);
            *our_best = our_best.min(nanoseconds(case, &ours) / units);
        }
        rounds += 1;
    }
    Outcome {
        cases: cases.len(),
        peer: median(best.iter().map(|[peer, _]| *peer)),
        ours: median(best.iter().map(|[_, ours]| *ours)),
        ratio: median(best.iter().map(|[peer, ours]| peer / ours)),
    }
}

fn nanoseconds<Case: Clone, T>(case: &Case, work: impl Fn(&Case) -> T) -> f64 {
    // A fresh copy lies in the cache as a block that was just parsed does, whichever side ran last.
    let case = case.clone();
    let start = ThreadTime::now();
    drop(black_box(work(black_box(&case))));
    start.elapsed().as_nanos() as f64
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
