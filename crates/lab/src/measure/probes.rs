//! Counting false positives with items that a filter never saw.

use filterlab_chain::Observer;
use filterlab_sketch::Key;
use rayon::prelude::*;

use super::items::Population;
use super::{Error, limits};
use filterlab_experiment::Tally;

/// The items between two reports of progress. Our choice, large enough that reporting costs little.
const CHUNK: u64 = 1 << 14;
/// The false positives that a default run aims to see. We chose enough to give a rate to about 1.4%
/// of itself, at 95% confidence.
const WANTED_HITS: f64 = 20_000.0;
/// The fewest probes of a default run. This and the most are our choice, to keep a run quick.
const FEWEST: f64 = 1e6;
const MOST: f64 = 1e7;

/// The number of probes to make: those asked for, or else a round number that suits the predicted
/// `rate`.
pub(super) fn budget(asked: Option<u64>, rate: f64) -> Result<u64, Error> {
    let probes =
        asked.unwrap_or((WANTED_HITS / rate).clamp(FEWEST, MOST) as u64 / 100_000 * 100_000);
    limits::check("--probes", probes, "probes", limits::STREAMED)?;
    Ok(probes.max(1))
}

/// Puts the same `probes` strangers to each filter, hashing each of them once.
pub(super) fn false_positives<Filter: Sync>(
    filters: &[Filter],
    contains: impl Fn(&Filter, Key) -> bool + Sync,
    (population, probes): (Population, u64),
    observer: &dyn Observer,
) -> Vec<Tally> {
    let chunk = |number: u64| -> Vec<Tally> {
        let indices = number * CHUNK..probes.min((number + 1) * CHUNK);
        let keys: Vec<Key> = indices.map(|index| population.stranger(index)).collect();
        observer.advance(keys.len() as u64);
        filters
            .iter()
            .map(|filter| keys.iter().map(|&key| contains(filter, key)).collect())
            .collect()
    };
    (0..probes.div_ceil(CHUNK)).into_par_iter().panic_fuse().map(chunk).reduce(
        || vec![Tally::default(); filters.len()],
        |left, right| left.into_iter().zip(right).map(|(left, right)| left + right).collect(),
    )
}

/// The indices, reported as progress as they are taken.
pub(super) fn observed(
    indices: std::ops::Range<u64>,
    observer: &dyn Observer,
) -> impl Iterator<Item = u64> {
    let (start, end) = (indices.start, indices.end);
    indices.inspect(move |index| {
        if (index - start).is_multiple_of(CHUNK) {
            observer.advance(CHUNK.min(end - index));
        }
    })
}
