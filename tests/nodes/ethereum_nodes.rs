//! Agreement with anvil and Hardhat.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use filterlab_testkit::nodes::EthereumNode;
use filterlab_testkit::read_json_lines;
use serde_json::{Value, json};

use crate::record::flaky_servers::{BATCH_HABITS, PASSING, on_batches};
use crate::rig::*;
use crate::support::{self, Run, Scratch};

const ALL: &str = "ethereum --blocks 0:latest";

#[test]
#[ignore = "needs scripts/install-nodes"]
fn anvil_agrees() {
    let run = agrees(&EthereumNode::anvil());
    assert!(!run.stderr.contains("each transaction's receipt"));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn hardhat_agrees_one_receipt_at_a_time() {
    agrees(&EthereumNode::hardhat()).says("each transaction's receipt");
}

fn agrees(node: &EthereumNode) -> Run {
    let scratch = Scratch::new();
    let (file, run) = recorded(node, &scratch);
    assert_has_every_kind(&read_json_lines(&file));
    let verdicts = support::json("verify --strict", &[&file]);
    for check in ["bloom", "receipts_root", "header_hash"] {
        assert_eq!(column(&verdicts["blocks"], check), ["match"; 7], "{check}");
    }
    let headers = scratch.path("headers.jsonl");
    Run::of(recorder(ALL, node.url()).args(["--headers-only", "-o"]).arg(&headers)).exits(0);
    assert_queries_miss_nothing(node, &headers);
    run
}

fn recorded(node: &EthereumNode, scratch: &Scratch) -> (PathBuf, Run) {
    ethereum_chain::mine(node);
    let file = scratch.path("blocks.jsonl.zst");
    let run = Run::of(recorder(ALL, node.url()).arg("-o").arg(&file)).exits(0);
    (file, run)
}

fn assert_has_every_kind(lines: &[Value]) {
    let items = |value: &Value| value.as_array().unwrap().clone();
    let counts: Vec<usize> = lines.iter().map(|line| items(&line["receipts"]).len()).collect();
    assert_eq!(counts, [0, 1, 1, 0, 7, 1, 2]);
    let receipts: Vec<Value> = lines.iter().flat_map(|line| items(&line["receipts"])).collect();
    let kinds =
        |key| receipts.iter().map(|receipt| quantity(&receipt[key])).collect::<BTreeSet<_>>();
    assert_eq!([kinds("status"), kinds("type")], [[0, 1].into(), [0, 1, 2].into()]);
    let logs = receipts.iter().flat_map(|receipt| items(&receipt["logs"]));
    assert_eq!(
        logs.map(|log| items(&log["topics"]).len()).collect::<BTreeSet<_>>(),
        (0..=4).collect()
    );
}

/// Asks for each log of the chain by its address and topics.
fn assert_queries_miss_nothing(node: &EthereumNode, headers: &Path) {
    let get_logs = |mut filter: Value| {
        filter["fromBlock"] = json!("0x0");
        node.call("eth_getLogs", json!([filter]))
    };
    let logs = get_logs(json!({}));
    assert_eq!(logs.as_array().unwrap().len(), 8 * 5);
    for log in logs.as_array().unwrap() {
        let found = get_logs(json!({"address": log["address"], "topics": log["topics"]}));
        let found: BTreeSet<u64> =
            column(&found, "blockNumber").into_iter().map(quantity).collect();
        let maybe = query(log, headers);
        assert!(!found.is_empty() && found.is_subset(&maybe), "{log}: {found:?}, {maybe:?}");
        assert!(maybe.is_disjoint(&[0, 1, 3, 5].into()), "blocks without logs: {maybe:?}");
    }
}

/// The blocks that `logs-bloom query` does not rule out.
fn query(log: &Value, headers: &Path) -> BTreeSet<u64> {
    let mut words = format!("logs-bloom query --address {}", log["address"].as_str().unwrap());
    for topic in log["topics"].as_array().unwrap() {
        words += &format!(" --topic {}", topic.as_str().unwrap());
    }
    let result = support::json(&words, &[&headers]);
    let blocks = result["blocks"].as_array().unwrap().iter();
    blocks
        .filter(|block| block["answer"] != "no")
        .map(|block| block["number"].as_u64().unwrap())
        .collect()
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn anvil_through_a_faulty_proxy() {
    let (scratch, anvil) = (Scratch::new(), EthereumNode::anvil());
    let clean = read_json_lines(&recorded(&anvil, &scratch).0);
    let node: Node = Arc::new(move |method, params| anvil.try_call(method, params.clone()));

    let next = AtomicUsize::new(0);
    let server = flaky(node.clone(), "eth_getBlockByNumber", PASSING.len(), move |reply| {
        PASSING[next.fetch_add(1, SeqCst)](reply)
    });
    assert_eq!(record(&format!("{ALL} --timeout 1 --concurrency 7"), &server).lines(), clean);

    let singly = failing(node.clone(), "eth_getBlockReceipts", -32601, "Method not found");
    for habit in BATCH_HABITS {
        assert_eq!(record(ALL, &proxy(singly.clone(), on_batches(habit))).lines(), clean);
    }

    let server = faithful(crate::record::receipts::dropping_a_log(node));
    record(ALL, &server).exits(1).says("block 4: mismatch in receipts root");
}
