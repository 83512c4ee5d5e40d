//! `bip158 scan` on wallets' exports, and how far along each branch it looks.

use filterlab_testkit::{read_json, repository};
use serde_json::{Value, json};

use crate::exports::{BUSY, export, files, on_blocks_of};
use crate::samples::{list, number, text};
use crate::support::{Scratch, json};

const FUNDED: [u64; 4] = [115, 116, 118, 119];

fn heights(scan: &Value) -> Vec<u64> {
    list(&scan["matches"]).iter().filter_map(|row| row["height"].as_u64()).collect()
}

fn keys_in(export: &str) -> Vec<&str> {
    export.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() == 111).collect()
}

#[test]
fn every_export_finds_its_blocks_and_its_change() {
    for name in [
        "bdk-export",
        "bip329-labels",
        "bsms-record",
        "btcpay-multisig-scheme",
        "caravan-multisig",
        "coldcard-multisig-setup",
        "descriptor-no-wildcard",
        "descriptor-receive-only",
        "electrum-multisig-wallet",
        "liana-backup",
        "slip132-key-in-descriptor",
        "specter-export-no-wildcard",
    ] {
        let scan = on_blocks_of(name, "scan --derive 30", &export(name)).exits(0).json();
        assert_eq!(heights(&scan), FUNDED, "{name}");
        let last = list(&scan["watched"]).iter().map(|range| &range["last_matched"]);
        assert!(last.eq([7, 1].iter()), "{name}");
        assert_eq!(scan["watched"][0]["first"], scan["matches"][0]["scripts"][0], "{name}");
    }
    let name = "descriptor-receive-only";
    let exact = on_blocks_of(name, "scan --derive 30 --exact", &export(name)).exits(0).json();
    assert_eq!(heights(&exact), [115, 116, 119]);
}

#[test]
fn lists_and_accounts_of_several_types_find_their_blocks() {
    for (name, blocks) in [
        ("lnd-accounts-list", &FUNDED[..]),
        ("lnd-hybrid-account", &FUNDED),
        ("cln-dev-listaddrs", &[115, 118]),
        ("electrum-2-watch-only", &[115, 119]),
    ] {
        let scan = on_blocks_of(name, "scan --derive 30", &export(name)).exits(0).json();
        assert_eq!(heights(&scan), blocks, "{name}");
    }
    // The hybrid account's key alone does not say where its change goes.
    let (name, hybrid) = ("lnd-hybrid-account", export("lnd-hybrid-account"));
    let scan = on_blocks_of(name, "scan --derive 30", keys_in(&hybrid)[0]).exits(0).json();
    assert_eq!(heights(&scan), FUNDED);
}

#[test]
fn a_part_of_the_wallet_that_is_not_watched_makes_the_run_incomplete() {
    let name = "branch-key-without-change";
    let scan = on_blocks_of(name, "scan --derive 30", &export(name)).exits(2).json();
    assert_eq!(heights(&scan), [115, 116, 119]);
    assert_eq!(scan["incomplete"][0]["kind"], "unwatched");

    let name = "silent-payment-account";
    let said = on_blocks_of(name, "scan", &export(name)).refuses(&["silent-payment"]).stderr;
    assert!(!said.contains("tspscan1"));
    let mut public = read_json(&files(name)[1]);
    public["bip352"]["spscan"].take();
    for words in ["scan --derive 30", "restore --derive 30"] {
        let result = on_blocks_of(name, words, &public.to_string()).exits(2).json();
        assert!(text(&result["incomplete"][0]["what"]).contains("silent-payment"), "{words}");
    }
}

#[test]
fn a_filter_and_a_list_of_addresses_hold_the_scripts_that_a_scan_begins_with() {
    let receiving = export("descriptor-receive-only");
    let used = json!({"descriptors": [{"desc": receiving.trim(), "range": [0, 99]}]}).to_string();
    let scratch = Scratch::new();
    // Both branches, each to a gap of 20 beyond what the file states.
    for (wallet, flags, scripts) in [
        (&receiving, "--derive 30", 60),
        (&used, "--derive 30", 238),
        (&used, "--derive 30 --exact", 30),
    ] {
        let scan = on_blocks_of("descriptor-receive-only", &format!("scan {flags}"), wallet);
        let wallet = scratch.write("wallet", wallet);
        let listed = json(&format!("bip158 addresses {flags} --wallet"), &[&wallet]);
        let built = json(&format!("bip37 build {flags} --wallet"), &[&wallet]);
        assert_eq!(scan.exits(0).json()["wallet_scripts"], scripts, "{flags}");
        assert_eq!(
            (list(&listed["addresses"]).len(), &built["inserted"]),
            (scripts, &json!(scripts))
        );
    }
}

#[test]
fn a_setting_of_wasabis_is_no_quorum() {
    let words = "bip158 addresses --derive 1 --exact --network regtest --wallet";
    let listed = json(words, &[&repository("tests/bitcoin/exports/wasabi-hardware.json")]);
    assert_eq!(list(&listed["addresses"]).len(), 2);
    assert_eq!(listed["addresses"][0]["address"], "bcrt1qzgtjacdqkhxa69ayp8t45yw5qyw2u4v5ed0m2s");
}

#[test]
fn cosigners_are_read_with_their_policy_and_refused_without() {
    let (name, caravan) = ("caravan-multisig", export("caravan-multisig"));
    let [a, b, c] = keys_in(&caravan)[..] else { panic!("three keys") };
    let scan = |wallet: &str| on_blocks_of(name, "scan --derive 30", wallet);
    let label = |key| format!("{}\n", json!({"type": "xpub", "ref": key}));
    let origin = "wsh(sortedmulti(2,[00000001/48h],[00000002/48h],[00000003/48h]))";
    let descriptor = format!("wsh(sortedmulti(2,{a}/**,{b}/**,{c}/**))");
    for wallet in [
        descriptor.replace("/**", "/*"),
        format!("policy: 2/3\n01020304: {c}\n[05060708/48h]{b}\n05060708: {a}"),
        json!({"keys": [{"xpub": a}, {"xpub": b}, {"xpub": c}], "descriptor": descriptor})
            .to_string(),
        [a, b, c].map(label).concat()
            + &json!({"type": "tx", "ref": "00", "origin": origin}).to_string(),
    ] {
        assert_eq!(heights(&scan(&wallet).exits(0).json()), FUNDED, "{wallet}");
    }
    for wallet in [
        format!("{a}\n{b}\n{c}"),
        a.into(),
        json!({"threshold": 2, "signers": [{"xpub": a}, {"xpub": b}]}).to_string(),
        format!("Policy: 2 of 3\nFormat: P2WSH\n01020304: {a}\n05060708: {b}"),
        format!("BSMS 1.0\n00\n[01020304/48'/1'/0'/2']{a}\nSigner 1\nAAAA"),
        format!("2-of-{a}-{b}-{c}-[taproot]"),
        caravan.replace("P2WSH", "P2TR"),
        [a, b, c].map(label).concat(),
    ] {
        scan(&wallet).refuses(&["multisig", "descriptor"]);
    }
    let altered = export("bsms-record").replace("multi(2,", "multi(3,");
    scan(&altered).refuses(&["first address"]);
    scan(&format!("tr(musig({a},{b},{c})/0/*)")).refuses(&["musig"]);
}

#[test]
fn a_range_grows_with_its_matches_and_says_where_it_ended() {
    let scan =
        |flags: &str| on_blocks_of(BUSY, &format!("scan {flags}"), &export(BUSY)).exits(0).json();
    for start in ["", "--derive 1"] {
        let followed = scan(start);
        let (range, rows) = (&followed["watched"][0], list(&followed["matches"]));
        assert_eq!(
            rows.iter().map(|row| list(&row["scripts"]).len()).sum::<usize>(),
            1_200 / 15 + 1
        );
        assert_eq!((&range["last_matched"], text(&range["ended"])), (&json!(1_200), "gap"));
        assert!(number(&range["last_index"]) >= 1_220.0);
    }
    let fixed = scan("--gap-limit 0");
    assert_eq!(
        (heights(&fixed), text(&fixed["watched"][0]["ended"])),
        (vec![114, 115, 116, 117], "fixed")
    );

    // The last block alone pays from index 1,110 on, and only the file can tell that.
    let listed = json!({"descriptors": [{"desc": export(BUSY).trim(), "next_index": 1_201}]});
    let late = on_blocks_of(BUSY, "scan --blocks 119", &listed.to_string()).exits(0).json();
    assert_eq!(heights(&late), [119]);
    for (key, value) in [
        ("indexer", json!({"last_revealed": {"id": 1_200}})),
        ("gap_limit", json!(1_200)),
        ("stop_gap", json!(1_200.0)),
        ("receive_index", json!(1_201)),
        ("externalKeyCount", json!("1201")),
        ("keys", json!([{"FullKeyPath": "84'/1'/0'/0/1200"}])),
        ("receiving", json!(vec![""; 1_200])),
    ] {
        let stated = json!({"descriptor": export(BUSY).trim(), key: value}).to_string();
        let late = on_blocks_of(BUSY, "scan --blocks 119", &stated).exits(0).json();
        assert_eq!(heights(&late), [119], "{key}");
    }
}
