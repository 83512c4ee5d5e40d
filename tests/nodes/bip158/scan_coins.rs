//! A scan's coins and balance beside those of a real node's wallet.

use std::collections::BTreeSet;

use filterlab_bip158::{Filter, Key, Params};
use serde_json::{Value, json};

use crate::rig::watched_wallet::{SINGLE_KEY, STRANGER, WatchedWallet};
use crate::rig::*;
use crate::support::Run;

/// Asserts that a run has this status and no balance, and returns why.
#[track_caller]
fn no_balance(run: Run, status: i32) -> Value {
    let mut result = run.exits(status).json();
    assert_eq!(result["balance_sats"], Value::Null);
    result["no_balance"].take()
}

/// A wallet that was paid in block 3, and can spend that at the tip, 103.
fn funded(form: &str, last: u64) -> WatchedWallet {
    let wallet = WatchedWallet::start(form, last, &[]);
    wallet.mine(2, STRANGER);
    wallet.mine(1, &wallet.address(0));
    wallet.mine(100, STRANGER);
    wallet
}

fn save_headers(wallet: &WatchedWallet) {
    let tip = wallet.node.call("getblockcount", json!([])).as_u64().unwrap();
    let header = |height| {
        let hash = wallet.node.call("getblockhash", json!([height]));
        wallet.node.call("getblockheader", json!([hash, false])).as_str().unwrap().to_owned()
    };
    wallet.scratch.write("headers", (0..=tip).map(header).collect::<String>());
}

fn save_block(wallet: &WatchedWallet, hash: &Value, verbosity: u8) {
    std::fs::create_dir_all(wallet.scratch.path("saved")).unwrap();
    let block = wallet.node.call("getblock", json!([hash, verbosity]));
    wallet.scratch.write(&format!("saved/{}.json", hash.as_str().unwrap()), block.to_string());
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn each_kind_of_wallet_ends_in_the_nodes_coins_after_a_gap_and_a_reorg() {
    for form in [SINGLE_KEY, "tr(A)", "wsh(sortedmulti(2,A,B,C))"] {
        let wallet = funded(form, 70);
        // Index 65 is paid and spent first, and only 20 and then 45 lead to it.
        wallet.pay(&[wallet.address(65), wallet.address(66)]);
        wallet.sweep(65);
        wallet.pay(&[wallet.address(45), wallet.address(20), STRANGER.into()]);
        let undone = wallet.mine(1, &wallet.address(1));
        wallet.node.call("invalidateblock", json!([undone]));
        wallet.mine(2, &wallet.address(2));

        let result = wallet.agrees_with(wallet.scan_at_node("--derive 1 --gap-limit 25"));
        assert!(result["passes"].as_u64() > Some(1));
        let history = wallet.node.call("listsinceblock", json!([]))["transactions"].take();
        let confirmed = history.as_array().unwrap().iter().filter(|tx| tx["blockhash"].is_string());
        let ours = result["transactions"].as_array().unwrap().iter();
        assert_eq!(
            BTreeSet::from_iter(ours.map(|tx| format!("{}{}", tx["txid"], tx["height"]))),
            BTreeSet::from_iter(confirmed.map(|tx| format!("{}{}", tx["txid"], tx["blockheight"])))
        );
        wallet.node.call("gettxoutsetinfo", json!([]));
        let narrow = "--derive 1 --gap-limit 25";
        for scan in [
            wallet.scan_at_node(&format!("{narrow} --filter-file NODE")),
            wallet.scan_at_node(&format!("{narrow} --birthday 3")),
            wallet.scan(&format!("{narrow} NODE/blocks")),
        ] {
            assert_eq!(wallet.agrees_with(scan)["transactions"], result["transactions"], "{form}");
        }
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_scan_that_leaves_out_the_branch_of_the_change_gives_no_balance() {
    let wallet = WatchedWallet::start(SINGLE_KEY, 30, &[]);
    wallet.mine(1, &wallet.address(0));
    wallet.scratch.write("wallet.txt", &wallet.branches[0]);
    assert_eq!(no_balance(wallet.scan_at_node("--exact --derive 30"), 0), "branch_left_out");
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn by_default_a_balance_looks_as_far_as_the_node_does() {
    let wallet = funded(SINGLE_KEY, 3_990);
    let every_tenth = Vec::from_iter((1..=300).map(|n| wallet.address(10 * n)));
    every_tenth.chunks(100).rev().for_each(|some| drop(wallet.pay(some)));
    wallet.pay(&[wallet.address(3_990)]);
    let result = wallet.agrees_with(wallet.scan_at_node(""));
    assert_eq!(result["watched"][0]["last_matched"], 3_990);
    assert_eq!(column(&result["watched"], "ended"), ["gap", "gap"]);
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_false_match_is_settled_by_its_block_which_later_passes_do_not_fetch_again() {
    let wallet = WatchedWallet::start(SINGLE_KEY, 30, &[]);
    wallet.mine(2, STRANGER);
    let idle = wallet.mine(1, STRANGER);
    wallet.mine(1, &wallet.address(19));
    let filter = wallet.node.call("getblockfilter", json!([idle]))["filter"].take();
    let filter = Filter::decode(Params::BASIC, &hex::decode(filter.as_str().unwrap()).unwrap());
    let (filter, key) =
        (filter.unwrap(), Key::from_block_hash(idle.as_str().unwrap().parse().unwrap()));
    let mut scripts = (0..).map(|at: u32| [&[0, 20], &[0; 16][..], &at.to_be_bytes()].concat());
    let unlucky = hex::encode(scripts.find(|script| filter.matches(&key, script)).unwrap());
    wallet.scratch.write("wallet.txt", format!("{}\nraw({unlucky})", wallet.branches[0]));
    for birthday in [0, 2] {
        let server = faithful(wallet.calls());
        let words = format!("--derive 1 --gap-limit 20 --birthday {birthday}");
        let result =
            wallet.agrees_with(wallet.scan(&format!("{words} --rpc-url {}", server.url())));
        let row = result["matches"].as_array().unwrap().iter().find(|row| row["hash"] == idle);
        assert_eq!((&row.unwrap()["relevant"], &result["passes"]), (&json!(false), &json!(2)));
        let fetches = requests_for(&server, "getblock");
        assert_eq!(fetches.iter().filter(|one| one.body["params"][0] == idle).count(), 1);
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_reward_counts_when_the_node_counts_it_and_a_script_given_twice_counts_once() {
    let wallet = WatchedWallet::start(SINGLE_KEY, 9, &[]);
    let receiving = wallet.branches[0].split('#').next().unwrap();
    let again = receiving.replace("wpkh(", "wpkh([00000000/1h]");
    wallet.scratch.write("wallet.txt", [&wallet.address(0), receiving, &again].join("\n"));
    wallet.mine(1, &wallet.address(0));
    wallet.mine(99, STRANGER);
    assert_eq!(wallet.agrees_with(wallet.scan_at_node("--gap-limit 20"))["balance_sats"], 0);
    wallet.mine(1, STRANGER);
    assert_eq!(wallet.agrees_with(wallet.scan_at_node("--gap-limit 20"))["immature_sats"], 0);
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_scan_of_part_of_the_wallets_life_gives_no_balance() {
    let wallet = funded("tr(A)", 9);
    wallet.pay(&[wallet.address(5)]);
    wallet.sweep(5);
    wallet.mine(1, STRANGER);
    wallet.node.call("gettxoutsetinfo", json!([]));
    let at_node = |words: &str| wallet.scan_at_node(&format!("--derive 30 --gap-limit 20 {words}"));
    let in_files = |words: &str| wallet.scan(&format!("--derive 30 --gap-limit 20 {words}"));
    let in_folder = |words: &str| in_files(&format!("NODE/blocks {words}"));
    for scan in [&at_node as &dyn Fn(&str) -> Run, &in_folder] {
        wallet.agrees_with(scan("--blocks 1:106"));
        assert_eq!(no_balance(scan("--blocks 0:105"), 0), "ends_early");
        assert_eq!(no_balance(scan("--blocks 4:"), 0), "starts_late");
        // All that this block shows is a spend by a taproot key, of a coin from before it.
        let late = scan("--birthday 105").says("older than its --birthday");
        assert_eq!(late.json()["transactions"][0]["spent_sats"], Value::Null);
        assert_eq!(no_balance(late, 2), "incomplete");
    }
    assert_eq!(no_balance(at_node("--blocks 0:latest-1"), 0), "ends_early");
    assert_eq!(no_balance(wallet.scan_at_node("--exact --derive 10"), 0), "short_range");

    save_headers(&wallet);
    let matches = in_files("--filter-file NODE --headers headers");
    let hashes = matches.json()["matches"].take();
    assert_eq!(matches.json()["coins"], Value::Null);
    assert_eq!(no_balance(matches, 0), "blocks_absent");
    let saved = "saved --filter-file NODE --headers headers";
    for hash in column(&hashes, "hash").into_iter().rev() {
        save_block(&wallet, hash, 3);
        let result = in_files(saved).exits(0).json();
        assert_eq!(column(&result["matches"], "hash"), column(&hashes, "hash"));
        assert_eq!(result["balance_sats"].is_null(), *hash != hashes[0]["hash"]);
    }
    wallet.agrees_with(in_files(saved));
    assert_eq!(no_balance(in_files("saved --filter-file NODE"), 0), "starts_late");
    assert_eq!(no_balance(in_files("saved --birthday 3"), 2), "holes");
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_block_that_a_reorg_undid_is_never_counted() {
    let wallet = WatchedWallet::start(SINGLE_KEY, 9, &[]);
    save_block(&wallet, &wallet.mine(1, &wallet.address(0)), 3);
    let undone = wallet.mine(1, &wallet.address(1));
    save_block(&wallet, &undone, 3);
    wallet.node.call("invalidateblock", json!([undone]));
    save_block(&wallet, &wallet.mine(1, STRANGER), 3);
    save_headers(&wallet);
    let scan = |words: &str| wallet.scan(&format!("--derive 30 --gap-limit 20 saved {words}"));
    assert_eq!(no_balance(scan("").says("A reorg undid one of the two"), 2), "incomplete");
    wallet.agrees_with(scan("--headers headers --birthday 1"));

    // The node leaves a longer chain for a shorter one, which its files do not record.
    let rejected = wallet.mine(1, &wallet.address(2));
    wallet.mine(1, STRANGER);
    wallet.node.call("invalidateblock", json!([rejected]));
    wallet.mine(1, &wallet.address(3));
    wallet.node.call("gettxoutsetinfo", json!([]));
    let in_folder = wallet.scan("--derive 30 --gap-limit 20 NODE/blocks");
    assert_eq!(no_balance(in_folder.says("may have rejected that chain"), 2), "incomplete");
}
