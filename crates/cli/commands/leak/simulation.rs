//! The flags that put a generated Bitcoin chain in place of the blocks.

use anyhow::ensure;
use filterlab_lab::leak::world::ChainOverrides;

use crate::numbers;
use crate::user::UserArgs;

#[derive(clap::Args)]
pub struct SimulationArgs {
    /// Attack on a week of blocks that is generated to the shape of the given ones
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    pub user: UserArgs,
    /// Blocks in the generated chain [default: 1008]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    chain_blocks: Option<u64>,
    /// Inputs and outputs in each generated block [default: as in the given blocks]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    block_entries: Option<u64>,
    /// The share of generated wallets that keep to one address [default: 30%]
    #[arg(long, value_name = "SHARE", value_parser = numbers::share)]
    reuse: Option<f64>,
}

impl SimulationArgs {
    /// `None` for the blocks themselves.
    pub fn chosen(&self, is_implied: bool) -> anyhow::Result<Option<ChainOverrides>> {
        let overrides = ChainOverrides {
            blocks: self.chain_blocks,
            entries_per_block: self.block_entries,
            reuse: self.reuse,
        };
        let is_wanted = self.simulate || is_implied;
        ensure!(
            is_wanted || overrides == ChainOverrides::default(),
            "--chain-blocks, --block-entries and --reuse describe a generated chain; add --simulate"
        );
        ensure!(
            is_wanted || !self.user.has_habits(),
            "--coin-selection and --prior-coins describe a wallet of a generated chain; add --simulate"
        );
        Ok(is_wanted.then_some(overrides))
    }
}
