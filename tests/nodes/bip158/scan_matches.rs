//! The blocks that `bip158 scan` matches, against a node's `scanblocks`.

use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use crate::rig::column;
use crate::rig::knots::{hash_at, key, recorded, tip_of_index, wait_for_filters};
use crate::rig::regtest_chain;
use crate::support::{self, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_scan_equals_scanblocks() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    let payees = regtest_chain::mine(&node);
    let file = recorded(&node, 0, &scratch);
    wait_for_filters(&node);
    let each = payees.iter().map(|payee| vec![&*payee.descriptor]);
    for wallet in each.chain([payees.iter().map(|payee| &*payee.descriptor).collect()]) {
        let served = node.call("scanblocks", json!(["start", wallet]))["relevant_blocks"].take();
        let served: Vec<&Value> = served.as_array().unwrap().iter().collect();
        assert!(served.len() >= 2, "{wallet:?} is paid and then spends");
        let list = scratch.write("wallet.txt", wallet.join("\n"));
        let scan = support::json("bip158 scan", &[&"--wallet", &list, &file]);
        assert_eq!(column(&scan["matches"], "hash"), served, "{wallet:?}");
    }
}

/// Mines a block that pays one address of a descriptor, as the node derives it.
fn pay(node: &Knots, descriptor: &str, index: u64) -> Value {
    let checked = node.call("getdescriptorinfo", json!([descriptor]))["descriptor"].take();
    let address = node.call("deriveaddresses", json!([checked, [index, index]]))[0].take();
    node.call("generatetoaddress", json!([1, address]))[0].take()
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
