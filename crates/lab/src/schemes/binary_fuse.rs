//! A binary fuse filter: an item's fingerprint is the XOR of three slots. It has no choice of size,
//! and errs once in a power of two.
//!
//! `xorf` builds only 8, 16 and 32 bits. XOR keeps bits apart, so the low bits of its widest slots
//! are a filter of any narrower fingerprint.

use filterlab_bip158::Key;
use xorf::{BinaryFuse32, DmaSerializable};

use super::scheme::{BuiltFilter, Goal, Items, Probes, Scheme};
use crate::Error;

/// Slots are read a word at a time, so a word of zeros follows the last.
const WORD: usize = 8;

/// The scheme that builds a [`PackedFuse`].
pub(crate) struct BinaryFuse;

/// A binary fuse filter whose slots are laid end to end.
pub(crate) struct PackedFuse {
    pub(crate) slot_count: u64,
    key: Key,
    /// The width of a fingerprint, and so of a slot.
    bits: usize,
    seed: u64,
    segment_length: u32,
    /// The slots in which the first of an item's three may lie.
    first_slots: u32,
    slots: Vec<u8>,
}

impl Scheme for BinaryFuse {
    fn key(&self) -> &'static str {
        "binary_fuse"
    }

    fn name(&self) -> &'static str {
        "Binary fuse"
    }

    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let bits = match goal {
            Goal::Bytes(_) => 8,
            Goal::OneIn(odds) => odds.clamp(2, 1 << 32).next_power_of_two().ilog2() as usize,
        };
        let hashes = items.all.iter().map(|item| items.key.hash(item)).collect();
        Ok(PackedFuse::build(hashes, bits, items.key).map(|filter| Box::new(filter) as _))
    }
}

impl PackedFuse {
    /// The widest fingerprint that `xorf` builds.
    pub(crate) const MOST_BITS: u32 = 32;

    /// Builds a filter of items that were hashed with `key`. `None` if there are none, or `xorf`
    /// gives up.
    pub(crate) fn build(mut hashes: Vec<u64>, bits: usize, key: Key) -> Option<Self> {
        hashes.sort_unstable();
        hashes.dedup();
        let wide = BinaryFuse32::try_from(&hashes).ok().filter(|_| !hashes.is_empty())?;
        let mut slots = vec![0; (wide.fingerprints.len() * bits).div_ceil(8) + WORD];
        for (at, &slot) in wide.fingerprints.iter().enumerate() {
            let shifted = (u64::from(slot) % (1 << bits)) << (at * bits % 8);
            let bytes = slots[at * bits / 8..].iter_mut();
            bytes.zip(shifted.to_le_bytes()).for_each(|(byte, part)| *byte |= part);
        }
        let shape = &wide.descriptor;
        let (segment_length, first_slots) = (shape.segment_length, shape.segment_count_length);
        let slot_count = wide.fingerprints.len() as u64;
        Some(Self { slot_count, key, bits, seed: shape.seed, segment_length, first_slots, slots })
    }

    /// The slot at `at` in the low bits. The higher bits hold whatever follows it.
    fn slot(&self, at: u32) -> u64 {
        let bit = at as usize * self.bits;
        self.slots[bit / 8..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word) >> (bit % 8))
    }

    pub(crate) fn contains(&self, item_hash: u64) -> bool {
        // Murmur3's finaliser, and the slots as Graf and Lemire choose them.
        let fold = |hash: u64| hash ^ hash >> 33;
        let hash = fold(item_hash.wrapping_add(self.seed)).wrapping_mul(0xff51_afd7_ed55_8ccd);
        let hash = fold(fold(hash).wrapping_mul(0xc4ce_b9fe_1a85_ec53));
        let first = ((u128::from(hash) * u128::from(self.first_slots)) >> 64) as u32;
        let length = self.segment_length;
        let second = (first + length) ^ ((hash >> 18) as u32 & (length - 1));
        let third = (first + 2 * length) ^ (hash as u32 & (length - 1));
        let rest = hash ^ hash >> 32 ^ self.slot(first) ^ self.slot(second) ^ self.slot(third);
        rest.trailing_zeros() as usize >= self.bits
    }
}

impl BuiltFilter for PackedFuse {
    fn bytes(&self) -> u64 {
        (self.slots.len() - WORD + BinaryFuse32::DESCRIPTOR_LEN) as u64
    }

    fn matching(&self, probes: &Probes) -> Vec<usize> {
        let hashes = probes.hashes(&self.key);
        (0..hashes.len()).filter(|&at| self.contains(hashes[at])).collect()
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Tally;
    use xorf::{BinaryFuse16, Filter};

    use super::*;

    const KEY: Key = Key::from_bytes([3; 16]);

    /// Of the numbers below 5,000.
    fn built(one_in: u64) -> Box<dyn BuiltFilter> {
        let items: Vec<_> = (0..5_000u32).map(u32::to_le_bytes).collect();
        let all: Vec<&[u8]> = items.iter().map(|item| &item[..]).collect();
        BinaryFuse.build(&Items { all: &all, key: KEY }, Goal::OneIn(one_in)).unwrap().unwrap()
    }

    #[test]
    fn sixteen_bits_equal_the_librarys_own_filter() {
        let hash = |item: u32| KEY.hash(&item.to_le_bytes());
        let mut hashes = Vec::from_iter((0..5_000).map(hash));
        hashes.sort_unstable();
        let peer = BinaryFuse16::try_from(&hashes).unwrap();
        let expected = Vec::from_iter((0..500_000).filter(|&at| peer.contains(&hash(at as u32))));
        assert!(expected.len() > 5_000);
        let ours = built(1 << 16);
        assert_eq!(ours.matching(&Probes::new((0..500_000).map(u32::to_le_bytes))), expected);
        assert_eq!(ours.bytes() as usize, 2 * peer.len() + BinaryFuse16::DESCRIPTOR_LEN);
    }

    #[test]
    fn odd_widths_hold_every_item_and_err_once_in_a_power_of_two() {
        let probes = Probes::new((0..405_000).map(u32::to_le_bytes));
        for (one_in, rate) in [(1_500, 1.0 / 2_048.0), (784_931, 0.5f64.powi(20))] {
            let found = built(one_in).matching(&probes);
            assert_eq!(found[..5_000], Vec::from_iter(0..5_000));
            let wrong = Tally::new(found.len() as u64 - 5_000, 400_000);
            assert!(wrong.rate().unwrap().agrees_with(rate), "{wrong:?}");
        }
    }
}
