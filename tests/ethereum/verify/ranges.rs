//! Blocks that a range lacks, and links that do not hold.

use serde_json::json;

use crate::samples::*;
use crate::support::{Scratch, run};

#[test]
fn a_range_names_its_missing_head_middle_and_tail() {
    let chain = chain();
    let sample = lines([&chain[1], &chain[4]]);
    let result = on_files("verify --blocks 0:6", &[&sample]).exits(1).json();
    let gaps = json!([{"first": 0, "last": 0}, {"first": 2, "last": 3}, {"first": 5, "last": 6}]);
    assert_eq!(result["summary"]["missing_blocks"], gaps);
    assert_eq!(
        on_files("verify --strict", &[&sample]).exits(0).json()["summary"]["heights_skipped"],
        2
    );
    on_files("verify --blocks 4:", &[&sample]).exits(0);
}

#[test]
fn csv_of_a_range_with_gaps_comes_with_a_note() {
    let scratch = Scratch::new();
    let path = scratch.write("one.jsonl", lines([&chain()[1]]));
    let stderr = |range| run(&format!("verify --format csv --blocks {range}"), &[&path]).stderr;
    assert!(stderr("1:2").contains("a check failed"));
    assert_eq!(stderr("1:1"), "");
}

#[test]
fn a_broken_parent_link_fails_in_any_shard() {
    let mut chain = chain();
    // Another run of anvil gave this block 2, which is sound by itself.
    let [header, receipts, _] = anvil();
    chain[2] = json!({"block": header, "receipts": receipts});
    for command in ["verify --blocks 2:6", "verify --blocks 3:6"] {
        let result = on_files(command, &[&lines(&chain[2..])]).exits(1).json();
        let child = list(&result["blocks"]).iter().find(|block| block["number"] == 3).unwrap();
        assert_eq!(
            finding(child, "broken_parent_link")["previous_hash"],
            chain[2]["block"]["hash"]
        );
        assert_eq!((verdicts(child), &result["summary"]["failed"]), (ALL_MATCH, &json!(1)));
    }
}

#[test]
fn an_export_of_logs_may_lack_neither_end() {
    let chain = chain();
    let headers = lines(chain.iter().map(|line| &line["block"]));
    for (given, lacking) in [([2, 4], 6), ([4, 6], 2)] {
        let logs = lines(&given.map(|at| logs_of(&chain[at])).concat());
        let result = on_files("verify", &[&headers, &logs]).exits(1).json();
        finding(&result["blocks"][lacking], "no_logs_in_range");
        assert_eq!(result["summary"]["failed"], 1);
    }
    for input in [headers, lines(&chain)] {
        let none = json!({"id": 1, "result": []});
        assert_eq!(on_files("verify", &[&input, &none]).exits(1).json()["summary"]["failed"], 3);
    }
}

#[test]
fn an_export_must_cover_a_range_that_is_asked_for() {
    let chain = chain();
    let reply = json!({"id": 1, "result": logs_of(&chain[2])}).to_string();
    let rows = lines(&logs_of(&chain[2]));
    // A reply that ends after its first block, and an export that ends before the range begins.
    for (export, first) in [(&reply, 2), (&rows, 4)] {
        let headers = lines(chain[first..].iter().map(|line| &line["block"]));
        for blocks in [lines(&chain[first..]), headers] {
            let ranged = on_files(&format!("verify --blocks {first}:6"), &[&blocks, export]);
            assert_eq!(ranged.exits(1).json()["summary"]["failed"], 2);
            let sampled = on_files("verify", &[&blocks, export]);
            assert_eq!(sampled.exits(2).json()["summary"]["in_doubt"], 2);
        }
    }
}

#[test]
fn a_sampled_block_beyond_the_export_is_not_said_to_pass() {
    let chain = chain();
    let (sample, rows) = (lines([&chain[2], &chain[6]]), lines(&logs_of(&chain[2])));
    let result = on_files("verify --strict", &[&sample, &rows]).exits(1).json();
    assert_eq!(each(&result, "standing"), json!(["fully_checked", "in_doubt"]));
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
