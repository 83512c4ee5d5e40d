//! The flags that put a generated Bitcoin chain in place of the blocks.

use anyhow::ensure;
use filterlab_lab::leak::world::ChainOverrides;

use crate::numbers;
use crate::user::UserArgs;

/// Whether to generate a chain, and how it differs from the given blocks.
#[derive(clap::Args)]
pub struct SimulationArgs {
    /// Generate a week of blocks like the given ones, and run the attack on those
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    pub user: UserArgs,
    /// How many blocks to generate [default: 1008, which is a week]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    chain_blocks: Option<u64>,
    /// How many inputs and outputs each generated block has [default: as in the given blocks]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    block_entries: Option<u64>,
    /// The share of generated wallets that keep to one address [default: 30%]
    #[arg(long, value_name = "SHARE", value_parser = numbers::share)]
    reuse: Option<f64>,
}

impl SimulationArgs {
    /// The chain to generate, or `None` to attack the given blocks themselves. `is_implied` asks for
    /// one even without `--simulate`.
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
