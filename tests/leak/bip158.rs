//! `leak bip158`.

use filterlab_testkit::{corpus, read_tsv, repository};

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
fn reuse_gives_a_wallet_away_and_defences_have_a_price() {
    let leak = json("leak bip158 --block-entries 1000 --trials 5 --decoy-fetches 4 --peers 8", &[]);
    assert_eq!(leak["fetches"]["origin"], "simulated");
    let row = |reuse: &str, decoys: u64, peers: u64| {
        let mut rows = each(&leak["fetches"]["rows"]).iter();
        rows.find(|row| {
            row["address_reuse"] == reuse && row["decoy_fetches"] == decoys && row["peers"] == peers
        })
        .unwrap()
    };
    let score = |row, attack, key: &str, part: &str| {
        number(&named(attacks(row), "attack", attack)[key][part])
    };
    for reuse in ["none", "some", "heavy"] {
        // The filters have no false negatives, so elimination never loses an address.
        assert_eq!(score(row(reuse, 0, 1), "elimination", "recall", "rate"), 1.0);
        assert_eq!(score(row(reuse, 4, 1), "elimination", "recall", "rate"), 1.0);
    }
    assert!(score(row("none", 0, 1), "likely", "recall", "rate") < 0.05);
    assert!(score(row("heavy", 0, 1), "likely", "recall", "low") > 0.8);
    assert!(score(row("heavy", 0, 1), "likely", "precision", "low") > 0.5);

    let (plain, decoyed, spread) = (row("heavy", 0, 1), row("heavy", 4, 1), row("heavy", 0, 8));
    let fetched = |row: &serde_json::Value| number(&row["fetched_blocks"]["mean"]);
    assert!((fetched(decoyed) / fetched(plain) - 5.0).abs() < 1e-9);
    assert_eq!(spread["bytes_a_day"], plain["bytes_a_day"]);
    for defended in [decoyed, spread] {
        assert!(score(defended, "likely", "recall", "high") < 0.5);
    }
}

fn attacks(row: &serde_json::Value) -> &serde_json::Value {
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
}
