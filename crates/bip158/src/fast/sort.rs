//! The sorted hashes of the distinct elements, without comparing elements to sort them.
//!
//! Everything is hashed, repeats too. The hashes are uniform, so a radix sort of their top bits
//! leaves them all but sorted, and repeats end up side by side. Only those are compared as bytes.

use std::cell::RefCell;
use std::mem;

use filterlab_lanes::Backend;
use filterlab_lanes::siphash::Batch;

use crate::Key;

/// Two radix passes of this many bits each.
const DIGIT_BITS: u32 = 8;
/// With fewer entries, clearing the counters costs more than a comparison sort.
const FEWEST_FOR_RADIX: usize = 200;
/// Elements laid out and hashed at a time, so that their words stay in the cache.
const CHUNK: usize = 1_024;
/// A thread keeps its buffers unless a set had far more elements than a real block has.
const MOST_KEPT: usize = 1 << 16;

/// Fresh buffers of this size come from the kernel, and their page faults cost more than the work.
#[derive(Default)]
struct Buffers {
    hashes: Vec<u64>,
    entries: Vec<u64>,
    spare: Vec<u64>,
}

thread_local!(static BUFFERS: RefCell<Buffers> = RefCell::default());

/// The hash of each distinct element, in ascending order. `None` if two distinct elements share so
/// much of their hashes that it cannot tell: about one block in ten million.
pub(crate) fn sorted_hashes(key: &Key, elements: &[&[u8]]) -> Option<Vec<u64>> {
    // Two indices must fit in a word.
    u32::try_from(elements.len()).ok()?;
    let mut buffers = BUFFERS.try_with(RefCell::take).unwrap_or_default();
    let mut batch = Batch::default();
    buffers.hashes.clear();
    for chunk in elements.chunks(CHUNK) {
        batch.set(chunk);
        batch.hash(Backend::selected(), key.words(), &mut buffers.hashes);
    }
    let sorted = buffers.sort_distinct(elements);
    if elements.len() <= MOST_KEPT {
        // This fails only while the thread is ending.
        let _ = BUFFERS.try_with(|kept| kept.replace(buffers));
    }
    sorted
}

impl Buffers {
    fn sort_distinct(&mut self, elements: &[&[u8]]) -> Option<Vec<u64>> {
        let Self { hashes, entries, spare, .. } = self;
        // An entry is a hash with its element's index in place of the low bits.
        let index_mask = hashes.len().next_power_of_two() as u64 - 1;
        let index = |entry: u64| (entry & index_mask) as usize;
        entries.clear();
        entries.extend(hashes.iter().zip(0..).map(|(hash, index)| hash & !index_mask | index));
        // Writing it in order brings it into the cache far sooner than scattered writes would.
        spare.clear();
        spare.resize(entries.len(), 0);
        sort_uniform(entries, spare);

        let Some(mut previous) = entries.first().copied() else { return Some(Vec::new()) };
        // Each entry is written to both lists and kept in one, as a branch would be mispredicted.
        let (entries, spare, mut ties) = (&mut entries[..], &mut spare[..], 0);
        for at in 1..entries.len() {
            let entry = entries[at];
            entries[at - ties] = entry;
            spare[ties] = previous << 32 | entry & index_mask;
            ties += usize::from(previous ^ entry <= index_mask);
            previous = entry;
        }
        let is_repeat = |&pair: &u64| are_equal(elements[index(pair >> 32)], elements[index(pair)]);
        let distinct = entries[..entries.len() - ties].iter().map(|&entry| hashes[index(entry)]);
        spare[..ties].iter().all(is_repeat).then(|| distinct.collect())
    }
}

/// Compares scripts of the common lengths in three overlapping pieces, since `memcmp` would
/// mispredict its branch on the length.
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() || !(16..=48).contains(&a.len()) {
        return a == b;
    }
    let last = a.len() - 16;
    [0, last / 2, last].iter().fold(true, |equal, &at| equal & (a[at..at + 16] == b[at..at + 16]))
}

/// Sorts entries whose top bits are uniform. Any others are sorted too, in O(n log n).
fn sort_uniform(entries: &mut [u64], spare: &mut [u64]) {
    if !(FEWEST_FOR_RADIX..1 << (2 * DIGIT_BITS)).contains(&entries.len()) {
        return entries.sort_unstable();
    }
    let low = |entry: u64| (entry >> (64 - 2 * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
    let high = |entry: u64| (entry >> (64 - DIGIT_BITS)) as usize;
    let (mut lows, mut highs) = ([0; 1 << DIGIT_BITS], [0; 1 << DIGIT_BITS]);
    for &entry in &*entries {
        lows[low(entry)] += 1;
        highs[high(entry)] += 1;
    }
    distribute(entries, spare, &mut lows, low);
    distribute(spare, entries, &mut highs, high);
    bubble(entries);
    if !insertion_sort(entries) {
        entries.sort_unstable();
    }
}

/// One stable pass of a radix sort, given how many entries have each digit.
fn distribute(
    from: &[u64],
    to: &mut [u64],
    counts: &mut [u32; 1 << DIGIT_BITS],
    digit: impl Fn(u64) -> usize,
) {
    let mut start = 0;
    for count in counts.iter_mut() {
        start += mem::replace(count, start);
    }
    // Places are found for a run of entries before any is moved. In one loop, each counter's load
    // would wait to learn where the previous entry went.
    let mut places = [0; 64];
    for run in from.chunks(places.len()) {
        for (place, &entry) in places.iter_mut().zip(run) {
            *place = counts[digit(entry)];
            counts[digit(entry)] += 1;
        }
        places.iter().zip(run).for_each(|(&place, &entry)| to[place as usize] = entry);
    }
}

/// One pass of a bubble sort. It has no branch to mispredict, and mends nearly all that is left.
fn bubble(entries: &mut [u64]) {
    let Some(mut carried) = entries.first().copied() else { return };
    for at in 1..entries.len() {
        (entries[at - 1], carried) = (carried.min(entries[at]), carried.max(entries[at]));
    }
    entries[entries.len() - 1] = carried;
}

/// Gives up after as many moves as there are entries, since whoever knows the key can make the
/// hashes cluster.
fn insertion_sort(entries: &mut [u64]) -> bool {
    let (mut moves, mut next) = (0, 1);
    while let Some(ahead) = entries[next - 1..].windows(2).position(|pair| pair[0] > pair[1]) {
        next += ahead;
        let mut at = next;
        while at > 0 && entries[at - 1] > entries[at] {
            entries.swap(at - 1, at);
            at -= 1;
        }
        moves += next - at;
        if moves > entries.len() {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::plain;

    #[test]
    fn colliding_hashes_of_distinct_elements_are_not_taken_for_repeats() {
        let sort = |elements| {
            Buffers { hashes: vec![9, 5, 9], ..Buffers::default() }.sort_distinct(elements)
        };
        assert_eq!(sort(&[b"a", b"b", b"a"]), Some(vec![5, 9]));
        assert_eq!(sort(&[b"a", b"b", b"c"]), None);
    }

    #[test]
    fn a_difference_anywhere_makes_elements_unequal() {
        for length in 1..=50 {
            let element = vec![7; length];
            assert!(are_equal(&element, &element) && !are_equal(&element, &element[1..]));
            for at in 0..length {
                let mut other = element.clone();
                other[at] = 8;
                assert!(!are_equal(&element, &other), "byte {at} of {length}");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn hashes_equal_the_plain_ones(key: [u8; 16], elements in vec(vec(0..3u8, 0..12), 0..1_500)) {
            let (key, elements) = (Key::from_bytes(key), Vec::from_iter(elements.iter().map(Vec::as_slice)));
            prop_assert_eq!(sorted_hashes(&key, &elements), Some(plain::sorted_hashes(&key, elements)));
        }

        #[test]
        fn clustered_entries_are_sorted_too(entries in vec(any::<u64>(), 0..1_000), shift in 0..30) {
            let mut entries = Vec::from_iter(entries.iter().map(|entry| entry >> shift));
            let mut expected = entries.clone();
            sort_uniform(&mut entries, &mut expected.clone());
            expected.sort_unstable();
            prop_assert_eq!(entries, expected);
        }
    }
}
