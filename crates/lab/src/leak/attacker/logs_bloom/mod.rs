//! A server that knows every logsBloom, and sees which blocks' logs a client fetches.
//!
//! # The model
//!
//! A bloom *admits* an item if it has the item's three bits, and an item's *maybes* are the blocks
//! that admit it. The client fetches just the maybes of the contracts that it watches. The server
//! can work out the maybes of any candidate, and a candidate *fits* if no block contradicts it:
//!
//! ```text
//! the client watches one contract:   maybes(candidate) = fetches
//! the client watches a list:         maybes(candidate) is a subset of the fetches
//! ```
//!
//! If `n` candidates fit and the client watches one, each has the score `1 / n`. For a list, each
//! fetch must have a cause among those that fit. A candidate that alone explains a fetch scores 1,
//! and [`lists`] scores the rest. [`rivals`] finds the moment at which one query is left alone.
//! These methods are our own.
//!
//! Two rules apply on top of that. If the client pads its list, every score is multiplied by the share
//! of the list that it really wants. And if some fetch has no cause among the candidates, the model does
//! not hold, and every score is 0. So this attacker says nothing about a client that adds decoy fetches.

mod candidates;
mod generated;
mod lists;
mod rivals;

use std::ops::Range;

use filterlab_experiment::Seed;
use serde::Serialize;

pub(in crate::leak) use generated::GeneratedCandidates;
pub(in crate::leak) use rivals::Rivals;

use crate::leak::client::WatchList;
use crate::leak::world::{Bits, BloomPlanes, count};

/// How many contracts the server takes the client to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Watching {
    /// One, so a candidate's maybes must be exactly the fetches.
    One,
    /// Several, so a candidate's maybes need only lie within the fetches.
    List,
}

/// A server that has watched one client. It holds all that the logsBloom attacker is given.
pub(in crate::leak) struct Server<'a> {
    pub(in crate::leak) planes: &'a BloomPlanes,
    /// The blocks that the client fetched, as one bit for each.
    pub(in crate::leak) fetched: &'a [u64],
    pub(in crate::leak) watching: Watching,
}

/// How far some candidates account for a client's fetches.
pub(in crate::leak) struct Explanation {
    /// The number of fetches that none of them would have caused.
    pub(in crate::leak) unexplained: u64,
    /// For each candidate, whether some fetch has no other cause among them.
    pub(in crate::leak) needed: Vec<bool>,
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
                let maybes = BloomPlanes::admitted(word, bits(candidate));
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

    /// Works out which fetches of the first `blocks` the `fitting` candidates explain.
    pub(in crate::leak) fn explain(&self, fitting: &[Bits], blocks: usize) -> Explanation {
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
        Explanation {
            unexplained: count(unexplained),
            needed: fitting.iter().map(is_needed).collect(),
        }
    }

    /// For each candidate that fits the first `blocks`, a score for its being one that the client wants. The server is
    /// told how long the list is, and nothing in the fetches tells a wanted entry from padding.
    pub(in crate::leak) fn scores(
        &self,
        fitting: &[Bits],
        blocks: usize,
        list: WatchList,
        seed: Seed,
    ) -> Vec<f64> {
        let listed = self.scores_for_being_listed(fitting, blocks, list.padded_to, seed);
        listed
            .into_iter()
            .map(|score| score * list.watched as f64 / list.padded_to as f64)
            .collect()
    }

    /// For each candidate that fits the first `blocks`, a score for its being one of the `listed`
    /// that the client watches. It assumes that those are among the candidates.
    fn scores_for_being_listed(
        &self,
        fitting: &[Bits],
        blocks: usize,
        listed: u64,
        seed: Seed,
    ) -> Vec<f64> {
        let prior = (listed as f64 / fitting.len() as f64).min(1.0);
        let Explanation { unexplained, needed } = self.explain(fitting, blocks);
        let certain = needed.iter().filter(|&&needed| needed).count() as u64;
        if unexplained > 0 || certain > listed {
            return vec![0.0; fitting.len()];
        }
        if certain == listed {
            return needed.into_iter().map(f64::from).collect();
        }
        if self.watching == Watching::One || prior == 1.0 {
            return vec![prior; fitting.len()];
        }
        let scores =
            lists::scores(self.planes, self.fetched, fitting, blocks, listed as usize, seed);
        scores
            .into_iter()
            .zip(needed)
            .map(|(score, needed)| if needed { 1.0 } else { score })
            .collect()
    }
}

/// The numbers of the blocks in a set, as far as they are below `end`.
fn positions(words: impl Iterator<Item = u64>, end: usize) -> impl Iterator<Item = usize> {
    let of_word = |(at, word): (usize, u64)| {
        let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rest.take_while(|&rest| rest != 0).map(move |rest| at * 64 + rest.trailing_zeros() as usize)
    };
    words.take(end.div_ceil(64)).enumerate().flat_map(of_word).take_while(move |&at| at < end)
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::random_bytes;
    use filterlab_logs_bloom::{Bloom, ItemBits};

    use super::*;

    #[test]
    fn a_candidate_fits_until_a_plain_test_of_each_bloom_contradicts_it() {
        let generator = &mut Seed::DEFAULT.generator();
        let blooms: Vec<_> = (0..150).map(|_| Bloom::from_bytes(random_bytes(generator))).collect();
        let planes = BloomPlanes::of(blooms.iter());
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
