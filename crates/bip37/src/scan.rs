//! One filter against many candidates of one length.

use std::ops::Range;

use filterlab_lanes::Backend;
use filterlab_lanes::murmur3::{MIN_LENGTH, Sieve, numbered};

use crate::Filter;

/// A filter prepared for testing candidates in bulk. It answers as [`Filter::contains`] does.
#[derive(Clone, Debug)]
pub struct Scanner {
    filter: Filter,
    /// `None` for a filter of no bytes.
    sieve: Option<Sieve>,
}

impl Scanner {
    /// Prepares a copy of the filter as it is now.
    pub fn new(filter: &Filter) -> Self {
        let sieve = Sieve::new(filter.as_bytes(), filter.seeds().collect());
        Self { filter: filter.clone(), sieve }
    }

    /// The indices of the candidates that the filter contains, in ascending order.
    ///
    /// It is fastest on thousands of candidates at a time, of 16 bytes or more.
    pub fn scan<const LENGTH: usize>(&self, candidates: &[[u8; LENGTH]]) -> Vec<usize> {
        match &self.sieve {
            Some(sieve) if LENGTH >= MIN_LENGTH => {
                sieve.scan(Backend::selected(), candidates.as_flattened(), LENGTH)
            }
            _ => {
                (0..candidates.len()).filter(|&at| self.filter.contains(&candidates[at])).collect()
            }
        }
    }

    /// A made-up candidate, which is another for each prefix and each number.
    pub fn numbered(prefix: &[u8; 16], number: u32) -> [u8; 20] {
        numbered(prefix, number)
    }

    /// Those of `numbers` whose [`numbered`](Self::numbered) candidate the filter contains, in ascending order.
    ///
    /// This is the fastest way to test made-up candidates, which a filter cannot tell from real ones.
    pub fn scan_numbered(&self, prefix: &[u8; 16], numbers: Range<u32>) -> Vec<u32> {
        match &self.sieve {
            Some(sieve) => sieve.scan_numbered(Backend::selected(), prefix, numbers),
            None => {
                numbers.filter(|number| self.filter.contains(&numbered(prefix, *number))).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::{Size, Update};

    fn assert_scan_equals_contains<const LENGTH: usize>(mut filter: Filter, bytes: &[u8]) {
        let candidates = bytes.as_chunks::<LENGTH>().0;
        filter.extend(candidates.iter().step_by(7));
        let expected = (0..candidates.len()).filter(|&at| filter.contains(&candidates[at]));
        assert_eq!(Scanner::new(&filter).scan(candidates), Vec::from_iter(expected));
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_scan_answers_as_the_filter_does(
            size in (0..40u32, 0..8u32), tweak: u32, bytes in vec(any::<u8>(), 0..4_000),
        ) {
            let filter = Filter::new(Size::new(size.0, size.1).unwrap(), tweak, Update::None);
            assert_scan_equals_contains::<4>(filter.clone(), &bytes);
            assert_scan_equals_contains::<20>(filter.clone(), &bytes);
            assert_scan_equals_contains::<33>(filter.clone(), &bytes);
            assert_scan_equals_contains::<65>(filter, &bytes);
        }
    }
}
