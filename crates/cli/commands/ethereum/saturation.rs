//! `saturation`: how full each logsBloom is and how often it says "maybe" falsely.

use anyhow::ensure;
use filterlab_lab::ethereum::saturation::{self, PROBES, Settings, curve};

use super::{ChainArgs, NO_BLOCKS};
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

/// Measure how full each Ethereum logsBloom is, and how often it wrongly answers "maybe"
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab saturation fixtures/ethereum-mainnet.jsonl.zst\n  \
    filterlab saturation --sweep")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Show the rate as blooms fill with 0 to 5,000 generated items
    #[arg(long)]
    sweep: bool,
    /// Random addresses to test against each bloom
    #[arg(long, value_name = "N", default_value_t = PROBES.into())]
    #[arg(value_parser = numbers::at_most::<10_000_000>)]
    probes: u64,

    #[command(flatten)]
    rules: ChainArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (probes, seed) = (self.probes as u32, context.seed());
        if self.sweep && !self.blocks.is_given() {
            return context.emit(&curve::run(probes, seed)?);
        }
        let (input, mut rows) = (self.blocks.open_or_builtin(context)?, context.listing());
        let mut result =
            saturation::run(&input, Settings { probes, chain: self.rules.chain, seed }, &mut rows)?;
        ensure!(rows.count() > 0, NO_BLOCKS);
        ensure!(result.summary.is_some(), "no block of the input has a logsBloom or logs");
        result.curve =
            self.sweep.then(|| curve::run(probes, seed)).transpose()?.map(|curve| curve.points);
        context.emit_rows(rows, &result)
    }
}
