//! `size` against worked values.

use serde_json::{Value, json};

use crate::support::{json, run};
use crate::{formula, number};

#[track_caller]
fn assert_holds(result: &Value, expected: Value) {
    for (key, value) in expected.as_object().expect("an object") {
        assert_eq!(&result[key], value, "{key}");
    }
}

#[track_caller]
fn assert_says(command: &str, phrases: &[&str]) {
    let prose = run(&format!("{command} --details"), &[]).exits(0).prose();
    for phrase in phrases {
        assert!(prose.contains(phrase), "no {phrase:?} in: {prose}");
    }
}

#[test]
fn bloom_for_a_million_items_at_one_percent() {
    let command = "size bloom -n 1M -p 1%";
    let size = json(command, &[]);
    assert_holds(&size, json!({"bits": 9_585_059, "hashes": 7, "bits_to_meet_target": 9_592_955}));
    assert!((number(&size["predicted_fp"]) - 0.01004).abs() < 5e-6);
    assert_says(command, &["1.14 MiB 1,198,133 9.59 13.4x", "15.26 MiB"]);
    assert_says(command, &["ceil(-1000000 * ln 0.01 / (ln 2)^2) 9,585,059"]);
    assert_says(
        command,
        &["rate is 1.004%", "misses the target of 1%", "target has 9,592,955 bits"],
    );
}

#[test]
fn each_tenfold_cut_in_the_rate_costs_the_same() {
    for (rate, bits) in [("0.1%", "14.4"), ("0.01%", "19.2")] {
        let size = json(&format!("size bloom -n 1M -p {rate}"), &[]);
        assert_eq!(format!("{:.1}", number(&size["memory"]["packed_bits_per_item"])), bits);
    }
}

#[test]
fn a_tiny_rate_is_stated_exactly_and_beside_no_percentage() {
    for structure in ["bloom", "counting", "cuckoo", "binary-fuse"] {
        let prose =
            run(&format!("size {structure} -n 1M -p 1e-12 --details"), &[]).exits(0).prose();
        assert!(prose.contains("Target rate (p) 1e-12") && !prose.contains('%'), "{prose}");
    }
}

#[test]
fn a_trillion_items() {
    // The formulas evaluated with 50 decimal digits.
    let expected =
        json!({"bits": 9_585_058_377_368u64, "bits_to_meet_target": 9_592_954_717_084u64});
    assert_holds(&json("size bloom -n 1e12 -p 0.01", &[]), expected);
    assert_holds(&json("size cuckoo -n 1T -p 0.01", &[]), json!({"buckets": 1u64 << 38}));
}

#[test]
fn bloom_solves_for_what_is_left_out() {
    let solve = |given: &str| json(&format!("size bloom {given}"), &[]);
    let lsm = solve("-n 1000 -m 10000");
    assert_holds(&lsm, json!({"hashes": 7, "target_fp": null, "bits_to_meet_target": null}));
    assert_eq!(format!("{:.2}", number(&lsm["predicted_fp"]) * 100.0), "0.82");
    let logs_bloom = solve("-n 1500 -m 2048 -k 3");
    assert_eq!(format!("{:.1}", number(&logs_bloom["predicted_fp"]) * 100.0), "70.2");

    assert_holds(&solve("-m 9592955 -p 1%"), json!({"items": 1_000_000, "hashes": 7}));
    assert_holds(&solve("-n 1M -p 1% -k 7"), json!({"bits": 9_592_955, "meets_target": true}));
    let items = number(&solve("-m 256bytes -p 1% -k 3")["items"]);
    assert!(formula(items, 2048.0, 3.0) <= 0.01 && formula(items + 1.0, 2048.0, 3.0) > 0.01);

    let short = solve("-n 1M -p 1% -m 1MiB");
    assert_holds(&short, json!({"bits": 8_388_608, "hashes": 6, "meets_target": false}));
    assert_holds(&short, json!({"bits_to_meet_target": 9_592_955, "hashes_to_meet_target": 7}));
}

#[test]
fn bloom_needs_enough_to_go_on() {
    for given in ["", "-n 1M", "-p 1% -k 7", "-n 1M -k 7", "-m 2048 -k 3"] {
        run(&format!("size bloom {given}"), &[]).refuses(&["at least two of -n"]);
    }
    run("size bloom -m 4 -p 1e-9", &[]).refuses(&["-m is too small"]);
}

#[test]
fn a_counting_filter_takes_four_bits_a_cell() {
    let size = json("size counting -n 1M -p 1%", &[]);
    assert_holds(&size, json!({"counters": 9_585_059, "counters_to_meet_target": 9_592_955}));
    assert_holds(&size["memory"], json!({"packed_bytes": 4_792_530, "whole_bytes": 9_585_059}));
    assert_eq!(json("size counting -m 1KiB -n 100", &[])["counters"], 2_048);
    assert_eq!(json("size counting -m 1024 -n 100", &[])["counters"], 1_024);
}

#[test]
fn cuckoo_for_a_million_items_at_one_percent() {
    let command = "size cuckoo -n 1M -p 1%";
    let size = json(command, &[]);
    assert_holds(&size, json!({"fingerprint_bits": 10, "buckets": 524_288, "capacity": 1_992_294}));
    assert_says(command, &["packed 2.50 MiB", "fingerprint 4.00 MiB", "plain 10.53 Bloom 0.23"]);
    assert_says(command, &["cuckoo 1.75%", "rate of 1% would be smaller, at 1.14 MiB"]);
}

#[test]
fn cuckoo_backwards() {
    let solve = |given: &str| json(&format!("size cuckoo {given}"), &[]);
    let full = solve("--buckets 4096 -f 12");
    assert_holds(&full, json!({"items": 15_564, "capacity": 15_564, "target_fp": null}));
    // Fan et al.: a look-up meets 2b fingerprints at this load, and each matches 1 time in 2^f.
    assert!((number(&full["predicted_fp"]) / (8.0 * 0.95 / 4_096.0) - 1.0).abs() < 2e-3);
    assert_holds(&solve("-n 1M -m 2MiB"), json!({"fingerprint_bits": 8, "buckets": 524_288}));
    assert_holds(&solve("-m 2.5MiB -p 1%"), json!({"items": 1_992_294, "fingerprint_bits": 10}));
    assert_holds(&solve("-n 1M -m 2MiB -p 1%"), json!({"meets_target": false}));
    assert_says("size cuckoo -n 1M -f 8 -p 1%", &["misses the target of 1%"]);
    for (given, message) in [
        ("-n 1M", "an error rate"),
        ("-n 1M -m 1KiB", "-m is too small"),
        ("-n 1M -f 12 -m 1MiB", "-m is too small"),
        ("-n 1M --buckets 1024 -f 8", "capacity is 3891"),
        ("--buckets 1000 -f 8", "power of two"),
        ("-n 5 -f 65", "1 to 64"),
    ] {
        run(&format!("size cuckoo {given}"), &[]).refuses(&[message]);
    }
}

#[test]
fn sketches_backwards() {
    let count_min = json("size count-min --width 272 --depth 5", &[]);
    assert!((number(&count_min["epsilon"]) - std::f64::consts::E / 272.0).abs() < 1e-12);
    assert_eq!(format!("{:.4}", number(&count_min["delta"])), "0.0067");
    // Redis's HyperLogLog: 12 KiB for a standard error of 0.81%.
    assert_says("size hll --precision 14", &["12.00 KiB", "0.8125%"]);
    run("size hll --precision 14 --error 1%", &[]).refuses(&["one of --error and --precision"]);
    run("size count-min --width 9", &[]).refuses(&["--delta and --depth"]);
}

#[test]
fn binary_fuse_takes_an_eighth_more_than_its_fingerprints() {
    let size = json("size binary-fuse -n 1M -p 0.4%", &[]);
    assert_holds(&size, json!({"fingerprint_bits": 8, "predicted_fp": 1.0 / 256.0}));
    assert_eq!(format!("{:.1}", number(&size["memory"]["packed_bits_per_item"])), "9.0");
    assert_eq!(json("size binary-fuse -n 1M -m 2MiB", &[])["fingerprint_bits"], 14);
    assert_says("size binary-fuse -n 1k -f 4 -p 1%", &["rate is 6.25%", "misses the target of 1%"]);
    run("size binary-fuse -n 1M", &[]).refuses(&["one of -p, -f and -m"]);
    run("size binary-fuse -n 1M -m 1KiB", &[]).refuses(&["-m is too small"]);
    run("size binary-fuse -n 1T -f 8", &[]).refuses(&["3.8 billion"]);
}

#[test]
fn cuckoo_wins_only_at_a_low_rate_and_a_high_load() {
    let smaller = |given: &str| {
        let size = json(&format!("size cuckoo {given}"), &[]);
        json!([size["smaller"], size["layouts"][0]["smaller"]])
    };
    assert_eq!(smaller("-n 1992294 -p 0.22%"), json!(["cuckoo", "cuckoo"]));
    assert_eq!(smaller("-n 1992295 -p 0.22%"), json!(["bloom", "cuckoo"]));
    assert_eq!(smaller("-n 1992294 -p 0.24%"), json!(["bloom", "bloom"]));
}

#[test]
fn count_min_at_one_percent() {
    let command = "size count-min --epsilon 1% --delta 1%";
    let size = json(command, &[]);
    assert_holds(&size, json!({"width": 272, "depth": 5, "items": null}));
    assert_holds(&size["memory"], json!({"whole_bytes": 5_440, "whole_times_smaller": null}));
    assert_says(command, &["5.31 KiB", "at most 0.6738%"]);
    let confused = run("size count-min --epsilon 1% --delta 99%", &[]).exits(0);
    assert!(confused.stderr.contains("not the confidence"));
}

#[test]
fn hyperloglog_at_two_percent() {
    let command = "size hll --error 2% -n 1M";
    assert_holds(&json(command, &[]), json!({"precision": 12, "registers": 4_096}));
    assert_says(command, &["2,704", "4.00 KiB", "3,906x", "standard error of 1.625%"]);
    let wider = json(&format!("{command} --key-bytes 32"), &[]);
    assert_eq!(wider["memory"]["whole_times_smaller"], 7_812.5);
}
