//! What an incomplete run says, and how it ends.

use filterlab_testkit::{read_text, repository};
use serde_json::{Value, json};

use crate::inputs::{self, Files};
use crate::support::{Run, run};

const SCAN: &str = "bip158 scan --wallet wallet.txt";

/// The kind, the file and the heights of each gap.
fn gaps(run: Run) -> Value {
    let brief = |gap: &Value| {
        let runs = gap["heights"].as_array().unwrap().iter();
        let heights: Vec<_> = runs.map(|run| json!([run["first"], run["last"]])).collect();
        json!([gap["kind"], gap["file"], heights])
    };
    run.json()["incomplete"].as_array().unwrap().iter().map(brief).collect()
}

fn gaps_of(files: &Files, words: &str) -> Value {
    gaps(files.run(&format!("{words} --format json")).exits(2))
}

#[test]
fn the_status_the_closing_lines_and_the_json_agree() {
    let files = inputs::bitcoin().with("blocks/104.json", "");
    let words = format!("{SCAN} blocks --blocks 102:108");
    let expected = json!([
        ["unread_file", "blocks/104.json", []],
        ["missing_blocks", null, [[104, 104], [107, 108]]]
    ]);
    assert_eq!(gaps_of(&files, &words), expected);

    let page = files.run(&words).exits(2);
    let prose = page.prose();
    let (found, closing) = prose.split_once("This result is incomplete.").unwrap();
    assert!(found.contains("4 of 4 filters matched"), "{found}");
    assert!(closing.contains("104.json: the file is empty") && closing.contains("(104, 107, 108)"));

    let table = files.run(&format!("{words} --format csv")).exits(2);
    assert_eq!(table.stdout.lines().count(), 1 + 4);
    assert!(
        table.stderr.contains("(104, 107, 108)") && table.stderr.contains("--allow-incomplete")
    );

    let accepted = files.run(&format!("{words} --allow-incomplete")).exits(0);
    assert_eq!(accepted.stdout, page.stdout);
}

#[test]
fn a_failure_stays_one_and_an_error_is_not_accepted() {
    let files =
        inputs::ethereum().0.without("replies/block-4.json").without("replies/receipts-4.json");
    let failed = files.run("verify replies --blocks 0:6 --allow-incomplete --format json").exits(1);
    assert_eq!(gaps(failed), json!([["missing_blocks", null, [[4, 4]]]]));
    let unproved = files.run("verify logs.jsonl --allow-incomplete --format json").exits(2);
    assert_eq!(gaps(unproved), json!([["unproved", null, []]]));
}

#[test]
fn a_sample_bare_headers_and_unrelated_files_are_complete() {
    let (files, _) = inputs::ethereum();
    files.run("verify headers.jsonl --blocks 0:6").exits(0);
    files.run("verify headers.jsonl replies/receipts-4.json").exits(0);
    let sample = files.without("replies/block-4.json").without("replies/receipts-4.json");
    let beside = sample
        .with("replies/notes.txt", "")
        .with("replies/index.html", "<html></html>")
        .with("replies/package.json", r#"{"name": "indexer"}"#);
    assert_eq!(beside.run("verify replies").exits(0).stderr.matches("note: skipped").count(), 3);
}

#[test]
fn receipts_that_only_one_block_of_many_lacks_are_missed() {
    let files = inputs::ethereum().0.without("replies/receipts-4.json");
    assert_eq!(gaps_of(&files, "verify replies"), json!([["missing_logs", null, [[4, 4]]]]));
}

#[test]
fn a_measurement_only_notes_what_it_lacks() {
    let files = inputs::ethereum().0.with("replies/block-4.json", "");
    let measured = files.run("saturation replies --blocks 0:9 --format json").exits(0);
    assert!(measured.stderr.contains("note: Could not read replies/block-4.json"));
    assert!(measured.json().get("incomplete").is_none());
}

#[test]
fn damage_in_an_index_is_named_and_the_other_files_are_scanned() {
    let (files, middle) = (inputs::bitcoin(), "index/fltr00001.dat");
    let mut damaged = files.0[middle].clone();
    // The first record's length.
    damaged[32] = 0xfc;
    for (spoiled, kind, words) in [
        (files.clone().without(middle), "unread_file", "lacks fltr00001.dat"),
        (files.clone().with(middle, [0; 4096]), "unread_file", "empty or zeroed"),
        (files.clone().with(middle, damaged), "unread_records", "damaged at byte 0"),
    ] {
        let scanned = spoiled.run(&format!("{SCAN} --filter-file index --format json")).exits(2);
        assert!(
            scanned.stderr.contains(words) && !scanned.stderr.contains("writing"),
            "{scanned:?}"
        );
        assert_eq!(scanned.json()["filters"], 3);
        assert_eq!(gaps(scanned), json!([[kind, middle, []]]));
    }
}

#[test]
fn a_block_off_the_chain_of_the_headers_does_not_fill_its_height() {
    let files = inputs::bitcoin();
    let list = String::from_utf8(files.0["filters.txt"].clone()).unwrap();
    let hash = list.lines().nth(2).unwrap().split(' ').nth(1).unwrap();
    let stale = files.with("filters.txt", list.replace(hash, &"11".repeat(32)));
    let words = format!("{SCAN} --filter-file filters.txt --headers headers.jsonl");
    assert_eq!(gaps_of(&stale, &words), json!([["missing_blocks", null, [[104, 104]]]]));
}

#[test]
fn a_restore_needs_every_block_from_the_birthday() {
    let words = "bip158 restore recording.jsonl --birthday 100";
    let missing = json!([["missing_blocks", null, [[100, 101]]]]);
    let files = inputs::bitcoin();
    assert_eq!(gaps_of(&files, &format!("{words} --wallet wallet.txt --tip 900")), missing);
    files.run(&format!("{words} --addresses 20 --tip 900")).exits(0);
}

#[test]
fn a_wallet_of_another_network_was_not_scanned() {
    let words = "bip158 scan --builtin --derive 1 --format json \
        --wallet tests/node-output/knots/descriptor.txt";
    assert_eq!(gaps(run(words, &[]).exits(2))[0], json!(["other_network", null, []]));
}

#[test]
fn a_second_sources_empty_export_is_not_replaced_by_its_receipts() {
    let files =
        inputs::ethereum().0.with("none.csv", "block_number,log_index,address,topics,data\n");
    let words = "verify recording.jsonl --against recording.jsonl --against none.csv --format json";
    assert_eq!(files.run(words).exits(1).json()["against"]["against_lacks"], 40);
}

#[test]
fn bip37_match_needs_every_height_asked_for() {
    // A filter of one byte and one hash, with no bit set.
    let words = "bip37 match --filter 0100010000000000000000 recording.jsonl --blocks 101:106";
    assert_eq!(gaps_of(&inputs::bitcoin(), words), json!([["missing_blocks", null, [[101, 101]]]]));
}

#[test]
fn a_match_that_chance_could_explain_leaves_its_range_undecided_until_the_block_is_there() {
    let knots = |name: &str| read_text(&repository("tests/node-output/knots").join(name));
    // Over 4,000 filters, chance puts more than 0.1 matches in a gap of 20 addresses.
    // The block pays indexes 0 to 2, of which the last is within that of the end.
    let idle: String = (1..=4_000).map(|number| format!("{number:a>64} 01000000\n")).collect();
    let files = Files::default()
        .with("wallet.txt", knots("descriptor.txt"))
        .with("idle.txt", idle)
        .with("paid.hex", knots("p2p-cfilter.hex"))
        .with("block.json", knots("getblock-3.json"));
    let words = format!("{SCAN} --derive 22 --filter-file idle.txt --filter-file paid.hex");
    assert_eq!(gaps_of(&files, &words)[0], json!(["undecided_range", null, []]));
    files.run(&format!("{words} block.json")).exits(0);
}

/// The Ethereum recording, with a change to block 4's line.
fn with_block_4(change: impl Fn(&mut Value)) -> (Files, String) {
    let (files, contract) = inputs::ethereum();
    let lines = serde_json::Deserializer::from_slice(&files.0["recording.jsonl"]).into_iter();
    let mut lines: Vec<Value> = lines.map(Result::unwrap).collect();
    change(&mut lines[4]);
    let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
    (files.with("recording.jsonl", text), contract)
}

#[test]
fn a_block_that_is_not_the_child_of_the_one_before_is_in_doubt() {
    let other = json!(format!("0x{}", "11".repeat(32)));
    let (files, contract) = with_block_4(|line| line["block"]["parentHash"] = other.clone());
    for command in ["logs-bloom", "log-index"] {
        let words = format!("{command} query recording.jsonl --address {contract}");
        for range in ["", " --blocks 4:4"] {
            let gaps = gaps_of(&files, &format!("{words}{range}"));
            assert_eq!(gaps, json!([["in_doubt", null, [[4, 4]]]]), "{command}{range}");
        }
    }
    // A header's parent follows its version.
    let files = inputs::bitcoin();
    let mut line: Value = serde_json::from_slice(&files.0["blocks/106.json"]).unwrap();
    let mut block = line["block"].as_str().unwrap().to_owned();
    block.replace_range(8..72, &"11".repeat(32));
    line["block"] = block.into();
    line.as_object_mut().unwrap().remove("hash");
    let forked = files.with("blocks/106.json", line.to_string());
    // In a shard that starts at the break, only the block before the range shows it.
    for (command, range) in [(SCAN, ""), (SCAN, "--blocks 106:106"), ("bip158 build", "")] {
        let gaps = gaps_of(&forked, format!("{command} blocks {range}").trim_end());
        assert_eq!(gaps, json!([["in_doubt", null, [[106, 106]]]]), "{command} {range}");
    }
}

#[test]
fn the_maps_need_the_header_that_one_block_lacks() {
    let (files, contract) = inputs::ethereum();
    let words = format!("log-index query replies --address {contract}");
    let missing = json!([["missing_blocks", null, [[4, 4]]]]);
    assert_eq!(gaps_of(&files.without("replies/block-4.json"), &words), missing);
}

#[test]
fn a_compressed_file_that_cannot_be_read_is_a_gap() {
    let files = inputs::bitcoin().with("blocks/late.jsonl.xz", *b"\xfd7zXZ\0\0\x04");
    let unread = json!([["unread_file", "blocks/late.jsonl.xz", []]]);
    assert_eq!(gaps_of(&files, &format!("{SCAN} blocks")), unread);
}

#[test]
fn a_restore_needs_every_block_between_its_first_and_last() {
    let files = inputs::bitcoin().without("blocks/104.json");
    let missing = json!([["missing_blocks", null, [[104, 104]]]]);
    assert_eq!(gaps_of(&files, "bip158 restore blocks --wallet wallet.txt"), missing);
}

#[test]
fn an_empty_filter_is_in_doubt_without_its_block() {
    let files = inputs::bitcoin().with("empty.txt", format!("107 {} 00\n", "11".repeat(32)));
    let words = format!("{SCAN} --filter-file filters.txt --filter-file empty.txt");
    assert_eq!(gaps_of(&files, &words), json!([["in_doubt", null, [[107, 107]]]]));
}

#[test]
fn an_empty_list_of_errors_is_no_export() {
    let (files, _) = inputs::ethereum();
    let files = Files::default().with("all/blocks.jsonl", files.0["recording.jsonl"].clone());
    files.clone().with("all/errors.json", "[]").run("verify all --blocks 0:6").exits(0);
    files.with("all/usdc.json", "[]").run("verify all --blocks 0:6").exits(1);
}

#[test]
fn a_blank_entry_of_a_json_wallet_is_refused() {
    let entry = json!({"address": "1LqBGSKuX5yYUonjxT5qGfpUsXKYYWeabA"});
    for blank in [json!({"address": ""}), json!({"address": null}), json!("")] {
        let files = Files::default().with("wallet.json", format!("[{entry},\n{blank}]"));
        files.run("bip158 addresses --wallet wallet.json").refuses(&["line 2", "blank"]);
    }
}
