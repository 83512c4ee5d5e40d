//! `verify EXPORT --rpc-url URL`.

use std::sync::Arc;

use filterlab_testkit::nodes::Server;
use filterlab_testkit::{read_json_lines, read_text, repository};
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{Run, Scratch, filterlab};

const KEY: &str = "k3yOfTheCustomer";
const FILTER: [&str; 6] = [
    "--address",
    "0x5FbDB2315678afecb367f032d93F642f64180aa3",
    "--event",
    "Transfer(address indexed from,address indexed to,uint256 value)",
    "--column",
    "address=token",
];

/// A chain of 54 blocks, in which the token's transfers are those of [`table`].
fn node() -> Node {
    replayed(read_json_lines(&repository("tests/ethereum/inputs/decoded/blocks.jsonl.zst")))
}

fn table() -> String {
    read_text(&repository("tests/ethereum/inputs/decoded/altered.csv"))
        .replace("00ff,1", "0002,1")
        .replace("0003,1\n", "0003,2000000000000000000007\n")
}

fn without_block(number: u64) -> String {
    table()
        .lines()
        .filter(|row| !row.starts_with(&format!("{number},")))
        .flat_map(|row| [row, "\n"])
        .collect()
}

fn verify(flags: &str, table: &str, server: &Server) -> Run {
    let (scratch, mut command) = (Scratch::new(), filterlab());
    command.arg("verify").arg(scratch.write("transfers.csv", table)).args(FILTER);
    command.args(["--format", "json", "--rpc-url", &format!("{}/{KEY}", server.url())]);
    let run = Run::of(command.args(flags.split_whitespace()));
    assert!(!(run.stdout.contains(KEY) || run.stderr.contains(KEY)));
    run
}

fn failed_blocks(run: Run) -> Vec<Value> {
    let blocks = run.exits(1).json()["blocks"].as_array().unwrap().clone();
    blocks
        .into_iter()
        .filter(|it| it["standing"] == "failed")
        .map(|it| it["number"].clone())
        .collect()
}

#[test]
fn only_the_receipts_that_may_hold_a_row_are_fetched() {
    let server = faithful(node());
    let result = verify("--blocks 0:latest", &table(), &server).exits(0).json();
    assert_eq!(
        (&result["summary"]["logs_proved"], &result["export"]["right"]),
        (&json!(54), &json!(42))
    );
    let mut with_rows = Vec::from_iter(table().lines().skip(1).map(|row| row[..2].to_owned()));
    with_rows.dedup();
    assert_eq!(requests_for(&server, "eth_getBlockReceipts").len(), with_rows.len());
    assert_eq!(
        verify("--blocks 0: --strict", &table(), &server).exits(0).json()["summary"]["fully_checked"],
        54
    );
}

#[test]
fn a_block_without_its_rows_fails_wherever_the_range_reaches() {
    let server = faithful(node());
    assert_eq!(failed_blocks(verify("", &without_block(8), &server)), [8]);
    assert_eq!(failed_blocks(verify("--blocks 0:latest", &without_block(4), &server)), [4]);
    let fetched = &verify("", &without_block(4), &server).exits(0).json()["fetched"];
    assert_eq!((&fetched["first"], &fetched["from_export"]), (&json!(8), &json!(true)));

    let headings = table().lines().next().unwrap().to_owned() + "\n";
    assert_eq!(failed_blocks(verify("--blocks 0:9", &headings, &server)), [4, 8]);
    verify("--blocks 0:finalized", &headings, &server).exits(0);
    verify("", &headings, &server).refuses(&["give --blocks"]);
}

#[test]
fn a_row_that_the_chain_lacks_is_no_pass() {
    let server = faithful(node());
    let moved = |block: u64| {
        table() + &table().lines().nth(1).unwrap().replacen('4', &block.to_string(), 1) + "\n"
    };
    assert_eq!(failed_blocks(verify("", &moved(5), &server)), [5]);
    verify("", &moved(99), &server).refuses(&["block 99 is past"]);
    let result = verify("--blocks 0:latest", &moved(99), &server).exits(2).json();
    assert_eq!(result["incomplete"][0]["heights"], json!([{"first": 99, "last": 99}]));
}

#[test]
fn a_node_that_hides_a_log_cannot_vouch_for_a_table_without_it() {
    let inner = node();
    let zeroed: Node = Arc::new(move |method, params| {
        let mut result = inner(method, params)?;
        if method == "eth_getBlockByNumber" && params[0] == "0x8" {
            result["logsBloom"] = format!("0x01{}", "00".repeat(255)).into();
        }
        Ok(result)
    });
    assert_eq!(failed_blocks(verify("", &without_block(8), &faithful(zeroed))), [8]);
    let pruned = failing(node(), "eth_getBlockReceipts", 4444, "pruned history unavailable");
    verify("", &table(), &faithful(pruned)).refuses(&["could not be checked", "pruned"]);
}

#[test]
fn the_variable_never_sends_verify_to_the_network() {
    let (server, scratch) = (faithful(node()), Scratch::new());
    for (flags, phrase) in [(&[][..], "--rpc-url"), (&["--blocks", "0:finalized"], "only a node")] {
        let mut command = filterlab();
        command.env("ETH_RPC_URL", server.url()).arg("verify").args(FILTER).args(flags);
        Run::of(command.arg(scratch.write("transfers.csv", table()))).exits(2).says(phrase);
    }
    assert!(server.requests().is_empty());
}
