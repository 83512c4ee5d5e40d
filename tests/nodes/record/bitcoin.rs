//! Bitcoin lines, and nodes that cannot supply them.

use filterlab_testkit::nodes::Reply;
use filterlab_testkit::{read_json, read_text, repository};
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{self, Scratch};

const TIP: &str = "bitcoin --blocks latest";

fn serving(name: &str) -> Node {
    let block = read_json(&repository("tests/node-output/knots").join(name));
    edited(replayed_knots(), "getblock", move |result| *result = block.clone())
}

#[test]
fn a_recorded_block_is_the_raw_block_and_gives_the_nodes_filter() {
    let scratch = Scratch::new();
    let file = scratch.path("block.jsonl");
    record_to(&file, TIP, &faithful(replayed_knots())).exits(0).says("1 Bitcoin block (113)");
    let saved = repository("tests/node-output/knots");
    let line = read_json(&file);
    assert_eq!(line["block"], read_text(&saved.join("getblock-0.hex")).trim());
    assert_eq!([&line["network"], &line["prevouts_source"]], ["regtest", "recorded"]);
    let built = support::json("bip158 build", &[&file]);
    assert_eq!(
        built["blocks"][0]["filter"],
        read_json(&saved.join("getblockfilter.json"))["filter"]
    );
}

#[test]
fn a_node_that_omits_prevouts_is_refused() {
    let server = faithful(serving("getblock-2.json"));
    record(TIP, &server).refuses(&["block 113", "left out the scripts", "Bitcoin Core 23"]);
    record(TIP, &faithful(serving("getblock-1.json"))).refuses(&["block 113"]);
}

#[test]
fn an_error_under_status_500_is_not_retried() {
    let node = failing(replayed_knots(), "getblock", -1, "Block not available (pruned data)");
    let server =
        flaky(node, "getblock", 9, |reply| Reply::Http(500, String::new(), reply.to_string()));
    record(TIP, &server).refuses(&["block 113", "pruned data"]);
    assert_eq!(requests_for(&server, "getblock").len(), 1);
}

#[test]
fn a_node_that_is_warming_up_is_waited_for() {
    let server = flaky(replayed_knots(), "getblockchaininfo", 1, |reply| {
        let error = json!({"code": -28, "message": "Loading block index"});
        Reply::Http(500, String::new(), json!({"id": reply["id"], "error": error}).to_string())
    });
    assert_eq!(record(TIP, &server).lines().len(), 1);
}

#[test]
fn a_dropped_transaction_fails_the_check_and_is_kept_as_served() {
    let scratch = Scratch::new();
    let shorten = |block: &mut Value| drop(block["tx"].as_array_mut().unwrap().pop());
    let node = edited(replayed_knots(), "getblock", shorten);
    let run = record_to(&scratch.path("out"), TIP, &faithful(node.clone()));
    run.exits(1).says("merkle root").says("out.block-113.json");
    let kept = read_json(&scratch.path("out.block-113.json"));
    assert_eq!(node("getblock", &json!([kept["hash"], 3])).unwrap(), kept);
    assert!(!scratch.path("out").exists());
}

#[test]
fn the_other_chains_node_is_named_as_the_likely_mistake() {
    record(TIP, &faithful(replayed_anvil())).refuses(&["is this node Bitcoin's?"]);
    record("ethereum --last 1", &faithful(replayed_knots())).refuses(&["is this node Ethereum's?"]);
}

#[test]
fn a_kept_block_is_checked_again_before_it_is_vouched_for() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_knots()));
    let file = scratch.path("block.jsonl");
    record_to(&file, TIP, &server).exits(0);
    record_to(&file, TIP, &server).exits(0).says("already had");
    // The last transaction's lock time, which the merkle root covers and the header does not show.
    let damaged = read_text(&file).replace(r#"00","prevouts":"#, r#"ff","prevouts":"#);
    std::fs::write(&file, damaged).unwrap();
    record_to(&file, TIP, &server).refuses(&["1 Bitcoin block (113)", "is damaged"]);
    std::fs::rename(&file, partial_of(&file)).unwrap();
    record_to(&file, TIP, &server).refuses(&["damaged"]);
}
