//! The same attack on users who differ in how busy they are, how they choose coins, and what they have saved.

use filterlab_chain::{Blocks, Observer, Origin};
use filterlab_experiment::{Rate, Seed};
use serde::Serialize;

use super::{Reuse, Row, Settings};
use crate::Error;
use crate::leak::client::Defence;
use crate::leak::score::NullControl;
use crate::leak::world::{BitcoinWorld, ChainModel, ChainOverrides, Habits, User};

/// The wallets of each kind of user. We chose it for an interval of about four points to either
/// side.
const WALLETS_A_CELL: u64 = 200;
/// The levels of activity in the grid. Each stands for that many to under twice as many
/// transactions a week. We stop at 10 because busier wallets are rare, and dear to attack.
const TRANSACTIONS: [u64; 3] = [2, 5, 10];

/// What the user has chosen of the grid.
#[derive(Clone, Copy, Default)]
pub struct GridSettings {
    /// If it is given, the grid has only users who are so busy.
    pub transactions_a_week: Option<u64>,
    /// How many wallets to simulate for each kind of user.
    pub trials: Option<u64>,
}

/// The result of `leak bip158 --sweep users`.
#[derive(Debug, Serialize)]
pub struct UserGrid {
    /// Where the recorded blocks come from, which the generated ones take after.
    pub origin: Origin,
    /// The number of recorded blocks.
    pub block_count: u64,
    pub model: ChainModel,
    pub seed: Seed,
    /// The rows, ordered by transactions, then by coin selection, then by prior coins.
    pub users: Vec<UserRow>,
}

/// One kind of user, who never reuses an address and has one peer.
#[derive(Debug, Serialize)]
pub struct UserRow {
    #[serde(flatten)]
    pub user: User,
    /// How many wallets were attacked. It is 0 if the chain has no such wallet.
    pub wallets: u64,
    pub exposure: Option<Rate>,
    pub precision: Option<Rate>,
    pub null_control: Option<NullControl>,
}

impl UserGrid {
    pub fn run(
        blocks: &dyn Blocks,
        settings: GridSettings,
        chain: ChainOverrides,
        seed: Seed,
    ) -> Result<Self, Error> {
        BitcoinWorld::read(blocks, Some(chain), Habits::USUAL, seed, |world| {
            Self::of(world, world.recorded.model(chain), settings, seed, blocks.observer())
        })
    }

    /// `world` has a generated chain, and `model` is what that is like.
    pub(crate) fn of(
        world: BitcoinWorld,
        model: ChainModel,
        GridSettings { transactions_a_week, trials }: GridSettings,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut users = Vec::new();
        for transactions_a_week in transactions_a_week.map_or(TRANSACTIONS.into(), |one| vec![one])
        {
            for habits in Habits::grid() {
                let settings = Settings {
                    kinds: vec![Reuse::None],
                    transactions_a_week: Some(transactions_a_week),
                    habits,
                    trials: Some(trials.unwrap_or(WALLETS_A_CELL)),
                    defences: vec![Defence::NONE],
                    days: &[],
                    each_attack: false,
                    ..Settings::default()
                };
                let learnt = match Row::all(world, &settings, seed, observer) {
                    Err(Error::NoSuchWallets) => None,
                    rows => rows?.pop().map(|row| row.learnt),
                };
                users.push(UserRow {
                    user: settings.user(false),
                    wallets: learnt.as_ref().map_or(0, |learnt| learnt.users),
                    exposure: learnt.as_ref().and_then(|learnt| learnt.at_end.exposure),
                    precision: learnt.as_ref().and_then(|learnt| learnt.at_end.precision),
                    null_control: learnt.and_then(|learnt| learnt.null_control),
                });
            }
        }
        let (origin, block_count) = (world.recorded.origin, world.recorded.blocks());
        Ok(Self { origin, block_count, model, seed, users })
    }
}
