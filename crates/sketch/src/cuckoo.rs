//! The cuckoo filter.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::key::{mix, reduce};
use crate::sizing::CuckooShape;
use crate::storage::Packed;
use crate::{Error, Key};

/// Buckets that one insert may examine before the table counts as full.
const SEARCH_BUCKETS: usize = 2_048;
const EMPTY: u64 = 0;

/// A cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher, 2014) with packed fingerprints.
///
/// An item's first bucket comes from the first 64-bit word of its SHA-256, and its fingerprint,
/// which is never zero, from the second. Its other bucket is the first XOR a hash of the
/// fingerprint.
///
/// Below [`CuckooShape::capacity`] no insert is refused. A fingerprint that finds no slot there
/// waits in a side table (see [`Self::stashed`]), which happens in small filters, with very short
/// fingerprints, or when one item is inserted more than eight times.
///
/// ```
/// use filterlab_sketch::{CuckooFilter, Error, sizing::CuckooShape};
///
/// let mut filter = CuckooFilter::new(CuckooShape::for_rate(1_000, 0.001)?)?;
/// filter.insert("alice")?;
/// assert!(filter.contains("alice"));
/// filter.remove("alice")?;
/// assert!(filter.is_empty());
/// # Ok::<(), Error>(())
/// ```
///
/// Equality compares slots, so it depends on the order in which items were inserted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CuckooFilter {
    shape: CuckooShape,
    slots: Packed,
    /// How many copies of each entry found no slot.
    stash: BTreeMap<Entry, u64>,
    len: u64,
}

/// All that the filter knows of an item. The lower bucket comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    buckets: [u64; 2],
    fingerprint: u64,
}

/// A bucket that the search has reached.
struct Visit {
    bucket: u64,
    /// The earlier visit, and the slot there whose fingerprint could move here.
    from: Option<(usize, u64)>,
}

impl CuckooFilter {
    /// An empty filter.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn new(shape: CuckooShape) -> Result<Self, Error> {
        let slots = Packed::new(shape.slots(), shape.fingerprint_bits())?;
        Ok(Self { shape, slots, stash: BTreeMap::new(), len: 0 })
    }

    /// The number of buckets and the fingerprints' width.
    pub fn shape(&self) -> CuckooShape {
        self.shape
    }

    /// The fingerprints held. An item inserted twice counts twice.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether nothing is held.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The fingerprints held outside the buckets, in memory that the shape does not count.
    pub fn stashed(&self) -> u64 {
        self.stash.values().sum()
    }

    /// Adds the item's fingerprint, even if it is there already.
    ///
    /// # Errors
    /// [`Error::Full`] if the filter is at its capacity and no slot can be freed, which changes
    /// nothing.
    pub fn insert(&mut self, item: impl Into<Key>) -> Result<(), Error> {
        let entry = self.entry(item.into());
        match self.find(entry.buckets, EMPTY).or_else(|| self.make_room(entry.buckets)) {
            Some(slot) => self.slots.set(slot, entry.fingerprint),
            None if self.len < self.shape.capacity() => *self.stash.entry(entry).or_default() += 1,
            None => return Err(Error::Full),
        }
        self.len += 1;
        Ok(())
    }

    /// `false` if the item is not held; `true` if it may be.
    pub fn contains(&self, item: impl Into<Key>) -> bool {
        let entry = self.entry(item.into());
        self.find(entry.buckets, entry.fingerprint).is_some() || self.stash.contains_key(&entry)
    }

    /// Undoes one insert. Removing a false positive succeeds too, and makes a member absent.
    ///
    /// # Errors
    /// [`Error::Absent`], which changes nothing.
    pub fn remove(&mut self, item: impl Into<Key>) -> Result<(), Error> {
        let entry = self.entry(item.into());
        match self.stash.get_mut(&entry) {
            Some(1) => drop(self.stash.remove(&entry)),
            Some(copies) => *copies -= 1,
            None => {
                let slot = self.find(entry.buckets, entry.fingerprint).ok_or(Error::Absent)?;
                self.slots.set(slot, EMPTY);
            }
        }
        self.len -= 1;
        Ok(())
    }

    fn entry(&self, key: Key) -> Entry {
        let fingerprint = 1 + reduce(key.h2, self.slots.max());
        let first = reduce(key.h1, self.shape.buckets());
        let second = self.other_bucket(first, fingerprint);
        Entry { buckets: [first.min(second), first.max(second)], fingerprint }
    }

    /// Differs from `bucket` unless there is only one.
    fn other_bucket(&self, bucket: u64, fingerprint: u64) -> u64 {
        let last = self.shape.buckets() - 1;
        (bucket ^ (1 + reduce(mix(fingerprint), last))) & last
    }

    fn find(&self, buckets: impl IntoIterator<Item = u64>, fingerprint: u64) -> Option<u64> {
        buckets.into_iter().flat_map(slots_of).find(|&slot| self.slots.get(slot) == fingerprint)
    }

    /// Frees a slot in one of two full buckets. The search is breadth-first and moves nothing until
    /// it has a whole path to an empty slot, so a failure cannot leave a fingerprint homeless.
    fn make_room(&mut self, buckets: [u64; 2]) -> Option<u64> {
        let mut seen = HashSet::from(buckets);
        let mut visits = Vec::from(buckets.map(|bucket| Visit { bucket, from: None }));
        for at in 0..SEARCH_BUCKETS {
            let here = visits.get(at)?.bucket;
            for slot in slots_of(here) {
                let bucket = self.other_bucket(here, self.slots.get(slot));
                if let Some(empty) = self.find([bucket], EMPTY) {
                    return Some(self.shift_along(&visits, (at, slot), empty));
                }
                if seen.insert(bucket) {
                    visits.push(Visit { bucket, from: Some((at, slot)) });
                }
            }
        }
        None
    }

    /// Moves each fingerprint on a path one step towards `free`, and returns the slot left over.
    fn shift_along(&mut self, visits: &[Visit], last: (usize, u64), mut free: u64) -> u64 {
        for (_, slot) in std::iter::successors(Some(last), |&(at, _)| visits[at].from) {
            self.slots.set(free, self.slots.get(slot));
            free = slot;
        }
        free
    }
}

fn slots_of(bucket: u64) -> Range<u64> {
    bucket * CuckooShape::BUCKET_SLOTS..(bucket + 1) * CuckooShape::BUCKET_SLOTS
}
