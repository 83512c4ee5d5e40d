//! One block as each tool saves it.

use filterlab_testkit::{read_text, repository};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Run, run};

fn verify(names: &str) -> Run {
    let paths: Vec<_> =
        names.split(' ').map(|name| format!("tests/ethereum/inputs/{name}")).collect();
    run(&format!("verify --format json {}", paths.join(" ")), &[])
}

fn input(name: &str) -> String {
    read_text(&repository("tests/ethereum/inputs").join(name))
}

#[test]
fn every_export_holds_just_the_logs_of_the_receipts() {
    let names = "dune.csv blockscout.csv duckdb-v2.parquet pyarrow-v2.parquet topics-list.parquet explorer.json hypersync.json";
    for name in names.split(' ') {
        let alone = only_block(verify(&format!("block.json {name}")), 0);
        assert_eq!((&alone["bloom"], &alone["logs"]), (&json!("match"), &json!(5)), "{name}");
        let beside = only_block(verify(&format!("block.json receipts.json {name}")), 0);
        assert_eq!((verdicts(&beside), &beside["findings"]), (ALL_MATCH, &json!([])), "{name}");
    }
}

#[test]
fn receipts_and_streams_are_read_out_of_their_wrappers() {
    assert_eq!(verdicts(&only_block(verify("block.json ethers5.json"), 0)), ALL_MATCH);
    let untyped = only_block(verify("block.json ethers6.json"), 0);
    assert_eq!(
        (&untyped["bloom"], &untyped["unchecked"]["receipts_root"]),
        (&json!("match"), &json!("a receipt lacks type"))
    );
    let broadcast = only_block(verify("foundry.json"), 2);
    assert_eq!((&broadcast["receipts"], &broadcast["logs"]), (&json!(2), &json!(3)));
    let stream = verify("subscription.jsonl").exits(0).json();
    assert_eq!(
        (each(&stream, "logs"), each(&stream, "bloom")),
        (json!([3, 2]), json!(["match", "match"]))
    );
    let bloomless = only_block(verify("eip-7668-block.json eip-7668-receipts.json"), 0);
    assert_eq!(verdicts(&bloomless), ["unchecked", "match", "match"]);
}

#[test]
fn console_output_and_saved_errors_are_refused_by_name() {
    verify("block.json console.txt").refuses(&["console.txt", "JSON.stringify"]);
    on_files("verify", &[&"AttributeDict({'blockHash': HexBytes('0x00'), 'logsBloom': 0})"])
        .refuses(&["Python"]);
    let declined = json!({"status": "0", "message": "NOTOK", "result": "Max rate limit reached"});
    on_files("verify", &[&declined]).refuses(&["saved", "Max rate limit reached"]);
    let nothing = json!({"status": "0", "message": "No records found", "result": []});
    assert_eq!(
        only_block(on_files("verify", &[&input("block.json"), &nothing]), 1)["bloom"],
        "mismatch"
    );
}

#[test]
fn columns_can_be_named_and_missing_ones_are_not_taken_for_missing_logs() {
    let (block, receipts, table) = (input("block.json"), input("receipts.json"), input("dune.csv"));
    let renamed = table.replace("contract_address", "token");
    on_files("verify", &[&block, &renamed]).refuses(&["--column address="]);
    assert_eq!(
        only_block(on_files("verify --column address=Token", &[&block, &renamed]), 0)["bloom"],
        "match"
    );
    on_files("verify --column token=address", &[&block]).refuses(&["`token` is no field"]);

    let short = table.replace("topic1,topic2,topic3", "a,b,c");
    let unchecked = &only_block(on_files("verify", &[&block, &short]), 0)["unchecked"];
    assert_eq!(unchecked["bloom"], "the logs lack the columns topic1 to topic3");
    assert_eq!(
        only_block(on_files("verify", &[&block, &receipts, &short]), 0)["findings"],
        json!([])
    );
    let altered = short.replacen("0x8c5be1e5", "0x00000000", 1);
    finding(&only_block(on_files("verify", &[&block, &altered]), 1), "logs_outside_bloom");
    // A bloom of half the topics would say "no" to the rest.
    on_files(&format!("logs-bloom query --indexed {}", text(&some_hash())), &[&short]).exits(2);
}

#[test]
fn cryos_list_of_uncles_is_not_the_headers_field() {
    let header = without(&anvil()[0], &["sha3Uncles"]);
    let two = format!("0x{}", "ab".repeat(64));
    for (uncles, verdict) in [
        (json!("0x"), "match"),
        (anvil()[0]["sha3Uncles"].take(), "match"),
        (some_hash(), "unchecked"),
        (Value::from(two), "unchecked"),
    ] {
        let mut header = header.clone();
        header["uncles_hash"] = uncles;
        assert_eq!(
            only_block(on_files("verify", &[&header, &anvil()[1]]), 0)["header_hash"],
            verdict
        );
    }
}
