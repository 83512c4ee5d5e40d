//! One module for each command: its arguments, and what it runs.

use clap::Subcommand;

use crate::context::{Context, Status};

mod bip158;
mod bip37;
mod compare;
mod completions;
mod conform;
mod ethereum;
mod explore;
mod leak;
mod record;
mod report;
mod sizing;
mod successors;
mod vectors;

#[derive(Subcommand)]
pub enum Command {
    Compare(compare::Args),
    Saturation(ethereum::saturation::Args),
    Verify(ethereum::verify::Args),
    VerifyProvider(ethereum::provider::Args),
    /// Build an Ethereum logsBloom, or ask whether a log may be behind one
    #[command(subcommand)]
    #[command(after_help = "Example:\n  filterlab logs-bloom query --builtin \
        --event 'Transfer(address,address,uint256)'")]
    LogsBloom(ethereum::logs_bloom::Command),
    /// Build or search the filter maps that geth uses in place of logsBloom
    #[command(subcommand, after_help = "Example:\n  filterlab log-index build --builtin")]
    LogIndex(ethereum::log_index::Command),
    /// Measure what a server learns from a light client
    #[command(subcommand, after_help = "Example:\n  filterlab leak bip37")]
    Leak(leak::Command),
    /// Build, match and audit BIP37 Bloom filters
    #[command(subcommand, after_help = "Example:\n  filterlab bip37 build --insert 00112233")]
    Bip37(bip37::Command),
    /// Bitcoin's compact block filters: build them, check them, scan them for a wallet
    #[command(subcommand, after_help = "Example:\n  filterlab bip158 build --builtin")]
    Bip158(bip158::Command),
    /// Compare logsBloom and BIP158 with what has been proposed to replace them
    #[command(subcommand, after_help = "Example:\n  filterlab successors ethereum")]
    Successors(successors::Command),
    /// Calculate the size that a filter or a counting sketch needs, and show each step
    #[command(subcommand, after_help = "Example:\n  filterlab size bloom -n 1M -p 1%")]
    Size(sizing::size::Command),
    /// Build a filter or a counting sketch, and count its errors
    #[command(subcommand, after_help = "Example:\n  filterlab measure bloom -n 10k -p 1%")]
    Measure(sizing::measure::Command),
    /// Record blocks from your own node
    #[command(subcommand)]
    #[command(after_help = "Example:\n  filterlab record ethereum \
        --rpc-url http://localhost:8545 --last 100 -o recent.jsonl.zst")]
    Record(record::Chain),
    Report(report::Args),
    Explore(explore::Args),
    Vectors(vectors::Args),
    Conform(conform::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        match self {
            Self::Compare(args) => args.run(context),
            Self::Saturation(args) => args.run(context),
            Self::Verify(args) => args.run(context),
            Self::VerifyProvider(args) => args.run(context),
            Self::LogsBloom(command) => command.run(context),
            Self::LogIndex(command) => command.run(context),
            Self::Leak(command) => command.run(context),
            Self::Bip37(command) => command.run(context),
            Self::Bip158(command) => command.run(context),
            Self::Successors(command) => command.run(context),
            Self::Size(command) => command.run(context),
            Self::Measure(command) => command.run(context),
            Self::Record(command) => command.run(context),
            Self::Report(args) => args.run(context),
            Self::Explore(args) => args.run(context),
            Self::Vectors(args) => args.run(context),
            Self::Conform(args) => args.run(context),
            Self::Completions(args) => args.run(context),
        }
    }
}
