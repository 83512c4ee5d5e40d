//! How the records of one block find each other across files.

use serde_json::{Value, json};

use crate::samples::*;

#[test]
fn order_and_repeats_change_nothing() {
    let [header, receipts, logs] = anvil();
    let line = json!({"block": header});
    let plain = only_block(on_files("verify --strict", &[&header, &receipts]), 0);
    assert_eq!(verdicts(&plain), ALL_MATCH);
    assert_eq!(
        only_block(on_files("verify", &[&logs, &receipts, &header, &receipts, &logs]), 0),
        plain
    );
    assert_eq!(only_block(on_files("verify", &[&line, &receipts, &line]), 0), plain);
}

#[test]
fn logs_without_a_hash_pair_by_number_and_removed_ones_do_not_count() {
    let [header, _, logs] = anvil();
    let mut logs: Vec<Value> =
        list(&logs).iter().rev().map(|log| without(log, &["blockHash"])).collect();
    logs.push(json!({"address": "11".repeat(20), "topics": [], "blockNumber": 2, "removed": true}));
    let block = only_block(on_files("verify", &[&Value::from(logs), &header]), 0);
    assert_eq!((&block["bloom"], &block["logs"]), (&json!("match"), &json!(5)));
}

#[test]
fn two_blocks_of_one_height_stay_apart() {
    let [header, receipts, _] = anvil();
    let mut rival = without(&header, &["mixHash"]);
    rival["hash"] = format!("0x{}", "ff".repeat(32)).into();
    let result = on_files("verify", &[&rival, &receipts, &header]).exits(0).json();
    assert_eq!(verdicts(&result["blocks"][0]), ALL_MATCH);
    assert_eq!(verdicts(&result["blocks"][1]), ["unchecked"; 3]);

    let run =
        on_files("verify", &[&rival, &without(&receipts[0], &["blockHash"]), &header]).exits(2);
    assert!(run.stderr.contains("two blocks have number 2"));
    assert!(list(&run.json()["blocks"]).iter().all(|block| block["bloom"] == "unchecked"));
}

#[test]
fn a_second_copy_cannot_hide_behind_the_first() {
    let [header, receipts, mut logs] = anvil();
    let mut spoiled = receipts.clone();
    list_mut(&mut spoiled[0]["logs"]).pop();
    on_files("verify", &[&header, &receipts, &spoiled]).refuses(&[
        "file2",
        "receipt 0 of block 2",
        "file1",
    ]);

    (logs[0]["logIndex"], logs[0]["data"]) = ("0x9".into(), "0x99".into());
    let block = only_block(on_files("verify", &[&header, &receipts, &logs]), 1);
    assert_eq!(finding(&block, "logs_outside_receipts")["examples"][0]["log_index"], 9);
}

#[test]
fn an_empty_answer_for_a_block_with_logs_fails() {
    let [header, ..] = anvil();
    for empty in ["[]", r#"{"jsonrpc":"2.0","id":1,"result":[]}"#] {
        let block = only_block(on_files("verify", &[&header, &empty]), 1);
        assert_eq!(verdicts(&block), ["mismatch", "unchecked", "match"]);
    }
}
