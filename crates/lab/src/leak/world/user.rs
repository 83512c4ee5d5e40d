//! The description of a Bitcoin user: how busy they are, and how their wallet spends.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::BITCOIN_BLOCKS_A_DAY;

/// A kind of wallet on a generated chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct User {
    /// It pays or is paid from this many to under twice as many times in a week.
    pub transactions_a_week: u64,
    /// Whether it keeps to one address. If not, it takes a new one for every coin.
    pub reuses_address: bool,
    #[serde(flatten)]
    pub habits: Habits,
}

/// What decides whether a wallet spends the coins that a server saw it get, or older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Habits {
    pub coin_selection: CoinSelection,
    /// The coins that it holds when the server starts to watch. With none, the server has watched since its birth.
    pub prior_coins: u16,
}

/// Which of its coins a wallet spends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CoinSelection {
    /// It goes through them from the newest, and takes each with even odds, since not every amount suits.
    Newest,
    /// Any is as likely as any other.
    Random,
    /// It takes them in the order in which they came.
    Oldest,
}

impl User {
    /// A user with 2 or 3 transactions a week. This and [`User::BUSY`] are our choice of a quiet
    /// and an active person.
    pub const OCCASIONAL: Self = Self { transactions_a_week: 2, ..Self::BUSY };
    /// A user with 10 to 19 transactions a week, who is the default.
    pub const BUSY: Self =
        Self { transactions_a_week: 10, reuses_address: false, habits: Habits::USUAL };

    /// The fewest and most transactions that it has in so many blocks.
    pub fn transactions(self, blocks: u64) -> RangeInclusive<u32> {
        let weeks = blocks as f64 / (7 * BITCOIN_BLOCKS_A_DAY) as f64;
        let fewest = (self.transactions_a_week as f64 * weeks).round().max(1.0) as u32;
        fewest..=2 * fewest - 1
    }
}

impl Habits {
    /// The habits that we assume, unless the user chooses.
    pub const USUAL: Self = Self { coin_selection: CoinSelection::Newest, prior_coins: 10 };
    /// Our limit on `prior_coins`.
    pub const MOST_PRIOR_COINS: u64 = 1_000;

    /// Each way to choose coins, for a new wallet, one with some savings and one with many. Every generated chain
    /// has wallets with each of these.
    pub fn grid() -> impl Iterator<Item = Self> + Clone {
        let selections = [CoinSelection::Newest, CoinSelection::Random, CoinSelection::Oldest];
        let with_savings =
            |coin_selection| [0, 10, 30].map(|prior_coins| Self { coin_selection, prior_coins });
        selections.into_iter().flat_map(with_savings)
    }
}
