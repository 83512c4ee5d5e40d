//! A Bloom filter of Murmur3-32 hashes, tested against many candidates of one length.
//!
//! A scalar test stops at the first clear bit, and on a half-full filter that branch is a coin
//! toss. Here each hash function is a round over the candidates that are still alive: sixteen are
//! hashed at a time, and the survivors are packed for the next round without a branch. So the work
//! is that of the early exit, about two hashes a candidate, and nothing is mispredicted.
//!
//! Murmur3 scrambles each word of its input before the seed comes in. That is done once, as the
//! candidates are turned into columns, one for each word.
//!
//! Made-up candidates can be cheaper still. They share all but their last word, so that part is hashed
//! once for each function, and the last word is chosen so that it scrambles to the candidate's number.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u32x8, u32x16, u64x8};

use crate::pack::pack;
use crate::transpose::{four_words, rows};
use crate::{Backend, rotate};

const LANES: usize = 16;
/// Candidates whose rounds run together: few enough to stay in the cache between rounds.
const CHUNK: usize = 2048;
/// The bytes loaded from a candidate at a time, and so the shortest candidate.
pub const MIN_LENGTH: usize = 16;

/// One value for each candidate that is alive. The spare line keeps columns from all mapping to
/// the same cache sets.
#[derive(Clone)]
#[repr(align(64))]
struct Column([u32; CHUNK + LANES]);

impl Column {
    const ZERO: Self = Self([0; CHUNK + LANES]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> u32x16<S> {
        u32x16::from_slice(simd, &self.0[at..at + LANES])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, values: u32x16<S>) {
        values.store_slice(&mut self.0[at..at + LANES]);
    }
}

/// The bytes of a candidate that are in the columns, and all of its bytes.
#[derive(Clone, Copy)]
struct Lengths {
    left: usize,
    whole: usize,
}

/// A made-up candidate, which is another for each prefix and each number.
pub fn numbered(prefix: &[u8; 16], number: u32) -> [u8; 20] {
    // The inverses, modulo 2^32, of the two factors in `scramble`.
    let word = number.wrapping_mul(0x56ed_309b).rotate_right(15).wrapping_mul(0xdee1_3bb1);
    let mut candidate = [0; 20];
    candidate[..16].copy_from_slice(prefix);
    candidate[16..].copy_from_slice(&word.to_le_bytes());
    candidate
}

/// A filter laid out for scanning.
#[derive(Clone, Debug)]
pub struct Sieve {
    /// A byte for each bit, so that a lookup is one load. Padded to a power of two.
    bits: Vec<u8>,
    bit_count: u32,
    seeds: Vec<u32>,
}

impl Sieve {
    /// A filter of these bytes, lowest bit first, with a hash function for each seed. `None` if it
    /// has no bits, or 2^31 or more.
    pub fn new(bytes: &[u8], seeds: Vec<u32>) -> Option<Self> {
        let bit_count = (1..1 << 28).contains(&bytes.len()).then(|| 8 * bytes.len() as u32)?;
        let spread = |&byte: &u8| (0..8).map(move |bit| byte >> bit & 1);
        let mut bits: Vec<u8> = bytes.iter().flat_map(spread).collect();
        bits.resize(bits.len().next_power_of_two(), 0);
        Some(Self { bits, bit_count, seeds })
    }

    /// The index of each candidate whose bits are all set, in ascending order.
    ///
    /// # Panics
    ///
    /// If `length`, that of each candidate, is below [`MIN_LENGTH`].
    pub fn scan(&self, backend: Backend, candidates: &[u8], length: usize) -> Vec<usize> {
        assert!(length >= MIN_LENGTH, "candidates of {length} bytes are too short for the lanes");
        // With a constant length, the loops over a candidate's words unroll.
        match length {
            20 => dispatch!(backend.level, simd => self.sift(simd, candidates, 20)),
            33 => dispatch!(backend.level, simd => self.sift(simd, candidates, 33)),
            _ => dispatch!(backend.level, simd => self.sift(simd, candidates, length)),
        }
    }

    /// The same for the [`numbered`] candidates of one prefix. Returns their numbers.
    pub fn scan_numbered(
        &self,
        backend: Backend,
        prefix: &[u8; 16],
        numbers: Range<u32>,
    ) -> Vec<u32> {
        let absorb = |state: u32, word: &[u8; 4]| {
            let word = u32::from_le_bytes(*word)
                .wrapping_mul(0xcc9e_2d51)
                .rotate_left(15)
                .wrapping_mul(0x1b87_3593);
            (state ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
        };
        let states = Vec::from_iter(
            self.seeds.iter().map(|&seed| prefix.as_chunks().0.iter().fold(seed, absorb)),
        );
        dispatch!(backend.level, simd => self.sift_numbered(simd, &states, numbers))
    }

    #[inline(always)]
    fn sift_numbered<S: Simd>(&self, simd: S, states: &[u32], numbers: Range<u32>) -> Vec<u32> {
        let (columns, mut hits) = (&mut [Column::ZERO], Vec::new());
        for first in numbers.clone().step_by(CHUNK) {
            let mut alive = CHUNK.min((numbers.end - first) as usize);
            for at in (0..alive).step_by(LANES) {
                let group =
                    u32x16::from_fn(simd, |lane| lane as u32) + first.wrapping_add(at as u32);
                columns[0].store(at, group);
            }
            for &state in states {
                if alive == 0 {
                    break;
                }
                alive = self.round(simd, columns, alive, Lengths { left: 4, whole: 20 }, state);
            }
            hits.extend(&columns[0].0[..alive]);
        }
        hits
    }

    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, candidates: &[u8], length: usize) -> Vec<usize> {
        // The last column holds each candidate's index in its chunk.
        let words = length.div_ceil(4);
        let columns = &mut vec![Column::ZERO; words + 1][..=words];
        let mut hits = Vec::new();
        for (number, chunk) in candidates.chunks(length * CHUNK).enumerate() {
            let mut alive = fill_columns(simd, chunk, length, columns);
            for &seed in &self.seeds {
                alive =
                    self.round(simd, columns, alive, Lengths { left: length, whole: length }, seed);
            }
            let indices = &columns[words].0[..alive];
            hits.extend(indices.iter().map(|&index| number * CHUNK + index as usize));
        }
        hits
    }

    /// Moves the candidates whose bit is set to the front of every column, and counts them.
    ///
    /// Hashing, looking up and packing need different parts of the processor, so each turn of the
    /// loop does all three, each to another sixteen candidates.
    #[inline(always)]
    fn round<S: Simd>(
        &self,
        simd: S,
        columns: &mut [Column],
        alive: usize,
        lengths: Lengths,
        seed: u32,
    ) -> usize {
        let modulus = Modulus::new(simd, self.bit_count);
        // The mask changes no position, and spares a bounds check.
        let mask = (u32::MAX >> (self.bit_count - 1).leading_zeros()) as usize;
        let bits = &self.bits[..=mask];
        let (mut positions, mut set, mut kept) = ([[0; LANES]; 2], 0, 0);
        let groups = alive.min(CHUNK).div_ceil(LANES);
        for turn in 0..groups + 2 {
            if turn >= 2 {
                let at = (turn - 2) * LANES;
                // Lanes past the last candidate hold stale values.
                let set: u32 = set & ((1 << (alive - at).min(LANES)) - 1);
                kept = keep(simd, columns, at, set as u8, kept);
                kept = keep(simd, columns, at + 8, (set >> 8) as u8, kept);
            }
            let looked_up = positions[(turn + 1) % 2].iter().map(|&bit| bits[bit as usize & mask]);
            set = looked_up.rfold(0, |set, bit| 2 * set + u32::from(bit));
            if turn < groups {
                positions[turn % 2] =
                    modulus.reduce(hash(simd, columns, turn * LANES, lengths, seed)).to_array();
            }
        }
        kept
    }
}

/// Moves those of the eight candidates from `at` that `set` names to `to`, and returns their end.
#[inline(always)]
fn keep<S: Simd>(simd: S, columns: &mut [Column], at: usize, set: u8, to: usize) -> usize {
    for column in columns {
        let values = u32x8::from_slice(simd, &column.0[at % CHUNK..][..8]);
        pack(values, set).store_slice(&mut column.0[to % CHUNK..][..8]);
    }
    to + set.count_ones() as usize
}

/// Writes the candidates' scrambled words and their indices, and counts them.
#[inline(always)]
fn fill_columns<S: Simd>(simd: S, chunk: &[u8], length: usize, columns: &mut [Column]) -> usize {
    let groups = chunk.chunks_exact(LANES * length);
    let mut padded = groups.remainder().to_vec();
    padded.resize(padded.len().next_multiple_of(LANES * length), 0);
    let groups = groups.chain(padded.chunks_exact(LANES * length));
    for (at, group) in (0..CHUNK).step_by(LANES).zip(groups) {
        let rows = &rows(group, length, length);
        for block in 0..length / 16 {
            for (word, values) in (4 * block..).zip(four_words(simd, rows, 16 * block)) {
                columns[word].store(at, scramble(values));
            }
        }
        // What is left is read as the last word of sixteen bytes that overlap those already read.
        let left = length / 16 * 4..length.div_ceil(4);
        for (word, column) in left.clone().zip(&mut columns[left]) {
            let end = length.min(4 * word + 4);
            let values = four_words(simd, rows, end - 16)[3];
            column.store(at, scramble(values >> (8 * (4 * word + 4 - end) as u32)));
        }
        columns[length.div_ceil(4)]
            .store(at, u32x16::from_fn(simd, |lane| lane as u32) + at as u32);
    }
    chunk.len() / length
}

/// The Murmur3-32 of the sixteen candidates from `at`.
#[inline(always)]
fn hash<S: Simd>(simd: S, columns: &[Column], at: usize, lengths: Lengths, seed: u32) -> u32x16<S> {
    let length = lengths.left;
    let mut state = u32x16::splat(simd, seed);
    for column in &columns[..length / 4] {
        state = rotate(state ^ column.load(simd, at), 13) * 5 + 0xe654_6b64;
    }
    if !length.is_multiple_of(4) {
        state ^= columns[length / 4].load(simd, at);
    }
    state ^= lengths.whole as u32;
    state = (state ^ state >> 16) * 0x85eb_ca6b;
    state = (state ^ state >> 13) * 0xc2b2_ae35;
    state ^ state >> 16
}

#[inline(always)]
fn scramble<S: Simd>(word: u32x16<S>) -> u32x16<S> {
    rotate(word * 0xcc9e_2d51, 15) * 0x1b87_3593
}

/// Division by multiplication, as vectors cannot divide integers.
struct Modulus<S: Simd> {
    divisor: u32,
    /// (2^32 - 1) / divisor, rounded down.
    reciprocal: u64x8<S>,
}

impl<S: Simd> Modulus<S> {
    #[inline(always)]
    fn new(simd: S, divisor: u32) -> Self {
        Self { divisor, reciprocal: u64x8::splat(simd, (u32::MAX / divisor).into()) }
    }

    #[inline(always)]
    fn reduce(&self, values: u32x16<S>) -> u32x16<S> {
        const LOW: u64 = u32::MAX as u64;
        let pairs: u64x8<S> = values.bitcast();
        let (even, odd) = ((pairs & LOW) * self.reciprocal, (pairs >> 32) * self.reciprocal);
        let quotients: u32x16<S> = (even >> 32 | odd & !LOW).bitcast();
        // A quotient is exact or one too small. If it is exact, the subtraction wraps and loses.
        let remainders = values - quotients * self.divisor;
        remainders.min(remainders - self.divisor)
    }
}

#[cfg(test)]
mod tests {
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn contains(filter: &[u8], seeds: &[u32], candidate: &[u8]) -> bool {
        seeds.iter().all(|&seed| {
            let hash = murmur3::murmur3_32(&mut &candidate[..], seed).unwrap();
            let bit = hash as usize % (8 * filter.len());
            filter[bit / 8] >> (bit % 8) & 1 == 1
        })
    }

    fn assert_scans_equal_the_reference(filter: &[u8], seeds: &[u32], bytes: &[u8], length: usize) {
        let sieve = Sieve::new(filter, seeds.to_vec()).unwrap();
        let candidates = bytes.chunks_exact(length).enumerate();
        let passing = candidates.filter(|(_, candidate)| contains(filter, seeds, candidate));
        let expected: Vec<usize> = passing.map(|(index, _)| index).collect();
        for backend in Backend::available() {
            let hits = sieve.scan(backend, bytes, length);
            assert_eq!(hits, expected, "{backend}, {} bytes by {length}", bytes.len());
        }
    }

    proptest! {
        #![proptest_config(seeded(4))]

        #[test]
        fn numbered_candidates_equal_the_reference(filter in vec(any::<u8>(), 1..300), seeds: [u32; 2], prefix: [u8; 16]) {
            let sieve = Sieve::new(&filter, seeds.to_vec()).unwrap();
            for numbers in [7..7, 0..17, 100..2 * CHUNK as u32 + 101, u32::MAX - 20..u32::MAX] {
                let passes = |number: &u32| contains(&filter, &seeds, &numbered(&prefix, *number));
                let expected = Vec::from_iter(numbers.clone().filter(passes));
                for backend in Backend::available() {
                    assert_eq!(sieve.scan_numbered(backend, &prefix, numbers.clone()), expected, "{backend}");
                }
            }
        }

        #[test]
        fn every_length_and_batch_size_equals_the_reference(
            filter in vec(any::<u8>(), 1..300),
            seeds: [u32; 2],
            bytes in vec(any::<u8>(), 20 * (2 * CHUNK + 1)),
        ) {
            for (length, count) in (MIN_LENGTH..=80).flat_map(|l| (0..=2 * LANES + 1).map(move |c| (l, c))) {
                assert_scans_equal_the_reference(&filter, &seeds, &bytes[..length * count], length);
            }
            for (end, hashes) in [(20 * CHUNK, 0), (20 * CHUNK + 7, 1), (bytes.len(), 2)] {
                assert_scans_equal_the_reference(&filter, &seeds[..hashes], &bytes[..end], 20);
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(2_000))]

        #[test]
        fn the_modulus_is_exact(divisor in prop_oneof![1..300_000u32, 1..1u32 << 31], mut values: [u32; LANES]) {
            let last_multiple = u32::MAX / divisor * divisor;
            values[..5].copy_from_slice(&[0, divisor, last_multiple - 1, last_multiple, u32::MAX]);
            for backend in Backend::available() {
                let remainders: [u32; LANES] = dispatch!(backend.level, simd => {
                    Modulus::new(simd, divisor).reduce(values.simd_into(simd)).into()
                });
                prop_assert_eq!(remainders, values.map(|value| value % divisor));
            }
        }
    }
}
