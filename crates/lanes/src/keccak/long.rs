//! The hashes of messages of any length. A lane that finishes one takes up the next.

use std::cmp::Reverse;

use fearless_simd::{dispatch, prelude::*};

use super::permutation::permute;
use crate::Backend;

/// The bytes absorbed by each permutation.
const RATE: usize = 136;

/// The hash of each message, in their order.
pub fn hashes(backend: Backend, messages: &[&[u8]]) -> Vec<[u8; 32]> {
    dispatch!(backend.level, simd => in_native_lanes(simd, messages))
}

#[inline(always)]
fn in_native_lanes<S: Simd>(simd: S, messages: &[&[u8]]) -> Vec<[u8; 32]> {
    in_lanes::<S, S::u64s>(simd, messages)
}

#[inline(always)]
fn in_lanes<S: Simd, V: SimdInt<S, Element = u64>>(simd: S, messages: &[&[u8]]) -> Vec<[u8; 32]> {
    // With the longest first, the lanes finish together.
    let mut waiting: Vec<(usize, &[u8])> = messages.iter().copied().enumerate().collect();
    waiting.sort_unstable_by_key(|(_, message)| Reverse(message.len() / RATE));
    let mut waiting = waiting.into_iter();
    let mut lanes: Vec<_> = (0..V::LEN).map(|_| waiting.next()).collect();
    let (mut state, mut hashes) = ([V::splat(simd, 0); 25], vec![[0; 32]; messages.len()]);
    while lanes.iter().any(Option::is_some) {
        let mut words = [V::splat(simd, 0); RATE / 8];
        for (lane, job) in lanes.iter().enumerate() {
            let Some((_, rest)) = job else { continue };
            for (vector, bytes) in words.iter_mut().zip(next_block(rest).as_chunks().0) {
                vector[lane] = u64::from_le_bytes(*bytes);
            }
        }
        for (vector, word) in state.iter_mut().zip(words) {
            *vector ^= word;
        }
        permute(&mut state);
        let mut continuing = V::splat(simd, 0);
        for (lane, job) in lanes.iter_mut().enumerate() {
            let Some((index, rest)) = *job else { continue };
            if let Some(rest) = rest.get(RATE..) {
                (*job, continuing[lane]) = (Some((index, rest)), u64::MAX);
                continue;
            }
            for (bytes, vector) in hashes[index].as_chunks_mut().0.iter_mut().zip(&state) {
                *bytes = vector[lane].to_le_bytes();
            }
            *job = waiting.next();
        }
        for vector in &mut state {
            *vector &= continuing;
        }
    }
    hashes
}

/// The first block of what is left of a message, padded if it is the last.
#[inline(always)]
fn next_block(rest: &[u8]) -> [u8; RATE] {
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut block = [0; RATE];
        block[..rest.len()].copy_from_slice(rest);
        block[rest.len()] = 0x01;
        block[RATE - 1] |= 0x80;
        block
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::u64x8;
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use tiny_keccak::{Hasher, Keccak};

    use super::*;

    fn reference(message: &[u8]) -> [u8; 32] {
        let (mut keccak, mut hash) = (Keccak::v256(), [0; 32]);
        keccak.update(message);
        keccak.finalize(&mut hash);
        hash
    }

    proptest! {
        #![proptest_config(seeded(8))]

        #[test]
        fn every_length_and_batch_size_equals_the_reference(
            bytes in vec(any::<u8>(), 8 * RATE),
            lengths in Just(Vec::from_iter(0..=4 * RATE)).prop_shuffle(),
        ) {
            let messages: Vec<&[u8]> = lengths.iter().map(|&length| &bytes[length..][..length]).collect();
            let expected: Vec<_> = messages.iter().copied().map(reference).collect();
            for backend in Backend::available() {
                for count in (0..=17).chain([messages.len()]) {
                    prop_assert_eq!(&hashes(backend, &messages[..count]), &expected[..count], "{}", backend);
                }
            }
            // AVX-512's width, on any processor.
            let wide = dispatch!(Backend::selected().level, simd => in_lanes::<_, u64x8<_>>(simd, &messages));
            prop_assert_eq!(wide, expected);
        }
    }
}
