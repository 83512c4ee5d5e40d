//! `bip158 scan`

use std::collections::BTreeSet;

use filterlab_bip158::{Filter, Key, Params};
use filterlab_testkit::{read_json, read_tsv, repository};
use serde_json::{Value, json};

use crate::samples::{knots, knots_text, list, number, served, text};
use crate::support::{Scratch, json, run};

const SCAN: &str = "bip158 scan --wallet tests/node-output/knots/descriptor.txt";

#[test]
fn a_descriptor_finds_what_the_node_found() {
    let result = json(SCAN, &[&knots("getblock-3.json"), &"--exact"]);
    let [found] = list(&result["matches"]) else { panic!("{result}") };
    assert!(
        list(&read_json(&knots("scanblocks.json"))["relevant_blocks"]).contains(&found["hash"])
    );
    assert_eq!(
        (&found["relevant"], &result["download_bytes"]),
        (&true.into(), &(59 + 2_398).into())
    );

    let activity = read_json(&knots("getdescriptoractivity.json"));
    let events = list(&activity["activity"]).iter();
    let script = |event: &Value| {
        event.get("output_spk").unwrap_or(&event["prevout_spk"])["address"].to_string()
    };
    let named = list(&found["scripts"]).iter().map(|script| script["address"].to_string());
    assert_eq!(named.collect::<BTreeSet<_>>(), events.map(script).collect());
}

#[test]
fn saved_filters_are_scanned_without_their_blocks() {
    let (scratch, hash) = (Scratch::new(), knots_text("hash.txt"));
    let reply = knots("getblockfilter.json");
    scratch.write(&format!("{hash}.json"), knots_text("getblockfilter.json"));
    for result in [
        json(SCAN, &[&"--filter-file", &knots("p2p-cfilter.hex")]),
        json(SCAN, &[&"--filter-file", &reply, &"--block-hash", &hash]),
        json(SCAN, &[&"--filter-file", &scratch.path("")]),
    ] {
        let found = &result["matches"][0];
        assert_eq!((text(&found["hash"]), &found["relevant"]), (&*hash, &Value::Null));
        assert_eq!(
            (&result["filter_bytes"], &result["download_bytes"]),
            (&59.into(), &Value::Null)
        );
    }
    run(SCAN, &[&"--filter-file", &reply]).refuses(&["getblockfilter.json", "--block-hash"]);
    let cut = format!("{SCAN} --block-hash {hash} --filter {}", &served("filter")[..116]);
    run(&cut, &[]).refuses(&["--filter", "ends before"]);
}

#[test]
fn false_matches_are_those_of_the_bitcoin_crate() {
    let built = json("bip158 build", &[]);
    // A wallet of absent scripts, the last of which happens to match one block's filter.
    let target = &built["blocks"][1];
    let filter =
        Filter::decode(Params::BASIC, &hex::decode(text(&target["filter"])).unwrap()).unwrap();
    let key = Key::from_block_hash(text(&target["hash"]).parse().unwrap());
    let script = |at: u32| [&[0, 20], &[0; 16][..], &at.to_be_bytes()].concat();
    let unlucky = (0..).find(|&at| filter.matches(&key, &script(at))).unwrap();
    let scripts: Vec<_> = (0..1_000).chain([unlucky]).map(script).collect();
    let (lines, scratch) = (scripts.iter().map(hex::encode).collect::<Vec<_>>(), Scratch::new());
    let result =
        json("bip158 scan --builtin", &[&"--wallet", &scratch.write("wallet", lines.join("\n"))]);
    let matches = |block: &&Value| {
        let filter =
            bitcoin::bip158::BlockFilter::new(&hex::decode(text(&block["filter"])).unwrap());
        filter
            .match_any(&text(&block["hash"]).parse().unwrap(), scripts.iter().map(|s| &s[..]))
            .unwrap()
    };
    let expected: Vec<_> = list(&built["blocks"]).iter().filter(matches).collect();
    assert!(!expected.is_empty());
    let found = list(&result["matches"]);
    assert!(found.iter().map(|row| &row["hash"]).eq(expected.iter().map(|row| &row["hash"])));
    assert!(found.iter().all(|row| row["relevant"] == false));

    let listed = read_tsv(&repository("fixtures/bitcoin-mainnet.expected.tsv"));
    let filters: f64 = listed.iter().map(|row| row["filter_bytes"].parse::<f64>().unwrap()).sum();
    let wasted: f64 = expected.iter().map(|row| number(&row["block_bytes"])).sum();
    assert_eq!(number(&result["false_block_bytes"]), wasted);
    assert_eq!(number(&result["download_bytes"]), filters + wasted);
}

#[test]
fn an_unknown_spend_counts_only_if_it_may_be_the_wallets() {
    // The unknown spend is by a taproot key, and this wallet has no taproot address.
    assert_eq!(json(SCAN, &[&knots("rest-block.bin")])["approximate_blocks"], 0);
    let scratch = Scratch::new();
    let taproot = format!("{}\nraw(5120{})", knots_text("descriptor.txt"), "11".repeat(32));
    let wallet = scratch.write("wallet", taproot);
    let scanned =
        run("bip158 scan --format json --wallet", &[&wallet, &knots("rest-block.bin")]).exits(2);
    assert_eq!(scanned.json()["incomplete"][0]["kind"], "unresolved_spend");
    let result = scanned.json();
    assert_eq!(
        (&result["approximate_blocks"], &result["matches"][0]["approximate"]),
        (&1.into(), &true.into())
    );
}

#[test]
fn a_saved_filter_that_hides_the_wallet_fails_the_scan() {
    let result = run(&format!("{SCAN} --filter 00 --format json"), &[&knots("getblock-3.json")])
        .exits(1)
        .json();
    assert_eq!((&result["matches"], &result["missed"][0]["height"]), (&json!([]), &113.into()));
}

#[test]
fn a_scan_needs_its_input_named_and_takes_no_secret() {
    run(SCAN, &[]).refuses(&["--builtin"]);
    let key =
        bitcoin::PrivateKey::from_slice(&[7; 32], bitcoin::Network::Bitcoin).unwrap().to_wif();
    let scratch = Scratch::new();
    for wallet in [scratch.write("wallet", &key), key.clone().into()] {
        let refused = run("bip158 scan --builtin --wallet", &[&wallet]).refuses(&["private key"]);
        assert!(!refused.stderr.contains(&key[..8]));
    }
}

#[test]
fn a_secret_typed_in_place_of_any_file_is_not_repeated() {
    let key = bitcoin::PrivateKey::from_slice(&[7; 32], bitcoin::Network::Bitcoin).unwrap();
    let phrase = format!("{}About", "Abandon ".repeat(11));
    for secret in [key.to_wif(), phrase.to_uppercase(), phrase, "0A".repeat(32)] {
        for command in ["bip158 scan --builtin --wallet", &format!("{SCAN} --filter-file")] {
            let refused = run(command, &[&secret]).refuses(&["never takes"]);
            assert!(!refused.stderr.contains(&secret[..7]));
        }
    }
    for secret in [key.to_wif(), "abandon ".repeat(12)] {
        let refused = run("bip158 build", &[&secret]).refuses(&["never takes"]);
        assert!(!refused.stderr.contains(&secret[..7]));
    }
}

#[test]
fn another_blocks_filter_fails_the_scan_of_any_wallet() {
    let scratch = Scratch::new();
    let wallet = scratch.write("wallet", "raw(51)");
    let scan = |filter: &str| {
        let (block, filter) = (knots("getblock-3.json"), knots(filter));
        run("bip158 scan --format json", &[&block, &"--wallet", &wallet, &"--filter-file", &filter])
    };
    assert_eq!(scan("getblockfilter.json").exits(0).json()["wrong_filters"], json!([]));
    let wrong = scan("getblockfilter-prev.json").exits(1);
    assert_eq!(wrong.json()["wrong_filters"][0]["height"], 113);
    assert!(wrong.stderr.contains("another block's"));
}

#[test]
fn a_scan_says_what_it_did_not_cover() {
    let (scratch, filter) = (Scratch::new(), served("filter"));
    let genesis = bitcoin::constants::genesis_block(bitcoin::Network::Bitcoin).block_hash();
    let reversed = hex::encode(bitcoin::consensus::serialize(&genesis));
    let lines =
        format!("0 {genesis} {filter}\n1 {} {filter}\n5 {reversed} {filter}", "11".repeat(32));
    let file = scratch.write("filters", lines);
    let result = json(SCAN, &[&"--allow-incomplete", &"--filter-file", &file]);
    assert_eq!(result["heights"], json!({"first": 0, "last": 5, "missing": 3}));
    assert_eq!(result["reversed_hashes"], 1);
    let prose = run(SCAN, &[&"--filter-file", &file]).exits(2).prose();
    assert!(prose.contains("3 missing in between") && prose.contains("may be reversed"));

    // The node's first address is paid in this block.
    let block = knots("getblock-3.json");
    assert!(
        run(SCAN, &[&block, &"--derive=1", &"--exact"]).exits(2).stderr.contains("Raise --derive")
    );
    assert_eq!(json(SCAN, &[&block])["last_index_matched"], false);
}
