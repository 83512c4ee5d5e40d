//! `logs-bloom query`

use serde_json::{Value, json};

use super::{HOLDER, TRANSFER};
use crate::samples::*;
use crate::support::{self, run};

#[test]
fn conditions_are_joined_by_and_and_alternatives_by_or() {
    let bloom =
        support::json(&format!("logs-bloom build --address {HOLDER} --event {TRANSFER}"), &[]);
    let other = "11".repeat(20);
    for (flags, answer) in [
        (format!("--address {other} --address {HOLDER} --event {TRANSFER}"), "maybe"),
        (format!("--address {other} --event {TRANSFER}"), "no"),
        (format!("--event Paused() --event {TRANSFER} --topic any"), "maybe"),
        (format!("--event {TRANSFER} --topic {other}"), "no"),
        (format!("--indexed {HOLDER}"), "no"),
    ] {
        let result = support::json(
            &format!("logs-bloom query {flags} --bloom {}", text(&bloom["bloom"])),
            &[],
        );
        assert_eq!(result["blocks"][0]["answer"], answer, "{flags}");
    }
}

#[test]
fn logs_tell_real_maybes_from_false_ones() {
    let [header, _, logs] = anvil();
    let wanted = &logs[4]["topics"][3];
    let ask = |flags: &str| {
        only_block(
            on_files(&format!("logs-bloom query {flags} {}", text(wanted)), &[&header, &logs]),
            0,
        )
    };
    let holding = list(&logs).iter().filter(|log| list(&log["topics"]).contains(wanted)).count();
    assert_eq!(ask("--indexed")["matching_logs"], holding);
    assert_eq!(ask("--topic any --topic any --topic any --topic")["real"], true);
    // The bloom keeps no positions.
    assert!(list(&logs).iter().all(|log| log["topics"][0] != *wanted));
    let misplaced = ask("--topic");
    assert_eq!((&misplaced["answer"], &misplaced["real"]), (&json!("maybe"), &json!(false)));
    let fill = misplaced["bits_set"].as_f64().unwrap() / 2048.0;
    assert!((misplaced["fp_if_all_absent"].as_f64().unwrap() - fill.powi(3)).abs() < 1e-15);
}

#[test]
fn slips_are_refused() {
    run(&format!("logs-bloom query --address {HOLDER}"), &[]).refuses(&["--builtin"]);
    run("logs-bloom query --builtin", &[]).refuses(&["nothing to look for"]);
    run(&format!("logs-bloom query --address {HOLDER} --bloom 0x00"), &[])
        .refuses(&["512 hex digits"]);
}

#[test]
fn a_no_from_logs_alone_is_not_called_certain() {
    for (file, source) in [("eth_getLogs", "logs"), ("eth_getBlockByNumber", "header")] {
        let query =
            format!("logs-bloom query --address {HOLDER} tests/node-output/anvil/{file}.json");
        let block = &support::json(&query, &[])["blocks"][0];
        assert_eq!([&block["answer"], &block["bloom_source"]], ["no", source]);
        let prose = run(&query, &[]).exits(0).prose();
        assert_eq!(prose.contains("is certain"), source == "header", "{prose}");
        assert_eq!(prose.contains("built from the logs given"), source == "logs", "{prose}");
    }
}

#[test]
fn logs_that_are_seen_to_be_incomplete_judge_no_maybe() {
    let [header, receipts, mut logs] = anvil();
    let query = format!("logs-bloom query --topic {}", text(&logs[4]["topics"][3]));
    let real = |body: &Value| only_block(on_files(&query, &[&header, body]), 0)["real"].take();
    assert_eq!(real(&receipts), false);
    let (mut wrong_root, mut wrong_bloom) = (receipts.clone(), receipts);
    wrong_root[0]["logs"][0]["data"] = "0xabcdef".into();
    wrong_bloom[0]["logsBloom"] = "00".repeat(256).into();
    list_mut(&mut logs).remove(0);
    for body in [wrong_root, wrong_bloom, logs] {
        assert_eq!(real(&body), Value::Null, "{body}");
    }
}
