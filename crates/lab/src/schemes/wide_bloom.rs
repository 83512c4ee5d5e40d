//! logsBloom with another fixed number of bits and hashes.

use filterlab_logs_bloom::{Bloom, keccak256};
use serde::Serialize;

use super::scheme::{BuiltFilter, Goal, Items, Probes, Scheme};
use crate::Error;

/// The shape of a bloom like logsBloom, with any fixed number of bits and hashes.
///
/// As in logsBloom, each hash is the low bits of the next two bytes of an item's Keccak-256, or of
/// the next three if two cannot reach every bit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WideBloom {
    pub bits: u64,
    pub hashes: u64,
}

/// A bloom of some shape with items in it.
struct Filled {
    shape: WideBloom,
    words: Vec<u64>,
}

impl Default for WideBloom {
    /// Four times today's, with about the best number of hashes for a busy block.
    fn default() -> Self {
        Self { bits: 8_192, hashes: 6 }
    }
}

impl WideBloom {
    /// logsBloom's own shape.
    pub const TODAY: Self = Self { bits: Bloom::BITS as u64, hashes: Bloom::HASHES as u64 };

    pub(crate) fn check_limits(self) -> Result<(), Error> {
        Error::check_limit(self.bits, 1 << 20, "bits in a bloom")?;
        Error::check_limit(self.hashes, 10, "hashes, which is what one Keccak-256 yields")?;
        let is_whole = self.bits >= 64 && self.bits.is_power_of_two();
        is_whole.then_some(()).ok_or(Error::BloomBits(self.bits))
    }

    /// The chance of "maybe" for an absent item, `fill^hashes`, in the bloom of the items that have
    /// these Keccak-256 digests.
    pub(crate) fn rate_with<'a>(self, digests: impl IntoIterator<Item = &'a [u8; 32]>) -> f64 {
        let set: u32 = self.fill(digests).words.iter().map(|word| word.count_ones()).sum();
        (f64::from(set) / self.bits as f64).powi(self.hashes as i32)
    }

    fn fill<'a>(self, digests: impl IntoIterator<Item = &'a [u8; 32]>) -> Filled {
        let mut words = vec![0; self.bits as usize / 64];
        for bit in digests.into_iter().flat_map(|digest| self.positions(digest)) {
            words[bit / 64] |= 1 << (bit % 64);
        }
        Filled { shape: self, words }
    }

    fn positions(self, digest: &[u8; 32]) -> impl Iterator<Item = usize> {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let numbers = digest.chunks(if self.bits <= 1 << 16 { 2 } else { 3 }).map(number);
        numbers.take(self.hashes as usize).map(move |number| number & (self.bits as usize - 1))
    }
}

impl Scheme for WideBloom {
    fn key(&self) -> &'static str {
        "wide_bloom"
    }

    fn name(&self) -> &'static str {
        "Larger bloom"
    }

    fn build(&self, items: &Items, _: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let digests: Vec<_> = items.all.iter().map(|item| keccak256(item)).collect();
        Ok(Some(Box::new(self.fill(&digests))))
    }
}

impl BuiltFilter for Filled {
    fn bytes(&self) -> u64 {
        self.shape.bits / 8
    }

    fn matching(&self, probes: &Probes) -> Vec<usize> {
        let is_set = |bit: usize| self.words[bit / 64] >> (bit % 64) & 1 == 1;
        probes.those(|probe| self.shape.positions(&keccak256(probe)).all(is_set))
    }
}

#[cfg(test)]
mod tests {
    use filterlab_logs_bloom::event_topic;

    use super::*;

    #[test]
    fn todays_shape_sets_logs_blooms_bits() {
        let digest = keccak256(&event_topic("Transfer(address,address,uint256)"));
        assert_eq!(Vec::from_iter(WideBloom::TODAY.positions(&digest)), [1443, 481, 1060]);
    }
}
