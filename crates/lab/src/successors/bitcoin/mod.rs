//! BIP158's basic filter beside what has been proposed in its place.
//!
//! Filters are built of each block's real scripts. False fetches are too rare for a count of them
//! to rank the filters, so their cost comes from a formula: a wallet of `s` scripts fetches a block
//! for nothing with the chance `1 - (1 - rate)^s`. Each filter's rate is counted too, and shown
//! beside it.

mod counting;
mod filters;
mod result;

use filterlab_bip158::Key;
use filterlab_chain::bitcoin::{Block, known_elements};
use filterlab_chain::{Blocks, Needs, Observer, Origin};
use filterlab_experiment::{Experiment, Seed};

pub use filters::Filter;
pub use result::{Cost, FilterRow, Ranges, Successors};

use crate::Error;
use crate::schemes::Items;
use counting::{BlockCounts, Tester, Totals};

/// The default sizes of wallet. Our choice, from a new wallet to a very large one.
const WALLET_SCRIPTS: [u64; 4] = [20, 100, 1_000, 10_000];
/// The simulated wallets to attack by default. Each is attacked once for every rate of false
/// fetches, so we chose few: a narrow interval would take minutes.
const WALLETS: u64 = 50;

/// The wallets and ranges of `successors bitcoin`.
#[derive(Clone)]
pub struct Settings {
    /// The sizes of wallet. If it is empty, four sizes from 20 to 10,000 are used.
    pub wallet_scripts: Vec<u64>,
    /// The most consecutive blocks in a range. The default is the proposal's.
    pub range_blocks: u64,
    /// The coarser range filter errs once in so many times.
    pub range_one_in: u64,
    /// Whether to time the queries, which no seed can repeat.
    pub timed: bool,
    /// Simulated wallets to attack, if the user chooses. With none, exposure is left out.
    pub trials: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wallet_scripts: Vec::new(),
            range_blocks: 256,
            range_one_in: 4_096,
            timed: false,
            trials: None,
        }
    }
}

pub fn run(blocks: &dyn Blocks, settings: Settings, seed: Seed) -> Result<Successors, Error> {
    let experiment = CompareFilters::new(settings, blocks.origin(), blocks.observer(), seed)?;
    filterlab_experiment::run(blocks, experiment)?.ok_or_else(|| Error::no_blocks(blocks))
}

/// The experiment behind `successors bitcoin`.
pub(crate) struct CompareFilters<'a> {
    settings: Settings,
    tester: Tester,
    origin: Origin,
    observer: &'a dyn Observer,
    seed: Seed,
}

impl<'a> CompareFilters<'a> {
    pub(crate) fn new(
        mut settings: Settings,
        origin: Origin,
        observer: &'a dyn Observer,
        seed: Seed,
    ) -> Result<Self, Error> {
        let sizes = &mut settings.wallet_scripts;
        if sizes.is_empty() {
            sizes.extend(WALLET_SCRIPTS);
        }
        sizes.sort_unstable();
        sizes.dedup();
        Error::check_limit(sizes.len() as u64, 8, "sizes of wallet")?;
        Error::check_limit(sizes[sizes.len() - 1], 100_000, "scripts in a wallet")?;
        Error::check_limit(settings.range_blocks, 2_016, "blocks in a range")?;
        Error::check_limit(settings.range_one_in, 1 << 30, "for --range-one-in")?;
        let timed = if settings.timed { &settings.wallet_scripts[..] } else { &[] };
        let tester = Tester::new(timed, settings.range_one_in, seed);
        Ok(Self { settings, tester, origin, observer, seed })
    }
}

impl Experiment for CompareFilters<'_> {
    type Block = Block;
    type Row = BlockCounts;
    type Totals = Totals;
    /// `None` if there are no blocks.
    type Summary = Option<Successors>;
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<BlockCounts, Error> {
        let all = known_elements(block)?;
        self.tester.count(block, &Items { all: &all, key: Key::from_block_hash(block.hash) })
    }

    fn add(&self, totals: &mut Totals, block: &mut BlockCounts) -> Result<(), Error> {
        totals.add(block, self.settings.range_blocks, &self.tester)
    }

    fn finish(self, mut totals: Totals) -> Result<Self::Summary, Error> {
        totals.end_range(&self.tester)?;
        if totals.blocks == 0 {
            return Ok(None);
        }
        let mut result = Successors::of(&totals, &self.settings, self.origin, self.seed);
        if let wallets @ 1.. = self.settings.trials.unwrap_or(WALLETS) {
            result.attack(&totals, wallets, self.observer)?;
        }
        Ok(Some(result))
    }
}
