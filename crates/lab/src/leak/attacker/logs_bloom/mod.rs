//! A server that sees whose logs a header client fetches, and knows every bloom.
//!
//! The client fetches just the blocks whose bloom admits a contract that it watches, and the server can work
//! out that pattern of maybes for any candidate. A candidate *fits* if no block contradicts it.
//!
//! If `n` candidates fit and the client watches one, each has the score `1 / n`. For a list, each fetch must have
//! a cause among those that fit, and [`noisy_or`](super::noisy_or) finds those that the fetches call for.

mod candidates;

use std::ops::Range;

use serde::Serialize;

use super::noisy_or::Network;
use crate::leak::client::WatchList;
use crate::leak::world::{Bits, Planes, count};

/// Pairs of a candidate and a fetch that are weighed, for the sake of time.
const MOST_LINKS: usize = 300_000;
/// Candidates from which the most telling fetches are judged.
const SAMPLE: usize = 2_000;

/// What the server assumes of the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Watching {
    /// A candidate's maybes must be the fetches.
    One,
    /// They need only lie within them.
    List,
}

/// The blocks that one client has fetched, set against the blooms.
pub(in crate::leak) struct Server<'a> {
    pub(in crate::leak) planes: &'a Planes,
    pub(in crate::leak) fetched: &'a [u64],
    pub(in crate::leak) watching: Watching,
}

impl Server<'_> {
    /// Drops the candidates that any of `blocks` contradicts.
    pub(in crate::leak) fn keep_fitting<T: Copy>(
        &self,
        candidates: &mut Vec<T>,
        bits: impl Fn(T) -> Bits,
        blocks: Range<usize>,
    ) {
        let must_admit_fetches = if self.watching == Watching::One { u64::MAX } else { 0 };
        for at in blocks.start / 64..blocks.end.div_ceil(64) {
            let within = u64::MAX >> (64 * (at + 1)).saturating_sub(blocks.end);
            let (word, fetched, mut kept) = (&self.planes.words[at], self.fetched[at], 0);
            // Without a branch, as half may pass and nothing could predict which.
            for next in 0..candidates.len() {
                let candidate = candidates[next];
                let maybes = Planes::admitted(word, bits(candidate));
                candidates[kept] = candidate;
                kept +=
                    usize::from((maybes ^ fetched) & (maybes | must_admit_fetches) & within == 0);
            }
            candidates.truncate(kept);
            if kept == 0 {
                return;
            }
        }
    }

    /// Within the first `blocks`: the fetches that none of `fitting` explains, and for each of
    /// them whether it alone explains one.
    pub(in crate::leak) fn explain(&self, fitting: &[Bits], blocks: usize) -> (u64, Vec<bool>) {
        let within = &self.planes.set_of(0..blocks)[..blocks.div_ceil(64)];
        let maybes =
            |bits| self.planes.maybes(bits).zip(within).map(|(maybes, within)| maybes & within);
        let (mut once, mut twice) = (vec![0; within.len()], vec![0; within.len()]);
        for (at, maybes) in fitting.iter().flat_map(|&bits| maybes(bits).enumerate()) {
            twice[at] |= once[at] & maybes;
            once[at] |= maybes;
        }
        let unexplained = (0..within.len()).map(|at| self.fetched[at] & within[at] & !once[at]);
        let is_needed =
            |&bits: &Bits| maybes(bits).zip(&twice).any(|(maybes, twice)| maybes & !twice != 0);
        (count(unexplained), fitting.iter().map(is_needed).collect())
    }

    /// For each candidate that fits the first `blocks`, a score for its being one that the client wants. The server is
    /// told how long the list is, and nothing in the fetches tells a wanted entry from padding.
    pub(in crate::leak) fn scores(
        &self,
        fitting: &[Bits],
        blocks: usize,
        list: WatchList,
    ) -> Vec<f64> {
        let listed = self.scores_for_being_listed(fitting, blocks, list.padded_to);
        listed
            .into_iter()
            .map(|score| score * list.watched as f64 / list.padded_to as f64)
            .collect()
    }

    /// For each candidate that fits the first `blocks`, a score for its being one of the `listed`
    /// that the client watches. It assumes that those are among the candidates.
    fn scores_for_being_listed(&self, fitting: &[Bits], blocks: usize, listed: u64) -> Vec<f64> {
        let prior = (listed as f64 / fitting.len() as f64).min(1.0);
        let (unexplained, needed) = self.explain(fitting, blocks);
        let certain = needed.iter().filter(|&&needed| needed).count() as u64;
        if unexplained > 0 || certain > listed {
            return vec![0.0; fitting.len()];
        }
        if certain == listed {
            return needed.into_iter().map(f64::from).collect();
        }
        let mut scores = vec![prior; fitting.len()];
        if self.watching == Watching::One || prior == 1.0 {
            return scores;
        }
        // Some entry of the list caused each fetch. That says most where few candidates could have.
        let mut admitting = vec![0; blocks];
        let sample = fitting.iter().step_by(fitting.len().div_ceil(SAMPLE));
        sample
            .clone()
            .flat_map(|&bits| positions(self.planes.maybes(bits), blocks))
            .for_each(|at| admitting[at] += 1);
        let (mut rarest_first, mut links) = (Vec::from_iter(0..blocks), 0);
        rarest_first.sort_by_key(|&at| admitting[at]);
        let telling = self.planes.set_of(rarest_first.into_iter().take_while(|&at| {
            links += admitting[at] * fitting.len().div_ceil(SAMPLE);
            links <= MOST_LINKS
        }));
        let mut network = Network::new(blocks, f64::EPSILON.sqrt());
        for &bits in fitting {
            let maybes = self
                .planes
                .maybes(bits)
                .zip(&telling[..blocks.div_ceil(64)])
                .map(|(maybes, telling)| maybes & telling);
            network
                .add_cause(&Vec::from_iter(positions(maybes, blocks).map(|at| at as u32)), prior);
        }
        let odds = vec![prior / (1.0 - prior); fitting.len()];
        network.settle(&odds, &mut scores);
        // Candidates that are much alike can all look likely, though the list holds only so many.
        let excess =
            (scores.iter().filter(|&&score| score > 0.5).count() as f64 / listed as f64).max(1.0);
        scores
            .iter()
            .zip(needed)
            .map(|(score, needed)| if needed { 1.0 } else { score / excess })
            .collect()
    }
}

/// The blocks of a set, below `end`.
fn positions(words: impl Iterator<Item = u64>, end: usize) -> impl Iterator<Item = usize> {
    let of_word = |(at, word): (usize, u64)| {
        let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rest.take_while(|&rest| rest != 0).map(move |rest| at * 64 + rest.trailing_zeros() as usize)
    };
    words.take(end.div_ceil(64)).enumerate().flat_map(of_word).take_while(move |&at| at < end)
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::{Seed, random_bytes};
    use filterlab_logs_bloom::{Bloom, ItemBits};

    use super::*;

    #[test]
    fn a_candidate_fits_until_a_plain_test_of_each_bloom_contradicts_it() {
        let generator = &mut Seed::DEFAULT.generator();
        let blooms: Vec<_> = (0..150).map(|_| Bloom::from_bytes(random_bytes(generator))).collect();
        let planes = Planes::of(blooms.iter());
        let admits = |block: usize, item: u32| blooms[block].contains(&item.to_le_bytes());
        for (watching, list) in [(Watching::One, 0..1), (Watching::List, 0..25)] {
            let is_fetched = |block| list.clone().any(|item| admits(block, item));
            let fetched = planes.set_of((0..150).filter(|&block| is_fetched(block)));
            let server = Server { planes: &planes, fetched: &fetched, watching };
            let (mut fitting, mut from) = (Vec::from_iter(0..300), 0);
            for to in [3, 20, 64, 65, 150] {
                let contradicts = |block, item| match watching {
                    Watching::One => admits(block, item) != is_fetched(block),
                    Watching::List => admits(block, item) && !is_fetched(block),
                };
                let bits = |item: u32| ItemBits::of(&item.to_le_bytes()).positions();
                server.keep_fitting(&mut fitting, bits, std::mem::replace(&mut from, to)..to);
                let expected =
                    (0..300).filter(|&item| !(0..to).any(|block| contradicts(block, item)));
                assert_eq!(fitting, Vec::from_iter(expected));
            }
        }
    }
}
