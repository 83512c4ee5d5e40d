//! `bip158 audit`, on a chain that is built here with a wallet planted in it.

use std::collections::BTreeSet;

use filterlab_experiment::Seed;
use rand::seq::index::sample;
use serde_json::{Value, json};

use crate::each;
use crate::planted::{Builder, Coin, Planted};
use crate::support::{Run, Scratch, json, run};

const BLOCKS: usize = 300;
/// The first is a payment to the wallet, and in each later one it spends its change.
const SPENDS: [usize; 8] = [20, 47, 90, 131, 160, 208, 241, 277];
const PAID_TO_ONE_ADDRESS: [usize; 5] = [11, 75, 143, 199, 260];

/// In hex, the scripts of the two wallets in the chain.
struct Truth {
    spent_change: BTreeSet<String>,
    last_change: String,
    reused: String,
}

/// Strangers spend a random coin each into two new addresses.
fn plant() -> (Planted, Truth) {
    let mut chain = Builder::new();
    let (mut coins, reused, mut change) = (chain.old_coins(500), chain.fresh(), None);
    let mut spent_change = BTreeSet::new();
    for height in 0..BLOCKS {
        (0..19).for_each(|_| chain.trade(&mut coins, 2));
        if SPENDS.contains(&height) {
            spent_change.extend(change.iter().map(|coin: &Coin| coin.script.to_hex_string()));
            let coin = change.unwrap_or_else(|| chain.any_of(&mut coins));
            let scripts = [chain.fresh(), chain.fresh()];
            let [own, paid] = chain.pay(vec![coin], scripts);
            change = Some(own);
            coins.push(paid);
        } else if PAID_TO_ONE_ADDRESS.contains(&height) {
            let (coin, scripts) = (chain.any_of(&mut coins), [reused.clone(), chain.fresh()]);
            let [_, rest] = chain.pay(vec![coin], scripts);
            coins.push(rest);
        }
        chain.end_block();
    }
    let last_change = change.expect("a spend").script.to_hex_string();
    (chain.finish(), Truth { spent_change, last_change, reused: reused.to_hex_string() })
}

fn scripts(audit: &Value) -> BTreeSet<String> {
    each(&audit["recovered"])
        .iter()
        .map(|row| row["script"].as_str().expect("hex").into())
        .collect()
}

#[test]
fn change_and_reuse_are_recovered_from_heights_or_hashes() {
    let (chain, truth) = plant();
    let audit = chain.audit(SPENDS);
    let found = scripts(&audit);
    assert!(
        found.is_superset(&truth.spent_change) && found.len() <= truth.spent_change.len() + 1,
        "{audit}"
    );
    assert_eq!(chain.audit(SPENDS.iter().rev().map(|&height| &chain.hashes[height])), audit);
    assert!(audit["recovered"][0]["address"].as_str().unwrap().starts_with("bcrt1q"));

    assert_eq!(scripts(&chain.audit(PAID_TO_ONE_ADDRESS)), [truth.reused.clone()].into());
    let both = scripts(&chain.audit(SPENDS.iter().chain(&PAID_TO_ONE_ADDRESS)));
    assert!(both.is_superset(&truth.spent_change) && both.contains(&truth.reused));
}

#[test]
fn fetches_of_no_wallet_name_almost_nothing() {
    let (chain, generator) = (plant().0, &mut Seed::DEFAULT.generator());
    let counts = [0, 1, 2, 4, 8, 8, 15, 15, 30, 60, 150, 290, BLOCKS];
    let named = counts.map(|count| scripts(&chain.audit(sample(generator, BLOCKS, count))).len());
    assert!(named.iter().sum::<usize>() <= 3, "{named:?}");
    // Around and past the share that one of so many peers can expect.
    let named = [(8, 30), (8, 37), (8, 45), (8, 75), (2, 140), (2, 190)].map(|(peers, count)| {
        let list = chain.list(sample(generator, BLOCKS, count));
        let words = format!("bip158 audit --peers {peers} --fetched");
        scripts(&json(&words, &[&list, &chain.blocks])).len()
    });
    assert!(named.iter().sum::<usize>() <= 3, "{named:?}");
}

#[test]
fn a_wallet_scores_the_answer_and_does_not_change_it() {
    let (chain, truth) = plant();
    let fetched = Vec::from_iter(SPENDS.iter().chain(&PAID_TO_ONE_ADDRESS));
    let blind = chain.audit(&fetched);
    assert!(["exposure", "precision", "prediction"].iter().all(|&key| blind[key].is_null()));

    // This wallet lacks the reused address, so that name is wrong and its fetches are unexplained.
    let own = &truth.spent_change | &[truth.last_change].into();
    let (wallet, list) = (chain.wallet(&own), chain.list(&fetched));
    let scored = json("bip158 audit --wallet", &[&wallet, &"--fetched", &list, &chain.blocks]);
    let named = scripts(&scored);
    assert_eq!(named, scripts(&blind));
    let right = named.intersection(&own).count();
    assert!(right >= 7 && right < named.len());
    for (key, of) in [("exposure", own.len()), ("precision", named.len())] {
        assert_eq!([&scored[key]["hits"], &scored[key]["trials"]], [right, of], "{key}");
    }
    for row in each(&scored["recovered"]) {
        assert_eq!(row["in_wallet"], own.contains(row["script"].as_str().unwrap()));
    }
    let unexplained = PAID_TO_ONE_ADDRESS.map(|height| height.to_string());
    assert_eq!(scored["prediction"]["fetched_but_not_matched"], json!(unexplained));
    assert_eq!(scored["prediction"]["matching_blocks"], SPENDS.len());
}

#[test]
fn a_nodes_log_is_read_for_its_clients_requests_and_says_what_it_hides() {
    let blocks = "tests/node-output/knots/getblock-3.json";
    let hash = filterlab_testkit::repository("tests/node-output/knots/hash.txt");
    let (hash, other) = (filterlab_testkit::read_text(&hash), "ab".repeat(32));
    let request = |items: u32, kind: &str, hash: &str, peer: u32| {
        let start = "2026-09-21T10:00:03Z [net] received getdata";
        format!("{start} ({items} invsz) peer={peer}\r\n{start} for: {kind} {hash} peer={peer}\r\n")
    };
    let fetch = |items, peer| request(items, "witness-block", hash.trim(), peer);
    let nodes_own = format!(
        "2026-09-21T10:00:00Z Bitcoin Core version v29.0.0 (release build)\n\
         2026-09-21T10:00:01Z [net] Requesting block {other} (114) peer=7\n"
    );
    let scratch = Scratch::new();
    let audit = |log: &str| {
        run("bip158 audit --format json --fetched", &[&scratch.write("debug.log", log), &blocks])
    };
    let gap = |run: Run| run.exits(2).json()["incomplete"][0]["kind"].clone();

    let log = [nodes_own.clone(), request(9, "wtx", &other, 7), fetch(1, 0)].concat();
    assert_eq!(audit(&log).exits(0).json()["fetched_blocks"], 1);
    assert_eq!(gap(audit(&fetch(16, 0))), "unread_records");
    assert_eq!(gap(audit(&(fetch(1, 0) + &fetch(1, 1)))), "in_doubt");
    audit(&nodes_own).refuses(&["debug.log", "-debug=net"]);
    audit(&log[..log.len() - 20]).refuses(&["line 6", "damaged"]);
}

#[test]
fn a_listed_block_that_the_input_lacks_is_reported() {
    let scratch = Scratch::new();
    let audit = |list: &str| {
        run("bip158 audit --builtin --format json --fetched", &[&scratch.write("fetched", list)])
    };
    let partly = audit("702861\n5\n").exits(2);
    assert_eq!(partly.json()["missing_blocks"], json!(["5"]));
    assert_eq!(partly.json()["incomplete"][0]["kind"], "missing_blocks");
    audit("5\n").refuses(&["none of the listed blocks", "5"]);
    audit("702861\n702,861\n").refuses(&["fetched", "line 2"]);
    run("bip158 audit --fetched", &[&scratch.write("fetched", "")]).refuses(&["no blocks named"]);
}
