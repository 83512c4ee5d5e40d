//! A wallet's balance, or why there is none, and its coins and transactions.

use filterlab_chain::Origin;
use filterlab_check::bip158::scan::{Coin, NoBalance, Transaction, WalletScan};

use super::phrases::script_name;
use crate::document::{Cell, Table};
use crate::words;

const SATS_PER_BITCOIN: u64 = 100_000_000;
/// Rows of the history that a page shows. It matters less than the coins.
const TRANSACTIONS_SHOWN: usize = 20;

/// The sentences that open a scan's result.
pub(super) fn answer(WalletScan { holdings, scan }: &WalletScan) -> String {
    let length = |rows: Option<usize>, noun| words::counted(rows.unwrap_or(0) as u64, noun);
    let coins = length(holdings.coins.as_ref().map(Vec::len), "coin");
    let transactions = length(holdings.transactions.as_ref().map(Vec::len), "transaction");
    if scan.other_network {
        return "The wallet and these blocks are of different networks, so the scan says nothing of \
                the wallet. One of them is of mainnet, and the other of a test network."
            .into();
    }
    let (Some(sats), Some(last)) = (holdings.balance_sats, holdings.last_block) else {
        let found = match holdings.transactions {
            Some(_) => format!("The scan found {transactions} of this wallet."),
            None => {
                let matches = words::counted(scan.matched.total(), "block");
                format!("The wallet may have transactions in {matches}.")
            }
        };
        let why = holdings.no_balance.map(|reason| why_no_balance(reason, holdings.birthday));
        return format!("{found} It gives no balance, because {}", why.unwrap_or_default());
    };
    let mut answer = format!(
        "The balance at block {} is {} ({} sats), in {coins}. The scan found {transactions} of \
         this wallet.",
        last.height,
        in_bitcoin(sats),
        words::count(sats)
    );
    if let Some(sats @ 1..) = holdings.immature_sats {
        answer += &format!(" Another {} was mined too recently to spend.", in_bitcoin(sats));
    }
    if scan.origin != Origin::Node {
        answer += " Your files end at that block, and cannot show whether the chain has gone on.";
    }
    if let Some(birthday @ 2..) = holdings.birthday {
        answer += &format!(
            " The balance assumes, as --birthday says, that the wallet was never paid before block {birthday}."
        );
        if holdings.transactions.as_ref().is_some_and(Vec::is_empty) {
            answer += " Nothing was found after it either, so check that height.";
        }
    }
    answer
}

fn why_no_balance(reason: NoBalance, birthday: Option<u64>) -> &'static str {
    match reason {
        NoBalance::BlocksAbsent => "blocks whose filters match are not in its input.",
        NoBalance::Unplaced => {
            "nothing shows that its input is one whole chain. --rpc-url would show that, or --headers from the first block to the last."
        }
        NoBalance::StartsLate if birthday.is_some() => {
            "the first blocks of the wallet's life are not in its input."
        }
        NoBalance::StartsLate => {
            "the wallet may be older than the first block scanned. If it is not, say so with \
             --birthday."
        }
        NoBalance::Holes => "some heights between its first and its last are missing.",
        NoBalance::EndsEarly => "the chain goes on after the last block scanned.",
        NoBalance::ShortRange => {
            "the wallet is in use near the last address watched, and the gap limit is off."
        }
        NoBalance::BranchLeftOut => {
            "--exact left out a branch that the wallet may use, such as that of its change."
        }
        NoBalance::WrongFilter => "a filter is wrong, and others may have hidden blocks.",
        NoBalance::Incomplete => "it is incomplete, as the last lines explain.",
    }
}

fn in_bitcoin(sats: u64) -> String {
    format!("{}.{:08} BTC", sats / SATS_PER_BITCOIN, sats % SATS_PER_BITCOIN)
}

/// The coins, the mining rewards that cannot be spent yet, and the transactions.
pub(super) fn tables(WalletScan { holdings, .. }: &WalletScan) -> [Table; 3] {
    let title = match holdings.balance_sats {
        Some(_) => "Coins",
        None => "Outputs that the scanned blocks leave unspent",
    };
    let immature = holdings.immature_coins.as_deref().unwrap_or_default();
    [
        coins("coins", title, holdings.coins.as_deref().unwrap_or_default()),
        coins("immature_coins", "Mined too recently to spend", immature),
        transactions(holdings.transactions.as_deref().unwrap_or_default()),
    ]
}

fn coins(name: &'static str, title: &str, rows: &[Coin]) -> Table {
    Table::of(name, title, rows)
        .column("height", "Block", |coin| coin.height.map(Cell::Id))
        .column("txid", "Transaction", |coin| coin.txid.to_string())
        .column("vout", "Output", |coin| Cell::Id(coin.vout.into()))
        .column("sats", "Sats", |coin| coin.sats)
        .column("address", "Address", |coin| script_name(&coin.script))
        .column("coinbase", "", |coin| coin.coinbase)
        .into()
}

fn transactions(rows: &[Transaction]) -> Table {
    Table::of("transactions", "Transactions", rows)
        .column("height", "Block", |tx| tx.height.map(Cell::Id))
        .column("txid", "Transaction", |tx| tx.txid.to_string())
        .column("received_sats", "Sats received", |tx| tx.received_sats)
        .column("spent_sats", "Sats spent", |tx| tx.spent_sats)
        .worded(|tx| tx.spent_sats.is_none().then(|| "unknown".into()))
        .column("block_hash", "", |tx| tx.block_hash.to_string())
        .showing(TRANSACTIONS_SHOWN)
        .into()
}
