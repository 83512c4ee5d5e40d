//! A real node's filter index and BIP157 messages.

use bitcoin::bip32::{Xpriv, Xpub};
use bitcoin::consensus::serialize;
use bitcoin::secp256k1::Secp256k1;
use bitcoin::{BlockHash, Network};
use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use crate::rig::peer::Peer;
use crate::rig::*;
use crate::support::{self, Scratch};

fn tip_of_index(node: &Knots) -> u64 {
    node.call("syncwithvalidationinterfacequeue", json!([]));
    let tip = node.call("getblockcount", json!([]));
    let index = || node.call("getindexinfo", json!([]))["basic block filter index"].take();
    wait_until(|| index()["best_block_height"] == tip);
    tip.as_u64().unwrap()
}

fn hash_at(node: &Knots, height: u64) -> Value {
    node.call("getblockhash", json!([height]))
}

/// Mines a block that pays one address of a descriptor, as the node derives it.
fn pay(node: &Knots, descriptor: &str, index: u64) -> Value {
    let checked = node.call("getdescriptorinfo", json!([descriptor]))["descriptor"].take();
    let address = node.call("deriveaddresses", json!([checked, [index, index]]))[0].take();
    node.call("generatetoaddress", json!([1, address]))[0].take()
}

fn key(n: u8) -> Xpub {
    Xpub::from_priv(&Secp256k1::new(), &Xpriv::new_master(Network::Regtest, &[n; 32]).unwrap())
}

/// Files, each beside its descriptor with `@` for the branch.
fn wallets() -> Vec<(String, String)> {
    let [a, b, c] = [1, 2, 3].map(key);
    let keys = format!("2,{a}/@/*,{b}/@/*,{c}/@/*");
    let plain = [
        format!("wpkh({a}/@/*)"),
        format!("tr({a}/@/*)"),
        format!("tr({c}/@/*,multi_a(2,{a}/@/*,{b}/@/*))"),
        format!("wsh(sortedmulti({keys}))"),
    ];
    let exported = [
        (format!("2-of-{a}-{b}-{c}-[legacy]-[keeporder]"), format!("sh(multi({keys}))")),
        (
            format!("Policy: 2 of 3\nFormat: P2WSH-P2SH\n{a}\n{b}\n{c}"),
            format!("sh(wsh(sortedmulti({keys})))"),
        ),
    ];
    plain.into_iter().map(|one| (one.replace('@', "0"), one)).chain(exported).collect()
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_scan_of_an_index_that_has_seen_reorgs_equals_scanblocks() {
    let (scratch, node, wallets) = (Scratch::new(), Knots::start(), wallets());
    // A fixed clock fixes the block hashes, and with them the chance matches.
    node.call("setmocktime", json!([1_700_000_000]));
    let pay_each = |branch: &str, index| -> Vec<Value> {
        wallets.iter().map(|(_, wallet)| pay(&node, &wallet.replace('@', branch), index)).collect()
    };
    pay_each("0", 3);
    let undone_for_a_while = pay_each("1", 0);
    tip_of_index(&node);
    node.call("invalidateblock", json!([undone_for_a_while[0]]));
    let stale = pay_each("0", 4);
    tip_of_index(&node);
    node.call("invalidateblock", json!([stale[0]]));
    node.call("reconsiderblock", json!([undone_for_a_while[0]]));
    for index in [40, 22] {
        pay_each("0", index);
    }
    let tip = tip_of_index(&node);
    let header = |height| node.call("getblockheader", json!([hash_at(&node, height), false]));
    let headers: String =
        (0..=tip).map(|height| header(height).as_str().unwrap().to_owned()).collect();
    let headers = scratch.write("headers", hex::decode(headers).unwrap());
    for ((file, descriptor), stale) in wallets.iter().zip(&stale) {
        let ranged =
            ["0", "1"].map(|branch| json!({"desc": descriptor.replace('@', branch), "range": 99}));
        let found = node.call("scanblocks", json!(["start", ranged]))["relevant_blocks"].take();
        let found = Vec::from_iter(found.as_array().unwrap());
        assert_eq!(found.len(), 4);
        let (wallet, index) = (scratch.write("wallet", file), node.data_folder());
        let words = "bip158 scan --derive 20 --wallet";
        let scan =
            support::json(words, &[&wallet, &"--filter-file", &index, &"--headers", &headers]);
        assert_eq!(column(&scan["matches"], "hash"), found, "{file}");
        assert_eq!(scan["heights"], json!({"first": 0, "last": tip, "missing": 0}));
        assert_eq!((&scan["stale_filters"], &scan["unread"]), (&json!(wallets.len()), &json!([])));

        let bare = support::json(words, &[&wallet, &"--filter-file", &index]);
        assert_eq!(bare["filters"], tip + 1 + wallets.len() as u64);
        assert_eq!(column(&bare["matches"], "hash"), [&found[..2], &[stale], &found[2..]].concat());
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn keys_that_we_sort_give_the_nodes_scripts() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    let [a, b, c] = [1, 2, 3].map(|n| format!("{}/0/*", key(n)));
    for descriptor in [
        format!("sortedmulti(2,{a},{b},{c})"),
        format!("tr({},sortedmulti_a(2,{a},{b},{c}))", key(4)),
        format!("tr({a},{{multi_a(1,{c},{b}),{{pk({c}),sortedmulti_a(2,{c},{b})}}}})"),
    ] {
        let wallet = scratch.write("wallet", &descriptor);
        let listed = support::json("bip158 addresses --derive 8 --wallet", &[&wallet]);
        let canonical = node.call("getdescriptorinfo", json!([descriptor]))["descriptor"].take();
        assert_eq!(listed["descriptors"][0], canonical);
        for index in 0..8 {
            let one = descriptor.replace('*', &index.to_string());
            let hash = node.call("generatetodescriptor", json!([1, one]))[0].take();
            let paid = node.call("getblock", json!([hash, 2]))["tx"][0]["vout"][0].take();
            assert_eq!(listed["addresses"][index]["script"], paid["scriptPubKey"]["hex"], "{one}");
        }
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn served_headers_are_checked_and_a_changed_one_is_found() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    node.call("generatetodescriptor", json!([1_010, "raw(51)"]));
    let (tip, mut peer) = (tip_of_index(&node), Peer::connect(node.p2p_address()));
    let stop =
        |height| serialize(&hash_at(&node, height).as_str().unwrap().parse::<BlockHash>().unwrap());
    let [early, late] = [(0_u32, 499), (500, tip)].map(|(first, last)| {
        peer.ask(
            "getcfheaders",
            &[&[0][..], &first.to_le_bytes(), &stop(last)].concat(),
            "cfheaders",
        )
    });
    let checkpoints = peer.ask("getcfcheckpt", &[&[0][..], &stop(tip)].concat(), "cfcheckpt");
    let lines = |late: &[u8]| format!("{}\n{}\n", hex::encode(&early), hex::encode(late));
    let (honest, checkpoints) =
        (scratch.write("honest", lines(&late)), scratch.write("checkpoints", checkpoints));
    let compare = |cfheaders, flag, other| {
        support::run("bip158 headers --format json --cfheaders", &[cfheaders, flag, other])
    };
    let checked = compare(&honest, &"--cfcheckpt", &checkpoints).exits(2).json();
    assert_eq!(checked["last_agreed"], 1_000);
    assert_eq!(checked["incomplete"][0]["heights"], json!([{"first": 1_001, "last": tip}]));
    let blocks = node.data_folder().join("blocks");
    node.call("gettxoutsetinfo", json!([]));
    assert_eq!(compare(&honest, &"--", &blocks).exits(0).json()["last_agreed"], tip);

    let mut changed = late.clone();
    changed[late.len() - 32 * (tip as usize - 777) - 1] ^= 1;
    let lying = scratch.write("lying", lines(&changed));
    assert_eq!(compare(&lying, &"--cfheaders", &honest).exits(1).json()["parting"]["height"], 777);
    assert_eq!(
        compare(&lying, &"--cfcheckpt", &checkpoints).exits(1).json()["parting"]["height"],
        1_000
    );
    let mut none = std::fs::read(&checkpoints).unwrap();
    none.truncate(33);
    let none = scratch.write("none", [none, vec![0]].concat());
    assert!(compare(&honest, &"--cfcheckpt", &none).exits(1).stdout.contains("too few"));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_resumed_recording_notices_a_reorg_under_its_tail() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    let mined = node.mine(6);
    let record = |range: &str, file| {
        let mut command = recorder(&format!("bitcoin --blocks {range}"), &node.url());
        support::Run::of(
            command.arg("--cookie-file").arg(node.cookie_file()).arg("-o").arg(scratch.path(file)),
        )
    };
    let read = |file| std::fs::read_to_string(scratch.path(file)).unwrap();
    record("0:5", "before").exits(0);
    node.call("invalidateblock", json!([mined[3]]));
    node.mine(6);
    record("6:7", "after").exits(0);
    record("0:7", "right").exits(0);
    let mixed = read("before") + &read("after");
    scratch.write("finished", &mixed);
    std::fs::write(partial_of(&scratch.path("resumed")), mixed).unwrap();
    for file in ["finished", "resumed"] {
        record("0:7", file).exits(0).says("a reorg replaced blocks after 3");
        assert_eq!(read(file), read("right"));
    }
}
