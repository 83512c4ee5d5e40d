//! Ethereum lines: which receipts go with a header, and what becomes of wrong ones.

use filterlab_testkit::nodes::Reply;
use filterlab_testkit::read_json_lines;
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{Run, Scratch, filterlab};

const RECEIPTS: &str = "eth_getBlockReceipts";
const RECEIPT: &str = "eth_getTransactionReceipt";

/// Drops a log that sets no bit of its own: the first LOG0 of the busy block.
pub fn dropping_a_log(node: Node) -> Node {
    edited(node, RECEIPTS, |receipts| {
        if receipts[0]["blockNumber"] == "0x4" {
            receipts[0]["logs"].as_array_mut().unwrap().remove(0);
        }
    })
}

#[test]
fn a_node_without_block_receipts_is_asked_once() {
    for code in [-32601, -32004, -32700] {
        let server = faithful(failing(replayed_anvil(), RECEIPTS, code, "no"));
        let run = record("ethereum --blocks 0:6 --concurrency 1", &server);
        assert_eq!(run.says("each transaction's receipt").lines(), anvil_lines());
        assert_eq!(requests_for(&server, RECEIPTS).len(), 1);
    }
}

#[test]
fn pruned_receipts_are_an_error() {
    let server = faithful(failing(replayed_anvil(), RECEIPTS, 4444, "pruned history unavailable"));
    record("ethereum --blocks 4", &server).refuses(&["block 4", "pruned history"]);
    assert!(requests_for(&server, RECEIPT).is_empty());
}

#[test]
fn null_receipts_are_empty_only_for_an_empty_block() {
    let server = faithful(edited(replayed_anvil(), RECEIPTS, |receipts| *receipts = Value::Null));
    assert_eq!(record("ethereum --blocks 3", &server).lines(), anvil_lines()[3..4]);
    record("ethereum --blocks 4 --retries 0", &server).refuses(&["answered null"]);
}

#[test]
fn a_reorg_between_header_and_receipts_starts_the_block_again() {
    let without = failing(replayed_anvil(), RECEIPTS, -32601, "Method not found");
    for node in [replayed_anvil(), without] {
        let server = flaky(node, "eth_getBlockByNumber", 1, |mut reply| {
            reply["result"]["hash"] = json!(format!("0x{}", "ab".repeat(32)));
            Reply::Json(reply)
        });
        assert_eq!(record("ethereum --blocks 4", &server).lines(), anvil_lines()[4..5]);
    }
}

#[test]
fn a_break_in_the_chain_is_noted() {
    let node = edited(replayed_anvil(), "eth_getBlockByNumber", |block| {
        if block["number"] == "0x3" {
            block["hash"] = json!(format!("0x{}", "ab".repeat(32)));
        }
    });
    record("ethereum --blocks 2:4", &faithful(node)).says("block 4 is not the child");
}

#[test]
fn receipts_of_another_block_are_never_recorded() {
    let other = |receipts: &mut Value| *receipts = anvil_lines()[2]["receipts"].take();
    let server = faithful(edited(replayed_anvil(), RECEIPTS, other));
    record("ethereum --blocks 4 --retries 1", &server).refuses(&["of another block"]);
}

#[test]
fn a_dropped_log_is_recorded_as_served_and_reported() {
    let (scratch, server) = (Scratch::new(), faithful(dropping_a_log(replayed_anvil())));
    let file = scratch.path("blocks.jsonl");
    let mut served = anvil_lines();
    served[4]["receipts"][0]["logs"].as_array_mut().unwrap().remove(0);
    // The second run finds the file finished, and must reach the same verdict.
    for _ in 0..2 {
        let run = record_to(&file, "ethereum --blocks 0:6", &server).exits(1);
        run.says("block 4: mismatch in receipts root;").says("1 failed a check");
        assert_eq!(read_json_lines(&file), served);
    }
    let stream = record("ethereum --blocks 0:6", &server).exits(1).stdout;
    let verdicts = Run::of(filterlab().args(["verify", "-", "--format=json"]).write_stdin(stream));
    let block = &verdicts.exits(1).json()["blocks"][4];
    assert_eq!([&block["bloom"], &block["receipts_root"]], ["match", "mismatch"]);
}

#[test]
fn a_check_that_cannot_be_made_is_not_called_a_match() {
    let trim = |block: &mut Value| drop(block.as_object_mut().unwrap().remove("stateRoot"));
    let server = faithful(edited(replayed_anvil(), "eth_getBlockByNumber", trim));
    record("ethereum --blocks 1:2", &server).exits(0).says("2 could not be checked in full");
}

#[test]
fn a_block_that_no_reader_would_take_stops_the_recording() {
    let scratch = Scratch::new();
    let spoil = |receipts: &mut Value| receipts[0]["logs"][0]["address"] = json!("0x12");
    let server = faithful(edited(replayed_anvil(), RECEIPTS, spoil));
    record_to(&scratch.path("out"), "ethereum --blocks 2", &server).refuses(&["out.block-2.json"]);
    let kept = read_json_lines(&scratch.path("out.block-2.json"));
    assert_eq!(kept[0]["receipts"][0]["logs"][0]["address"], "0x12");
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_reply_laid_out_on_many_lines_makes_one_line() {
    let server = proxy(replayed_anvil(), |_, reply| {
        Reply::Http(200, String::new(), format!("{reply:#}").replace('\n', "\r\n"))
    });
    assert_eq!(record("ethereum --blocks 0:6", &server).lines(), anvil_lines());
}

#[test]
fn headers_only_asks_for_no_receipts_and_keeps_no_body() {
    let server = faithful(replayed_anvil());
    let mut expected = anvil_lines();
    for line in &mut expected {
        line.as_object_mut().unwrap().remove("receipts");
        let header = line["block"].as_object_mut().unwrap();
        header.retain(|key, _| key != "transactions" && key != "withdrawals");
    }
    let run = record("ethereum --blocks 0:6 --headers-only", &server);
    assert_eq!(run.says("every header hash matches").lines(), expected);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_block_hash_of_zeros_is_no_reorg() {
    let zero = |receipt: &mut Value| receipt["blockHash"] = json!(format!("0x{}", "00".repeat(32)));
    let together = edited(replayed_anvil(), RECEIPTS, move |receipts| {
        receipts.as_array_mut().unwrap().iter_mut().for_each(zero);
    });
    let singly = edited(failing(replayed_anvil(), RECEIPTS, -32601, "no"), RECEIPT, zero);
    for node in [together, singly.clone()] {
        record("ethereum --blocks 4 --retries 0", &faithful(node)).exits(0).says("hash matches");
    }
    let reorganised = flaky(singly, "eth_getBlockByNumber", 1, |mut reply| {
        reply["result"]["hash"] = json!(format!("0x{}", "ab".repeat(32)));
        Reply::Json(reply)
    });
    record("ethereum --blocks 4 --retries 0", &reorganised).refuses(&["of another block"]);
}

#[test]
fn a_null_receipt_is_asked_for_again_and_then_named() {
    let server = flaky(replayed_anvil(), RECEIPTS, 1, |mut reply| {
        reply["result"][1] = Value::Null;
        Reply::Json(reply)
    });
    assert_eq!(record("ethereum --blocks 4", &server).lines(), anvil_lines()[4..5]);

    let together = edited(replayed_anvil(), RECEIPTS, |receipts| receipts[1] = Value::Null);
    let singly = edited(failing(replayed_anvil(), RECEIPTS, -32601, "no"), RECEIPT, |receipt| {
        if receipt["transactionIndex"] == "0x1" {
            *receipt = Value::Null;
        }
    });
    let hash = anvil_lines()[4]["block"]["transactions"][1].take();
    for node in [together, singly] {
        let phrases = ["answered null", hash.as_str().unwrap(), "tried 2 times"];
        record("ethereum --blocks 4 --retries 1", &faithful(node)).refuses(&phrases);
    }
}

#[test]
fn a_missing_receipt_is_a_mismatch_even_where_root_and_bloom_cannot_show_it() {
    let cosmos = edited(replayed_anvil(), "eth_chainId", |id| *id = json!("0x19"));
    record("ethereum --blocks 4", &faithful(cosmos.clone())).exits(0);
    let short = edited(cosmos, RECEIPTS, |receipts| {
        let receipts = receipts.as_array_mut().unwrap();
        receipts.retain(|receipt| receipt["logs"] != json!([]));
    });
    let run = record("ethereum --blocks 0:6", &faithful(short));
    run.exits(1).says("mismatch in the number of receipts");
}
