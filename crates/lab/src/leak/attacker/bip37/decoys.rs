//! *Decoys* are generated candidates, which stand for the rest of the chain. Each is really tested.
//!
//! A decoy's hash is some random bytes followed by a number. Its key is random bytes too, and not a
//! preimage of its hash. A filter cannot tell, since it hashes the two apart. So the key and a coin
//! need be made only once the hash has matched.

use std::collections::BTreeMap;

use filterlab_bip37::Scanner;
use filterlab_chain::{Observer, Unit};
use filterlab_experiment::{Seed, random_bytes};
use rayon::prelude::*;

use super::pattern::Pattern;
use super::search::{CHUNK, RunningSearch};
use super::{FilterSet, Universe};
use crate::leak::random_key;

/// For each pattern of matching, the hashes of so many decoys are kept to be shown. It is our
/// choice, and changes no score.
const EXAMPLES: usize = 100;

/// The decoys of one universe. They are made again from the seed for each search, and never stored.
pub(super) struct Decoys {
    pub(super) count: u64,
    /// The first so many of them have a public key that counts as revealed.
    pub(super) with_key: u64,
    seed: Seed,
}

/// Decoys that match, and of which the filters all say the same.
#[derive(Clone, Default)]
pub(super) struct AlikeDecoys {
    pub(super) count: u64,
    pub(super) examples: Vec<[u8; 20]>,
}

/// The matching decoys of one search, by their pattern.
type Found = BTreeMap<Pattern, AlikeDecoys>;

impl Decoys {
    /// The decoys that bring the number of candidates from `real` up to the universe's size.
    pub(super) fn filling(universe: &Universe, real: u64, seed: Seed) -> Self {
        let count = universe.size.saturating_sub(real);
        Self { count, with_key: (count as f64 * universe.revealed_share).round() as u64, seed }
    }

    /// Tests every decoy in each of the searches, and records the matches there.
    pub(super) fn examine(&self, searches: &mut [&mut RunningSearch], observer: &dyn Observer) {
        observer.begin("Testing candidates", self.count, Unit::Items);
        let nothing = || vec![Found::new(); searches.len()];
        let examine_chunk = |mut found: Vec<Found>, chunk: usize| {
            let first = chunk as u64 * u64::from(CHUNK);
            let count = u64::from(CHUNK).min(self.count - first) as u32;
            let prefix = &random_bytes(&mut self.seed.derive("decoys", first).generator());
            for (search, found) in searches.iter().zip(&mut found) {
                for number in search.scanner.scan_numbered(prefix, 0..count) {
                    let hash = Scanner::numbered(prefix, number);
                    let pattern = self.pattern(first + u64::from(number), &hash, search);
                    found.entry(pattern).or_default().add(1, [hash]);
                }
            }
            observer.advance(count.into());
            found
        };
        // Merging in order keeps the earliest examples, however the work was split.
        let merge = |mut earlier: Vec<Found>, later: Vec<Found>| {
            for (earlier, later) in earlier.iter_mut().zip(later) {
                for (pattern, alike) in later {
                    earlier.entry(pattern).or_default().add(alike.count, alike.examples);
                }
            }
            earlier
        };
        let found = (0..self.count.div_ceil(CHUNK.into()) as usize)
            .into_par_iter()
            .panic_fuse()
            .fold(nothing, examine_chunk)
            .reduce(nothing, merge);
        for (search, found) in searches.iter_mut().zip(found) {
            search.matches.decoys = found;
            search.matches.tested_off_chain.add_tested(self.with_key, self.count - self.with_key);
        }
    }

    /// Makes up the key and the coin of a decoy whose hash has matched, and tests all three against
    /// every filter.
    fn pattern(&self, index: u64, hash: &[u8], search: &RunningSearch) -> Pattern {
        let generator = &mut Seed::new(self.seed.value().wrapping_add(index)).generator();
        let key = (index < self.with_key).then(|| random_key(generator));
        let mut pattern =
            Pattern::of(search.filters, hash, key.as_ref().map(|key| &key[..]), false);
        pattern.coin_in = FilterSet::holding(search.filters, &random_bytes::<36>(generator));
        pattern
    }
}

impl AlikeDecoys {
    fn add(&mut self, count: u64, examples: impl IntoIterator<Item = [u8; 20]>) {
        self.count += count;
        self.examples.extend(examples.into_iter().take(EXAMPLES - self.examples.len()));
    }
}
