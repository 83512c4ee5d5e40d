//! `bip158 audit`, on a chain that is built here with a wallet planted in it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bitcoin::consensus::encode::serialize_hex;
use bitcoin::hashes::Hash;
use bitcoin::{Amount, Network, OutPoint, ScriptBuf, Transaction, TxIn, TxOut, WPubkeyHash};
use filterlab_experiment::{Generator, Seed, random_bytes};
use rand::RngExt;
use rand::seq::index::sample;
use serde_json::{Value, json};

use crate::each;
use crate::support::{Scratch, json, run};

const BLOCKS: usize = 300;
/// The first is a payment to the wallet, and in each later one it spends its change.
const SPENDS: [usize; 8] = [20, 47, 90, 131, 160, 208, 241, 277];
const PAID_TO_ONE_ADDRESS: [usize; 5] = [11, 75, 143, 199, 260];

type Coin = (OutPoint, ScriptBuf);

struct Planted {
    scratch: Scratch,
    blocks: PathBuf,
    hashes: Vec<String>,
    spent_change: BTreeSet<String>,
    reused: String,
}

fn fresh(generator: &mut Generator) -> ScriptBuf {
    ScriptBuf::new_p2wpkh(&WPubkeyHash::from_byte_array(random_bytes(generator)))
}

/// Strangers spend a random coin each into two new addresses.
fn plant() -> Planted {
    let generator = &mut Seed::DEFAULT.generator();
    let mut block = bitcoin::constants::genesis_block(Network::Regtest);
    let old =
        |_| (OutPoint::new(Hash::from_byte_array(random_bytes(generator)), 0), fresh(generator));
    let mut coins: Vec<Coin> = (0..500).map(old).collect();
    let (reused, mut change) = (fresh(generator), None::<Coin>);
    let (mut lines, mut hashes, mut spent_change) = (String::new(), Vec::new(), BTreeSet::new());
    for height in 0..BLOCKS {
        block.txdata.truncate(1);
        block.txdata[0].output[0].script_pubkey = fresh(generator);
        let mut prevouts = Vec::new();
        for at in 0..20 {
            let is_own = at == 7 && SPENDS.contains(&height);
            let own_coin = change.take_if(|_| is_own);
            spent_change.extend(own_coin.iter().map(|coin| coin.1.to_hex_string()));
            let coin = own_coin
                .unwrap_or_else(|| coins.swap_remove(generator.random_range(0..coins.len())));
            let is_reuse = at == 3 && PAID_TO_ONE_ADDRESS.contains(&height);
            let scripts =
                [if is_reuse { reused.clone() } else { fresh(generator) }, fresh(generator)];
            let transaction = Transaction {
                input: vec![TxIn { previous_output: coin.0, ..TxIn::default() }],
                output: scripts
                    .clone()
                    .map(|script_pubkey| TxOut { value: Amount::ZERO, script_pubkey })
                    .into(),
                ..block.txdata[0].clone()
            };
            let [first, second] = [0, 1].map(|vout| {
                (OutPoint::new(transaction.compute_txid(), vout), scripts[vout as usize].clone())
            });
            coins.push(second);
            match (is_own, is_reuse) {
                (true, _) => change = Some(first),
                (_, false) => coins.push(first),
                _ => {}
            }
            prevouts.push(coin.1.to_hex_string());
            block.txdata.push(transaction);
        }
        block.header.prev_blockhash = block.block_hash();
        block.header.merkle_root = block.compute_merkle_root().expect("a transaction");
        while !block.header.target().is_met_by(block.block_hash()) {
            block.header.nonce += 1;
        }
        hashes.push(block.block_hash().to_string());
        lines += &format!(
            "{}\n",
            json!({"height": height, "block": serialize_hex(&block), "prevouts": prevouts})
        );
    }
    let scratch = Scratch::new();
    let blocks = scratch.write("blocks", lines);
    Planted { scratch, blocks, hashes, spent_change, reused: reused.to_hex_string() }
}

impl Planted {
    fn audit(&self, fetched: impl IntoIterator<Item = impl ToString>) -> Value {
        let list: String = fetched.into_iter().map(|block| block.to_string() + "\n").collect();
        json("bip158 audit --fetched", &[&self.scratch.write("fetched", list), &self.blocks])
    }
}

fn scripts(audit: &Value) -> BTreeSet<String> {
    each(&audit["recovered"])
        .iter()
        .map(|row| row["script"].as_str().expect("hex").into())
        .collect()
}

#[test]
fn change_and_reuse_are_recovered_from_heights_or_hashes() {
    let chain = plant();
    let audit = chain.audit(SPENDS);
    let found = scripts(&audit);
    assert!(
        found.is_superset(&chain.spent_change) && found.len() <= chain.spent_change.len() + 1,
        "{audit}"
    );
    assert_eq!(chain.audit(SPENDS.iter().rev().map(|&height| &chain.hashes[height])), audit);
    assert!(audit["recovered"][0]["address"].as_str().unwrap().starts_with("bcrt1q"));

    assert_eq!(scripts(&chain.audit(PAID_TO_ONE_ADDRESS)), [chain.reused.clone()].into());
    let both = scripts(&chain.audit(SPENDS.iter().chain(&PAID_TO_ONE_ADDRESS)));
    assert!(both.is_superset(&chain.spent_change) && both.contains(&chain.reused));
}

#[test]
fn fetches_of_no_wallet_name_almost_nothing() {
    let (chain, generator) = (plant(), &mut Seed::DEFAULT.generator());
    let counts = [0, 1, 2, 4, 8, 8, 15, 15, 30, 60, 150, 290, BLOCKS];
    let named = counts.map(|count| scripts(&chain.audit(sample(generator, BLOCKS, count))).len());
    assert!(named.iter().sum::<usize>() <= 3, "{named:?}");
    // Around and past the share that one of so many peers can expect.
    let named = [(8, 30), (8, 37), (8, 45), (8, 75), (2, 140), (2, 190)].map(|(peers, count)| {
        let list: String =
            sample(generator, BLOCKS, count).iter().map(|at| format!("{at}\n")).collect();
        let words = format!("bip158 audit --peers {peers} --fetched");
        scripts(&json(&words, &[&chain.scratch.write("fetched", list), &chain.blocks])).len()
    });
    assert!(named.iter().sum::<usize>() <= 3, "{named:?}");
}

#[test]
fn a_listed_block_that_the_input_lacks_is_reported() {
    let scratch = Scratch::new();
    let audit = |list: &str| {
        run("bip158 audit --builtin --format json --fetched", &[&scratch.write("fetched", list)])
    };
    let partly = audit("702861\n5\n").exits(2);
    assert_eq!(partly.json()["missing_blocks"], json!(["5"]));
    assert_eq!(partly.json()["incomplete"][0]["kind"], "missing_blocks");
    audit("5\n").refuses(&["none of the listed blocks", "5"]);
    audit("702861\n702,861\n").refuses(&["fetched", "line 2"]);
    run("bip158 audit --fetched", &[&scratch.write("fetched", "")]).refuses(&["no blocks named"]);
}
