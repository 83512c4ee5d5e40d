//! What `verify --blocks` costs: a hundredth of a recording, and all of it in ten shards.
//!
//! The peer has no index, so it decompresses what lies before its range, and stops at the end of it.

use std::ops::Range;

use anyhow::{Context, Result};

use super::recordings::{ETHEREUM, FIRST_HEIGHT};
use super::runner::{Runner, best_of, ensure_equal, milliseconds};
use crate::markdown::print_table;

const RUNS: usize = 7;
const SHARDS: u64 = 10;

/// Some runs of `verify`, each over these lines of the recording.
struct Job {
    name: &'static str,
    ranges: Vec<Range<u64>>,
    /// Whether the row gives their mean, and not their sum.
    is_mean: bool,
}

fn jobs(blocks: u64) -> [Job; 3] {
    let start = |shard| shard * blocks / SHARDS;
    let shards = || (0..SHARDS).map(|shard| start(shard)..start(shard + 1));
    // Blocks differ much in size, so a hundredth is taken from the middle of each shard.
    let hundredth = |shard: Range<u64>| {
        let first = shard.start.midpoint(shard.end);
        first..first + (blocks + 50) / 100
    };
    [
        Job { name: "All", ranges: Vec::from_iter(std::iter::once(0..blocks)), is_mean: false },
        Job { name: "1%", ranges: shards().map(hundredth).collect(), is_mean: true },
        Job { name: "Ten shards together", ranges: shards().collect(), is_mean: false },
    ]
}

/// Our command and the peer's.
fn commands(recording: &str, lines: &Range<u64>) -> [String; 2] {
    let (first, last) = (FIRST_HEIGHT + lines.start, FIRST_HEIGHT + lines.end - 1);
    let (skip, take) = (lines.start, lines.end - lines.start);
    [
        format!("verify {recording} --blocks={first}:{last}"),
        format!("peer verify {recording} --skip={skip} --take={take}"),
    ]
}

pub fn report(runner: Runner) -> Result<()> {
    let mut rows = Vec::new();
    for (recording, blocks) in ETHEREUM.names().iter().zip(ETHEREUM.lengths()) {
        let jobs = jobs(blocks);
        for [ours, peer] in
            jobs.iter().flat_map(|job| &job.ranges).map(|lines| commands(recording, lines))
        {
            ensure_equal(&runner.output(&ours)?, &runner.output(&peer)?).context(ours)?;
        }
        let times: [f64; 6] = best_of(RUNS, || {
            let mut times = [0.0; 6];
            for (job, sides) in jobs.iter().zip(times.chunks_mut(2)) {
                let divisor = if job.is_mean { job.ranges.len() as f64 } else { 1.0 };
                for lines in &job.ranges {
                    for (time, words) in sides.iter_mut().zip(commands(recording, lines)) {
                        *time += runner.seconds(&words)? / divisor;
                    }
                }
            }
            Ok(times)
        })?;
        for (job, &[ours, peer]) in jobs.iter().zip(times.as_chunks().0) {
            rows.push(vec![
                blocks.to_string(),
                job.name.into(),
                milliseconds(ours),
                format!("{:.1}%", 100.0 * ours / times[0]),
                milliseconds(peer),
                format!("{:.1}x", peer / ours),
            ]);
        }
    }
    println!(
        "`verify --blocks`, processor time on one thread, the best of {RUNS} alternating runs:\n"
    );
    print_table(
        &["Blocks recorded", "Range", "filterlab", "Share of all", "Peer", "Peer / filterlab"],
        &rows,
    );
    Ok(())
}
