//! Limits on an experiment. Each is checked before anything is allocated.
//!
//! The values are our own. They bound a run's memory and time, and `docs/sizing.md` lists them.

use rayon::prelude::*;

use super::Error;

/// The most memory that an experiment's structures may take at one time.
pub const MEMORY_BYTES: u64 = 1 << 30;
/// The most generated items, probes, lookups, events, or lines of a file.
pub const STREAMED: u64 = 1_000_000_000;
/// The most distinct items that are held exactly, to compare a structure's answers with.
pub const HELD_ITEMS: u64 = 10_000_000;
/// The most filters, sketches or tables in one experiment.
pub const STRUCTURES: u64 = 100_000;
/// The most hashes of a Bloom filter, or rows of a Count-Min sketch.
pub const HASHES: u64 = 256;

pub(super) fn check_memory(flags: &'static str, bytes: u64) -> Result<(), Error> {
    if bytes > MEMORY_BYTES { Err(Error::TooLarge { flags, bytes }) } else { Ok(()) }
}

pub(super) fn check(
    flags: &'static str,
    given: u64,
    of: &'static str,
    limit: u64,
) -> Result<(), Error> {
    if given > limit { Err(Error::OverLimit { flags, given, of, limit }) } else { Ok(()) }
}

/// Runs `work` on `0..count` in parallel, but on no more at once than fit in memory.
pub(super) fn within_memory<T: Send>(
    count: u64,
    bytes_each: u64,
    work: impl Fn(u64) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let at_once = (MEMORY_BYTES / bytes_each.max(1)).max(1);
    let mut results = Vec::new();
    for first in (0..count).step_by(at_once as usize) {
        let batch = (first..count.min(first + at_once)).into_par_iter().panic_fuse().map(&work);
        results.extend(batch.collect::<Result<Vec<T>, Error>>()?);
    }
    Ok(results)
}
