//! Many items at once.
//!
//! About two items in three of a real block are repeats, and Keccak costs far more than finding
//! them. So repeats are set aside first, and what is left is hashed in vector lanes.

use filterlab_lanes::Backend;
use filterlab_lanes::keccak::{self, Short};

use crate::{Address, Bloom, ItemBits, Topic};

/// Items gathered before they are hashed. It bounds the memory, and few blocks have more.
const BATCH: usize = 8_192;

impl ItemBits {
    /// The bits of each item, in order. Faster than [`ItemBits::of`] on each.
    pub fn of_each<T: AsRef<[u8]>>(items: impl IntoIterator<Item = T>) -> Vec<Self> {
        let mut each = Vec::new();
        hash_all(items.into_iter(), Output::Each(&mut each));
        each
    }
}

impl Bloom {
    /// The bloom of a receipt or a block, from the address and topics of each of its logs.
    pub fn from_logs<'a>(logs: impl IntoIterator<Item = (&'a Address, &'a [Topic])>) -> Self {
        let (logs, mut bloom) = (logs.into_iter(), Self::EMPTY);
        let mut hasher =
            Hasher::new(logs.size_hint().0.saturating_mul(4), Output::Merged(&mut bloom));
        for (address, topics) in logs {
            hasher.push(address);
            for topic in topics {
                hasher.push(topic);
            }
        }
        hasher.hash_waiting();
        bloom
    }
}

/// Inserts items. Faster than [`Bloom::insert`] on each.
impl<T: AsRef<[u8]>> Extend<T> for Bloom {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        hash_all(items.into_iter(), Output::Merged(self));
    }
}

/// The bloom of some items. Faster than [`Bloom::insert`] on each.
impl<T: AsRef<[u8]>> FromIterator<T> for Bloom {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut bloom = Self::EMPTY;
        bloom.extend(items);
        bloom
    }
}

fn hash_all<T: AsRef<[u8]>>(items: impl Iterator<Item = T>, output: Output<'_>) {
    let mut hasher = Hasher::new(items.size_hint().0, output);
    items.for_each(|item| hasher.push(item.as_ref()));
    hasher.hash_waiting();
}

enum Output<'a> {
    Each(&'a mut Vec<ItemBits>),
    Merged(&'a mut Bloom),
}

struct Hasher<'a> {
    waiting: Vec<Short>,
    output: Output<'a>,
}

impl<'a> Hasher<'a> {
    fn new(expected_items: usize, output: Output<'a>) -> Self {
        Self { waiting: Vec::with_capacity(expected_items.min(BATCH)), output }
    }

    #[inline(always)]
    fn push(&mut self, item: &[u8]) {
        if self.waiting.len() == BATCH {
            self.hash_waiting();
        }
        match Short::new(item) {
            Some(short) => self.waiting.push(short),
            None => self.hash_long(item),
        }
    }

    /// No log has such an item, but the function is defined on any bytes.
    fn hash_long(&mut self, item: &[u8]) {
        self.hash_waiting();
        match &mut self.output {
            Output::Each(each) => each.push(ItemBits::of(item)),
            Output::Merged(bloom) => bloom.insert(item),
        }
    }

    fn hash_waiting(&mut self) {
        if self.waiting.is_empty() {
            return;
        }
        let places = remove_repeats(&mut self.waiting);
        let hashes = keccak::prefixes(Backend::selected(), &self.waiting);
        let bits = |at: usize| ItemBits::from_hash(&hashes[at]);
        match &mut self.output {
            Output::Each(each) => each.extend(places.iter().map(|&at| bits(at.into()))),
            Output::Merged(bloom) => (0..hashes.len()).for_each(|at| bloom.insert_bits(bits(at))),
        }
        self.waiting.clear();
    }
}

/// Removes nearly all repeats, and says where each of the original items now is.
///
/// The table remembers one item for each slot and never probes. A collision costs at most a second
/// hash of an item, so crafted topics cannot make this slow or wrong.
fn remove_repeats(items: &mut Vec<Short>) -> Vec<u16> {
    let slot_bits = (4 * items.len()).max(2).next_power_of_two().ilog2();
    let mut latest = vec![u16::MAX; 1 << slot_bits];
    let mut places = Vec::with_capacity(items.len());
    let mut kept = 0;
    for index in 0..items.len() {
        let item = items[index];
        let place = &mut latest[(item.fingerprint() >> (64 - slot_bits)) as usize];
        if items.get(usize::from(*place)) != Some(&item) {
            (items[kept], *place) = (item, kept as u16);
            kept += 1;
        }
        places.push(*place);
    }
    items.truncate(kept);
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order_across_batches() {
        let items = (0..2 * BATCH as u32 + 5).map(|number| (number * number % 9_001).to_be_bytes());
        let expected: Vec<_> = items.clone().map(|item| ItemBits::of(&item)).collect();
        assert_eq!(ItemBits::of_each(items), expected);

        let mut last_differs = vec![[0; 20]; BATCH];
        last_differs.push([1; 20]);
        assert_eq!(Bloom::from_iter(last_differs), Bloom::from_iter([[0; 20], [1; 20]]));
    }
}
