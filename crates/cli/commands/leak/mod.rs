//! `filterlab leak`

mod bip158;
mod bip37;
mod logs_bloom;
mod simulation;

use crate::context::{Context, Status};

/// The filter whose leak is measured.
#[derive(clap::Subcommand)]
pub enum Command {
    Bip37(Box<bip37::Args>),
    Bip158(Box<bip158::Args>),
    LogsBloom(logs_bloom::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        match self {
            Self::Bip37(args) => args.run(context),
            Self::Bip158(args) => args.run(context),
            Self::LogsBloom(args) => args.run(context),
        }
    }
}
