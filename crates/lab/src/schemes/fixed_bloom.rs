//! logsBloom's 2,048 bits and three hashes, whatever the block holds.

use filterlab_logs_bloom::{Bloom, ItemBits};

use super::scheme::{BuiltFilter, Goal, Items, Probes, Scheme};
use crate::Error;

/// The scheme of Ethereum's logsBloom. It cannot aim at a rate.
pub(crate) struct FixedBloom;

impl Scheme for FixedBloom {
    fn key(&self) -> &'static str {
        "fixed_bloom"
    }

    fn name(&self) -> &'static str {
        "2,048 bits, k=3"
    }

    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let Goal::Bytes(_) = goal else { return Ok(None) };
        Ok(Some(Box::new(items.all.iter().copied().collect::<Bloom>())))
    }
}

impl BuiltFilter for Bloom {
    fn bytes(&self) -> u64 {
        Self::BYTES as u64
    }

    fn matching(&self, probes: &Probes) -> Vec<usize> {
        let bits = ItemBits::of_each(&probes.all);
        (0..bits.len()).filter(|&at| self.contains_bits(bits[at])).collect()
    }
}
