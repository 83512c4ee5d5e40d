//! Mainnet blocks of every fork, and files as other projects published them.

use std::ffi::OsStr;

use filterlab_testkit::{corpus, read_json};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Run, Scratch, run};

const CRYO: &str = "as-found/cryo/ethereum__logs__blocks__18426253_to_18426303_example.parquet";

fn on_corpus(command: &str, names: &[&str]) -> Run {
    let paths: Vec<_> = names.iter().map(|name| corpus(&format!("ethereum/{name}"))).collect();
    let paths: Vec<&dyn AsRef<OsStr>> = paths.iter().map(|path| path as _).collect();
    run(&format!("{command} --format json"), &paths)
}

#[test]
#[ignore = "needs the corpus"]
fn each_source_gives_its_verdicts() {
    let (bloom_only, hash_only) =
        (["match", "unchecked", "unchecked"], ["unchecked", "unchecked", "match"]);
    for (name, count, expected) in [
        ("mainnet-receipts.jsonl.zst", 109, ALL_MATCH),
        ("mainnet-headers.jsonl.zst", 227, hash_only),
        ("as-found/rpc/ethereum-1000000", 1, ALL_MATCH),
        ("as-found/rpc/ethereum-4369999", 1, ALL_MATCH),
        ("as-found/rpc/ethereum-18500000", 1, ALL_MATCH),
        ("as-found/rpc/ethereum-483920-per-transaction", 1, ALL_MATCH),
        ("as-found/rpc/ethereum-header-batch.json", 1, hash_only),
        ("as-found/rpc/arbitrum-150000000", 1, ALL_MATCH),
        ("as-found/rpc/optimism-107353722", 1, ALL_MATCH),
        ("as-found/rpc/hyperliquid-50000", 1, ALL_MATCH),
        ("as-found/rpc/polygon-50000000", 1, ALL_MATCH),
        ("as-found/rpc/cronos-6542", 1, bloom_only),
        ("as-found/etl/csv-483920", 1, bloom_only),
        ("as-found/etl/json-17173049", 2, bloom_only),
        ("as-found/era1", 8_192, ALL_MATCH),
    ] {
        let result = on_corpus("verify", &[name]).exits(0).json();
        assert_eq!(list(&result["blocks"]).len(), count, "{name}");
        assert_eq!(result["summary"]["in_doubt"], 0, "{name}");
        list(&result["blocks"])
            .iter()
            .for_each(|block| assert_eq!(verdicts(block), expected, "{name}"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_partial_header_does_not_displace_the_full_one() {
    let result = on_corpus("verify", &["as-found/rpc/ethereum-18000000-getlogs"]).exits(2).json();
    let [first, second] = &list(&result["blocks"])[..] else { panic!("{result}") };
    assert_eq!((verdicts(first), &first["logs"]), (["match", "unchecked", "match"], &json!(291)));
    assert_eq!(verdicts(second), ["unchecked", "unchecked", "match"]);
}

#[test]
#[ignore = "needs the corpus"]
fn polygons_state_sync_needs_the_chains_rules() {
    let name = "as-found/rpc/polygon-10000000-state-sync";
    let plain = only_block(on_corpus("verify", &[name]), 1);
    assert_eq!(plain["logs_only_bits"], 6);
    assert_eq!(finding(&plain, "suggested_chain")["chain"], "polygon");
    assert_eq!(verdicts(&only_block(on_corpus("verify --chain polygon", &[name]), 0)), ALL_MATCH);

    // As eth_getLogs serves them, the state-sync logs are known by their transaction's hash alone.
    let [header, receipts] = ["block", "receipts"]
        .map(|file| read_json(&corpus(&format!("ethereum/{name}/{file}.json"))));
    let logs: Value =
        list(&receipts).iter().flat_map(|receipt| list(&receipt["logs"]).clone()).collect();
    assert_eq!(
        only_block(on_files("verify --chain polygon", &[&header, &logs]), 0)["bloom"],
        "match"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_receipt_that_a_node_really_dropped_is_named() {
    let names = ["as-found/rpc/cronos-68216", "as-found/rpc/cronos-68216-dropped-receipt.json"];
    let dropped = read_json(&corpus(&format!("ethereum/{}", names[1])));
    for command in ["verify", "verify --chain cosmos"] {
        let block = only_block(on_corpus(command, &names[..1]), 1);
        assert_eq!(block["header_only_bits"], 48);
        assert_eq!(
            finding(&block, "fewer_receipts")["missing"][0]["transaction_hash"],
            dropped["transactionHash"]
        );
    }
    assert_eq!(only_block(on_corpus("verify", &names), 0)["bloom"], "match");
}

#[test]
#[ignore = "needs the corpus"]
fn cryo_logs_are_measured_and_cannot_be_verified() {
    let result = on_corpus("saturation", &[CRYO]).exits(0).json();
    let numbers = list(&result["blocks"]).iter().map(|block| block["number"].as_u64().unwrap());
    assert!(numbers.eq(18_426_253..=18_426_303));
    let verified = on_corpus("verify", &[CRYO]).exits(2);
    assert!(verified.stderr.contains("logsBloom"));
    // No log of a block was lost if its indexes have no gap.
    assert!(list(&verified.json()["blocks"]).iter().all(|block| block["findings"] == json!([])));

    let whole = std::fs::read(corpus(&format!("ethereum/{CRYO}"))).unwrap();
    let scratch = Scratch::new();
    run("verify", &[&scratch.write("cut", &whole[..whole.len() / 2])]).refuses(&["cut", "Parquet"]);
}

#[test]
#[ignore = "needs the corpus"]
fn sources_of_different_formats_agree() {
    let etl = corpus("ethereum/as-found/etl/csv-483920");
    let rpc = corpus("ethereum/as-found/rpc/ethereum-483920-per-transaction");
    let result = run("verify --format json --against", &[&etl, &rpc]).exits(0).json();
    assert_eq!(result["against"]["compared"], 1);
    assert_eq!(verdicts(&only_block(run("verify --format json", &[&etl, &rpc]), 0)), ALL_MATCH);
}

#[test]
#[ignore = "needs the corpus"]
fn old_receipts_served_with_a_status_and_no_root_do_not_fail() {
    for name in ["ethereum-1000000", "ethereum-4369999"] {
        let [header, receipts] = ["block", "receipts"]
            .map(|file| read_json(&corpus(&format!("ethereum/as-found/rpc/{name}/{file}.json"))));
        let mut receipts: Value =
            list(&receipts).iter().map(|one| without(one, &["root"])).collect();
        list_mut(&mut receipts).iter_mut().for_each(|one| one["status"] = "0x1".into());
        let block = only_block(on_files("verify", &[&header, &receipts]), 0);
        assert!(text(&block["unchecked"]["receipts_root"]).contains("Byzantium"), "{block}");
    }
}
