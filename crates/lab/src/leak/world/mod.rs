//! The chains that experiments happen on, and who owns what on them.
//!
//! Each chain comes in two forms: the recorded blocks, and a week that is generated to their shape.
//! Clients and attackers take either.

mod addresses;
mod bloom_model;
mod blooms;
mod economy;
mod generated;
mod graph;
mod logs;
mod names;
mod planes;
mod recorded;
mod sampled;
mod shape;
mod user;
mod wallet;

use filterlab_chain::{Blocks, Gap};
use filterlab_experiment::Seed;

use crate::Error;

pub use blooms::RecordedBlooms;
pub use generated::{ChainModel, ChainOverrides, GeneratedChain};
pub use recorded::RecordedChain;
pub use shape::Shape;
pub use user::{CoinSelection, Habits, User};

pub(crate) use blooms::ReadBlooms;
pub(crate) use recorded::ReadChain;
pub(crate) use shape::ShapeCounts;

pub(super) use addresses::{AddressId, Addresses, GENERATED};
pub(super) use generated::Population;
pub(super) use graph::{Graph, Output, ScriptId, TransactionId, Window};
pub(super) use logs::{ReadLogs, RecordedLogs, TRANSFER, Transfer};
pub(super) use names::Names;
pub(super) use planes::{Bits, BlockSet, BloomPlanes, count};
pub(super) use sampled::{AddressPools, ScriptPool};
pub(super) use wallet::{Role, Wallet};

/// Bitcoin aims at one block every ten minutes.
pub const BITCOIN_BLOCKS_A_DAY: u64 = 144;
/// Bitcoin's blocks in 365 days.
pub const BLOCKS_A_YEAR: u64 = 365 * BITCOIN_BLOCKS_A_DAY;
/// Ethereum has one slot every twelve seconds.
pub const ETHEREUM_BLOCKS_A_DAY: u64 = 7_200;
/// How long a simulated server watches, on either chain. A week is our choice: it is long enough
/// for a wallet to spend its change, and short enough to hold in memory.
pub const DAYS_SIMULATED: u64 = 7;

/// Tells the run's account of any height that `--blocks` asks for, and that is not among those that were `seen`.
pub(super) fn report_missing(blocks: &dyn Blocks, seen: impl Iterator<Item = Option<u64>>) {
    let mut heights = filterlab_chain::BlockSet::default();
    seen.for_each(|height| heights.add(height));
    Gap::of_range(blocks.range(), &heights).into_iter().for_each(|gap| blocks.observer().gap(gap));
}

/// The Bitcoin chain that a study runs on. Bytes always come from the recorded blocks.
#[derive(Clone, Copy)]
pub struct BitcoinWorld<'a> {
    pub recorded: &'a RecordedChain,
    /// If there is one, it takes the place of the recorded blocks for clients and attackers.
    pub generated: Option<&'a GeneratedChain>,
}

impl<'a> BitcoinWorld<'a> {
    /// Reads the blocks, generates a chain to their shape if `simulate` asks for one, and runs `study` on that world.
    pub(super) fn read<T>(
        blocks: &dyn Blocks,
        simulate: Option<ChainOverrides>,
        habits: Habits,
        seed: Seed,
        study: impl FnOnce(BitcoinWorld) -> Result<T, Error>,
    ) -> Result<T, Error> {
        simulate.iter().try_for_each(ChainOverrides::check_limits)?;
        let recorded = &RecordedChain::read(blocks)?;
        let generated = simulate.map(|chain| recorded.model(chain).generate(habits, seed));
        study(BitcoinWorld { recorded, generated: generated.transpose()?.as_ref() })
    }

    pub(super) fn graph(self) -> &'a Graph {
        self.generated.map_or(&self.recorded.graph, |chain| &chain.graph)
    }

    pub fn blocks(self) -> u64 {
        self.graph().blocks.len() as u64
    }

    pub fn scripts(self) -> u64 {
        self.graph().scripts_in_first(self.graph().blocks.len()).into()
    }

    pub fn days(self) -> f64 {
        self.blocks() as f64 / BITCOIN_BLOCKS_A_DAY as f64
    }
}
