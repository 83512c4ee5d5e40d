//! Generated candidates, which stand for all that a server could think of. To a bloom, each is three random bits.
//!
//! They are dealt evenly into one bucket for each first bit, so that an attacker who rules out a bit skips a bucket.

use filterlab_experiment::Seed;
use filterlab_logs_bloom::Bloom;
use rand::Rng;

use crate::leak::world::Bits;

/// There is one bucket for each bit of the bloom.
pub(super) const BUCKETS: u64 = Bloom::BITS as u64;

/// A number of generated candidates, which are made again from the seed whenever they are needed.
/// With one seed, a larger number has all those of a smaller one.
#[derive(Clone, Copy)]
pub(in crate::leak) struct GeneratedCandidates {
    pub(in crate::leak) count: u64,
    seed: u64,
}

impl GeneratedCandidates {
    pub(in crate::leak) fn new(count: u64, seed: Seed) -> Self {
        Self { count, seed: seed.derive("contracts", 0).value() }
    }

    pub(super) fn first(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Visits those that have this first bit, each with its place among them.
    #[inline]
    pub(in crate::leak) fn for_each_in_bucket(self, first: u16, mut visit: impl FnMut(u64, Bits)) {
        let size = (self.count + BUCKETS - 1 - u64::from(first)) / BUCKETS;
        let mut generator = Seed::new(self.seed.wrapping_add(first.into())).generator();
        let bits = |draw: u64| {
            [first, draw as u16 % Bloom::BITS as u16, (draw >> 16) as u16 % Bloom::BITS as u16]
        };
        for pair in 0..size / 2 {
            let draw = generator.next_u64();
            visit(2 * pair, bits(draw));
            visit(2 * pair + 1, bits(draw >> 32));
        }
        if size % 2 == 1 {
            visit(size - 1, bits(generator.next_u64()));
        }
    }
}
