//! An item hashed once, and the indices that every structure draws from it.

use sha2::{Digest, Sha256};

/// An item's SHA-256 digest, ready to be put to any number of structures.
///
/// Every method that takes an item takes `impl Into<Key>`: a reference to bytes or text, which is
/// hashed on the spot, or a `Key`, which is not hashed again.
///
/// ```
/// use filterlab_sketch::{BloomFilter, Key, sizing::BloomShape};
///
/// let mut tables = vec![BloomFilter::new(BloomShape::new(1_000, 7)?)?; 3];
/// tables[1].insert("alice");
///
/// let key = Key::new("alice");
/// assert_eq!(tables.iter().position(|table| table.contains(key)), Some(1));
/// # Ok::<(), filterlab_sketch::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Bytes 0 to 7 of the digest, little-endian.
    pub(crate) h1: u64,
    /// Bytes 8 to 15.
    pub(crate) h2: u64,
}

impl Key {
    /// Hashes an item.
    pub fn new(item: impl AsRef<[u8]>) -> Self {
        Self::of_bytes(item.as_ref())
    }

    /// Not generic, so that SHA-256 is compiled once, with this crate's optimisation.
    fn of_bytes(item: &[u8]) -> Self {
        let digest = Sha256::digest(item);
        let word = |start: usize| u64::from_le_bytes(std::array::from_fn(|at| digest[start + at]));
        Self { h1: word(0), h2: word(8) }
    }

    /// `count` indices below `range`, by the rule documented on `BloomShape::positions`.
    pub(crate) fn positions(self, count: u32, range: u64) -> impl Iterator<Item = u64> {
        (0..u64::from(count))
            .map(move |i| reduce(mix(self.h1.wrapping_add(i.wrapping_mul(self.h2))), range))
    }
}

impl<T: AsRef<[u8]> + ?Sized> From<&T> for Key {
    fn from(item: &T) -> Self {
        Self::new(item)
    }
}

/// SplitMix64's finaliser: a permutation of 64-bit words in which every bit affects every other.
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Scales a word to `0..range`.
pub(crate) fn reduce(word: u64, range: u64) -> u64 {
    ((u128::from(word) * u128::from(range)) >> 64) as u64
}
