//! The flags that describe a simulated Bitcoin user.

use filterlab_lab::leak::world::{CoinSelection, Habits, User};

use crate::numbers::{self, one_of};

const SELECTIONS: &[(&str, CoinSelection)] = &[
    ("newest", CoinSelection::Newest),
    ("random", CoinSelection::Random),
    ("oldest", CoinSelection::Oldest),
];

/// How busy the simulated Bitcoin user is, and how their wallet spends.
#[derive(clap::Args)]
pub struct UserArgs {
    /// The simulated Bitcoin user has from N to under 2N transactions a week [default: 10]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<1_000>)]
    pub transactions: Option<u64>,
    /// Which coins their wallet prefers to spend [default: newest]
    #[arg(long, value_name = "ORDER", value_parser = one_of(SELECTIONS))]
    coin_selection: Option<CoinSelection>,
    /// How many coins that wallet holds when the server starts to watch; 0 is a new wallet [default: 10]
    #[arg(long, value_name = "N", value_parser = prior_coins)]
    prior_coins: Option<u16>,
}

fn prior_coins(text: &str) -> Result<u16, String> {
    match numbers::whole(text)? {
        0 => Ok(0),
        _ => numbers::at_most::<{ Habits::MOST_PRIOR_COINS }>(text).map(|coins| coins as u16),
    }
}

impl UserArgs {
    pub fn has_habits(&self) -> bool {
        self.coin_selection.is_some() || self.prior_coins.is_some()
    }

    pub fn habits(&self) -> Habits {
        Habits {
            coin_selection: self.coin_selection.unwrap_or(Habits::USUAL.coin_selection),
            prior_coins: self.prior_coins.unwrap_or(Habits::USUAL.prior_coins),
        }
    }

    pub fn user(&self) -> User {
        let transactions_a_week = self.transactions.unwrap_or(User::BUSY.transactions_a_week);
        User { transactions_a_week, reuses_address: false, habits: self.habits() }
    }
}
