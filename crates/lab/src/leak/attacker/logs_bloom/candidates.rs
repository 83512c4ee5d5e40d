//! Which of the generated contracts fit a client's fetches.
//!
//! Two shortcuts spare most of them the full test, and change no answer. A client of one contract fetched only blocks
//! that have that contract's bits, which rules out whole buckets. And most candidates are admitted by one of the 64
//! fullest blocks that were not fetched, which one word tests at once.

use filterlab_experiment::Seed;
use filterlab_logs_bloom::Bloom;
use rayon::prelude::*;

use super::generated::BUCKETS;
use super::{GeneratedCandidates, Server, Watching, positions};
use crate::leak::world::Bits;

/// While more candidates fit than this, the attacker names none of them. It is our bound on time
/// and memory, so a real server could do better.
const MOST_WEIGHED: u64 = 250_000;
/// One candidate in so many is tried first, to see whether far too many fit. At twice
/// [`MOST_WEIGHED`], about 1,000 of the sample then fit, which is enough to tell.
const SAMPLED_ONE_IN: u64 = 500;
/// Candidates wait for the full test until there are so many. It changes only the speed.
const BATCH: usize = 1 << 14;

/// The candidates that no block contradicts.
#[derive(Default)]
pub(in crate::leak) struct FittingCandidates {
    /// How many they are. It is an estimate from a sample if most candidates fit, or far more than
    /// can be weighed.
    pub(in crate::leak) count: u64,
    /// The candidates themselves, as long as they are few enough.
    kept: Vec<Bits>,
}

impl FittingCandidates {
    pub(in crate::leak) fn extend(&mut self, candidates: &[Bits]) {
        self.count += candidates.len() as u64;
        if self.count <= MOST_WEIGHED {
            self.kept.extend(candidates);
        }
    }

    /// `None` if there are too many to weigh.
    pub(in crate::leak) fn all(&self) -> Option<&[Bits]> {
        (self.kept.len() as u64 == self.count).then_some(&self.kept)
    }

    /// These candidates, followed by the `later` ones.
    fn then(mut self, later: Self) -> Self {
        self.extend(&later.kept);
        self.count += later.count - later.kept.len() as u64;
        self
    }
}

impl Server<'_> {
    /// Those of `count` generated candidates that fit the first `blocks`.
    pub(in crate::leak) fn generated_fitting(
        &self,
        count: u64,
        blocks: usize,
        seed: Seed,
    ) -> FittingCandidates {
        let (sieve, generated) = (self.sieve(blocks), GeneratedCandidates::new(count, seed));
        let firsts =
            Vec::from_iter((0..Bloom::BITS as u16).filter(|&bit| self.allows(bit, blocks)));
        let among = |count: u64| {
            let group = (BUCKETS * 16 * BATCH as u64 / count.max(1)).clamp(1, BUCKETS) as usize;
            let of_group =
                |firsts| self.fitting_in_buckets(firsts, generated.first(count), &sieve, blocks);
            firsts
                .par_chunks(group)
                .map(of_group)
                .reduce(FittingCandidates::default, FittingCandidates::then)
        };
        // Nearly empty blooms contradict few candidates, so each would be tested against every block, for nothing.
        for (sample, too_many) in [
            (BUCKETS, count / 2),
            ((count / SAMPLED_ONE_IN).next_multiple_of(BUCKETS), 2 * MOST_WEIGHED),
        ] {
            if sample < count && too_many < count {
                let estimate = (among(sample).count as f64 * count as f64 / sample as f64) as u64;
                if estimate > too_many {
                    return FittingCandidates { count: estimate, kept: Vec::new() };
                }
            }
        }
        among(count)
    }

    /// The candidates that have one of these first bits and fit.
    fn fitting_in_buckets(
        &self,
        firsts: &[u16],
        generated: GeneratedCandidates,
        sieve: &[u64; Bloom::BITS],
        blocks: usize,
    ) -> FittingCandidates {
        let (mut fitting, mut sifted) = (FittingCandidates::default(), Vec::new());
        let mut test = |sifted: &mut Vec<Bits>| {
            self.keep_fitting(sifted, |bits| bits, 0..blocks);
            fitting.extend(&std::mem::take(sifted));
        };
        let blocks_with = |bit: u16| sieve[usize::from(bit) % Bloom::BITS];
        for &first in firsts {
            let with_first = blocks_with(first);
            generated.for_each_in_bucket(first, |_, bits @ [_, second, third]| {
                if with_first & blocks_with(second) & blocks_with(third) == 0 {
                    sifted.push(bits);
                    if sifted.len() >= BATCH {
                        test(&mut sifted);
                    }
                }
            });
        }
        test(&mut sifted);
        fitting
    }

    /// Whether a candidate with this bit could fit.
    fn allows(&self, bit: u16, blocks: usize) -> bool {
        let unexplained =
            self.planes.maybes([bit; 3]).zip(self.fetched).map(|(set, fetched)| fetched & !set);
        self.watching == Watching::List || positions(unexplained, blocks).next().is_none()
    }

    /// The fullest of the first `blocks` that were not fetched, laid out as one word of the planes.
    fn sieve(&self, blocks: usize) -> Box<[u64; Bloom::BITS]> {
        let mut unfetched =
            Vec::from_iter(positions(self.fetched.iter().map(|word| !word), blocks));
        unfetched.sort_by_key(|&block| std::cmp::Reverse(self.planes.bits_set[block]));
        let mut sieve = Box::new([0; Bloom::BITS]);
        for (place, block) in unfetched.into_iter().take(64).enumerate() {
            for (word, plane) in sieve.iter_mut().zip(&self.planes.words[block / 64]) {
                *word |= (plane >> (block % 64) & 1) << place;
            }
        }
        sieve
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::random_bytes;

    use super::*;
    use crate::leak::client::logs_bloom::fetches;
    use crate::leak::world::BloomPlanes;

    #[test]
    fn the_shortcuts_change_no_answer() {
        let generator = &mut Seed::DEFAULT.generator();
        let planes = BloomPlanes::of(
            Vec::from_iter((0..100).map(|_| Bloom::from_bytes(random_bytes(generator)))).iter(),
        );
        let nothing = planes.set_of([]);
        let unseen = Server { planes: &planes, fetched: &nothing, watching: Watching::List };
        let (firsts, generated) =
            (Vec::from_iter(0..2_048), GeneratedCandidates::new(50_001, Seed::DEFAULT));
        let all = unseen.fitting_in_buckets(&firsts, generated, &[0; Bloom::BITS], 0).kept;
        assert_eq!(all.len(), 50_001);
        for (watching, list, blocks) in [(Watching::One, 1, 20), (Watching::List, 6, 100)] {
            let server =
                Server { planes: &planes, fetched: &fetches(&planes, &all[..list]), watching };
            let mut plain = all.clone();
            server.keep_fitting(&mut plain, |bits| bits, 0..blocks);
            assert!(plain.len() > list && plain.len() < 5_000, "{}", plain.len());
            assert_eq!(server.generated_fitting(50_001, blocks, Seed::DEFAULT).kept, plain);
        }
    }
}
