//! Logs as indexers hold them, against the receipts or the blooms.

use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Scratch, run};

type Change = fn(&mut Vec<Value>);

/// Each with the finding that it draws, and the exit status.
const CHANGES: [(Change, &str, i32); 7] = [
    (|logs| logs.push(logs[7].clone()), "repeated_logs", 1),
    (|logs| logs[7]["transactionHash"] = some_hash(), "misattributed_logs", 1),
    (
        |logs| logs[7]["transactionHash"] = logs[0]["transactionHash"].clone(),
        "misattributed_logs",
        1,
    ),
    (|logs| logs[7]["transactionIndex"] = 0.into(), "misattributed_logs", 1),
    (|logs| logs[7]["blockHash"] = format!("0x{:064}", 0).into(), "names_another_block", 1),
    (|logs| logs[7]["removed"] = true.into(), "removed_logs", 1),
    (|logs| logs.iter_mut().for_each(|log| log["logIndex"] = 0.into()), "", 0),
];

#[test]
fn what_the_root_does_not_cover_is_checked_with_receipts_and_without() {
    let line = &chain()[4];
    for (change, kind, code) in CHANGES {
        let mut logs = logs_of(line);
        change(&mut logs);
        for (beside, warning) in [(line, "renumbered_logs"), (&line["block"], "log_indexes_repeat")]
        {
            let block = only_block(on_files("verify", &[beside, &json!(logs)]), code);
            finding(&block, if kind.is_empty() { warning } else { kind });
            assert_eq!(block["logs_proved"], code == 0 && beside == line);
        }
    }
}

#[test]
fn a_second_source_is_held_to_the_same() {
    let (line, scratch) = (&chain()[4], Scratch::new());
    let ours = scratch.write("ours", line.to_string());
    for (at, kind, code) in [
        (0, "repeated", 1),
        (2, "other_transaction", 1),
        (4, "other_block", 1),
        (6, "renumbered", 0),
    ] {
        let mut logs = logs_of(line);
        CHANGES[at].0(&mut logs);
        let theirs = scratch.write("theirs", json!(logs).to_string());
        let against =
            &run("verify --format json --against", &[&theirs, &ours]).exits(code).json()["against"];
        assert_eq!(
            (&against["differences"][0]["kind"], &against["missing_logs"]),
            (&json!(kind), &json!([]))
        );
    }
    let theirs = lines(&logs_of(line)).replace(text(&line["block"]["hash"]), text(&some_hash()));
    let result = run("verify --format json --against", &[&scratch.write("theirs", theirs), &ours]);
    assert_eq!(result.exits(1).json()["against"]["other_block_hash"], 1);
}

#[test]
fn replies_may_overlap_and_a_log_in_a_receipt_may_not_stray() {
    let mut line = chain().swap_remove(4);
    let logs = logs_of(&line);
    let pages = [&logs[..20], &logs[10..]].map(|page| json!({"id": 1, "result": page}));
    assert_eq!(
        only_block(on_files("verify --strict", &[&line, &lines(&pages)]), 0)["findings"],
        json!([])
    );
    line["receipts"][1]["logs"][0]["transactionHash"] = some_hash();
    let block = only_block(on_files("verify", &[&line]), 1);
    assert_eq!(finding(&block, "misattributed_logs")["examples"][0]["log_index"], 5);
}

#[test]
fn a_filtered_export_is_held_to_its_filter() {
    let chain = chain();
    // The first call of block 4 has 4 as its first topic, in four logs.
    let event = format!("0x{:064x}", 4);
    let wanted: Vec<Value> =
        logs_of(&chain[4]).into_iter().filter(|log| log["topics"][0] == event).collect();
    let (command, recording) = (format!("verify --event {event}"), lines(&chain));
    assert_eq!(wanted.len(), 4);
    assert_eq!(
        on_files(&command, &[&recording, &lines(&wanted)]).exits(0).json()["summary"]["logs_proved"],
        7
    );
    on_files("verify", &[&recording, &lines(&wanted)]).exits(1);
    for (export, lacks) in [(lines(&wanted[..3]), 1), ("[]".into(), 4)] {
        let result = on_files(&command, &[&recording, &export]).exits(1).json();
        assert_eq!(finding(&result["blocks"][4], "logs_only_in_receipts")["count"], lacks);
    }

    let headers = lines(chain.iter().map(|line| &line["block"]));
    let result = on_files(&command, &[&headers, &lines(&wanted)]).exits(0).json();
    assert_eq!(each(&result, "logs_proved"), json!([true, true, true, true, false, true, true]));
    let result = on_files(&command, &[&headers, &"[]"]).exits(2).json();
    finding(&result["blocks"][4], "bloom_admits_filter");
    let mut foreign = wanted.clone();
    foreign[0]["address"] = "22".repeat(20).into();
    on_files(&command, &[&headers, &lines(&foreign)]).exits(1);
}

#[test]
fn keys_alone_are_checked_for_presence() {
    let recording = lines(&chain());
    let keys: Vec<String> = [(2, 5), (4, 30), (6, 5)]
        .iter()
        .flat_map(|&(block, logs)| (0..logs).map(move |log| format!("{block},{log}\n")))
        .collect();
    let verify = |rows: String| {
        on_files("verify --column log_index=n", &[&recording, &format!("block,n\n{rows}")])
    };
    assert_eq!(verify(keys.concat()).exits(0).json()["summary"]["logs_proved"], 7);
    for (rows, at, kind, count) in [
        (keys.concat().replace("4,29\n", ""), 4, "logs_only_in_receipts", 1),
        (keys[..35].concat(), 6, "logs_only_in_receipts", 5),
        (keys[5..].concat(), 2, "logs_only_in_receipts", 5),
        (String::new(), 4, "logs_only_in_receipts", 30),
        (keys.concat() + "6,5\n", 6, "logs_outside_receipts", 1),
        (keys.concat() + "2,1\n", 2, "repeated_logs", 1),
    ] {
        assert_eq!(finding(&verify(rows).exits(1).json()["blocks"][at], kind)["count"], count);
    }
}

#[test]
fn the_result_says_what_was_proved_and_what_was_not() {
    let (chain, scratch) = (chain(), Scratch::new());
    let prose =
        |content: String| run("verify", &[&scratch.write("input", content)]).exits(0).prose();
    let whole = prose(lines(&chain));
    let answer = "7 blocks passed every check. The logs of 7 of 7 blocks are proved complete.";
    assert!(whole.starts_with(answer), "{whole}");
    assert!(whole.contains("does not prove: - that the node's eth_getLogs"), "{whole}");
    let by_bloom = prose(lines([&chain[4]["block"], &json!(logs_of(&chain[4]))]));
    assert!(by_bloom.contains("No block's logs are proved complete."), "{by_bloom}");
}

#[test]
fn a_filter_that_fits_no_export_is_no_pass_and_no_fault() {
    let (chain, scratch) = (chain(), Scratch::new());
    let wanted: Vec<Value> = chain.iter().flat_map(logs_of).collect();
    let recording = scratch.write("recording", lines(&chain));
    let (whole, short) =
        (scratch.write("whole", lines(&wanted)), scratch.write("short", lines(&wanted[1..])));
    let right = format!("verify --address {}", text(&wanted[0]["address"]));
    let mistyped = format!("verify --address {}", "22".repeat(20));
    assert!(run(&mistyped, &[&recording, &short]).exits(2).stderr.contains("selects none"));
    run(&mistyped, &[&recording, &scratch.write("empty", "[]")]).exits(0);
    run(&right, &[&recording]).refuses(&["none was given"]);
    run(&format!("{right} --against"), &[&whole, &recording]).exits(0);
    run(&format!("{right} --against"), &[&short, &recording]).exits(1);
}

#[test]
fn a_lost_first_log_is_never_passed() {
    let chain = chain();
    let headers = lines(chain.iter().map(|line| &line["block"]));
    let verify = |indexes: [std::ops::Range<u64>; 3]| {
        let of_block = |(block, all): (u64, std::ops::Range<u64>)| {
            all.map(move |index| format!("{block},{index}\n"))
        };
        let rows: String = [2, 4, 6].into_iter().zip(indexes).flat_map(of_block).collect();
        on_files("verify", &[&headers, &format!("block,log_index\n{rows}")])
    };
    let result = verify([0..5, 1..30, 0..5]).exits(2).json();
    assert_eq!(result["blocks"][4]["standing"], "in_doubt");
    assert_eq!(finding(&result["blocks"][4], "log_index_gaps")["log_indexes"], json!([0]));
    assert_eq!(verify([1..6, 1..31, 1..6]).exits(2).json()["summary"]["in_doubt"], 3);
}

#[test]
fn a_column_that_no_table_has_is_refused() {
    let (recording, keys) = (lines(&chain()[2..3]), "block,log_index,payload\n2,0,0x");
    for command in ["verify", &format!("logs-bloom query --address {}", "22".repeat(20))] {
        on_files(&format!("{command} --column data=paylod"), &[&recording, &keys])
            .refuses(&["`paylod`"]);
    }
}
