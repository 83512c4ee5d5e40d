//! A counting Bloom filter: a Bloom filter's size, with a counter for each bit.

use filterlab_sketch::sizing::BloomShape;
use serde::Serialize;

pub use super::bloom::Settings;
use super::bloom::Solution;
use super::{Error, Memory, Step};

/// The result of `size counting`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CountingSize {
    pub counters: u64,
    /// The fewest counters that meet the target. `None` unless both the items and the target were
    /// given.
    pub counters_to_meet_target: Option<u64>,
    #[serde(flatten)]
    pub solution: Solution,
    pub memory: Memory,
}

/// The 4-bit counters that fit in this many bits of memory.
pub fn counters_in(bits: u64) -> u64 {
    bits / 4
}

pub fn solve(settings: &Settings) -> Result<CountingSize, Error> {
    let (mut solution, smallest) = Solution::of(settings)?;
    let (counters, bytes) = (solution.shape.bits(), solution.shape.counting_bytes());
    let filled_in = format!("ceil(4 * {counters} / 8)");
    solution.working.push(Step::whole("bytes", "ceil(4m / 8)", filled_in, bytes));
    Ok(CountingSize {
        counters,
        counters_to_meet_target: smallest.map(BloomShape::bits),
        memory: Memory::new(counters, bytes, Some(solution.items), settings.key_bytes),
        solution,
    })
}
