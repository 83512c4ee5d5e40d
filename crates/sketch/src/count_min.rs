//! The Count-Min sketch.

use crate::sizing::CountMinShape;
use crate::storage::zeroed;
use crate::{Error, Key};

/// A Count-Min sketch (Cormode and Muthukrishnan, 2005) with 32-bit counters that do not wrap.
///
/// An item's column in row `i` is index `i` of [`crate::sizing::BloomShape::positions`], with the
/// width for `m`. [`Extend`] adds one for each item.
///
/// ```
/// use filterlab_sketch::{CountMin, sizing::CountMinShape};
///
/// let mut sketch = CountMin::new(CountMinShape::for_error(0.01, 0.01)?)?;
/// sketch.extend(["alice", "bob", "alice"]);
/// sketch.add("bob", 40);
/// assert_eq!((sketch.estimate("alice"), sketch.total()), (2, 43));
/// # Ok::<(), filterlab_sketch::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CountMin {
    shape: CountMinShape,
    counters: Vec<u32>,
    total: u64,
}

impl CountMin {
    /// An empty sketch.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn new(shape: CountMinShape) -> Result<Self, Error> {
        Ok(Self { shape, counters: zeroed(shape.width() * u64::from(shape.depth()))?, total: 0 })
    }

    /// The width and depth.
    pub fn shape(&self) -> CountMinShape {
        self.shape
    }

    /// `N`, the sum of all counts, which stops at `u64::MAX`.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Counts `count` more occurrences of the item.
    pub fn add(&mut self, item: impl Into<Key>, count: u64) {
        self.total = self.total.saturating_add(count);
        let count = u32::try_from(count).unwrap_or(u32::MAX);
        for cell in cells(self.shape, item.into()) {
            self.counters[cell] = self.counters[cell].saturating_add(count);
        }
    }

    /// At least the item's true count.
    ///
    /// A full counter has lost count and is left out. If all of the item's counters are full, the
    /// estimate is [`Self::total`].
    pub fn estimate(&self, item: impl Into<Key>) -> u64 {
        let counters = cells(self.shape, item.into()).map(|cell| self.counters[cell]);
        counters.min().filter(|&least| least < u32::MAX).map_or(self.total, u64::from)
    }

    /// Adds the other's counts, giving the very sketch that both streams would.
    ///
    /// # Errors
    /// [`Error::ShapeMismatch`], which changes nothing.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.shape != other.shape {
            return Err(Error::ShapeMismatch);
        }
        self.total = self.total.saturating_add(other.total);
        for (ours, theirs) in self.counters.iter_mut().zip(&other.counters) {
            *ours = ours.saturating_add(*theirs);
        }
        Ok(())
    }
}

impl<Item: Into<Key>> Extend<Item> for CountMin {
    fn extend<Items: IntoIterator<Item = Item>>(&mut self, items: Items) {
        items.into_iter().for_each(|item| self.add(item, 1));
    }
}

fn cells(shape: CountMinShape, key: Key) -> impl Iterator<Item = usize> {
    let columns = key.positions(shape.depth(), shape.width());
    columns.zip(0..).map(move |(column, row)| (row * shape.width() + column) as usize)
}
