//! `filterlab bip158 sweep`

use filterlab_chain::Blocks;
use filterlab_lab::bip158::sweep::{Settings, SweepParameters};

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

/// Find the filter parameters, P and M, with which each size of wallet downloads least
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab bip158 sweep --wallet-scripts 50k --table costs")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// A value of P to try, which tunes the compression; repeat for more [default: 8 to 30]
    #[arg(short = 'P', long = "remainder-bits", value_parser = numbers::narrow::<u8>)]
    p: Vec<u8>,
    /// A value of M to try: a filter errs 1 time in M; repeat for more [default: 2^P and 1.497137 x 2^P]
    #[arg(short = 'M', long = "inverse-rate", value_parser = numbers::count)]
    m: Vec<u64>,
    /// Scripts in a wallet; repeat for more [default: 10, 100, 1k, 10k and 100k]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    wallet_scripts: Vec<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { blocks, p, m, wallet_scripts } = self;
        let input = blocks.open_or_builtin(context)?;
        let sweep = SweepParameters::new(
            &Settings { p, m, wallet_scripts },
            input.origin(),
            context.seed(),
        )?;
        context.emit(&filterlab_experiment::run(&input, sweep)?)
    }
}
