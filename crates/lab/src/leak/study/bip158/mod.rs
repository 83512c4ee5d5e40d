//! BIP158: the filters tell a server nothing, but it sees which blocks the client then fetches.

mod bounds;
mod noise;
mod row;
mod users;
mod wallets;

use std::sync::Arc;

use filterlab_chain::bitcoin::Wallet;
use filterlab_chain::{Blocks, Observer, Origin};
use filterlab_experiment::{Mean, Rate, Seed};
use serde::Serialize;

pub use bounds::{BlockBound, Bounds};
pub use row::{Attack, AttackScore, Row};
pub use users::{GridSettings, UserGrid, UserRow};
pub use wallets::Reuse;

pub(crate) use noise::exposure_with_false_fetches;

use crate::Error;
use crate::leak::client::{Defence, FetchPolicy};
use crate::leak::world::{
    BITCOIN_BLOCKS_A_DAY, BitcoinWorld, ChainModel, ChainOverrides, DAYS_SIMULATED, Habits, Shape,
    User,
};

/// The scripts that a wallet has in use, where nothing else says how many. It is our choice, and
/// the same as for BIP37.
const ADDRESSES: u64 = 20;

/// What the user can choose in `leak bip158`. There is one row for each kind of wallet under each
/// defence.
#[derive(Clone)]
pub struct Settings {
    /// The user's wallet. On a generated chain, where it has no transactions, wallets watch as many scripts as it has.
    pub wallet: Option<Arc<Wallet>>,
    /// The kinds of wallet to attack. If it is empty, each kind that the world has wallets of.
    pub kinds: Vec<Reuse>,
    /// How active a whole wallet is. Without it, a generated one is a busy one.
    pub transactions_a_week: Option<u64>,
    /// How a generated wallet spends.
    pub habits: Habits,
    /// How many of a sampled wallet's addresses appear on the chain.
    pub addresses: u64,
    /// How many scripts a wallet watches that never appear.
    pub unused: u64,
    /// How many wallets to simulate for each row. Without it, the row decides.
    pub trials: Option<u64>,
    pub defences: Vec<Defence>,
    /// Real programs to report on, whose defences are among those.
    pub clients: Vec<FetchPolicy>,
    /// The server attacks after each of these numbers of days, and at the end. If there is none,
    /// the time until half is named is not sought either.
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
            habits: Habits::USUAL,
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
            clients: Vec::new(),
            days: &[1, 3, 7, 14, 28, 56],
            each_attack: true,
        }
    }
}

impl Settings {
    /// Adds these programs, and any of their defences that is not there yet.
    pub fn with_clients(mut self, clients: Vec<FetchPolicy>) -> Self {
        for client in &clients {
            self.defences.extend(Some(client.defence).filter(|one| !self.defences.contains(one)));
        }
        Self { clients, ..self }
    }

    /// What the same user would download from an Electrum server.
    pub(crate) fn electrum_bytes_a_day(&self, world: BitcoinWorld) -> f64 {
        let in_a_week = self.user(false).transactions(DAYS_SIMULATED * BITCOIN_BLOCKS_A_DAY);
        let a_day = f64::from(in_a_week.start() + in_a_week.end()) / 2.0 / DAYS_SIMULATED as f64;
        world.recorded.prices.electrum_a_day(self.watched_scripts(), a_day)
    }

    pub(crate) fn check_limits(&self) -> Result<(), Error> {
        Error::check_limit(self.transactions_a_week.unwrap_or(0), 1_000, "--transactions")?;
        let scripts = self
            .addresses
            .saturating_add(self.unused)
            .saturating_mul(self.trials.unwrap_or(row::FIRST_WALLETS));
        Error::check_limit(scripts, 2_000_000, "scripts in the wallets of all trials")
    }

    /// How many scripts a wallet watches, which sets the chance of a false match.
    pub(crate) fn watched_scripts(&self) -> u64 {
        self.wallet.as_ref().map_or(self.addresses.saturating_add(self.unused), |wallet| {
            wallet.entries.len() as u64
        })
    }

    pub(crate) fn user(&self, reuses_address: bool) -> User {
        User {
            transactions_a_week: self.transactions_a_week.unwrap_or(User::BUSY.transactions_a_week),
            reuses_address,
            habits: self.habits,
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
    /// What the generated chain is like. `None` for recorded blocks.
    pub model: Option<ChainModel>,
    pub blocks: u64,
    pub distinct_scripts: u64,
    pub scripts_per_block: Option<Mean>,
    /// The size of a recorded block.
    pub block_bytes: Option<Mean>,
    /// The share of scripts that appear in more than two blocks.
    pub reused_share: f64,
    pub shape: Option<Shape>,
    /// The most wallets in any row.
    pub trials: u64,
    /// The fewest and most transactions of a generated whole wallet.
    pub wallet_transactions: Option<[u32; 2]>,
    /// How such a wallet spends.
    #[serde(flatten)]
    pub habits: Option<Habits>,
    pub rows: Vec<Row>,
    pub clients: Vec<ClientRow>,
    /// What the same user would download from an Electrum server, which is told every address.
    pub electrum_bytes_a_day: f64,
}

/// A real program with one kind of wallet. Its figures are those of the row that fetches as it does.
#[derive(Clone, Debug, Serialize)]
pub struct ClientRow {
    #[serde(flatten)]
    pub policy: FetchPolicy,
    pub address_reuse: Reuse,
    pub bytes_a_day: Option<Mean>,
    pub exposure: Option<Rate>,
    pub precision: Option<Rate>,
}

impl ClientRow {
    fn of(policy: FetchPolicy, row: &Row) -> Option<Self> {
        (row.defence == policy.defence).then_some(Self {
            policy,
            address_reuse: row.reuse,
            bytes_a_day: row.bytes_a_day,
            exposure: row.learnt.at_end.exposure,
            precision: row.learnt.at_end.precision,
        })
    }
}

/// Attacks the input's blocks if they are consecutive. With `simulate`, a chain that is generated to their
/// shape takes their place.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    simulate: Option<ChainOverrides>,
    seed: Seed,
) -> Result<Leak, Error> {
    settings.check_limits()?;
    BitcoinWorld::read(blocks, simulate, settings.habits, seed, |world| {
        let is_a_run = world.generated.is_some() || world.recorded.is_consecutive();
        let fetches = is_a_run.then(|| FetchLeak::of(world, settings, seed, blocks.observer()));
        Ok(Leak { seed, bounds: Bounds::of(world.recorded), fetches: fetches.transpose()? })
    })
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
        let clients = rows.chunk_by(|a, b| a.reuse == b.reuse).flat_map(|of_kind| {
            let with = |&policy| of_kind.iter().find_map(|row| ClientRow::of(policy, row));
            settings.clients.iter().filter_map(with)
        });
        Ok(Self {
            clients: clients.collect(),
            electrum_bytes_a_day: settings.electrum_bytes_a_day(world),
            habits: world.generated.map(|_| settings.habits),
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
