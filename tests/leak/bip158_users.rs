//! `leak bip158` for different users and real programs.

use serde_json::Value;

use crate::support::{json, run};
use crate::{agrees, each, number};

#[test]
fn savings_hide_a_wallet_that_spends_its_old_coins() {
    let chain = "--block-entries 1000 --trials 40";
    let grid = json(&format!("leak bip158 --sweep users --transactions 10 {chain}"), &[]);
    let cell = |selection: &str, coins: u64| {
        let is_it =
            |row: &&Value| row["coin_selection"] == selection && row["prior_coins"] == coins;
        &each(&grid["users"]).iter().find(is_it).unwrap()["exposure"]
    };
    for (less, more) in [(("oldest", 30), ("random", 10)), (("random", 30), ("random", 0))] {
        let (less, more) = (cell(less.0, less.1), cell(more.0, more.1));
        assert!(number(&less["high"]) < number(&more["low"]), "{less} {more}");
    }
    // Fewer than 20 payments seldom use up 30 coins, so no spend is linked to a fetch.
    assert!(number(&cell("oldest", 30)["rate"]) < 0.03);

    let user = "--coin-selection random --prior-coins 10 --address-reuse none --peers 1";
    let alone = json(&format!("leak bip158 {user} {chain}"), &[]);
    let at_end = each(&alone["fetches"]["rows"][0]["exposure"]).last().unwrap();
    assert_eq!(&at_end["exposure"], cell("random", 10));
}

#[test]
fn a_user_out_of_range_or_without_a_generated_chain_is_refused() {
    for command in ["compare", "leak bip158", "leak bip37 --simulate"] {
        run(&format!("{command} --prior-coins 1001"), &[]).refuses(&["--prior-coins", "1,000"]);
        run(&format!("{command} --coin-selection largest"), &[]).refuses(&["newest", "oldest"]);
    }
    for (command, remedy) in [
        ("leak bip158 --builtin --prior-coins 3", "--simulate"),
        ("leak bip158 --address-reuse some --prior-coins 3", "--address-reuse none"),
        ("leak bip158 --sweep users --chain-blocks 144", "1008"),
        ("compare --format csv --prior-coins 3", "--table exposure"),
    ] {
        run(command, &[]).refuses(&[remedy]);
    }
}

#[test]
fn each_program_shows_its_peers_what_its_policy_says() {
    let clients = "--client kyoto --client neutrino --client wasabi";
    let leak = json(
        &format!("leak bip158 {clients} --address-reuse always --block-entries 1000 --trials 30"),
        &[],
    );
    let [kyoto, favourite, tied, wasabi] = each(&leak["fetches"]["clients"]) else {
        panic!("{leak}")
    };
    assert_eq!(favourite["exposure"], kyoto["exposure"]);
    assert!(number(&tied["exposure"]["high"]) < number(&kyoto["exposure"]["low"]));

    // Wasabi pays for each block three times, and a peer of its twelve is asked for a quarter of them.
    let fetches = &leak["fetches"];
    let blocks = number(&fetches["rows"][0]["fetched_blocks"]["mean"])
        * number(&fetches["block_bytes"]["mean"]);
    let extra = number(&wasabi["bytes_a_day"]["mean"]) - number(&kyoto["bytes_a_day"]["mean"]);
    assert!((extra / (2.0 * blocks / 7.0) - 1.0).abs() < 1e-9);
    assert!(number(&wasabi["exposure"]["rate"]) > number(&tied["exposure"]["rate"]));
}

/// To name each script that is in five or more blocks, all of them fetched, finds 15.5% of these addresses, and is
/// right 89% of the time.
#[test]
fn one_decoy_a_fetch_does_not_hide_addresses_that_are_used_a_few_times() {
    let leak = json("leak bip158 --address-reuse some --decoy-fetches 1 --trials 12", &[]);
    let at_end = each(&leak["fetches"]["rows"][1]["exposure"]).last().unwrap();
    assert!(
        number(&at_end["exposure"]["high"]) > 0.155 && number(&at_end["exposure"]["low"]) > 0.1,
        "{at_end}"
    );
    assert!(
        agrees(&at_end["precision"], "rate", 0.9) && number(&at_end["precision"]["rate"]) > 0.8,
        "{at_end}"
    );
}
