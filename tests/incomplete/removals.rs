//! Takes each command's good input and spoils each part of it in turn. The status may then be 0
//! only if the answer is the same.
//!
//! `verify-provider`, `conform` and the commands with `--rpc-url` read replies and not files, so their
//! tests do this to those, and to the state.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::inputs::{self, Files};

const SAVED_ERROR: &str =
    r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"header not found"}}"#;
const PAGE: &str = "<!DOCTYPE html>\n<html><body><h1>Just a moment</h1></body></html>\n";

/// Each way to lose a file's content, or one line of it. Nothing can show that a file or a line
/// was taken out without a trace, unless the command names the heights that it should have held.
fn spoilings(name: &str, content: &[u8], names_heights: bool) -> Vec<(String, Option<Vec<u8>>)> {
    let mut all = vec![
        ("emptied".to_owned(), Some(Vec::new())),
        ("zeroed".into(), Some(vec![0; content.len()])),
        ("a saved error".into(), Some(SAVED_ERROR.into())),
        ("a web page".into(), Some(PAGE.into())),
        ("cut short".into(), Some(content[..content.len() - 9].into())),
    ];
    all.extend(names_heights.then(|| ("removed".into(), None)));
    // To Ethereum, this is a list of no logs, and so leaves no trace either.
    let is_bitcoin = !name.starts_with("replies");
    all.extend((names_heights || is_bitcoin).then(|| ("an empty list".into(), Some("[]".into()))));
    let lines: Vec<_> = content.split_inclusive(|&byte| byte == b'\n').collect();
    let is_text = !name.ends_with(".dat") && !name.ends_with(".zst");
    let mut rest = content;
    while let Ok(length @ 1..) = zstd::zstd_safe::find_frame_compressed_size(rest) {
        let before = &content[..content.len() - rest.len()];
        rest = &rest[length..];
        let how = format!("the frame at byte {} removed", before.len());
        all.push((how, Some([before, rest].concat())));
    }
    for at in (0..lines.len()).filter(|_| lines.len() > 1 && is_text) {
        let with = |line: &[u8]| Some([&lines[..at], &[line], &lines[at + 1..]].concat().concat());
        all.push((format!("line {at} null"), with(b"null\n")));
        all.extend(names_heights.then(|| (format!("line {at} removed"), with(b""))));
    }
    all
}

/// The `keys` of each row of the result's `list`, which may be a single row, in any order. With
/// no name, the result itself is the row.
fn answer(result: &Value, list: &str, keys: &[&str]) -> BTreeSet<String> {
    let pick = |row: &Value| json!(Vec::from_iter(keys.iter().map(|key| row.get(key).unwrap())));
    let list = if list.is_empty() { result } else { &result[list] };
    let rows = list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice);
    rows.iter().map(|row| pick(row).to_string()).collect()
}

fn never_passes_with_less(files: &Files, words: &str, list: &str, keys: &[&str]) {
    let words = format!("{words} --format json --threads 1");
    let good = files.run(&words).exits(0).json();
    let expected = answer(&good, list, keys);
    assert!(!expected.is_empty() && good["incomplete"] == json!([]), "{words}: {good}");
    let names_heights = words.contains("--blocks") || words.contains("--headers");
    // The wallet is the question, and no part of the input.
    let is_read = |name: &str| {
        name != "wallet.txt" && words.split(' ').any(|word| name.split('/').next() == Some(word))
    };
    let mut trials = Vec::new();
    for (name, content) in files.0.iter().filter(|(name, _)| is_read(name)) {
        trials.extend(spoilings(name, content, names_heights).into_iter().map(|how| (name, how)));
    }
    assert!(!trials.is_empty(), "{words}");
    trials.into_par_iter().for_each(|(name, (how, content))| {
        let needed = files.0.iter().filter(|(name, _)| is_read(name) || *name == "wallet.txt");
        let mut spoiled =
            Files(needed.map(|(name, content)| (name.clone(), content.clone())).collect());
        spoiled = match content {
            Some(content) => spoiled.with(name, content),
            None => spoiled.without(name),
        };
        let (run, trial) = (spoiled.run(&words), format!("{words}, with {name} {how}"));
        match run.code {
            // A scan that withholds its balance gives no other one.
            Some(0) if list.is_empty() && run.json()["no_balance"].is_string() => {}
            Some(0) => assert_eq!(answer(&run.json(), list, keys), expected, "{trial}"),
            Some(1) => {}
            Some(2) if run.stdout.is_empty() => assert!(run.stderr.contains("error: "), "{trial}"),
            Some(2) => assert_ne!(run.json()["incomplete"], json!([]), "{trial}"),
            _ => panic!("{trial}: {run:?}"),
        }
    });
}

const ETHEREUM_LAYOUTS: [&str; 6] = [
    "indexed --blocks 2:6",
    "recording.jsonl --blocks 0:6",
    "recording.jsonl",
    "replies --blocks 0:6",
    "replies",
    "headers.jsonl receipts.jsonl --blocks 0:6",
];

#[test]
fn verify() {
    let (files, _) = inputs::ethereum();
    for input in ETHEREUM_LAYOUTS.into_iter().chain(["recording.jsonl logs.jsonl --blocks 5:6"]) {
        let keys = ["number", "logs_proved"];
        never_passes_with_less(&files, &format!("verify {input}"), "blocks", &keys);
    }
}

#[test]
fn verify_a_decoded_table() {
    let (files, token) = inputs::transfers();
    let words =
        format!("verify blocks.jsonl table.csv --blocks 0:8 --event abi.json --address {token}");
    never_passes_with_less(&files, &words, "export", &["right", "columns"]);
}

#[test]
fn logs_bloom_query() {
    let (files, contract) = inputs::ethereum();
    for input in ETHEREUM_LAYOUTS.into_iter().chain(["headers.jsonl --blocks 0:6"]) {
        let words = format!("logs-bloom query --address {contract} {input}");
        never_passes_with_less(&files, &words, "blocks", &["number", "answer"]);
    }
}

#[test]
fn log_index_query() {
    let (files, contract) = inputs::ethereum();
    for input in ETHEREUM_LAYOUTS {
        let words = format!("log-index query --address {contract} {input}");
        never_passes_with_less(&files, &words, "matches", &["number", "log"]);
    }
}

const BITCOIN_LAYOUTS: [&str; 8] = [
    "recording.jsonl --blocks 102:106",
    "blocks --headers headers.jsonl --blocks 102:106",
    "blocks",
    "--filter-file filters.txt --blocks 102:106",
    "--filter-file filters --headers headers.jsonl",
    "--filter-file filters",
    "--filter-file index --headers headers.jsonl",
    "--filter-file index",
];

#[test]
fn bip158_scan() {
    let files = inputs::bitcoin();
    for input in BITCOIN_LAYOUTS {
        let words = format!("bip158 scan --wallet wallet.txt {input}");
        never_passes_with_less(&files, &words, "matches", &["hash"]);
    }
}

#[test]
fn bip158_scan_for_coins() {
    let files = inputs::bitcoin();
    for input in ["recording.jsonl", "blocks --filter-file index"] {
        let words = format!("bip158 scan --wallet wallet.txt {input} --headers headers.jsonl");
        let words = words + " --birthday 102 --gap-limit 20";
        assert!(files.run(&words).exits(0).stdout.starts_with("The balance at block 106"));
        never_passes_with_less(&files, &words, "", &["balance_sats", "immature_sats"]);
    }
}

#[test]
fn bip158_restore() {
    let files = inputs::bitcoin();
    for input in BITCOIN_LAYOUTS {
        let words = format!("bip158 restore --wallet wallet.txt {input}");
        never_passes_with_less(&files, &words, "counted", &["filters", "right", "unconfirmed"]);
    }
}

#[test]
fn bip158_verify_and_build() {
    let files = inputs::bitcoin();
    for words in [
        "bip158 verify blocks --filter-file filters --blocks 102:106",
        "bip158 verify recording.jsonl --filter-file filters.txt --blocks 102:106",
        "bip158 verify recording.jsonl --filter-file index --headers headers.jsonl",
        "bip158 verify blocks --filter-file filters",
        "bip158 build blocks --blocks 102:106",
        "bip158 build indexed.zst --blocks 103:105",
    ] {
        never_passes_with_less(&files, words, "blocks", &["hash", "filter"]);
    }
}
