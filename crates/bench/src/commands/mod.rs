//! The release binary, end to end: beside its peers, and how it scales with threads and with its input.

mod audit;
mod finding_coins;
mod jobs;
mod memory;
mod ranges;
mod recordings;
mod runner;
mod scanblocks;
mod sliders;

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use filterlab_testkit::repository;
use serde_json::Value;
use wait4::Wait4;

pub use self::recordings::write_recordings;
use self::recordings::{BITCOIN, ETHEREUM};
use self::runner::Runner;
use crate::markdown::print_table;
use crate::timing::median;
use crate::{output_of, this_program};

const RUNS: usize = 7;
/// A command whose runs have taken this long averages out its own noise, and gets fewer.
const LONG: Duration = Duration::from_secs(150);
const FEWEST_RUNS: usize = 2;

/// A command, with a small input and one ten times as large.
struct Job {
    command: &'static str,
    sizes: [String; 2],
    inputs: [String; 2],
}

/// How a command is given the cores.
#[derive(Clone, Copy)]
enum Cores {
    OneThread,
    TwoThreads,
    /// Two one-thread processes at once share nothing, so they show what the machine itself gains.
    TwoCopies,
}

struct Cost {
    seconds: f64,
    processor_seconds: f64,
    megabytes: f64,
}

/// Prints every table of commands in the manual. Memory comes first, while this process is small.
pub fn report_all() -> Result<()> {
    let (binary, folder) = prepare()?;
    let runner = Runner { binary: &binary, folder: folder.path() };
    memory::report(&binary, folder.path())?;
    jobs::report(runner)?;
    ranges::report(runner)?;
    audit::report(runner)?;
    sliders::report(&binary)?;
    scanblocks::report(&binary)
}

/// Prints the tables of commands beside their peers.
pub fn report_jobs() -> Result<()> {
    jobs::report(Runner { binary: &release_binary()?, folder: tempfile::tempdir()?.path() })
}

/// Prints the table of what a range of blocks costs.
pub fn report_ranges() -> Result<()> {
    let (binary, folder) = prepare()?;
    ranges::report(Runner { binary: &binary, folder: folder.path() })
}

/// Prints the table of how an audit's time grows.
pub fn report_audit() -> Result<()> {
    let (binary, folder) = prepare()?;
    audit::report(Runner { binary: &binary, folder: folder.path() })
}

/// Prints the table of peak memory.
pub fn report_memory() -> Result<()> {
    let (binary, folder) = prepare()?;
    memory::report(&binary, folder.path())
}

/// Prints the table of a scan beside the node's own.
pub fn report_scanblocks() -> Result<()> {
    scanblocks::report(&release_binary()?)
}

/// Prints the table of how soon `explore` answers.
pub fn report_sliders() -> Result<()> {
    sliders::report(&release_binary()?)
}

/// The release binary, and a folder of recordings.
fn prepare() -> Result<(PathBuf, tempfile::TempDir)> {
    let (binary, folder) = (release_binary()?, tempfile::tempdir()?);
    // A child's peak memory starts at its parent's, so this process must never hold the corpus.
    output_of(this_program()?.arg("recordings").arg(folder.path()))?;
    Ok((binary, folder))
}

/// Prints the tables of time.
pub fn report() -> Result<()> {
    let (binary, folder) = prepare()?;
    let (mut by_threads, mut by_size) = (Vec::new(), Vec::new());
    for Job { command, sizes, inputs } in scaled_jobs(folder.path()) {
        let runs = [
            (&inputs[0], Cores::TwoThreads),
            (&inputs[1], Cores::OneThread),
            (&inputs[1], Cores::TwoThreads),
            (&inputs[1], Cores::TwoCopies),
        ];
        let [small, serial, large, copies] = measure(&binary, command, runs)?;
        let (gain, growth) = (serial.seconds / large.seconds, large.seconds / small.seconds);
        by_threads.push(vec![
            format!("`{command}`"),
            sizes[1].clone(),
            format!("{:.2} s", serial.seconds),
            format!("{:.2} s", large.seconds),
            format!("{gain:.2}x"),
            format!("{:.2}x", 2.0 * serial.seconds / copies.seconds),
        ]);
        by_size.push(vec![
            format!("`{command}`"),
            sizes.join(" to "),
            format!("{growth:.1}x"),
            format!("{:.0} MB to {:.0} MB", small.megabytes, large.megabytes),
        ]);
    }
    println!("Wall time, the best of {FEWEST_RUNS} to {RUNS} alternating runs:\n");
    print_table(
        &["Command", "Input", "1 thread", "2 threads", "Gain", "Gain of 2 copies"],
        &by_threads,
    );
    println!("Ten times the input, on 2 threads:\n");
    print_table(&["Command", "Input", "Time", "Peak memory"], &by_size);
    Ok(())
}

fn scaled_jobs(folder: &Path) -> Vec<Job> {
    let on_blocks =
        [("verify", ETHEREUM), ("bip158 build", BITCOIN)].map(|(command, recordings)| Job {
            command,
            sizes: recordings.lengths().map(|blocks| format!("{blocks} blocks")),
            inputs: recordings.paths(folder).map(|path| path.display().to_string()),
        });
    let universes = ["1e8", "1e9"];
    let leak = Job {
        command: "leak bip37",
        sizes: universes.map(|universe| format!("{universe} candidates")),
        inputs: universes.map(|universe| format!("--universe={universe}")),
    };
    on_blocks.into_iter().chain([leak]).collect()
}

/// Built apart from this crate, whose peers would switch on features in shared dependencies.
fn release_binary() -> Result<PathBuf> {
    let build =
        ["build", "--release", "--package=filterlab", "--message-format=json-render-diagnostics"];
    let messages = output_of(Command::new(env!("CARGO")).args(build).current_dir(repository("")))?;
    let executable =
        |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().find_map(executable).context("cargo built no binary")
}

/// For each input and use of the cores, the least time and the median peak memory. They take
/// turns, so that a noisy spell hits them all.
fn measure<const N: usize>(
    binary: &Path,
    command: &str,
    runs: [(&String, Cores); N],
) -> Result<[Cost; N]> {
    let (mut costs, start) = (runs.map(|_| Vec::new()), Instant::now());
    while costs[0].len() < RUNS && (costs[0].len() < FEWEST_RUNS || start.elapsed() < LONG) {
        for ((input, cores), costs) in runs.iter().zip(&mut costs) {
            let run = |threads| {
                let mut process = Command::new(binary);
                run_once(process.args(command.split(' ')).args([input, "--format=json", threads]))
            };
            costs.push(match cores {
                Cores::OneThread => run("--threads=1")?,
                Cores::TwoThreads => run("--threads=2")?,
                Cores::TwoCopies => slower_of_two(|| run("--threads=1"))?,
            });
        }
    }
    Ok(costs.map(|costs| Cost {
        seconds: costs.iter().map(|cost| cost.seconds).fold(f64::INFINITY, f64::min),
        processor_seconds: median(costs.iter().map(|cost| cost.processor_seconds)),
        megabytes: median(costs.iter().map(|cost| cost.megabytes)),
    }))
}

fn slower_of_two(run: impl Fn() -> Result<Cost> + Sync) -> Result<Cost> {
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(&run);
        (run(), other.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let (first, second) = (first?, second?);
    Ok(Cost { seconds: first.seconds.max(second.seconds), ..first })
}

fn run_once(process: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let usage = process.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{process:?} failed");
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        processor_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        megabytes: usage.rusage.maxrss as f64 / 1e6,
    })
}
