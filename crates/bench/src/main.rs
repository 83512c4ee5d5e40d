//! Benchmarks of filterlab beside its peers, printed as Markdown tables.

mod commands;
mod kernels;
mod markdown;
mod peers;
mod timing;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Benchmarks filterlab on the corpus that FILTERLAB_CORPUS names.
#[derive(Parser)]
struct Arguments {
    /// One part, in place of all that the manual shows
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(Subcommand)]
enum Part {
    /// Each kernel against its peer, on one thread
    Kernels {
        /// Only the rows whose name holds this text
        #[arg(default_value = "")]
        filter: String,
    },
    /// Whole commands beside their peers and floors, and their serial share
    Jobs,
    /// What `--blocks` costs, for a hundredth of a recording and for ten shards
    Ranges,
    /// How the time of `logs-bloom audit` grows with its headers
    Audit,
    /// How the release binary scales with threads and with long recordings
    Commands,
    /// Its peak memory on them
    Memory,
    /// A scan of a node's filter index beside its `scanblocks`; needs scripts/install-nodes
    Scanblocks,
    /// How soon `explore` answers each slider; needs no corpus
    Sliders,
    /// Writes the long recordings, to profile with
    Recordings { folder: PathBuf },
    /// A back end is chosen once in a process, so each is measured in its own.
    #[command(hide = true)]
    OneBackend { filter: String },
    /// One of the programs that `jobs` times.
    #[command(hide = true, subcommand)]
    Peer(peers::Peer),
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if !matches!(arguments.part, Some(Part::Sliders)) {
        ensure!(!cfg!(debug_assertions), "run the benchmarks with --release");
        ensure!(env::var_os("FILTERLAB_CORPUS").is_some(), "set FILTERLAB_CORPUS to the corpus");
    }
    match arguments.part {
        None => kernels::report("").and_then(|()| commands::report_all()),
        Some(Part::Kernels { filter }) => kernels::report(&filter),
        Some(Part::Jobs) => commands::report_jobs(),
        Some(Part::Ranges) => commands::report_ranges(),
        Some(Part::Audit) => commands::report_audit(),
        Some(Part::Peer(peer)) => peer.run(),
        Some(Part::Commands) => commands::report(),
        Some(Part::Memory) => commands::report_memory(),
        Some(Part::Scanblocks) => commands::report_scanblocks(),
        Some(Part::Sliders) => commands::report_sliders(),
        Some(Part::Recordings { folder }) => commands::write_recordings(&folder),
        Some(Part::OneBackend { filter }) => kernels::measure(&filter),
    }
}

/// This program, to run a part in a process of its own.
fn this_program() -> Result<Command> {
    Ok(Command::new(env::current_exe()?))
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

fn processor() -> String {
    let text = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fields = || text.lines().filter_map(|line| line.split_once(':'));
    let field = |name| fields().find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim());
    match ["model name", "cpu family", "model"].map(field) {
        [Some(name), Some(family), Some(model)] => {
            format!("{name} (family {family}, model {model})")
        }
        _ => env::consts::ARCH.to_owned(),
    }
}

/// An endless, seeded supply of stand-ins for the hashes in scripts.
fn random_hashes() -> impl Iterator<Item = [u8; 20]> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
    std::iter::repeat_with(move || {
        let mut hash = [0; 20];
        generator.fill_bytes(&mut hash);
        hash
    })
}
