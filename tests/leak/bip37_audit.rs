//! `bip37 audit`, and the user's own wallet in `leak`.

use bitcoin::hashes::{Hash, hash160, sha256};
use bitcoin::{Address, Block, Network, PubkeyHash};
use filterlab_bip37::Profile;
use filterlab_testkit::{read_json_lines, repository};
use serde_json::Value;

use crate::planted::Builder;
use crate::support::{Scratch, json};
use crate::{each, named, number};

/// Keys that scriptSigs of the first built-in block reveal.
fn keys_on_chain() -> Vec<Vec<u8>> {
    let line = &read_json_lines(&repository("fixtures/bitcoin-mainnet.jsonl.zst"))[0];
    let block: Block =
        bitcoin::consensus::encode::deserialize_hex(line["block"].as_str().expect("hex"))
            .expect("a block");
    let scripts =
        block.txdata[1..].iter().map(|transaction| transaction.input[0].script_sig.as_bytes());
    let compressed = scripts
        .filter_map(|script| script.last_chunk::<34>())
        .filter(|push| matches!(push, [33, 2 | 3, ..]));
    let distinct: std::collections::BTreeSet<_> =
        compressed.map(|push| push[1..].to_vec()).collect();
    distinct.into_iter().take(12).collect()
}

fn off_chain_keys(wallet: u32, count: u32) -> Vec<Vec<u8>> {
    let key = |index: u32| {
        [&[2], &sha256::Hash::hash(&[wallet, index].map(u32::to_le_bytes).concat())[..]].concat()
    };
    (0..count).map(key).collect()
}

fn address(key: &[u8]) -> String {
    Address::p2pkh(PubkeyHash::hash(key), Network::Bitcoin).to_string()
}

fn filter(profile: Profile, keys: &[Vec<u8>], tweak: u32) -> String {
    let mut elements: Vec<_> =
        keys.iter().map(|key| hash160::Hash::hash(key)[..].to_vec()).collect();
    elements.extend(keys.iter().filter(|_| profile.inserts_keys()).cloned());
    format!(
        "--filter {}",
        hex::encode(profile.filter(&elements, tweak).expect("a size").to_filterload())
    )
}

fn likely(audit: &Value) -> Vec<String> {
    let likely =
        each(&audit["recovered"]).iter().filter(|found| number(&found["probability"]) >= 0.5);
    let mut addresses: Vec<String> =
        likely.map(|found| found["address"].as_str().expect("an address").into()).collect();
    addresses.sort();
    addresses
}

fn addresses(keys: &[Vec<u8>]) -> Vec<String> {
    let mut addresses: Vec<_> = keys.iter().map(|key| address(key)).collect();
    addresses.sort();
    addresses
}

#[test]
fn spent_addresses_are_recovered_and_scored() {
    let own = keys_on_chain();
    let filter = filter(Profile::BITCOINJ_0_12, &[own.clone(), off_chain_keys(0, 271)].concat(), 5);
    let scratch = Scratch::new();
    let wallet = scratch.write("wallet.txt", addresses(&own).join("\n"));
    let audit = json(&format!("bip37 audit --builtin {filter} --wallet"), &[&wallet]);
    assert_eq!(likely(&audit), addresses(&own));
    assert_eq!(audit["verdict"], "exposed_once_spent");
    assert_eq!(
        (&audit["score"]["precision"]["rate"], &audit["score"]["recall"]["rate"]),
        (&1.0.into(), &1.0.into())
    );
    let found = named(&audit["recovered"], "address", &address(&own[0]));
    assert_eq!(found["element"], hex::encode(hash160::Hash::hash(&own[0])));

    let leak = json("leak bip37 --trials 2 --universe 1M --wallet", &[&wallet]);
    assert_eq!((&leak["wallet"]["spent"], likely(&leak)), (&12.into(), addresses(&own)));
}

#[test]
fn two_filters_give_away_what_one_hides() {
    let (own, profile) = (keys_on_chain(), Profile::BREADWALLET.with_target_fp(0.03));
    let keys = [own.clone(), off_chain_keys(0, 215)].concat();
    let [first, second, third] = [1, 2, 3].map(|tweak| filter(profile, &keys, tweak));
    let alone = json(&format!("bip37 audit --builtin {first}"), &[]);
    assert!(likely(&alone).is_empty() && number(&alone["match_count"]) > 200.0);
    let together = json(&format!("bip37 audit --builtin {first} {second} {third}"), &[]);
    let named = likely(&together);
    assert!(
        addresses(&own).iter().all(|address| named.contains(address))
            && named.len() <= own.len() + 2
    );
    assert_eq!(together["links"][0]["same_wallet"], true);
}

#[test]
fn another_wallets_filter_is_not_linked_and_hides_nothing() {
    let own = keys_on_chain();
    let [first, second] = [(&own[..6], 1), (&own[6..], 2)]
        .map(|(keys, tweak)| filter(Profile::BITCOINJ_0_11, keys, tweak));
    let audit = json(&format!("bip37 audit --builtin {first} {second}"), &[]);
    assert_eq!(audit["links"][0]["same_wallet"], false);
    assert_eq!(likely(&audit), addresses(&own));
}

#[test]
fn keys_that_are_not_on_chain_get_no_high_probability_and_are_not_called_safe() {
    let mut matches = 0.0;
    for (wallet, &profile) in (0..).zip(Profile::KNOWN) {
        for profile in [profile, profile.with_target_fp(0.002)] {
            let filter =
                filter(profile, &off_chain_keys(wallet, profile.unused_keys() + 20), wallet);
            let audit = json(&format!("bip37 audit --builtin {filter}"), &[]);
            assert!(
                each(&audit["recovered"]).iter().all(|found| number(&found["probability"]) < 0.9),
                "{audit}"
            );
            assert!(
                audit["verdict"] != "covered" || number(&audit["expected_false_scan"]) > 20.0,
                "{audit}"
            );
            matches += number(&audit["match_count"]);
        }
    }
    assert!(matches > 30.0);
}

#[test]
fn a_list_adds_candidates_and_its_repeats_count_once() {
    let keys = off_chain_keys(9, 5);
    let scratch = Scratch::new();
    let list =
        scratch.write("list.txt", [addresses(&keys), addresses(&keys)].concat().join("\r\n"));
    let audit = json(
        &format!("bip37 audit --builtin {} --candidates", filter(Profile::BITCOINJ_0_11, &keys, 0)),
        &[&list],
    );
    assert_eq!((likely(&audit), &audit["match_count"]), (addresses(&keys), &5.into()));
    assert_eq!(audit["verdict"], "exposed");

    let recall = |flag| {
        let leak = json(&format!("leak bip37 --trials 1 --universe 1 {flag} --wallet"), &[&list]);
        named(&leak["attacks"], "attack", "scan")["recall"].clone()
    };
    assert_eq!((recall(""), &recall("--assume-paid")["hits"]), (Value::Null, &5.into()));
}

#[test]
fn a_fresh_bitcoinj_wallet_is_exposed_at_the_size_of_nicks_universe() {
    for tweak in 0..4 {
        let filter = filter(Profile::BITCOINJ_0_12, &off_chain_keys(0, 271), tweak);
        let command =
            format!("bip37 audit {filter} --universe 56M --revealed-share 100% --format csv");
        let csv = crate::support::run(&command, &[&"tests/node-output/knots/getblock-3.json"])
            .exits(0)
            .stdout;
        assert!(csv.lines().nth(1).unwrap().starts_with("exposed_once_spent,"), "{csv}");
    }
}

#[test]
fn outpoints_and_co_spends_confirm_a_filter_without_keys() {
    let line = &read_json_lines(&repository("fixtures/bitcoin-mainnet.jsonl.zst"))[0];
    let block: Block =
        bitcoin::consensus::encode::deserialize_hex(line["block"].as_str().unwrap()).unwrap();
    let key = |input: &bitcoin::TxIn| {
        let push = input
            .script_sig
            .as_bytes()
            .last_chunk::<34>()
            .filter(|push| matches!(push, [33, 2 | 3, ..]));
        push.map(|push| push[1..].to_vec())
    };
    let keys = |spend: &bitcoin::Transaction| {
        spend.input.iter().map(key).collect::<Option<std::collections::BTreeSet<_>>>()
    };
    let spend = |count| {
        block.txdata[1..]
            .iter()
            .find(|one| keys(one).is_some_and(|keys| keys.len() == count))
            .unwrap()
    };
    let (alone, together) = (spend(1), spend(2));
    let own: Vec<_> =
        [alone, together].into_iter().flat_map(|spend| keys(spend).unwrap()).collect();
    let hashes = own
        .iter()
        .cloned()
        .chain(off_chain_keys(0, 300))
        .map(|key| hash160::Hash::hash(&key)[..].to_vec());
    let elements: Vec<_> =
        hashes.chain([bitcoin::consensus::serialize(&alone.input[0].previous_output)]).collect();
    let filter = Profile::BREADWALLET.with_target_fp(1e-3).filter(&elements, 9).unwrap();

    let audit = json(
        &format!("bip37 audit --builtin --filter {}", hex::encode(filter.to_filterload())),
        &[],
    );
    let confirmed =
        |key: &Vec<u8>| &named(&audit["recovered"], "address", &address(key))["confirmed_by"];
    assert_eq!(Vec::from_iter(own.iter().map(confirmed)), ["outpoint", "co_spend", "co_spend"]);
    assert_eq!(audit["outpoints_found"], 1);
    let all = each(&audit["recovered"]);
    assert!(
        all.len() > 3 && all.iter().filter(|row| !row["confirmed_by"].is_null()).count() == 3,
        "{audit}"
    );
    assert_eq!(likely(&audit), addresses(&own));
}

#[test]
fn outpoints_are_not_counted_as_addresses() {
    let mut chain = Builder::new();
    let own = [(); 5].map(|()| chain.fresh());
    let mut elements = Vec::from_iter(own.iter().map(|script| script.as_bytes()[2..].to_vec()));
    for coin in chain.old_coins(12) {
        let coins = chain.pay(vec![coin], own.clone());
        elements.extend(coins.map(|coin| bitcoin::consensus::serialize(&coin.outpoint)));
        chain.end_block();
    }
    let (chain, filter) = (chain.finish(), Profile::BCOIN.filter(&elements, 3).unwrap());
    let filter = chain.scratch.write("filter", filter.to_filterload());
    let audit = json("bip37 audit --filter-file", &[&filter, &chain.blocks]);
    assert_eq!(audit["outpoints_found"], 60);
    assert!((number(&audit["estimated_elements"]) - 65.0).abs() < 1.0, "{audit}");
    assert!((number(&audit["estimated_addresses"]) - 5.0).abs() < 1.0, "{audit}");
}
