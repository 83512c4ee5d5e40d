//! Runs filterlab and its peers on one thread, and holds their CSV outputs against each other.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::run_once;
use crate::{output_of, this_program};

/// The two sides draw their own random probes, so this column need agree only in its total.
const SAMPLED: &str = "fp_measured_hits";

/// Commands are words, to run in the folder of inputs. A first word of `peer` means this program.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub binary: &'a Path,
    pub folder: &'a Path,
}

impl Runner<'_> {
    pub fn output(self, words: &str) -> Result<String> {
        output_of(&mut self.command(words)?)
    }

    /// Processor time.
    pub fn seconds(self, words: &str) -> Result<f64> {
        Ok(run_once(&mut self.command(words)?)?.processor_seconds)
    }

    fn command(self, words: &str) -> Result<Command> {
        let is_peer = words.starts_with("peer ");
        let mut process = if is_peer { this_program()? } else { Command::new(self.binary) };
        process.current_dir(self.folder).args(words.split(' '));
        process.args(["--threads=1", "--format=csv"].iter().filter(|_| !is_peer));
        Ok(process)
    }
}

/// In every column that the peer prints.
pub fn ensure_equal(ours: &str, peers: &str) -> Result<()> {
    for heading in peers.lines().next().context("the peer printed nothing")?.split(',') {
        let (ours, peers) = (column(ours, heading)?, column(peers, heading)?);
        ensure!(!ours.is_empty(), "no rows");
        if heading == SAMPLED {
            let total = |cells: &[&str]| {
                cells.iter().map(|cell| cell.parse::<f64>()).sum::<Result<f64, _>>()
            };
            ensure!(
                (total(&ours)? / total(&peers)? - 1.0).abs() < 0.03,
                "the totals of {heading} differ"
            );
        } else {
            ensure!(ours == peers, "the outputs differ in {heading}");
        }
    }
    Ok(())
}

pub fn column<'a>(csv: &'a str, heading: &str) -> Result<Vec<&'a str>> {
    let mut rows = csv.lines().map(|line| line.split(','));
    let at = rows.next().and_then(|mut headings| headings.position(|one| one == heading));
    let at = at.with_context(|| format!("no column {heading}"))?;
    rows.map(|mut cells| cells.nth(at).context("a short row")).collect()
}

/// The least of each time over so many runs. They take turns, so that a noisy spell hits them all.
pub fn best_of<const N: usize>(
    runs: usize,
    run: impl Fn() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let runs = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|at| runs.iter().map(|run| run[at]).fold(f64::INFINITY, f64::min)))
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.0} ms", 1e3 * seconds)
}
