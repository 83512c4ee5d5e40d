//! What `verify --blocks` costs: a hundredth of a recording, and all of it in ten shards.
//!
//! The peer has no index, so it decompresses what lies before its range, and stops at the end of it.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result};

use super::recordings::{ETHEREUM, FIRST_HEIGHT};
use super::runner::{Runner, ensure_equal, milliseconds};
use crate::markdown::print_table;

const RUNS: usize = 5;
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

/// For each job, our time and the peer's. Each command's least time is found before any are added
/// up. Otherwise a job of one command would gain more from a quiet moment than a job of ten.
fn seconds(runner: Runner, recording: &str, jobs: &[Job]) -> Result<Vec<[f64; 2]>> {
    let mut least = HashMap::new();
    for lines in (0..RUNS).flat_map(|_| jobs).flat_map(|job| &job.ranges) {
        for words in commands(recording, lines) {
            let time = runner.seconds(&words)?;
            least.entry(words).and_modify(|least| *least = time.min(*least)).or_insert(time);
        }
    }
    let of_job = |job: &Job| {
        let divisor = if job.is_mean { job.ranges.len() as f64 } else { 1.0 };
        [0, 1].map(|side| {
            let times = job.ranges.iter().map(|lines| least[&commands(recording, lines)[side]]);
            times.sum::<f64>() / divisor
        })
    };
    Ok(jobs.iter().map(of_job).collect())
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
        let times = seconds(runner, recording, &jobs)?;
        for (job, &[ours, peer]) in jobs.iter().zip(&times) {
            rows.push(vec![
                blocks.to_string(),
                job.name.into(),
                milliseconds(ours),
                format!("{:.1}%", 100.0 * ours / times[0][0]),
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
