//! The three filters against exact sets.

use std::collections::HashSet;

use filterlab_sketch::sizing::{BloomShape, CuckooShape};
use filterlab_sketch::{BloomFilter, CountingBloomFilter, CuckooFilter, Error, Key};
use filterlab_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;

fn key(item: u64) -> Key {
    Key::new(item.to_le_bytes())
}

fn bloom_of(shape: BloomShape, items: impl IntoIterator<Item = u64>) -> BloomFilter {
    let mut filter = BloomFilter::new(shape).expect("a small filter");
    filter.extend(items.into_iter().map(key));
    filter
}

fn bloom_shapes() -> impl Strategy<Value = BloomShape> {
    (1..300u64, 1..10u32)
        .prop_map(|(bits, hashes)| BloomShape::new(bits, hashes).expect("no zeros"))
}

/// Items from a small pool, so that they repeat. `true` inserts, and `false` removes.
fn operations() -> impl Strategy<Value = Vec<(bool, u64)>> {
    vec((prop::bool::weighted(0.7), 0..40u64), 0..300)
}

#[test]
fn indices_follow_the_documented_rule_past_32_bits() {
    // The rule evaluated with Python's hashlib and integers.
    let indices = |bits| BloomShape::new(bits, 4).unwrap().positions("abc").collect::<Vec<_>>();
    assert_eq!(indices(1_000), [819, 722, 731, 462]);
    assert_eq!(
        indices(10_000_000_000_000),
        [8_190_731_873_213, 7_224_968_601_521, 7_316_009_293_529, 4_622_469_178_364]
    );
}

#[test]
fn a_small_filter_reaches_a_very_low_rate() {
    // The formula expects 0.002 hits. Indices of (h1 + i h2) mod m would give over 100.
    let filter = bloom_of(BloomShape::textbook(10, 1e-9).unwrap(), 0..10);
    assert_eq!(filter.contains_each((10..2_000_000).map(key)).filter(|&hit| hit).count(), 0);
}

#[test]
fn the_fill_tells_the_items_until_it_is_complete() {
    let shape = BloomShape::new(100_000, 7).unwrap();
    assert_eq!(bloom_of(shape, []).estimate_items(), Some(0.0));
    // The estimate's standard deviation is 25 here.
    let estimate = bloom_of(shape, (0..10_000).chain(0..10_000)).estimate_items().unwrap();
    assert!((estimate - 10_000.0).abs() < 100.0, "{estimate}");
    assert_eq!(bloom_of(BloomShape::new(65, 3).unwrap(), 0..1_000).estimate_items(), None);
}

#[test]
fn impossible_requests_are_errors() {
    let huge = BloomShape::new(u64::MAX, 1).unwrap();
    assert_eq!(BloomFilter::new(huge), Err(Error::OutOfMemory));
    assert_eq!(CountingBloomFilter::new(huge), Err(Error::TooLarge));
    let [mut ours, theirs] =
        [3, 4].map(|hashes| bloom_of(BloomShape::new(64, hashes).unwrap(), []));
    assert_eq!(ours.merge(&theirs), Err(Error::ShapeMismatch));
}

#[test]
fn a_saturated_counter_sticks() {
    let mut filter = CountingBloomFilter::new(BloomShape::new(1, 1).unwrap()).unwrap();
    filter.extend((0..16).map(key));
    assert_eq!(filter.counter(0), 15);
    (0..15).for_each(|item| filter.remove(key(item)).unwrap());
    assert_eq!(filter.counter(0), 15);
    assert!(filter.contains(key(15)));
}

#[test]
fn a_removal_that_needs_one_counter_twice_is_refused() {
    let shape = BloomShape::new(2, 2).unwrap();
    let distinct = |item: &u64| shape.positions(key(*item)).collect::<HashSet<_>>().len();
    let [doubled, spread] = [1, 2].map(|n| key((0..).find(|item| distinct(item) == n).unwrap()));
    let mut filter = CountingBloomFilter::new(shape).unwrap();
    filter.insert(spread);
    assert!(filter.contains(doubled));
    assert_eq!(filter.remove(doubled), Err(Error::Absent));
    assert_eq!([filter.counter(0), filter.counter(1)], [1, 1]);
}

#[test]
fn a_cuckoo_filter_takes_its_capacity_at_every_width() {
    for width in 1..=64 {
        for buckets in [1, 2, 4, 16, 256] {
            let mut filter = CuckooFilter::new(CuckooShape::new(buckets, width).unwrap()).unwrap();
            let items = (0..filter.shape().capacity()).map(|at| key(at << 8 | u64::from(width)));
            items.clone().for_each(|item| filter.insert(item).unwrap());
            assert!(items.clone().all(|item| filter.contains(item)));
            items.for_each(|item| filter.remove(item).unwrap());
            assert_eq!(filter, CuckooFilter::new(filter.shape()).unwrap());
        }
    }
}

#[test]
fn a_large_cuckoo_filter_passes_its_capacity_without_the_stash() {
    let mut filter = CuckooFilter::new(CuckooShape::new(1 << 15, 10).unwrap()).unwrap();
    let held = (0..).take_while(|&item| filter.insert(key(item)).is_ok()).count() as u64;
    assert!(held > filter.shape().capacity() && held <= filter.shape().slots());
    assert_eq!((filter.len(), filter.stashed()), (held, 0));
    assert!((0..held).all(|item| filter.contains(key(item))));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_bloom_filter_holds_exactly_its_items_bits(
        shape in bloom_shapes(),
        items in vec(any::<u64>(), 0..60),
    ) {
        let filter = bloom_of(shape, items.clone());
        let bits: HashSet<u64> = items.iter().flat_map(|&item| shape.positions(key(item))).collect();
        prop_assert!((0..shape.bits() + 70).all(|bit| filter.bit(bit) == bits.contains(&bit)));
        prop_assert_eq!(filter.bits_set(), bits.len() as u64);
        prop_assert!(items.iter().all(|item| filter.contains(&item.to_le_bytes())));
    }

    #[test]
    fn a_union_equals_a_bulk_build(
        shape in bloom_shapes(),
        left in vec(0..100u64, 0..30),
        right in vec(0..100u64, 0..30),
    ) {
        let mut union = bloom_of(shape, left.clone());
        union.merge(&bloom_of(shape, right.clone())).unwrap();
        prop_assert_eq!(union, bloom_of(shape, left.into_iter().chain(right)));
    }

    #[test]
    fn a_counting_filter_never_loses_a_member(shape in bloom_shapes(), operations in operations()) {
        let (mut filter, mut held) = (CountingBloomFilter::new(shape).unwrap(), Vec::new());
        for (insert, item) in operations {
            let item = key(item);
            if insert {
                filter.insert(item);
                held.push(item);
            } else if let Some(at) = held.iter().position(|&member| member == item) {
                prop_assert_eq!(filter.remove(held.swap_remove(at)), Ok(()));
            } else {
                let mut copy = filter.clone();
                prop_assert!(copy.remove(item).is_ok() && filter.contains(item) || copy == filter);
            }
            prop_assert!(held.iter().all(|&member| filter.contains(member)));
        }
    }

    #[test]
    fn a_counting_filter_forgets_what_was_removed(items in vec(any::<u64>(), 0..60)) {
        let shape = BloomShape::new(501, 4).unwrap();
        let (removed, kept) = items.split_at(items.len() / 2);
        let mut filter = CountingBloomFilter::new(shape).unwrap();
        filter.extend(items.iter().map(|&item| key(item)));
        removed.iter().for_each(|&item| filter.remove(key(item)).unwrap());
        let plain = bloom_of(shape, kept.iter().copied());
        prop_assert!((0..shape.bits()).all(|at| (filter.counter(at) > 0) == plain.bit(at)));
    }

    #[test]
    fn a_cuckoo_filter_never_loses_a_member(
        doublings in 0..6u32,
        width in 1..=64u32,
        operations in operations(),
    ) {
        let shape = CuckooShape::new(1 << doublings, width).unwrap();
        let (mut filter, mut held) = (CuckooFilter::new(shape).unwrap(), Vec::new());
        for (insert, item) in operations {
            let (item, before) = (key(item), filter.clone());
            if insert && filter.insert(item).is_ok() {
                held.push(item);
            } else if insert {
                prop_assert!(filter == before && filter.len() >= shape.capacity());
            } else if let Some(at) = held.iter().position(|&member| member == item) {
                prop_assert_eq!(filter.remove(held.swap_remove(at)), Ok(()));
            } else if !filter.contains(item) {
                prop_assert!(filter.remove(item) == Err(Error::Absent) && filter == before);
            }
            prop_assert_eq!(filter.len(), held.len() as u64);
            prop_assert!(held.iter().all(|&member| filter.contains(member)));
        }
    }
}
