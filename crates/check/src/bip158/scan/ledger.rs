//! Follows the wallet's coins from the outputs that make them to the inputs that spend them.
//!
//! An input names the output that it spends, so a coin that was seen to arrive is seen to go even
//! in a block that comes without its spent scripts.

use std::collections::HashMap;

use bitcoin::{BlockHash, OutPoint, Script, Txid};
use filterlab_chain::BlockSet;
use filterlab_chain::bitcoin::Block;
use serde::Serialize;

use super::ranges::Slot;
use crate::bip158::NamedScript;

/// A transaction that pays the wallet, or spends from it.
#[derive(Debug, Serialize)]
pub struct Transaction {
    pub txid: Txid,
    pub height: Option<u64>,
    pub block_hash: BlockHash,
    /// What its outputs pay the wallet, change included.
    pub received_sats: u64,
    /// What its inputs take from the wallet. `None` if it spends a coin that was not seen to arrive.
    pub spent_sats: Option<u64>,
}

/// An output that pays the wallet.
#[derive(Clone, Debug, Serialize)]
pub struct Coin {
    pub txid: Txid,
    /// Its position among the outputs of its transaction.
    pub vout: u32,
    pub sats: u64,
    pub height: Option<u64>,
    #[serde(flatten)]
    pub script: NamedScript,
    /// Whether it is a mining reward.
    pub coinbase: bool,
    #[serde(skip)]
    pub(super) slot: Slot,
}

/// What of one block may concern the wallet, as far as that block alone can tell.
pub(super) struct Activity {
    hash: BlockHash,
    transactions: Vec<Transfers>,
}

/// What one transaction spends, and what it pays to the wallet.
struct Transfers {
    txid: Txid,
    spends: Vec<Spend>,
    pays: Vec<Coin>,
}

/// One input of a transaction.
struct Spend {
    output: OutPoint,
    /// Whether the spent script is known, and the wallet's.
    is_wallets: bool,
}

impl Activity {
    /// `find` gives the place and the name of a script that is the wallet's.
    pub(super) fn of(block: &Block, find: impl Fn(&Script) -> Option<(Slot, NamedScript)>) -> Self {
        // By consensus, the genesis block's output does not exist.
        let real = block.block.txdata.iter().zip(&block.txids).filter(|_| block.height != Some(0));
        let mut spent_scripts = block.prevouts.scripts().iter();
        let transactions = real.enumerate().map(|(at, (tx, &txid))| {
            let coinbase = at == 0;
            let inputs = tx.input.iter().filter(|_| !coinbase).zip(&mut spent_scripts);
            let spends = inputs.map(|(input, script)| Spend {
                output: input.previous_output,
                is_wallets: script.as_deref().and_then(&find).is_some(),
            });
            let outputs =
                (0..).zip(&tx.output).filter(|(_, out)| !out.script_pubkey.is_op_return());
            let pays = outputs.filter_map(|(vout, output)| {
                let ((slot, script), sats) = (find(&output.script_pubkey)?, output.value.to_sat());
                Some(Coin { txid, vout, sats, height: None, script, coinbase, slot })
            });
            Transfers { txid, spends: spends.collect(), pays: pays.collect() }
        });
        Self { hash: block.hash, transactions: transactions.collect() }
    }
}

/// The wallet's history. It takes blocks in the chain's order, and grows only with the wallet.
#[derive(Default)]
pub(super) struct Ledger {
    pub(super) transactions: Vec<Transaction>,
    /// Each coin, with the position in `transactions` of the one that made it.
    unspent: HashMap<OutPoint, (usize, Coin)>,
    /// Blocks that spend a coin which was not seen to arrive.
    pub(super) unexplained: BlockSet,
}

impl Ledger {
    /// Enters a block's transactions, and returns the wallet's coins that they spend.
    pub(super) fn add(&mut self, block: Activity, height: Option<u64>) -> Vec<Coin> {
        let mut spent = Vec::new();
        for Transfers { txid, spends, pays } in block.transactions {
            let (before, mut is_explained) = (spent.len(), true);
            for Spend { output, is_wallets } in spends {
                match self.unspent.remove(&output) {
                    Some((_, coin)) => spent.push(coin),
                    None => is_explained &= !is_wallets,
                }
            }
            if pays.is_empty() && spent.len() == before && is_explained {
                continue;
            }
            let (received_sats, position) = (total(&pays), self.transactions.len());
            self.unexplained.add_if(!is_explained, height);
            self.transactions.push(Transaction {
                txid,
                height,
                block_hash: block.hash,
                received_sats,
                spent_sats: is_explained.then(|| total(&spent[before..])),
            });
            for coin in pays {
                let output = OutPoint::new(txid, coin.vout);
                self.unspent.insert(output, (position, Coin { height, ..coin }));
            }
        }
        spent
    }

    /// The coins that were not seen to be spent, in the order in which they were made.
    pub(super) fn coins(&self) -> Vec<Coin> {
        let mut coins = Vec::from_iter(self.unspent.values());
        coins.sort_by_key(|(position, coin)| (*position, coin.vout));
        coins.into_iter().map(|(_, coin)| coin.clone()).collect()
    }
}

/// The sum of the coins, in satoshis. It saturates, since a block that is made up may hold any
/// amounts.
pub(super) fn total(coins: &[Coin]) -> u64 {
    coins.iter().fold(0, |sum, coin| sum.saturating_add(coin.sats))
}
