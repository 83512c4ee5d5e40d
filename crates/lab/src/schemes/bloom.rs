//! A Bloom filter whose hashes, and for a given rate whose bits too, suit the block.

use filterlab_sketch::BloomFilter;
use filterlab_sketch::sizing::BloomShape;

use super::scheme::{BuiltFilter, Goal, Items, Probes, Scheme};
use crate::Error;

/// The scheme that sizes a Bloom filter anew for each block.
pub(super) struct RightSizedBloom;

impl Scheme for RightSizedBloom {
    fn key(&self) -> &'static str {
        "bloom"
    }

    fn name(&self) -> &'static str {
        "Right-sized Bloom"
    }

    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let count = items.all.len() as u64;
        let mut filter = BloomFilter::new(match goal {
            // Past 40 bits per item, more hashes gain nothing that probes could count.
            Goal::Bytes(bytes) => BloomShape::for_bits(count.max(bytes * 8 / 40), bytes * 8)?,
            Goal::OneIn(odds) => BloomShape::smallest(count, 1.0 / odds as f64)?,
        })?;
        items.all.iter().for_each(|&item| filter.insert(item));
        Ok(Some(Box::new(filter)))
    }
}

impl BuiltFilter for BloomFilter {
    fn bytes(&self) -> u64 {
        self.shape().bytes()
    }

    fn matching(&self, probes: &Probes) -> Vec<usize> {
        probes.those(|probe| self.contains(probe))
    }
}
