//! Records in several files, and two sources of the same blocks.

use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Scratch, run};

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

#[test]
fn a_range_must_select_something_and_be_unambiguous() {
    let selected = only_block(run("verify --builtin --blocks 15000003 --format json", &[]), 0);
    assert_eq!(selected["number"], 15_000_003);
    run("verify --builtin --blocks 1:2", &[]).refuses(&["--blocks 1:2", "15000000:25215357"]);
    let on = |chain: u64| json!({"chain_id": chain, "block": {"number": chain}});
    on_files("verify --blocks 1", &[&on(1), &on(10)]).refuses(&["chains 1 and 10"]);
    on_files("verify --blocks 1", &[&on(1), &json!({"block": {}})]).refuses(&["unknown height"]);
}

#[test]
fn against_lists_a_dropped_log_even_if_the_rest_were_renumbered() {
    let [header, receipts, mut logs] = anvil();
    let scratch = Scratch::new();
    let ours = scratch.write("ours", format!("{header}{receipts}"));
    let against = |logs: &Value| {
        run("verify --format json --against", &[&scratch.write("theirs", logs.to_string()), &ours])
    };
    assert_eq!(against(&logs).exits(0).json()["against"]["compared"], 1);

    let dropped = list_mut(&mut logs).remove(2);
    (0..4).for_each(|at| logs[at]["logIndex"] = at.into());
    let result = against(&logs).exits(1).json();
    let [missing] = &list(&result["against"]["missing_logs"])[..] else { panic!("{result}") };
    assert_eq!((&missing["missing_from"], &missing["log_index"]), (&json!("against"), &json!(2)));
    assert_eq!(missing["topics"], dropped["topics"]);
    against(&builtin(19_807_080)).refuses(&["no block whose logs both sources give"]);
}
