//! Scans of filters that a crash or a cut has left incomplete.

use bitcoin::BlockHash;
use bitcoin::consensus::serialize;
use proptest::prelude::*;
use serde_json::json;

use crate::samples::{knots, knots_text, list, served, text};
use crate::support::{Run, Scratch, json, run};

const SCAN: &str = "bip158 scan --exact --derive 20 --format json --wallet \
    tests/node-output/knots/descriptor.txt --filter-file";

fn record(hash: &str, filter: &str) -> Vec<u8> {
    let hash: BlockHash = hash.parse().expect("a hash");
    [serialize(&hash), serialize(&hex::decode(filter).expect("hex"))].concat()
}

/// The records of a filter that matches nothing here, and of block 113's, which matches.
fn records() -> [Vec<u8>; 2] {
    [record(&"11".repeat(32), "01000000"), record(&knots_text("hash.txt"), &served("filter"))]
}

fn scan(files: &[(&str, Vec<u8>)]) -> Run {
    let scratch = Scratch::new();
    for (name, content) in files {
        scratch.write(name, content);
    }
    run(SCAN, &[&scratch.path("")])
}

#[test]
fn repeats_count_once_and_padding_is_passed_over() {
    let [idle, paid] = records();
    let first = [&idle[..], &paid, &idle, &[0; 9_000]].concat();
    let result =
        scan(&[("fltr00000.dat", first.clone()), ("fltr00001.dat", paid.clone())]).exits(0).json();
    assert_eq!((&result["filters"], &result["unread"]), (&json!(2), &json!([])));
    let [found] = list(&result["matches"]) else { panic!("{result}") };
    assert_eq!(text(&found["hash"]), knots_text("hash.txt"));

    let gapped = scan(&[("fltr00000.dat", first), ("fltr00002.dat", paid.clone())]).exits(2);
    assert!(gapped.stderr.contains("lacks fltr00001.dat"));
    let damaged = [&idle[..], &[7; 60], &paid].concat();
    let cut = scan(&[("fltr00000.dat", damaged)]).exits(2);
    assert!(cut.stderr.contains("fltr00000.dat is damaged at byte 37"), "{cut:?}");
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(24))]

    #[test]
    fn a_torn_record_is_reported(kept in 1..92usize, padding in prop_oneof![Just(0), Just(500)]) {
        let [idle, paid] = records();
        // Zeros in place of the last few bytes can leave another well-formed filter.
        prop_assume!(padding == 0 || kept + 4 <= paid.len());
        let torn = [&idle[..], &paid[..kept], &vec![0; padding]].concat();
        let scanned = scan(&[("fltr00000.dat", torn)]).exits(2);
        prop_assert!(scanned.stderr.contains("torn record at byte 37"));
        prop_assert_eq!(&scanned.json()["filters"], 1);
    }
}

#[test]
fn a_list_that_is_cut_inside_a_row_never_passes_in_silence() {
    let (hash, filter) = (knots_text("hash.txt"), served("filter"));
    let other = "11".repeat(32);
    for (heading, row) in [
        ("hash,filter,height\n", format!("{hash},{filter},113")),
        ("height,hash,filter,proof_of_work\n", format!("113,{hash},{filter},true")),
    ] {
        let above = format!("{heading}{}\n", row.replace(&hash, &other));
        assert_eq!(scan(&[("list", format!("{above}{row}\n").into())]).exits(0).stderr, "");
        for kept in [1, 4, 66, 70, row.len() - 5, row.len() - 3, row.len() - 1] {
            let cut = scan(&[("list", format!("{above}{}", &row[..kept]).into())]);
            assert!(cut.exits(2).stderr.contains("line 3"), "{kept}");
        }
    }
    // A last line that ends in a whole filter needs no line ending.
    let unended = format!("112 {other} 01000000\n113 {hash} {filter}");
    assert_eq!(scan(&[("list", unended.into())]).exits(0).stderr, "");
}

#[test]
fn headers_give_heights_only_where_they_can() {
    let (scratch, filters) = (Scratch::new(), knots("p2p-cfilter.hex"));
    let words = SCAN.replace("--format json", "");
    let placed = json(&words, &[&filters, &"--headers", &knots("getblock-1.json")]);
    assert_eq!(placed["matches"][0]["height"], 113);
    run(SCAN, &[&filters, &"--headers", &knots("getblockheader.hex")]).refuses(&["genesis"]);
    run(SCAN, &[&filters, &"--blocks=100:"]).refuses(&["--headers"]);
    let genesis = serialize(&bitcoin::constants::genesis_block(bitcoin::Network::Regtest).header);
    let broken =
        scratch.write("headers", hex::encode(genesis) + "\n" + &knots_text("getblockheader.hex"));
    run(SCAN, &[&filters, &"--headers", &broken]).refuses(&["line 2", "does not follow"]);
}
