//! The counting Bloom filter.

use crate::sizing::BloomShape;
use crate::storage::Packed;
use crate::{Error, Key};

/// A Bloom filter with a 4-bit counter in place of each bit, so that items can be removed.
///
/// A counter that reaches [`Self::SATURATED`] has lost count and stays there, which may keep a
/// removed item present but never makes a member absent.
///
/// ```
/// use filterlab_sketch::{CountingBloomFilter, Error, sizing::BloomShape};
///
/// let mut filter = CountingBloomFilter::new(BloomShape::smallest(1_000, 0.01)?)?;
/// filter.extend(["alice", "bob"]);
/// filter.remove("alice")?;
/// assert!(!filter.contains("alice") && filter.contains("bob"));
/// assert_eq!(filter.remove("alice"), Err(Error::Absent));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CountingBloomFilter {
    shape: BloomShape,
    counters: Packed,
}

impl CountingBloomFilter {
    /// The value at which a counter sticks.
    pub const SATURATED: u8 = 15;

    /// An empty filter with a counter for each of the shape's bits.
    ///
    /// # Errors
    /// [`Error::TooLarge`] or [`Error::OutOfMemory`].
    pub fn new(shape: BloomShape) -> Result<Self, Error> {
        Ok(Self { shape, counters: Packed::new(shape.bits(), 4)? })
    }

    /// The number of counters and hashes.
    pub fn shape(&self) -> BloomShape {
        self.shape
    }

    /// Raises the counters at [`BloomShape::positions`]. An item may be inserted more than once.
    pub fn insert(&mut self, item: impl Into<Key>) {
        self.shape.positions(item).for_each(|index| self.raise(index));
    }

    /// `false` if the item is not held; `true` if it may be.
    pub fn contains(&self, item: impl Into<Key>) -> bool {
        self.shape.positions(item).all(|index| self.counter(index) > 0)
    }

    /// Undoes one insert. Removing a false positive succeeds too, and may make members absent.
    ///
    /// # Errors
    /// [`Error::Absent`] if a counter would go below zero, which changes nothing.
    pub fn remove(&mut self, item: impl Into<Key>) -> Result<(), Error> {
        let key = item.into();
        // An item's indices may repeat, so a counter above zero can still run out on the way.
        for (lowered, index) in self.shape.positions(key).enumerate() {
            match self.counter(index) {
                0 => {
                    self.shape.positions(key).take(lowered).for_each(|index| self.raise(index));
                    return Err(Error::Absent);
                }
                Self::SATURATED => {}
                count => self.counters.set(index, u64::from(count - 1)),
            }
        }
        Ok(())
    }

    /// A counter's value. Counters past the end are zero.
    pub fn counter(&self, index: u64) -> u8 {
        if index < self.shape.bits() { self.counters.get(index) as u8 } else { 0 }
    }

    fn raise(&mut self, index: u64) {
        self.counters.set(index, (self.counter(index) + 1).min(Self::SATURATED).into());
    }
}

impl<Item: Into<Key>> Extend<Item> for CountingBloomFilter {
    fn extend<Items: IntoIterator<Item = Item>>(&mut self, items: Items) {
        items.into_iter().for_each(|item| self.insert(item));
    }
}
