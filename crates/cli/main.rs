//! The `filterlab` program: arguments, progress and exit status. It wires the libraries together.

mod commands;
mod console;
mod context;
#[cfg(test)]
mod examples;
mod help;
mod inputs;
mod login;
mod node;
mod numbers;
mod output;
mod secrets;
mod trials;
mod universe;
mod user;
mod wallet;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use filterlab_chain::{Account, Observer};

use crate::commands::Command;
use crate::console::Console;
use crate::context::{Context, GlobalArgs, Status};

/// The system's allocator hands each large block's memory back, and then faults it in again for the
/// next. This one keeps it, and is quicker with a block's many small parts.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A light client uses a filter to find its own data without downloading every block. filterlab
/// measures those filters on real blocks: Ethereum's logsBloom, and Bitcoin's BIP37 and BIP158.
#[derive(Parser)]
#[command(name = "filterlab", version, max_term_width = 100)]
#[command(after_help = "Example:\n  filterlab compare\n\n\
    Exit status: 0 done, 1 a check failed, 2 bad usage, unreadable input or an incomplete run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

/// These measure a sample of blocks, or read none, so what they lack is only noted. Every other
/// command answers for all that it was asked about, and keeps an account of its gaps.
const WITHOUT_ACCOUNT: &[&str] = &[
    "compare",
    "explore",
    "leak",
    "measure",
    "report",
    "saturation",
    "size",
    "successors",
    "sweep",
    "vectors",
];

fn keeps_account(matches: &ArgMatches) -> bool {
    matches
        .subcommand()
        .is_none_or(|(name, inner)| !WITHOUT_ACCOUNT.contains(&name) && keeps_account(inner))
}

fn main() -> ExitCode {
    let parsed = help::by_job(Cli::command())
        .try_get_matches()
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, keeps_account(&matches))));
    let (Cli { command, global }, keeps_account) =
        parsed.unwrap_or_else(|error| secrets::without_secrets(error).exit());
    let console = Arc::new(Console::new(keeps_account.then(Account::default)));
    let (is_one_table, shows_gaps) = (global.asks_for_one_table(), global.shows_closing_lines());
    let allows_gaps = global.allow_incomplete;
    let outcome = Context::new(global, console.clone()).and_then(|context| command.run(&context));
    console.finish();
    let gaps = console.gaps().unwrap_or_default();
    if !shows_gaps || outcome.is_err() {
        console.list_gaps(&gaps);
    }
    match outcome {
        Ok(Status::Done) if gaps.is_empty() || allows_gaps => ExitCode::SUCCESS,
        Ok(Status::Done) => {
            console.error("the run is incomplete; --allow-incomplete accepts it as it is");
            ExitCode::from(2)
        }
        Ok(Status::CheckFailed) => {
            if is_one_table {
                console.note("a check failed, which one table may not show; see the whole result");
            }
            ExitCode::from(1)
        }
        Err(error) => {
            console.error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
