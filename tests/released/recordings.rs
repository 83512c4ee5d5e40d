//! Recordings that a release has written. Every later release must open them, so they never change.

use filterlab_testkit::{read_json, repository};
use serde_json::Value;

use crate::support::{Scratch, json};

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[key]).collect()
}

#[test]
fn version_1_of_ethereum_opens_whole() {
    let verdicts = json("verify --strict tests/nodes/recordings/v1-anvil.jsonl.zst", &[]);
    assert_eq!(column(&verdicts["blocks"], "number"), [0, 1, 2, 3, 4, 5, 6]);
    for check in ["bloom", "receipts_root", "header_hash"] {
        assert_eq!(column(&verdicts["blocks"], check), ["match"; 7], "{check}");
    }
}

#[test]
fn version_1_of_ethereum_headers_opens_whole() {
    let verdicts = json("verify tests/nodes/recordings/v1-hardhat-headers.jsonl", &[]);
    assert_eq!(column(&verdicts["blocks"], "number"), [0, 2, 4, 6]);
    assert_eq!(column(&verdicts["blocks"], "header_hash"), ["match"; 4]);
}

#[test]
fn the_first_index_still_spares_what_a_range_leaves_out() {
    let path = repository("tests/nodes/recordings/v1-anvil-indexed.jsonl.zst");
    assert_eq!(column(&json("verify --strict", &[&path])["blocks"], "number"), [0, 1, 2, 3, 4]);
    let mut spoiled = std::fs::read(path).unwrap();
    spoiled[10..50].fill(0xff);
    let verdicts = json("verify --blocks 3:4", &[&Scratch::new().write("spoiled.zst", spoiled)]);
    assert_eq!(column(&verdicts["blocks"], "number"), [3, 4]);
}

#[test]
fn version_1_of_bitcoin_opens_whole() {
    let built = json("bip158 build tests/nodes/recordings/v1-knots.jsonl.zst", &[]);
    let served = read_json(&repository("tests/nodes/recordings/v1-knots.getblockfilter.json"));
    assert_eq!(column(&built["blocks"], "height"), [102, 103, 104, 105, 106]);
    assert_eq!(column(&built["blocks"], "filter"), column(&served, "filter"));
}
