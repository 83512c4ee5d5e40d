//! What the tests ask of a running Bitcoin Knots on regtest.

use std::path::{Path, PathBuf};

use bitcoin::Network;
use bitcoin::bip32::{Xpriv, Xpub};
use bitcoin::secp256k1::Secp256k1;
use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use crate::rig::regtest_chain::TIP;
use crate::rig::{recorder, wait_until};
use crate::support::{Run, Scratch};

pub fn record_from(node: &Knots, words: &str, file: &Path) -> Run {
    let mut command = recorder(&format!("bitcoin {words}"), &node.url());
    Run::of(command.arg("--cookie-file").arg(node.cookie_file()).arg("-o").arg(file))
}

pub fn recorded(node: &Knots, first: u64, scratch: &Scratch) -> PathBuf {
    let file = scratch.path("blocks.jsonl.zst");
    record_from(node, &format!("--blocks {first}:latest"), &file).exits(0);
    file
}

pub fn hashes(node: &Knots, heights: impl Iterator<Item = u64>) -> Vec<Value> {
    heights.map(|height| node.call("getblockhash", json!([height]))).collect()
}

pub fn raw_blocks(node: &Knots, heights: impl Iterator<Item = u64>) -> Vec<Value> {
    hashes(node, heights).iter().map(|hash| node.call("getblock", json!([hash, 0]))).collect()
}

/// The node answers from its filter index, which it builds in the background.
pub fn wait_for_filters(node: &Knots) {
    let height = || {
        node.call("getindexinfo", json!([]))["basic block filter index"]["best_block_height"].take()
    };
    wait_until(|| height() == TIP);
}

pub fn tip_of_index(node: &Knots) -> u64 {
    node.call("syncwithvalidationinterfacequeue", json!([]));
    let tip = node.call("getblockcount", json!([]));
    let index = || node.call("getindexinfo", json!([]))["basic block filter index"].take();
    wait_until(|| index()["best_block_height"] == tip);
    tip.as_u64().unwrap()
}

pub fn hash_at(node: &Knots, height: u64) -> Value {
    node.call("getblockhash", json!([height]))
}

pub fn key(n: u8) -> Xpub {
    Xpub::from_priv(&Secp256k1::new(), &Xpriv::new_master(Network::Regtest, &[n; 32]).unwrap())
}
