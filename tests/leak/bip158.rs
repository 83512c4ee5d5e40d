//! `leak bip158`.

use filterlab_testkit::{corpus, read_tsv, repository};

use serde_json::Value;

use crate::support::json;
use crate::{each, named, number};

#[test]
fn blocks_that_are_years_apart_give_only_bounds() {
    let leak = json("leak bip158 --builtin", &[]);
    assert!(leak["fetches"].is_null());
    let expected = read_tsv(&repository("fixtures/bitcoin-mainnet.expected.tsv"));
    let scripts: Vec<_> =
        each(&leak["bounds"]["blocks"]).iter().map(|block| block["scripts"].to_string()).collect();
    assert_eq!(scripts, expected.iter().map(|row| &*row["n"]).collect::<Vec<_>>());
    assert_eq!(leak["bounds"]["blocks"][5]["shared_with_previous"], 48);
}

#[test]
fn fetches_give_wallets_away_and_defences_have_a_price() {
    let options = "--block-entries 1000 --trials 8 --decoy-fetches 4 --peers 8 --range-blocks 6";
    let leak = json(&format!("leak bip158 {options}"), &[]);
    assert_eq!(leak["fetches"]["origin"], "simulated");
    let row = |reuse: &str, defence: [u64; 3]| {
        let mut rows = each(&leak["fetches"]["rows"]).iter();
        let used =
            |row: &Value| ["decoy_fetches", "peers", "range_blocks"].map(|key| row[key].clone());
        rows.find(|row| row["address_reuse"] == reuse && used(row) == defence).unwrap()
    };
    let score = |row, attack, key: &str, part: &str| {
        number(&named(attacks(row), "attack", attack)[key][part])
    };
    for (reuse, least) in [("none", 0.1), ("some", 0.6), ("heavy", 0.8), ("always", 0.5)] {
        let plain = row(reuse, [0, 1, 1]);
        assert!(score(plain, "named", "recall", "low") > least, "{reuse}");
        assert!(score(plain, "named", "precision", "rate") > 0.9, "{reuse}");
        assert_eq!(plain["null_control"]["passed"], true, "{reuse}");
        // The filters have no false negatives, so elimination never loses an address.
        for defence in [[0, 1, 1], [4, 1, 1], [0, 1, 6]] {
            assert_eq!(score(row(reuse, defence), "elimination", "recall", "rate"), 1.0);
        }
    }
    let [plain, decoyed, spread] =
        [[0, 1, 1], [4, 1, 1], [0, 8, 1]].map(|defence| row("heavy", defence));
    let fetched = |row: &Value| number(&row["fetched_blocks"]["mean"]);
    assert!((fetched(row("none", [4, 1, 1])) / fetched(row("none", [0, 1, 1])) - 5.0).abs() < 1e-9);
    assert_eq!(spread["bytes_a_day"], plain["bytes_a_day"]);
    for defended in [decoyed, spread] {
        assert!(score(defended, "named", "recall", "high") < 0.5);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_graph_of_real_blocks_has_the_expected_links() {
    let leak = json(
        "leak bip158 --trials 1 --peers 2",
        &[&corpus("bitcoin/mainnet-799990-800000.jsonl.zst")],
    );
    let expected = read_tsv(&corpus("bitcoin/mainnet-799990-800000.expected.tsv"));
    let sum =
        |column: &str| expected.iter().map(|row| row[column].parse::<f64>().unwrap()).sum::<f64>();
    for (key, column) in [
        ("spent_from_same_block", "prevouts_same_block"),
        ("spent_from_earlier_block", "prevouts_earlier_in_file"),
    ] {
        assert!(
            (number(&leak["fetches"]["shape"][key]) - sum(column) / sum("inputs")).abs() < 1e-9,
            "{key}"
        );
    }
}

fn attacks(row: &Value) -> &Value {
    &row["attacks"]
}

#[test]
#[ignore = "needs the corpus"]
fn consecutive_real_blocks_are_attacked() {
    let leak = json("leak bip158 --trials 3", &[&corpus("bitcoin/as-found/blk-0-599")]);
    let fetches = &leak["fetches"];
    assert_eq!((&fetches["origin"], &fetches["blocks"]), (&"supplied".into(), &600.into()));
    // Nearly every early block holds one script, so a fetch names it.
    let elimination = named(attacks(&fetches["rows"][0]), "attack", "elimination");
    assert_eq!(elimination["recall"]["rate"], 1.0);
    assert!(number(&elimination["precision"]["rate"]) > 0.7);
    assert!(fetches["rows"][0]["null_control"].is_null(), "such blocks allow no control");
}
