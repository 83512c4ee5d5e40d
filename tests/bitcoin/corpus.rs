//! Mainnet and testnet blocks against published filters and independently computed values.

use std::path::PathBuf;

use filterlab_testkit::{corpus, read_json, read_text, repository};
use serde_json::{Value, json};

use crate::samples::{assert_built_as_listed, list, text};
use crate::support::{Scratch, json, run};

fn found(name: &str) -> PathBuf {
    corpus(&format!("bitcoin/as-found/{name}"))
}

#[track_caller]
fn assert_published_headers(built: &Value, heights: std::ops::Range<usize>) {
    let published = read_text(&corpus("vectors/bip158-mainnet-headers-0-599.txt"));
    let line = |block: &Value| format!("{} {}", block["height"], text(&block["header"]));
    let lines: Vec<_> = list(&built["blocks"]).iter().map(line).collect();
    assert_eq!(lines, published.lines().collect::<Vec<_>>()[heights]);
}

#[test]
#[ignore = "needs the corpus"]
fn fifty_blocks_give_their_expected_filters() {
    let built = json("bip158 build", &[&corpus("bitcoin/mainnet-blocks.jsonl.zst")]);
    assert_built_as_listed(&built, &corpus("bitcoin/mainnet-blocks.expected.tsv"));
}

#[test]
#[ignore = "needs the corpus"]
fn published_mainnet_filters_are_reproduced() {
    let (fixtures, blocks) = (
        repository("fixtures/bitcoin-mainnet.jsonl.zst"),
        corpus("bitcoin/mainnet-blocks.jsonl.zst"),
    );
    let file = corpus("vectors/bip158-mainnet-filters.json");
    let (built, published) = (json("bip158 build", &[&fixtures, &blocks]), read_json(&file));
    let filter_at = |rows: &Value, height: u64| {
        text(&list(rows).iter().find(|row| row["height"] == height).unwrap()["filter"]).to_owned()
    };
    for height in [481_824, 500_000] {
        assert_eq!(filter_at(&built["blocks"], height), filter_at(&published, height));
    }
    let verified =
        json("bip158 verify --allow-incomplete", &[&fixtures, &blocks, &"--filter-file", &file]);
    assert_eq!([&verified["matched"], &verified["mismatched"], &verified["unchecked"]], [2, 0, 18]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_official_vectors_pass_through_a_recording() {
    let (vectors, scratch) = (read_json(&corpus("vectors/bip158-testnet-19.json")), Scratch::new());
    assert_eq!(list(&vectors).len(), 11);
    for vector in &list(&vectors)[1..] {
        let line = json!({"network": "testnet", "height": vector[0], "block": vector[2], "prevouts": vector[3]});
        let command = format!("bip158 build --prev-header {}", text(&vector[4]));
        let block = &json(&command, &[&scratch.write("line", line.to_string())])["blocks"][0];
        assert_eq!((&block["filter"], &block["header"]), (&vector[5], &vector[6]));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn single_blocks_as_found() {
    for (name, expected) in [
        ("getblock3-215049.json", json!([215_049, 1_514, 3_990, "recorded"])),
        ("raw-426884.bin", json!([426_884, 3_398, 8_948, "derived"])),
    ] {
        let block = &json("bip158 build", &[&found(name)])["blocks"][0];
        assert_eq!(
            json!(["height", "n", "filter_bytes", "prevouts_source"].map(|key| &block[key])),
            expected
        );
    }
    run("bip158 build", &[&found("raw-574200.bin")]).refuses(&["26 spent scripts", "block 574200"]);
}

#[test]
#[ignore = "needs the corpus"]
fn runs_from_genesis_give_the_published_headers() {
    let built = json("bip158 build", &[&found("blk-0-599")]);
    assert_published_headers(&built, 0..600);
    assert_eq!(built["blocks"][170]["prevouts_source"], "earlier_outputs");
    assert_published_headers(&json("bip158 build", &[&found("hex-lines-0-175.txt")]), 0..176);

    let (lines, scratch) = (read_text(&found("hex-lines-0-175.txt")), Scratch::new());
    let backwards = scratch.write("backwards", lines.lines().rev().collect::<Vec<_>>().join("\n"));
    assert_published_headers(&json("bip158 build", &[&backwards]), 0..176);

    let part = format!(
        "bip158 build --blocks 170:175 --prev-header {}",
        text(&built["blocks"][169]["header"])
    );
    assert_published_headers(&json(&part, &[&found("blk-0-599")]), 170..176);
    assert_published_headers(&json(&part, &[&backwards]), 170..176);
}

#[test]
#[ignore = "needs the corpus"]
fn a_damaged_block_file_is_read_with_a_warning() {
    let damaged = found("blk-damaged");
    let swept = run("bip158 sweep --wallet-scripts 10 --format json", &[&damaged]).exits(0);
    assert!(swept.stderr.contains("belong to no block: 1."), "{}", swept.stderr);
    assert_eq!([&swept.json()["block_count"], &swept.json()["approximate_blocks"]], [300, 3]);
    run("bip158 build", &[&damaged]).refuses(&["in 3 blocks"]);
    run("bip158 build --blocks 400:", &[&damaged]).refuses(&["height is unknown"]);
    let both = [&damaged as _, &found("blk-0-599/blk00000.dat") as _];
    let completed = run("bip158 build --format json", &both).exits(2).json();
    assert_eq!(completed["incomplete"][0]["kind"], "unread_records");
    assert_published_headers(&completed, 0..600);
}
