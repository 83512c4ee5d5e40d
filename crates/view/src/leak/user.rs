//! A simulated Bitcoin user, in words and as flags.

use filterlab_lab::leak::world::{
    BITCOIN_BLOCKS_A_DAY, CoinSelection, DAYS_SIMULATED, Habits, User,
};

use crate::document::Cell;
use crate::words::counted;

/// How many transactions the user has in a week, such as `10 to 19`.
pub(crate) fn transactions_a_week(user: User) -> String {
    match user.transactions(DAYS_SIMULATED * BITCOIN_BLOCKS_A_DAY).into_inner() {
        (fewest, most) if fewest == most => fewest.to_string(),
        (fewest, most) => format!("{fewest} to {most}"),
    }
}

/// What the wallet does, such as `starts with 10 coins and prefers to spend its newest`.
pub(crate) fn habits(Habits { coin_selection, prior_coins }: Habits) -> String {
    let spends = match coin_selection {
        CoinSelection::Newest => "prefers to spend its newest",
        CoinSelection::Random => "picks the coins to spend at random",
        CoinSelection::Oldest => "spends its oldest first",
    };
    match prior_coins {
        0 => format!("starts with no coins and {spends}"),
        coins => format!("starts with {} and {spends}", counted(coins.into(), "coin")),
    }
}

/// The flags that describe this user, each after a space. Habits that would only repeat a default are left out.
pub(crate) fn flags(user: User) -> String {
    let Habits { coin_selection, prior_coins } = user.habits;
    let flags = [
        Some(format!(" --transactions {}", user.transactions_a_week)),
        (coin_selection != Habits::USUAL.coin_selection)
            .then(|| format!(" --coin-selection {}", Cell::name(coin_selection).display())),
        (prior_coins != Habits::USUAL.prior_coins).then(|| format!(" --prior-coins {prior_coins}")),
    ];
    flags.into_iter().flatten().collect()
}
