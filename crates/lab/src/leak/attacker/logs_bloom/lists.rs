//! Which of the candidates that fit are on the client's list? Gibbs sampling over whole lists.
//!
//! A list of `n` entries explains the fetches if every fetched block admits one of them, and all such lists are
//! equally likely. To draw them, the server empties one place of a list at a time, and fills it with a candidate `c`
//! with a chance in proportion to
//!
//! ```text
//! exp(beta * the fetches that c admits and the other entries do not)
//! ```
//!
//! `beta` rises over a fixed number of sweeps, which is simulated annealing, so that few fetches stay unexplained. A candidate's score
//! is the share of the lists drawn after that which hold it. Several walks start apart, so that one which is stuck
//! on a wrong candidate cannot give that a high score.

use std::collections::BTreeSet;

use filterlab_experiment::{Generator, Seed};
use rand::RngExt;

use super::positions;
use crate::leak::world::{Bits, BlockSet, BloomPlanes, count};

/// The independent runs of the sampler. We take three, so that a candidate which only one of them
/// favours scores at most 1/3, and is not named.
const WALKS: u64 = 3;
/// A sweep fills each place of the list once, and `beta` rises over the first so many. We chose
/// this and [`COUNTED_SWEEPS`] for speed: on mainnet's blooms, twice as much work named only four
/// more in a hundred.
const RISING_SWEEPS: u32 = 12;
/// The sweeps after those, whose lists make the scores.
const COUNTED_SWEEPS: u32 = 6;
/// At first, explaining one more fetch makes a candidate `exp(2.5)`, or 12 times, as likely. This
/// and [`LAST_BETA`] are our choice.
const FIRST_BETA: f64 = 2.5;
/// At last, explaining one more fetch outweighs 20,000 other candidates.
const LAST_BETA: f64 = 10.0;
/// So many pairs of a block and a candidate are held, as one bit each, which bounds the memory at
/// 32 MiB. Later blocks are not weighed.
const MOST_PAIRS: usize = 1 << 28;
/// Candidates are never drawn if their chances together are under `exp(-4)`, or 2%, of the better
/// ones'. That is our shortcut.
const NEGLIGIBLE: f64 = 4.0;

/// One bit for each candidate, 64 to a word.
type CandidateSet = Vec<u64>;

/// The fetches and the candidates, laid out for the walks.
struct Evidence<'a> {
    planes: &'a BloomPlanes,
    candidates: &'a [Bits],
    /// The fetches among the blocks that are weighed.
    fetched: BlockSet,
    /// For each of those blocks, the candidates that it admits.
    admitted: Vec<CandidateSet>,
}

/// For each of `candidates`, the chance that it is among the `length` that caused the fetches of the first `blocks`.
pub(super) fn scores(
    planes: &BloomPlanes,
    fetched: &[u64],
    candidates: &[Bits],
    blocks: usize,
    length: usize,
    seed: Seed,
) -> Vec<f64> {
    let evidence = Evidence::new(planes, fetched, candidates, blocks);
    let mut scores = vec![0.0; candidates.len()];
    let lists = (WALKS * u64::from(COUNTED_SWEEPS)) as f64;
    for walk in 0..WALKS {
        let drawn = evidence.walk(length, &mut seed.derive("walk", walk).generator());
        drawn.into_iter().for_each(|candidate| scores[candidate] += 1.0);
    }
    scores.into_iter().map(|times: f64| times / lists).collect()
}

impl<'a> Evidence<'a> {
    fn new(
        planes: &'a BloomPlanes,
        fetched: &[u64],
        candidates: &'a [Bits],
        blocks: usize,
    ) -> Self {
        let blocks = blocks.min(MOST_PAIRS / candidates.len());
        let within = planes.set_of(0..blocks).into_iter().take(blocks.div_ceil(64));
        let fetched = Vec::from_iter(within.zip(fetched).map(|(within, fetched)| within & fetched));
        let mut admitted = vec![vec![0; candidates.len().div_ceil(64)]; 64 * fetched.len()];
        for ((word, fetched), admitted) in
            planes.words.iter().zip(&fetched).zip(admitted.chunks_mut(64))
        {
            for (at, &bits) in candidates.iter().enumerate() {
                let maybes = BloomPlanes::admitted(word, bits) & fetched;
                positions([maybes].into_iter(), 64)
                    .for_each(|block| admitted[block][at / 64] |= 1 << (at % 64));
            }
        }
        Self { planes, candidates, fetched, admitted }
    }

    /// The entries of each counted list.
    ///
    /// A list that is wrong in a few places leaves a few fetches unexplained. If the client's entries are not among the
    /// candidates at all, even the best list leaves more than it has places. So a walk that never gets below half as
    /// many gives nothing.
    fn walk(&self, length: usize, generator: &mut Generator) -> Vec<usize> {
        let words = self.fetched.len();
        let maybes = |entry: usize| self.planes.maybes(self.candidates[entry]).take(words);
        let mut list =
            Vec::from_iter((0..length).map(|_| generator.random_range(0..self.candidates.len())));
        let (mut counted, mut fewest_left) = (Vec::new(), u64::MAX);
        let mut gains = Gains::new(self.candidates.len());
        // For each place, the fetches that no later entry explains.
        let mut left_by_later = vec![self.fetched.clone(); length];
        for sweep in 0..RISING_SWEEPS + COUNTED_SWEEPS {
            let progress = (f64::from(sweep) / f64::from(RISING_SWEEPS)).min(1.0);
            let beta = FIRST_BETA * (LAST_BETA / FIRST_BETA).powf(progress);
            let mut left = self.fetched.clone();
            for (place, &entry) in list.iter().enumerate().rev() {
                left_by_later[place].copy_from_slice(&left);
                remove(&mut left, maybes(entry));
            }
            let mut left_by_earlier = self.fetched.clone();
            for (entry, left_by_later) in list.iter_mut().zip(&left_by_later) {
                let left = left_by_earlier.iter().zip(left_by_later).map(|(a, b)| a & b);
                gains.count(positions(left, 64 * words).map(|block| &self.admitted[block]));
                *entry = gains.draw(beta, generator);
                remove(&mut left_by_earlier, maybes(*entry));
            }
            fewest_left = fewest_left.min(count(left_by_earlier.into_iter()));
            if sweep >= RISING_SWEEPS {
                counted.extend(BTreeSet::from_iter(&list));
            }
        }
        if 2 * fewest_left < length as u64 { counted } else { Vec::new() }
    }
}

/// Takes these blocks out of a set.
fn remove(set: &mut [u64], blocks: impl Iterator<Item = u64>) {
    set.iter_mut().zip(blocks).for_each(|(set, blocks)| *set &= !blocks);
}

/// How many of some fetches each candidate admits. The counts are kept one binary digit to a set, so that one
/// operation on a word counts for 64 candidates.
struct Gains {
    everyone: CandidateSet,
    /// The lowest first. Only the first `digits_used` are in use.
    digits: Vec<CandidateSet>,
    digits_used: usize,
    scratch: CandidateSet,
}

impl Gains {
    fn new(candidates: usize) -> Self {
        let mut everyone = vec![u64::MAX; candidates.div_ceil(64)];
        everyone[candidates.div_ceil(64) - 1] >>= candidates.next_multiple_of(64) - candidates;
        Self { scratch: everyone.clone(), everyone, digits: Vec::new(), digits_used: 0 }
    }

    /// Counts anew, for these fetches. Each is given as the candidates that it admits.
    fn count<'a>(&mut self, fetches: impl Iterator<Item = &'a CandidateSet>) {
        self.digits_used = 0;
        for (so_far, admitted) in (1usize..).zip(fetches) {
            if so_far.is_power_of_two() {
                self.digits.resize_with(self.digits.len().max(self.digits_used + 1), Vec::new);
                self.digits[self.digits_used].clear();
                self.digits[self.digits_used].resize(admitted.len(), 0);
                self.digits_used += 1;
            }
            self.scratch.copy_from_slice(admitted);
            for digit in &mut self.digits[..self.digits_used] {
                for (digit, carry) in digit.iter_mut().zip(&mut self.scratch) {
                    (*digit, *carry) = (*digit ^ *carry, *digit & *carry);
                }
            }
        }
    }

    /// The highest count that any candidate has.
    fn highest(&mut self) -> usize {
        self.scratch.copy_from_slice(&self.everyone);
        let mut highest = 0;
        for (place, digit) in self.digits[..self.digits_used].iter().enumerate().rev() {
            if self.scratch.iter().zip(digit).any(|(best, digit)| best & digit != 0) {
                self.scratch.iter_mut().zip(digit).for_each(|(best, digit)| *best &= digit);
                highest |= 1 << place;
            }
        }
        highest
    }

    /// The candidates whose count is `gain`.
    fn with(&mut self, gain: usize) -> &[u64] {
        self.scratch.copy_from_slice(&self.everyone);
        for (place, digit) in self.digits[..self.digits_used].iter().enumerate() {
            let flip = if gain >> place & 1 == 1 { 0 } else { u64::MAX };
            self.scratch.iter_mut().zip(digit).for_each(|(set, digit)| *set &= digit ^ flip);
        }
        &self.scratch
    }

    /// Draws a candidate with a chance in proportion to `exp(beta * its count)`. It first draws a
    /// count, and then one of the candidates that have it.
    fn draw(&mut self, beta: f64, generator: &mut Generator) -> usize {
        let (highest, candidates) = (self.highest(), 64.0 * self.everyone.len() as f64);
        let (mut chosen, mut total) = ((highest, 1), 0.0);
        for gain in (0..=highest).rev() {
            let each = (-beta * (highest - gain) as f64).exp();
            if each * candidates < total * (-NEGLIGIBLE).exp() {
                break;
            }
            let size: u32 = self.with(gain).iter().map(|word| word.count_ones()).sum();
            total += each * f64::from(size);
            if generator.random::<f64>() * total < each * f64::from(size) {
                chosen = (gain, size);
            }
        }
        let (gain, size) = chosen;
        nth_member(self.with(gain), generator.random_range(0..size))
    }
}

/// The candidate of a set that has `rank` others before it.
fn nth_member(set: &[u64], mut rank: u32) -> usize {
    for (at, &word) in set.iter().enumerate().filter(|(_, word)| **word != 0) {
        match rank.checked_sub(word.count_ones()) {
            Some(later) => rank = later,
            None => {
                return 64 * at + positions([word].into_iter(), 64).nth(rank as usize).unwrap_or(0);
            }
        }
    }
    0
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::random_bytes;
    use filterlab_logs_bloom::Bloom;

    use super::*;
    use crate::leak::client::WatchList;
    use crate::leak::client::logs_bloom::fetches;

    #[test]
    fn scores_are_close_to_a_count_of_every_list() {
        let mut errors = Vec::new();
        for case in 0..40 {
            let seed = Seed::DEFAULT.derive("case", case);
            let generator = &mut seed.generator();
            let blooms =
                Vec::from_iter((0..24).map(|_| Bloom::from_bytes(random_bytes(generator))));
            let planes = BloomPlanes::of(blooms.iter());
            let mut fitting = WatchList::plain(300).draw(generator);
            let fetched = fetches(&planes, &fitting[..3]);
            let maybes = |bits: Bits| planes.maybes(bits).sum::<u64>();
            fitting.retain(|&bits| maybes(bits) & !fetched[0] == 0);

            let (n, mut exact, mut lists) = (fitting.len(), vec![0.0; fitting.len()], 0.0);
            for list in (0..n * n * n).map(|at| [at % n, at / n % n, at / n / n]) {
                if list.iter().fold(0, |all, &at| all | maybes(fitting[at])) == fetched[0] {
                    lists += 1.0;
                    (0..n).filter(|at| list.contains(at)).for_each(|at| exact[at] += 1.0);
                }
            }
            // One run counts only 18 lists, so the mean of many is taken.
            let mut drawn = vec![0.0; n];
            for run in 0..40 {
                let scores = scores(&planes, &fetched, &fitting, 24, 3, seed.derive("run", run));
                drawn.iter_mut().zip(scores).for_each(|(mean, score)| *mean += score / 40.0);
            }
            errors.push(
                drawn.iter().zip(exact).map(|(a, b)| (a - b / lists).abs()).fold(0.0, f64::max),
            );
        }
        errors.sort_by(f64::total_cmp);
        assert!(errors[errors.len() / 2] < 0.05, "{errors:?}");
    }
}
