//! Chains that are built transaction by transaction, so that a test knows who owns what.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bitcoin::consensus::encode::serialize_hex;
use bitcoin::hashes::Hash;
use bitcoin::{
    Address, Amount, Block, Network, OutPoint, ScriptBuf, Transaction, TxIn, TxOut, WPubkeyHash,
};
use filterlab_experiment::{Generator, Seed, random_bytes};
use rand::RngExt;
use serde_json::{Value, json};

use crate::support::{Scratch, json};

pub struct Coin {
    pub outpoint: OutPoint,
    pub script: ScriptBuf,
}

/// A chain that has yet to end. Each coinbase pays a new address.
pub struct Builder {
    generator: Generator,
    block: Block,
    prevouts: Vec<String>,
    lines: String,
    hashes: Vec<String>,
}

/// A finished chain, in a file.
pub struct Planted {
    pub scratch: Scratch,
    pub blocks: PathBuf,
    pub hashes: Vec<String>,
}

impl Builder {
    pub fn new() -> Self {
        Self {
            generator: Seed::DEFAULT.generator(),
            block: bitcoin::constants::genesis_block(Network::Regtest),
            prevouts: Vec::new(),
            lines: String::new(),
            hashes: Vec::new(),
        }
    }

    pub fn fresh(&mut self) -> ScriptBuf {
        ScriptBuf::new_p2wpkh(&WPubkeyHash::from_byte_array(random_bytes(&mut self.generator)))
    }

    /// Coins from before the first block.
    pub fn old_coins(&mut self, count: usize) -> Vec<Coin> {
        let old = |_| {
            let txid = Hash::from_byte_array(random_bytes(&mut self.generator));
            Coin { outpoint: OutPoint::new(txid, 0), script: self.fresh() }
        };
        (0..count).map(old).collect()
    }

    pub fn any_of(&mut self, coins: &mut Vec<Coin>) -> Coin {
        coins.swap_remove(self.generator.random_range(0..coins.len()))
    }

    pub fn pay<const N: usize>(&mut self, coins: Vec<Coin>, to: [ScriptBuf; N]) -> [Coin; N] {
        let input = |coin: &Coin| TxIn { previous_output: coin.outpoint, ..TxIn::default() };
        let transaction = Transaction {
            input: coins.iter().map(input).collect(),
            output: to
                .clone()
                .map(|script_pubkey| TxOut { value: Amount::ZERO, script_pubkey })
                .into(),
            ..self.block.txdata[0].clone()
        };
        let txid = transaction.compute_txid();
        self.prevouts.extend(coins.iter().map(|coin| coin.script.to_hex_string()));
        self.block.txdata.push(transaction);
        std::array::from_fn(|at| Coin {
            outpoint: OutPoint::new(txid, at as u32),
            script: to[at].clone(),
        })
    }

    /// Spends a random one of `coins` into two new addresses, of which `kept` join the coins.
    pub fn trade(&mut self, coins: &mut Vec<Coin>, kept: usize) {
        let (coin, scripts) = (self.any_of(coins), [self.fresh(), self.fresh()]);
        coins.extend(self.pay(vec![coin], scripts).into_iter().take(kept));
    }

    pub fn end_block(&mut self) {
        self.block.txdata[0].output[0].script_pubkey = self.fresh();
        let block = &mut self.block;
        block.header.prev_blockhash = block.block_hash();
        block.header.merkle_root = block.compute_merkle_root().expect("a transaction");
        while !block.header.target().is_met_by(block.block_hash()) {
            block.header.nonce += 1;
        }
        let (height, prevouts) = (self.hashes.len(), std::mem::take(&mut self.prevouts));
        let line = json!({"height": height, "block": serialize_hex(block), "prevouts": prevouts});
        self.lines += &format!("{line}\n");
        self.hashes.push(block.block_hash().to_string());
        block.txdata.truncate(1);
    }

    pub fn finish(self) -> Planted {
        let scratch = Scratch::new();
        Planted { blocks: scratch.write("blocks", self.lines), scratch, hashes: self.hashes }
    }
}

impl Planted {
    /// A file for `--fetched`.
    pub fn list(&self, fetched: impl IntoIterator<Item = impl ToString>) -> PathBuf {
        let list: String = fetched.into_iter().map(|block| block.to_string() + "\n").collect();
        self.scratch.write("fetched", list)
    }

    /// A file for `--wallet`, from scripts in hex.
    pub fn wallet(&self, scripts: &BTreeSet<String>) -> PathBuf {
        let address = |script: &String| {
            let script = ScriptBuf::from_hex(script).expect("hex");
            format!("{}\n", Address::from_script(&script, Network::Regtest).expect("an address"))
        };
        self.scratch.write("wallet", scripts.iter().map(address).collect::<String>())
    }

    pub fn audit(&self, fetched: impl IntoIterator<Item = impl ToString>) -> Value {
        json("bip158 audit --fetched", &[&self.list(fetched), &self.blocks])
    }
}
