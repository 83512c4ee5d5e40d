//! Data whose commitments match, and that is yet seen to be incomplete or mislabelled.

use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Scratch, run};

/// Asserts that one block is in doubt, in every output, and returns the JSON of all blocks.
#[track_caller]
fn in_doubt(contents: &[&Value]) -> Value {
    let scratch = Scratch::new();
    let file = scratch.write("all", contents.iter().map(ToString::to_string).collect::<String>());
    let prose = run("verify", &[&file]).exits(2).prose();
    assert!(
        prose.contains("1 block failed no check but may have receipts or logs missing"),
        "{prose}"
    );
    let strict = run("verify --strict --format json", &[&file]).exits(1);
    assert!(strict.stderr.contains("missing or mislabelled"), "{}", strict.stderr);
    let mut result = strict.json();
    assert_eq!(result["summary"]["in_doubt"], 1);
    assert_eq!(prose.contains("passed"), list(&result["blocks"]).len() > 1, "{prose}");
    result["blocks"].take()
}

/// The same for a block that fails without `--strict`.
#[track_caller]
fn failed(contents: &[&Value]) -> Value {
    let mut result = on_files("verify", &[&lines(contents.iter().copied())]).exits(1).json();
    assert_eq!(result["summary"]["failed"], 1);
    result["blocks"].take()
}

#[test]
fn logs_that_lack_some_of_the_receipts_are_no_pass() {
    let [header, receipts, mut logs] = anvil();
    list_mut(&mut logs).truncate(2);
    let blocks = failed(&[&header, &receipts, &logs]);
    assert_eq!(verdicts(&blocks[0]), ALL_MATCH);
    assert_eq!(finding(&blocks[0], "logs_only_in_receipts")["count"], 3);
}

#[test]
fn gaps_that_the_bloom_hides_are_no_pass() {
    let [mut header, receipts, mut logs] = anvil();
    let mut holed = logs.clone();
    list_mut(&mut holed).remove(1);
    assert_eq!(
        finding(&failed(&[&header, &holed])[0], "log_index_gaps")["log_indexes"],
        json!([1])
    );
    // This could also be a node that counts from 1.
    list_mut(&mut logs).remove(0);
    finding(&in_doubt(&[&header, &logs])[0], "log_index_gaps");

    list_mut(&mut header["transactions"]).push(format!("0x{}", "ab".repeat(32)).into());
    let blocks = in_doubt(&[&header, &without(&receipts[0], &["status"])]);
    assert_eq!(finding(&blocks[0], "fewer_receipts")["missing"][0]["transaction_index"], 1);
}

#[test]
fn a_log_outside_the_receipts_is_no_pass_where_the_root_is_unchecked() {
    let [header, receipts, mut logs] = anvil();
    let mut extra = logs[0].clone();
    extra["logIndex"] = "0x5".into();
    list_mut(&mut logs).push(extra);
    let blocks = failed(&[&header, &without(&receipts[0], &["status"]), &logs]);
    assert_eq!(finding(&blocks[0], "logs_outside_receipts")["count"], 1);
}

#[test]
fn a_range_of_logs_that_skips_a_block_is_no_pass() {
    let [first, middle, last] = [15_000_001, 15_000_002, 15_000_003].map(builtin);
    let header = without(&middle, &["logs"]);
    let blocks = failed(&[&first, &header, &last]);
    finding(&blocks[1], "no_logs_in_range");
    // The logs of one block may be all that was asked for.
    finding(&in_doubt(&[&first, &header])[1], "no_logs_in_range");
    let apart = on_files("verify", &[&builtin(15_000_000), &header]).exits(0).json();
    assert_eq!(apart["summary"]["in_doubt"], 0);
}

#[test]
fn receipts_do_not_hide_a_block_that_the_logs_skip() {
    let [header, receipts, _] = anvil();
    let beside = |number: u64| json!({"block": {"number": number}, "receipts": [], "logs": []});
    let result = on_files("verify", &[&beside(1), &header, &receipts, &beside(3)]).exits(1).json();
    assert_eq!(finding(&result["blocks"][1], "logs_only_in_receipts")["count"], 5);
}

#[test]
fn receipts_that_name_another_transaction_or_block_are_no_pass() {
    let [header, receipts, _] = anvil();
    for (key, value, kind) in [
        ("transactionHash", format!("0x{}", "ab".repeat(32)), "other_transactions"),
        ("blockNumber", "0x9".into(), "names_another_block"),
    ] {
        let mut receipts = receipts.clone();
        receipts[0][key] = value.into();
        let blocks = failed(&[&header, &receipts]);
        assert_eq!(verdicts(&blocks[0]), ALL_MATCH);
        finding(&blocks[0], kind);
    }
}

#[test]
fn receipts_of_a_rival_block_are_pointed_out() {
    let [header, mut receipts, _] = anvil();
    receipts[0]["blockHash"] = format!("0x{}", "ff".repeat(32)).into();
    let result = on_files("verify", &[&header, &receipts]).exits(1).json();
    assert_eq!(finding(&result["blocks"][1], "of_another_block")["header_hash"], header["hash"]);
    for (at, rival) in [&receipts[0]["blockHash"], &header["hash"]].into_iter().enumerate() {
        assert_eq!(finding(&result["blocks"][at], "rival_blocks")["hashes"], json!([rival]));
    }
}
