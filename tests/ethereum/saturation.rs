//! Saturation against values from an independent implementation, and against its own formulas.

use std::path::Path;

use filterlab_experiment::Tally;
use filterlab_testkit::{corpus, read_tsv, repository};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{self, run};

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn equals_expected(recording: &Path, expected: &Path) {
    let (result, expected) = (support::json("saturation", &[&recording]), read_tsv(expected));
    assert_eq!(list(&result["blocks"]).len(), expected.len());
    let (mut hits, mut mean, mut variance) = (0.0, 0.0, 0.0);
    for row in expected {
        let block = list(&result["blocks"]).iter().find(|block| block["hash"] == row["hash"]);
        let block = block.expect("every expected block");
        for key in ["number", "logs", "items", "distinct_items", "bits_set", "logs_hidden_by_bloom"]
        {
            assert_eq!(block[key].to_string(), row[key], "{key} of {}", row["number"]);
        }
        let (rate, measured) =
            ((number(&block["bits_set"]) / 2048.0).powi(3), &block["fp_measured"]);
        assert!((number(&block["fp_from_fill"]) - rate).abs() < 1e-12);
        assert!(number(&measured["high"]) - number(&measured["low"]) < 0.02);
        // A bound for each block, wide enough for a hundred of them, and a tight one for their sum.
        let (own, trials) = (number(&measured["hits"]), number(&measured["trials"]));
        let spread = trials * rate * (1.0 - rate);
        assert!((own - trials * rate).abs() <= 4.5 * spread.sqrt() + 2.0, "{block}");
        (hits, mean, variance) = (hits + own, mean + trials * rate, variance + spread);
    }
    assert!((hits - mean).abs() < 3.29 * f64::sqrt(variance), "{hits} hits for {mean} expected");
}

#[test]
fn builtin_blocks_equal_their_expected_values() {
    equals_expected(&repository(BUILTIN), &repository("fixtures/ethereum-mainnet.expected.tsv"));
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_blocks_equal_their_expected_values() {
    let name = "ethereum/mainnet-receipts";
    equals_expected(
        &corpus(&format!("{name}.jsonl.zst")),
        &corpus(&format!("{name}.expected.tsv")),
    );
}

#[test]
fn years_have_medians_and_threads_change_nothing() {
    let result = support::json("saturation --threads 1", &[]);
    assert_eq!(result, support::json("saturation --threads 3", &[]));
    // The five blocks of 2022 have 263, 318, 445, 483 and 719 logs.
    let first = &result["years"][0];
    assert_eq!((&first["year"], &first["logs"]["median"]), (&json!(2022), &json!(445.0)));
    assert!((number(&first["logs"]["p95"]) - (483.0 + 0.8 * 236.0)).abs() < 1e-9);
    assert!(run("saturation", &[]).exits(0).stdout.lines().all(|line| line.len() <= 100));
}

#[test]
fn real_queries_count_only_blocks_that_lack_them() {
    // Each block's one contract is absent from the other, and its three bits make no false maybe.
    let line = |n: u8| {
        let log = json!({"address": format!("{n:040x}"), "topics": [format!("{:064x}", 9)]});
        json!({"block": {"number": n}, "logs": [log]})
    };
    let result = on_files("saturation", &[&line(1), &line(2)]).exits(0).json();
    for query in &list(&result["queries"])[..2] {
        assert_eq!(
            (&query["fp_measured"]["hits"], &query["fp_measured"]["trials"]),
            (&json!(0), &json!(2))
        );
    }
    assert_eq!(result["queries"][2]["fp_measured"], Value::Null);
}

#[test]
fn headers_alone_give_an_estimate_unless_they_are_full() {
    let mut header = builtin(15_000_001)["block"].take();
    let block = only_block(on_files("saturation", &[&header]), 0);
    assert_eq!((&block["bits_set"], &block["distinct_items"]), (&json!(1159), &Value::Null));
    // It has 583, and the estimate's standard error is about 10.
    assert!((number(&block["estimated_items"]) - 583.0).abs() < 33.0);
    header["logsBloom"] = "ff".repeat(256).into();
    let full = only_block(on_files("saturation", &[&header]), 0);
    assert_eq!((&full["estimated_items"], &full["fp_from_fill"]), (&Value::Null, &json!(1.0)));
}

#[test]
fn the_sweep_follows_the_formula() {
    let result = support::json("saturation --sweep", &[]);
    let at = |items: u64| {
        list(&result["sweep"]).iter().find(|point| point["distinct_items"] == items).unwrap()
    };
    assert_eq!(format!("{:.3}", number(&at(1_500)["predicted_fp"])), "0.702");
    // One bloom's rate has a standard deviation of 1.4 points here, and sixteen are averaged.
    let measured = &at(1_500)["fp_measured"];
    let tally =
        Tally::new(measured["hits"].as_u64().unwrap(), measured["trials"].as_u64().unwrap());
    assert!((tally.rate().unwrap().rate - 0.702).abs() < 3.29 * 0.0037);
    assert_eq!(at(0)["fp_measured"]["hits"], 0);
    assert!(number(&at(5_000)["fp_measured"]["rate"]) > 0.99);
}

#[test]
fn blooms_without_a_number_or_hash_get_an_interval_that_covers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("blooms.jsonl");
    let line = json!({"logsBloom": format!("0x{}", "77".repeat(256))});
    std::fs::write(&path, format!("{line}\n").repeat(300)).unwrap();
    // Three bits in four are set.
    let truth = 0.75f64.powi(3);
    let covers = |seed: &u32| {
        let result = support::json(&format!("saturation --probes 1000 --seed {seed}"), &[&path]);
        let rate = &result["summary"]["fp_measured"];
        (number(&rate["low"])..=number(&rate["high"])).contains(&truth)
    };
    assert!((0..10).filter(covers).count() >= 8);
}

#[test]
fn a_long_input_is_shown_by_year_and_its_csv_still_has_every_block() {
    let scratch = support::Scratch::new();
    let bloom = "77".repeat(256);
    let header = |number: u64| json!({"number": number, "logsBloom": bloom}).to_string() + "\n";
    let path = scratch.write("headers.jsonl", String::from_iter((0..100).map(header)));
    let prose = run("saturation --probes 10", &[&path]).exits(0).prose();
    // Three bits in four are set, and 0.75 cubed is 42.2%.
    assert!(prose.contains("unknown 100 - - - - 75.0% 75.0% 42.2% 42.2%"), "{prose}");
    assert!(!prose.contains("more rows"), "{prose}");
    let csv = run("saturation --probes 10 --format csv", &[&path]).exits(0).stdout;
    assert_eq!(csv.lines().count(), 1 + 100);
}
