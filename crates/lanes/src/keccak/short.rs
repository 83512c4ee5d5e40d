//! The start of the hashes of messages of up to 32 bytes, which need one permutation each.

use fearless_simd::{dispatch, prelude::*};

use super::permutation::permute;
use crate::Backend;

/// A message of at most 32 bytes with its padding, so that equal words mean equal messages.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Short([u64; 5]);

/// Without the call to `memcmp` that a derived comparison makes.
impl PartialEq for Short {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |differing, (a, b)| differing | a ^ b) == 0
    }
}

impl Short {
    /// `None` if the message is longer than 32 bytes.
    #[inline(always)]
    pub fn new(message: &[u8]) -> Option<Self> {
        // With a constant length, the words are a few loads.
        match message.len() {
            20 => Some(Self::padded(&message[..20])),
            32 => Some(Self::padded(&message[..32])),
            _ => Self::of_unusual_length(message),
        }
    }

    fn of_unusual_length(message: &[u8]) -> Option<Self> {
        (message.len() <= 32).then(|| Self::padded(message))
    }

    #[inline(always)]
    fn padded(message: &[u8]) -> Self {
        let (whole, tail) = message.as_chunks();
        let mut words = [0; 5];
        for (word, bytes) in words.iter_mut().zip(whole) {
            *word = u64::from_le_bytes(*bytes);
        }
        words[whole.len()] = tail.iter().rfold(0x01, |word, &byte| word << 8 | u64::from(byte));
        Self(words)
    }

    /// A cheap hash, whose high bits are well mixed, for finding repeats.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        let [a, b, c, d, _] = self.0;
        let folded = a ^ b.rotate_left(16) ^ c.rotate_left(32) ^ d.swap_bytes();
        (folded ^ folded >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// The first eight bytes of each message's hash.
pub fn prefixes(backend: Backend, messages: &[Short]) -> Vec<[u8; 8]> {
    dispatch!(backend.level, simd => in_native_lanes(simd, messages))
}

#[inline(always)]
fn in_native_lanes<S: Simd>(simd: S, messages: &[Short]) -> Vec<[u8; 8]> {
    in_lanes::<S, S::u64s>(simd, messages)
}

#[inline(always)]
fn in_lanes<S: Simd, V: SimdInt<S, Element = u64>>(simd: S, messages: &[Short]) -> Vec<[u8; 8]> {
    let mut prefixes = Vec::with_capacity(messages.len());
    for group in messages.chunks(V::LEN) {
        let mut state = [V::splat(simd, 0); 25];
        for lane in 0..V::LEN {
            for (vector, &word) in state.iter_mut().zip(&group[lane.min(group.len() - 1)].0) {
                vector[lane] = word;
            }
        }
        // The padding ends at the last bit of the 136-byte rate.
        state[16] = V::splat(simd, 1 << 63);
        permute(&mut state);
        prefixes.extend(state[0].as_slice()[..group.len()].iter().map(|word| word.to_le_bytes()));
    }
    prefixes
}

#[cfg(test)]
mod tests {
    use fearless_simd::u64x8;
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use tiny_keccak::{Hasher, Keccak};

    use super::*;

    fn reference(message: &[u8]) -> [u8; 8] {
        let (mut keccak, mut prefix) = (Keccak::v256(), [0; 8]);
        keccak.update(message);
        keccak.finalize(&mut prefix);
        prefix
    }

    proptest! {
        #![proptest_config(seeded(8))]

        #[test]
        fn every_length_and_batch_size_equals_the_reference(bytes in vec(any::<[u8; 32]>(), 33)) {
            let messages = bytes.iter().enumerate().map(|(length, bytes)| &bytes[..length]);
            let expected: Vec<_> = messages.clone().map(reference).collect();
            let shorts: Vec<_> = messages.map(|message| Short::new(message).unwrap()).collect();
            for backend in Backend::available() {
                for count in 0..=shorts.len() {
                    prop_assert_eq!(&prefixes(backend, &shorts[..count]), &expected[..count]);
                }
            }
            // AVX-512's width, on any processor.
            let wide = dispatch!(Backend::selected().level, simd => in_lanes::<_, u64x8<_>>(simd, &shorts));
            prop_assert_eq!(wide, expected);
            prop_assert_eq!(Short::new(&[0; 33]), None);
        }
    }
}
