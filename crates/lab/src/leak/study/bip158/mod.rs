//! BIP158: the filters tell a server nothing, but it sees which blocks the client then fetches.

mod bounds;
mod noise;
mod row;
mod wallets;

use std::sync::Arc;

use filterlab_chain::bitcoin::Wallet;
use filterlab_chain::{Blocks, Observer, Origin};
use filterlab_experiment::{Mean, Seed};
use serde::Serialize;

pub use bounds::{BlockBound, Bounds};
pub use row::{Attack, AttackScore, Row};
pub use wallets::Reuse;

pub(crate) use noise::exposure_with_false_fetches;

use crate::Error;
use crate::leak::client::Defence;
use crate::leak::world::{BitcoinWorld, Model, Overrides, RecordedChain, Shape, User};

/// A wallet's scripts that are in use, where nothing else says how many.
const ADDRESSES: u64 = 20;

/// The rows to run: each kind of wallet under each defence.
#[derive(Clone)]
pub struct Settings {
    /// The user's wallet. On a generated chain, where it has no transactions, wallets watch as many scripts as it has.
    pub wallet: Option<Arc<Wallet>>,
    /// If empty, each kind that the world has wallets of.
    pub kinds: Vec<Reuse>,
    /// How active a whole wallet is. Without it, a generated one is a busy one.
    pub transactions_a_week: Option<u64>,
    /// A sampled wallet's addresses that appear on the chain, and any wallet's scripts that do not.
    pub addresses: u64,
    pub unused: u64,
    /// Wallets a row.
    pub trials: Option<u64>,
    pub defences: Vec<Defence>,
    /// The server attacks after so many days, and at the end. With none, it does not look for half either.
    pub days: &'static [u64],
    /// Whether to mark each step of the attack by itself too.
    pub each_attack: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (decoys, peers) = (Defence::decoys, Defence::peers);
        Self {
            wallet: None,
            kinds: Vec::new(),
            transactions_a_week: None,
            addresses: ADDRESSES,
            // As many as a fresh bitcoinj wallet has, so that both protocols watch the same.
            unused: 271,
            trials: None,
            defences: vec![
                Defence::NONE,
                decoys(1),
                decoys(4),
                Defence::ranges(6),
                peers(2),
                peers(8),
            ],
            days: &[1, 3, 7, 14, 28, 56],
            each_attack: true,
        }
    }
}

impl Settings {
    pub(crate) fn check_limits(&self) -> Result<(), Error> {
        Error::check_limit(self.transactions_a_week.unwrap_or(0), 1_000, "--transactions")?;
        let scripts = self
            .addresses
            .saturating_add(self.unused)
            .saturating_mul(self.trials.unwrap_or(row::FIRST_WALLETS));
        Error::check_limit(scripts, 2_000_000, "scripts in the wallets of all trials")
    }

    /// They set the chance of a false match.
    pub(crate) fn watched_scripts(&self) -> u64 {
        self.wallet.as_ref().map_or(self.addresses.saturating_add(self.unused), |wallet| {
            wallet.entries.len() as u64
        })
    }

    fn user(&self, reuses_address: bool) -> User {
        User {
            transactions_a_week: self.transactions_a_week.unwrap_or(User::BUSY.transactions_a_week),
            reuses_address,
        }
    }
}

/// The result of `leak bip158`.
#[derive(Debug, Serialize)]
pub struct Leak {
    pub seed: Seed,
    /// Counted on the real blocks.
    pub bounds: Bounds,
    /// `None` if the blocks are not consecutive.
    pub fetches: Option<FetchLeak>,
}

/// The attack on whole wallets' fetches over a run of blocks.
#[derive(Clone, Debug, Serialize)]
pub struct FetchLeak {
    pub origin: Origin,
    /// `None` for recorded blocks.
    pub model: Option<Model>,
    pub blocks: u64,
    pub distinct_scripts: u64,
    pub scripts_per_block: Option<Mean>,
    /// Of the recorded blocks.
    pub block_bytes: Option<Mean>,
    /// The share of scripts that appear in more than two blocks.
    pub reused_share: f64,
    pub shape: Option<Shape>,
    /// The most wallets in any row.
    pub trials: u64,
    /// The fewest and most transactions of a generated whole wallet.
    pub wallet_transactions: Option<[u32; 2]>,
    pub rows: Vec<Row>,
}

/// Attacks the input's blocks if they are consecutive. With `simulate`, a chain that is generated to their
/// shape takes their place.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    simulate: Option<Overrides>,
    seed: Seed,
) -> Result<Leak, Error> {
    settings.check_limits()?;
    simulate.iter().try_for_each(Overrides::check_limits)?;
    let recorded = &RecordedChain::read(blocks)?;
    let generated = simulate.map(|overrides| recorded.generate(overrides, seed)).transpose()?;
    let world = BitcoinWorld { recorded, generated: generated.as_ref() };
    let is_a_run = generated.is_some() || recorded.is_consecutive();
    let fetches =
        is_a_run.then(|| FetchLeak::of(world, settings, seed, blocks.observer())).transpose()?;
    Ok(Leak { seed, bounds: Bounds::of(recorded), fetches })
}

impl FetchLeak {
    fn of(
        world: BitcoinWorld,
        settings: &Settings,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let rows = Row::all(world, settings, seed, observer)?;
        let (graph, blocks) = (world.graph(), world.blocks());
        let scripts = graph.window(blocks as usize).scripts;
        let reused: u64 = scripts.by_appearances.iter().skip(3).sum();
        Ok(Self {
            origin: world.generated.map_or(world.recorded.origin, |_| Origin::Simulated),
            model: world.generated.map(|chain| chain.model),
            blocks,
            distinct_scripts: scripts.appearances.len() as u64,
            scripts_per_block: Mean::of(
                graph.blocks.iter().map(|block| block.scripts.len() as f64),
            ),
            block_bytes: world.recorded.prices.block_bytes(),
            reused_share: reused as f64 / scripts.appearances.len().max(1) as f64,
            shape: Shape::of(graph),
            trials: rows.iter().map(|row| row.wallets).max().unwrap_or(0),
            wallet_transactions: world
                .generated
                .map(|_| settings.user(false).transactions(blocks).into_inner().into()),
            rows,
        })
    }
}
