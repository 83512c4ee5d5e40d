//! `log-index`

use filterlab_testkit::{corpus, read_json, repository};
use serde_json::Value;

use crate::support::{Scratch, json, run};

const TRANSFER: &str = "--event Transfer(address,address,uint256)";
const WETH: &str = "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2";
const ROUTER: &str = "0x68b3465833fb72a70ecdf485e0e4c7bd8665fc45";

fn each(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

#[test]
fn every_item_leaves_one_mark_and_gaps_are_warned_of() {
    // The five blocks hold 8,990 items, and four delimiters stand between them.
    let whole = run("log-index build --builtin --blocks 15000000:15000004 --format json", &[]);
    let built = whole.json();
    let marks = each(&built["maps"][0]["marks_by_layer"]).iter().filter_map(Value::as_u64);
    assert_eq!((marks.sum::<u64>(), &built["next_index"]), (8_990, &8_994.into()));
    assert_eq!(whole.stderr, "");
    let broken = run("log-index build --builtin", &[]).exits(0);
    assert!(broken.stderr.contains("not consecutive (5 gaps)"), "{}", broken.stderr);
}

#[test]
fn a_query_finds_the_logs_that_a_bloom_query_counts() {
    for filter in [
        format!("--address {WETH}"),
        format!("--indexed {ROUTER}"),
        format!("{TRANSFER} --topic any --topic {ROUTER}"),
        format!("--topic any --topic {ROUTER}"),
        format!("--address {WETH} --indexed {ROUTER}"),
    ] {
        let asked = json(&format!("logs-bloom query --builtin {filter}"), &[]);
        let logs: u64 =
            each(&asked["blocks"]).iter().filter_map(|block| block["matching_logs"].as_u64()).sum();
        // From this index the blocks cross the end of a map.
        let found = json(&format!("log-index query --builtin --first-index 60000 {filter}"), &[]);
        let real = each(&found["matches"]).iter().filter(|found| found["real"] == true).count();
        assert!(logs > 0 && found["map_count"] == 2, "{filter}");
        assert_eq!((real as u64, &found["summary"]["true_matches"]), (logs, &logs.into()));
    }
}

#[test]
fn a_match_is_named_by_the_inputs_own_log_index() {
    let log =
        format!(r#"[{{"blockNumber":1,"logIndex":7,"address":"{WETH}","topics":[],"data":"0x"}}]"#);
    let scratch = Scratch::new();
    let found = format!("log-index query --format json --address {WETH}");
    let found = run(&found, &[&scratch.write("logs", log)]).exits(2).json();
    assert_eq!([&found["matches"][0]["log"], &found["suspect_blocks"]], [7, 1]);
}

#[test]
fn what_cannot_be_indexed_is_refused() {
    run("log-index build", &[]).refuses(&["no blocks named"]);
    run("log-index query --builtin", &[]).refuses(&["nothing to look for"]);
    run("log-index build --builtin --first-index 1e15", &[]).refuses(&["281474976710655"]);
    let header = repository("tests/node-output/anvil/eth_getBlockByNumber.json");
    run("log-index build", &[&header]).refuses(&["no Ethereum block with its receipts or logs"]);
}

#[test]
fn vectors_place_logs_as_the_rules_say() {
    let all = json("vectors log-index", &[]);
    let named = |name: &str| each(&all["vectors"]).iter().find(|one| one["name"] == name).unwrap();
    // Logs of 4 and 1 items, two delimiters, and two logs of 4.
    assert_eq!(named("few blocks")["next_index"], 15);
    assert_eq!(named("end of a map")["next_index"], 65_536 + 15);
    assert_eq!(named("exact fit")["next_index"], 65_532 + 15);
    assert_eq!(named("full rows")["maps"][0]["marks_by_layer"], serde_json::json!([16, 160, 24]));
    assert_eq!(named("position")["matches"], serde_json::json!([0, 11]));
    assert_eq!(each(&named("one block")["entries"]).len(), 1 + 3 + 12);
}

#[test]
#[ignore = "needs the corpus"]
fn maps_and_false_matches_equal_geths() {
    let blocks = corpus("ethereum/mainnet-receipts.jsonl.zst");
    for expected in each(&read_json(&corpus("vectors/geth-filter-maps.json"))["runs"]) {
        let first = format!("--first-index {}", expected["first_index"]);
        let built = json(&format!("log-index build {first}"), &[&blocks]);
        assert_eq!(built["maps"], expected["maps"]);
        assert_eq!(built["next_index"], expected["next_index"]);
        let errs = |query: &&Value| !each(&query["false_match_indexes"]).is_empty();
        for query in each(&expected["queries"]).iter().filter(errs).take(2) {
            let item = query["item"].as_str().unwrap();
            let flag = if item.len() == 40 { "--address" } else { "--indexed" };
            let found = json(&format!("log-index query {first} {flag} {item}"), &[&blocks]);
            let wrong = each(&found["matches"]).iter().filter(|found| found["real"] == false);
            let wrong = Value::from_iter(wrong.map(|found| found["index"].clone()));
            assert_eq!(wrong, query["false_match_indexes"]);
        }
    }
}
