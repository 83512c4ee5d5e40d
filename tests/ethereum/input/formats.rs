//! The same block in each format, and as people save it.

use std::io::Write;

use filterlab_testkit::seeded;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Run, Scratch, filterlab, run};

fn verify_saved(names: &str) -> Run {
    let paths: Vec<_> = names.split(' ').map(|name| format!("tests/node-output/{name}")).collect();
    run(&format!("verify --format json {}", paths.join(" ")), &[])
}

#[test]
fn what_nodes_and_cast_print_verifies() {
    // Beside their data, these hold saved errors, a `null`, or text that is not JSON.
    for names in ["anvil", "cast", "ethereumjs", "anvil/batch.json"] {
        assert_eq!(verdicts(&only_block(verify_saved(names), 2)), ALL_MATCH, "{names}");
    }
    for names in [
        "cast/block-full.json cast/receipt.json",
        "cast/block-raw-header.hex cast/rpc-eth_getBlockReceipts.json",
        "ethereumjs/debug_getRawReceipts.json ethereumjs/eth_getBlockByNumber.json",
    ] {
        assert_eq!(verdicts(&only_block(verify_saved(names), 0)), ALL_MATCH, "{names}");
    }
}

#[test]
fn a_raw_header_states_no_hash_to_check() {
    let raw_receipts = reply("ethereumjs/debug_getRawReceipts");
    for method in ["debug_getRawHeader", "debug_getRawBlock"] {
        let block = only_block(
            on_files("verify", &[&reply(&format!("ethereumjs/{method}")), &raw_receipts]),
            0,
        );
        assert_eq!(verdicts(&block), ["match", "match", "unchecked"]);
        assert_eq!(block["hash"], reply("ethereumjs/eth_getBlockByNumber")["hash"]);
    }
}

#[test]
fn what_is_not_data_is_named() {
    for (name, phrase) in [
        ("anvil/error-no-method.json", "saved RPC error"),
        ("anvil/missing-eth_getBlockReceipts.json", "null"),
        ("cast/block.txt", "cast block --json"),
        ("cast/receipt.txt", "cast receipt --json"),
        ("cast/logs.txt", "cast logs --json"),
        ("cast/block-logsBloom.hex", "--bloom"),
    ] {
        verify_saved(name).refuses(&[name, phrase]);
    }
    let [mut header, ..] = anvil();
    on_files("verify", &[&&header.to_string()[..900]]).refuses(&["file0", "cut short"]);
    on_files("verify", &[&""]).refuses(&["file0", "empty"]);
    header["stateRoot"] = "0x12".into();
    on_files("verify", &[&format!("\n{header}")])
        .refuses(&["line 2", "stateRoot: `0x12` is not 32 bytes"]);
}

/// Rewrites every key and every string.
fn respelled(value: &Value, key: &dyn Fn(&str) -> String, string: &dyn Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) => string(text),
        Value::Array(list) => list.iter().map(|value| respelled(value, key, string)).collect(),
        Value::Object(map) => {
            map.iter().map(|(name, value)| (key(name), respelled(value, key, string))).collect()
        }
        other => other.clone(),
    }
}

fn snake_case(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
        .collect()
}

fn as_number(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x").filter(|digits| digits.len() < 16)?, 16).ok()
}

#[test]
fn json_reads_the_same_however_it_was_saved() {
    let [header, receipts, _] = anvil();
    let both = json!([header, receipts[0]]);
    let spelled = |key, string| format!("{:#}", respelled(&both, key, string));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(both.to_string().as_bytes()).unwrap();
    let powershell = format!("\u{feff}{both:#}\n\n").replace('\n', "\r\n");
    for content in [
        spelled(&snake_case, &|text| as_number(text).map_or(text.into(), Value::from)).into_bytes(),
        spelled(&str::to_owned, &|text| text.to_uppercase().into()).into(),
        spelled(&str::to_owned, &|text| text[2..].into()).into(),
        powershell.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip.finish().unwrap(),
    ] {
        let run =
            Run::of(filterlab().args(["verify", "--format", "json", "-"]).write_stdin(content));
        assert_eq!(verdicts(&only_block(run, 0)), ALL_MATCH);
    }
}

#[test]
fn csv_reads_the_same_in_any_layout() {
    let [header, _, logs] = anvil();
    let names = ["logIndex", "transactionIndex", "blockNumber", "address", "data", "topics"];
    let cell = |value: &Value| match value {
        Value::Array(topics) => {
            format!("\"{}\"", topics.iter().map(text).collect::<Vec<_>>().join(","))
        }
        value => as_number(text(value)).map_or(text(value).into(), |number| number.to_string()),
    };
    let layouts = (
        Just(names.to_vec()).prop_shuffle(),
        prop::sample::select(vec![",", ";", "\t"]),
        prop::sample::select(vec!["", "Logs of block 2\n\n", "\u{feff}"]),
        prop::sample::select(vec!["\n", "\r\n", "\n\n"]),
    );
    proptest!(seeded(12), |((names, delimiter, title, ending) in layouts)| {
        let mut rows = vec![names.iter().map(|name| snake_case(name)).collect::<Vec<_>>()];
        rows.extend(list(&logs).iter().map(|log| names.iter().map(|name| cell(&log[name])).collect()));
        let table: String = rows.iter().map(|row| row.join(delimiter) + ending).collect();
        let block = only_block(on_files("verify", &[&header, &format!("{title}{table}")]), 0);
        prop_assert_eq!((&block["bloom"], &block["logs"]), (&json!("match"), &json!(5)));
    });
    on_files("verify", &[&"address,topics\n\n0x12,\n"]).refuses(&["line 3", "address: `0x12`"]);
}

#[test]
fn unrelated_files_in_a_folder_are_skipped_with_a_note() {
    let scratch = Scratch::new();
    scratch.write("package.json", r#"{"name": "indexer", "version": "1.0.0"}"#);
    scratch.write("transactions.csv", "hash,nonce,block_hash,block_number,transaction_index\n");
    scratch.write("recording", chain()[2].to_string());
    let run = run("verify --format json", &[&scratch.path("")]);
    assert!(run.stderr.contains("package.json") && run.stderr.contains("transactions.csv"));
    assert_eq!(verdicts(&only_block(run, 0)), ALL_MATCH);
}

#[test]
fn a_file_in_a_folder_that_has_lost_its_start_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("recording", chain()[2].to_string());
    let notes = zstd::encode_all(&b"Things to do"[..], 1).unwrap();
    std::fs::write(scratch.path("notes.txt.zst"), notes).unwrap();
    run("verify", &[&scratch.path("")]).exits(0);
    for name in ["a.jsonl.zst", "a.json.gz", "a.parquet", "a.era1", "a.ere"] {
        for content in [&[][..], &[0; 4096]] {
            std::fs::write(scratch.path(name), content).unwrap();
            run("verify", &[&scratch.path("")]).refuses(&[name]);
        }
        std::fs::remove_file(scratch.path(name)).unwrap();
    }
    let zeroed = format!("{}\"}}\n{}\n", "\0".repeat(4096), chain()[1]);
    scratch.write("a.jsonl", zeroed);
    run("verify", &[&scratch.path("")]).refuses(&["a.jsonl", "damaged or misnamed"]);
}

#[test]
fn powershells_wrapper_is_removed_and_its_flattening_explained() {
    let [header, mut receipts, _] = anvil();
    let wrapped = format!(r#"{{ "value": {receipts}, "Count": 1 }}"#);
    assert_eq!(verdicts(&only_block(on_files("verify", &[&header, &wrapped]), 0)), ALL_MATCH);

    let printed = json!(["@{address=0x11; blockNumber=0x2; topics=System.Object[]}"]);
    on_files("verify", &[&header, &printed]).refuses(&["ConvertTo-Json -Depth 10"]);
    for flattened in [json!("    "), printed] {
        receipts[0]["logs"] = flattened;
        on_files("verify", &[&header, &receipts]).refuses(&["file1", "ConvertTo-Json -Depth 10"]);
    }
}
