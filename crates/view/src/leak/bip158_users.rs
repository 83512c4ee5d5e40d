//! How `leak bip158 --sweep users` reads.

use filterlab_experiment::Tally;
use filterlab_lab::leak::study::bip158::{UserGrid, UserRow};
use filterlab_lab::leak::world::BITCOIN_BLOCKS_A_DAY;

use super::bip158::STRANGERS;
use super::exposure::{self, Controls};
use super::user;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, counted};

impl Present for UserGrid {
    fn document(&self) -> Document {
        let controls = self.users.iter().filter_map(|row| row.null_control.as_ref());
        let Controls { report, failure } = Controls::of(controls, STRANGERS);
        let brackets = exposure::brackets(self.users.iter().filter_map(|row| row.exposure));
        let mut document = Document::default();
        document
            .paragraph(answer(self))
            .list(failure)
            .paragraph(origin(self))
            .table(cells(self))
            .table(user_grid(Table::UNNAMED, self))
            .list([REASON.into()].into_iter().chain(brackets))
            .details("the check on the attacker", |details| _ = details.list(report));
        document
    }
}

/// Why the user's habits matter.
pub(crate) const REASON: &str = "The server recognises a payment when the blocks that brought its coins were fetched \
    too. A coin from before it began to watch gives it no such link. A wallet that starts with no coins has been \
    watched since its birth.";

/// The least and the most that the server learns of any user.
pub(crate) fn answer(grid: &UserGrid) -> String {
    let mut rows =
        Vec::from_iter(grid.users.iter().filter_map(|row| Some((row.user, row.exposure?))));
    rows.sort_by(|a, b| a.1.rate.total_cmp(&b.1.rate));
    let (Some(&(_, least)), Some(&(exposed, most))) = (rows.first(), rows.last()) else {
        return "The generated chain has no such wallets, so nothing was measured.".into();
    };
    format!(
        "From the blocks that a BIP158 wallet fetches in {}, the server works out between {} and {} of its \
         addresses, depending on the user. It learns most about a wallet that has {} transactions a week and starts with {}.",
        words::span(grid.model.blocks as f64 / BITCOIN_BLOCKS_A_DAY as f64),
        exposure::share(&least),
        exposure::share(&most),
        user::transactions_a_week(exposed),
        counted(exposed.habits.prior_coins.into(), "coin"),
    )
}

/// The blocks, the chain and the wallets that the figures rest on.
pub(crate) fn origin(grid: &UserGrid) -> String {
    let wallets = || grid.users.iter().map(|row| row.wallets);
    let right = grid.users.iter().filter_map(|row| row.precision).map(|right| right.tally());
    let right = right.sum::<Tally>().rate();
    format!(
        "{} {} Each figure is of {}, which never reuse an address and fetch from one server.{}",
        words::origin(grid.origin, &counted(grid.block_count, "Bitcoin block")),
        exposure::generated(&grid.model),
        words::counted_range(wallets().min().unwrap_or(0), wallets().max().unwrap_or(0), "wallet"),
        right
            .map(|right| format!(
                " Of all the server's answers, {} are right.",
                words::rate(&right)
            ))
            .unwrap_or_default(),
    )
}

/// A line for each kind of user, for CSV.
fn cells(grid: &UserGrid) -> Table {
    Table::of("users", "", &grid.users)
        .column("transactions_a_week", "Transactions a week, at least", |row| {
            row.user.transactions_a_week
        })
        .column("coin_selection", "Coins spent first", |row| {
            Cell::name(row.user.habits.coin_selection)
        })
        .column("prior_coins", "Coins at the start", |row| u64::from(row.user.habits.prior_coins))
        .column("wallets", "Wallets", |row| row.wallets)
        .rate("exposure", "Addresses named", |row| row.exposure)
        .rate("precision", "Names that are right", |row| row.precision)
        .column("control_passed", "", |row| Some(row.null_control.as_ref()?.passed))
        .showing(0)
        .into()
}

/// The same, with a column for each number of coins.
pub(crate) fn user_grid(name: &'static str, grid: &UserGrid) -> Table {
    let is_same_line = |a: &UserRow, b: &UserRow| {
        (a.user.transactions_a_week, a.user.habits.coin_selection)
            == (b.user.transactions_a_week, b.user.habits.coin_selection)
    };
    let lines = Vec::from_iter(grid.users.chunk_by(is_same_line));
    let title = "The share of addresses that the server works out, by the coins that the wallet starts with";
    let mut table = Table::of(name, title, &lines)
        .column("transactions_a_week", "Transactions a week", |line| {
            Cell::Count(line[0].user.transactions_a_week)
                .worded(user::transactions_a_week(line[0].user))
        })
        .column("coin_selection", "Coins spent first", |line| {
            Cell::name(line[0].user.habits.coin_selection)
        });
    let keys = ["exposure_if_new", "exposure_with_savings", "exposure_with_many_coins"];
    for (at, (first, key)) in
        lines.iter().take(1).flat_map(|line| line.iter()).zip(keys).enumerate()
    {
        let heading =
            format!("Starts with {}", counted(first.user.habits.prior_coins.into(), "coin"));
        table = table.rate(key, &heading, move |line| line.get(at)?.exposure);
    }
    table.into()
}
