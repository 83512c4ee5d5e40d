//! An index table of EIP-8304.

use filterlab_log_index::tables::{self, Entry};
use filterlab_mistakes::log_index::Mistake::{self, *};
use serde_json::{Value, json};

use crate::case::{Case, Cases, Kind, cases, each_in_hex, merged, simpler};
use crate::families::logs::{Log, simpler_logs, spelled};
use crate::mistake::Planted;

type Hash = [u8; 32];

/// What an index table holds of one block.
#[derive(Clone)]
pub struct Block {
    pub parent: Hash,
    pub transactions: Vec<Transaction>,
}

/// What an index table holds of one transaction.
#[derive(Clone)]
pub struct Transaction {
    pub hash: Hash,
    pub logs: Vec<Log>,
}

/// A case: list the sorted entries of the index table of these blocks, and give its root.
pub struct Table {
    pub first_block: u64,
    pub blocks: Vec<Block>,
}

impl Table {
    fn entries(&self, planted: Option<Mistake>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (number, Block { parent, transactions }) in (self.first_block..).zip(&self.blocks) {
            entries.push(Entry::block(*parent, number - u64::from(planted != Some(ParentNumber))));
            let mut logs_before = 0;
            for (transaction, Transaction { hash, logs }) in (0..).zip(transactions) {
                entries.push(Entry::transaction(*hash, number, transaction, logs_before));
                let first = if planted == Some(LogsCountedFromBlock) { logs_before } else { 0 };
                for (log, (address, topics)) in (first..).zip(logs) {
                    let of_log = Entry::of_log(address, topics, number, transaction, log);
                    entries.extend(of_log.expect("up to four topics"));
                }
                logs_before += logs.len() as u32;
            }
        }
        entries
    }
}

impl Case for Table {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "table", steps: &["entries", "root"] }
    }

    fn given(&self) -> Value {
        let block = |Block { parent, transactions }: &Block| {
            let transactions = transactions.iter().map(|Transaction { hash, logs }| {
                merged(json!({"hash": hex::encode(hash)}), spelled(logs))
            });
            json!({"parent_hash": hex::encode(parent), "transactions": Value::from_iter(transactions)})
        };
        let blocks = Value::from_iter(self.blocks.iter().map(block));
        json!({"first_block": self.first_block, "blocks": blocks})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_log_index();
        let in_chain_order = self.entries(planted);
        let table = tables::Table::from_iter(in_chain_order.iter().copied());
        let entries =
            if planted == Some(EntriesUnsorted) { &in_chain_order } else { table.entries() };
        let entries = each_in_hex(entries.iter().map(Entry::as_bytes));
        json!({"entries": entries, "root": hex::encode(table.root())})
    }

    fn smaller(&self) -> Cases<'_> {
        let blocks = simpler(&self.blocks, |Block { parent, transactions }| {
            simpler(transactions, |Transaction { hash, logs }| {
                simpler_logs(logs).map(|logs| Transaction { hash: *hash, logs })
            })
            .map(|transactions| Block { parent: *parent, transactions })
        });
        let alone =
            self.blocks.iter().filter(|_| self.blocks.len() > 1).map(|one| vec![one.clone()]);
        let whole = blocks.filter(|blocks| blocks.len() == self.blocks.len());
        cases(alone.chain(whole).map(|blocks| Self { blocks, ..*self }))
    }
}
