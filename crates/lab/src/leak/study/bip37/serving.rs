//! A second pass over the blocks, in which wallets are really served as a node would serve them.

use std::collections::HashSet;

use bitcoin::{ScriptBuf, Transaction, Txid};
use filterlab_bip37::Filter;
use filterlab_bip158::{Key, Query};
use filterlab_chain::bitcoin::{Block, known_filter};
use filterlab_chain::{Blocks, Needs};
use filterlab_experiment::Experiment;
use rayon::prelude::*;

use crate::Error;
use crate::leak::world::Wallet;

/// One wallet, as it connects under BIP37 and under BIP158.
pub(super) struct Connection {
    filter: Filter,
    query: Query,
    scripts: HashSet<ScriptBuf>,
}

/// What became of one wallet's transactions, and of its BIP37 filter.
pub(super) struct ServiceRecord {
    /// The wallet's transactions in the blocks.
    pub(super) own: u64,
    pub(super) missed_by_bip37: u64,
    pub(super) missed_by_bip158: u64,
    /// The node's copy of the filter, with every outpoint that it has added.
    pub(super) filter: Filter,
}

impl Connection {
    pub(super) fn new(wallet: &Wallet, filter: &Filter) -> Self {
        let scripts =
            HashSet::from_iter(wallet.addresses.iter().map(|address| address.script.clone()));
        Self { filter: filter.clone(), query: Query::new(&scripts), scripts }
    }

    /// The truth about its transactions in a block, read without any filter.
    fn transactions(&self, block: &Block) -> HashSet<Txid> {
        let mut spent = block.prevouts.scripts().iter();
        let is_own = |&(transaction, _): &(&Transaction, _)| {
            let inputs = if transaction.is_coinbase() { 0 } else { transaction.input.len() };
            // Counting takes all of the transaction's spent scripts, as the next one needs.
            spent
                .by_ref()
                .take(inputs)
                .flatten()
                .filter(|&script| self.scripts.contains(script))
                .count()
                > 0
                || transaction
                    .output
                    .iter()
                    .any(|output| self.scripts.contains(&output.script_pubkey))
        };
        block.block.txdata.iter().zip(&block.txids).filter(is_own).map(|(_, txid)| *txid).collect()
    }
}

/// One result for each connection. Without any, the blocks are not read.
pub(super) fn serve(
    blocks: &dyn Blocks,
    connections: Vec<&Connection>,
) -> Result<Vec<ServiceRecord>, Error> {
    if connections.is_empty() {
        Ok(Vec::new())
    } else {
        filterlab_experiment::run(blocks, Serve(connections))
    }
}

/// The experiment that plays the node for all of these wallets.
struct Serve<'a>(Vec<&'a Connection>);

/// Each block changes the BIP37 filters, so it is kept until its turn.
struct ServedBlock {
    block: Block,
    /// For each wallet: its transactions, and whether BIP158's filter led it to them.
    own: Vec<(HashSet<Txid>, bool)>,
}

impl Experiment for Serve<'_> {
    type Block = Block;
    type Row = ServedBlock;
    type Totals = Vec<ServiceRecord>;
    type Summary = Vec<ServiceRecord>;
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<ServedBlock, Error> {
        let (filter, key) = (known_filter(block)?, Key::from_block_hash(block.hash));
        let own = |wallet: &&Connection| {
            let own = wallet.transactions(block);
            let is_fetched = !own.is_empty() && filter.matches_any(&key, &wallet.query);
            (own, is_fetched)
        };
        Ok(ServedBlock { block: block.clone(), own: self.0.iter().map(own).collect() })
    }

    fn add(
        &self,
        all: &mut Vec<ServiceRecord>,
        ServedBlock { block, own }: &mut ServedBlock,
    ) -> Result<(), Error> {
        let fresh = |wallet: &&Connection| ServiceRecord {
            own: 0,
            missed_by_bip37: 0,
            missed_by_bip158: 0,
            filter: wallet.filter.clone(),
        };
        all.extend(self.0[all.len()..].iter().map(fresh));
        all.par_iter_mut().zip(&*own).try_for_each(|(receipts, (own, is_fetched))| {
            let sent = receipts.filter.match_block_with_txids(&block.block, &block.txids)?;
            let received = sent.txids().iter().filter(|&txid| own.contains(txid)).count();
            receipts.own += own.len() as u64;
            receipts.missed_by_bip37 += own.len().saturating_sub(received) as u64;
            receipts.missed_by_bip158 += if *is_fetched { 0 } else { own.len() as u64 };
            Ok(())
        })
    }

    fn finish(self, all: Vec<ServiceRecord>) -> Result<Vec<ServiceRecord>, Error> {
        (all.len() == self.0.len()).then_some(all).ok_or(Error::NoBlocks)
    }
}
