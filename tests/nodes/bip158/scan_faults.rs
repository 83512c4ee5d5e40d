//! Scans at a node that lacks something, changes its chain or serves what is wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bitcoin::bip158::BlockFilter;
use bitcoin::block::Header;
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use bitcoin::{Block, FilterHeader, ScriptBuf};
use filterlab_testkit::nodes::Reply;
use serde_json::{Value, json};

use crate::rig::watched_wallet::{SINGLE_KEY, STRANGER, WatchedWallet};
use crate::rig::*;
use crate::support::Run;

const NARROW: &str = "--derive 25 --gap-limit 20 --retries 0";

/// Blocks 1 and 3 pay it, and 4 is the tip.
fn paid_twice(flags: &[&str]) -> WatchedWallet {
    let wallet = WatchedWallet::start(SINGLE_KEY, 9, flags);
    for index in [0, 1] {
        wallet.mine(1, &wallet.address(index));
        wallet.mine(1, STRANGER);
    }
    wallet
}

fn scan_through(wallet: &WatchedWallet, node: Node, words: &str) -> Run {
    let server = faithful(node);
    wallet.scan(&format!("{NARROW} --rpc-url {} {words}", server.url()))
}

/// Asserts an incomplete run without a balance, whose one gap is of this kind and at these heights.
#[track_caller]
fn lacks(run: Run, kind: &str, [first, last]: [u64; 2]) {
    let result = run.exits(2).json();
    assert_eq!([&result["balance_sats"], &result["immature_sats"]], [&Value::Null; 2]);
    assert_eq!(result["incomplete"][0]["kind"], kind, "{}", result["incomplete"]);
    assert_eq!(result["incomplete"][0]["heights"], json!([{"first": first, "last": last}]));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_node_without_a_whole_index_or_chain_is_named() {
    let wallet = paid_twice(&["-noblockfilterindex", "-peerblockfilters=0"]);
    wallet.scan_at_node(NARROW).refuses(&["-blockfilterindex=1"]);

    let wallet = paid_twice(&[]);
    // Bitcoin Core's words, in `src/rpc/blockchain.cpp`.
    let building = "Filter not found. Block filters are still in the process of being indexed.";
    let node = failing(wallet.calls(), "getblockfilter", -1, building);
    scan_through(&wallet, node, "").refuses(&["still building its index"]);

    let ahead = wallet.mine(1, &wallet.address(2));
    let mut header: Header = deserialize_hex(
        wallet.node.call("getblockheader", json!([ahead, false])).as_str().unwrap(),
    )
    .unwrap();
    (header.prev_blockhash, header.time) = (header.block_hash(), header.time + 1);
    while !header.target().is_met_by(header.block_hash()) {
        header.nonce += 1;
    }
    wallet.node.call("submitheader", json!([serialize_hex(&header)]));
    for heights in ["0:", "0:5"] {
        let run = wallet.scan_at_node(&format!("{NARROW} --blocks {heights}"));
        lacks(run.says("still syncing"), "missing_blocks", [6, 6]);
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_pruned_block_of_the_wallets_leaves_no_balance() {
    let wallet = paid_twice(&["-prune=1", "-fastprune"]);
    wallet.mine(600, STRANGER);
    wallet.mine(1, &wallet.address(2));
    assert!(wallet.node.call("pruneblockchain", json!([300])).as_u64() > Some(3));
    let run = wallet.scan_at_node(NARROW).exits(2).says("has pruned 2 blocks (1, 3)");
    assert_eq!(run.json()["no_balance"], "blocks_absent");
    let accepted = wallet.scan_at_node(&format!("{NARROW} --allow-incomplete")).exits(0).json();
    assert_eq!(accepted["balance_sats"], Value::Null);
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_reorg_at_any_stage_of_a_scan_leaves_no_balance() {
    for (method, new_blocks) in [("getblockheader", 3), ("getblock", 3), ("getblock", 1)] {
        let wallet = Arc::new(paid_twice(&[]));
        let miner = wallet.clone();
        let server = flaky(wallet.calls(), method, 1, move |reply| {
            let undone = miner.node.call("getblockhash", json!([3]));
            miner.node.call("invalidateblock", json!([undone]));
            miner.mine(new_blocks, &miner.address(5));
            Reply::Json(reply)
        });
        let words = format!("{NARROW} --rpc-url {}", server.url());
        lacks(wallet.scan(&words).says("A reorg during the scan"), "in_doubt", [3, 4]);
        wallet.agrees_with(wallet.scan(&words));
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_reorg_before_the_headers_are_fetched_leaves_no_balance() {
    let wallet = Arc::new(paid_twice(&[]));
    let miner = wallet.clone();
    let server = flaky(wallet.calls(), "getblockfilter", 1, move |reply| {
        let undone = miner.node.call("getblockhash", json!([3]));
        miner.node.call("invalidateblock", json!([undone]));
        miner.mine(3, &miner.address(5));
        Reply::Json(reply)
    });
    let scan = wallet.scan(&format!("{NARROW} --rpc-url {}", server.url()));
    assert!(scan.says("A reorg during the scan").exits(2).json()["balance_sats"].is_null());
}

/// Other things that a node could send in place of `result`, given the results of the same method.
fn spoilings(result: &Value, others: &[Value]) -> Vec<Value> {
    let flipped = |text: &str| {
        let (head, tail) = text.split_at(text.len() / 2);
        json!(format!("{head}{}{}", if tail.starts_with('0') { 1 } else { 0 }, &tail[1..]))
    };
    let mut all = vec![Value::Null];
    all.extend(others.iter().rev().find(|other| *other != result).cloned());
    all.extend(result.as_str().map(flipped));
    if let Some(filter) = result["filter"].as_str() {
        let with = |filter| json!({"filter": filter, "header": result["header"]});
        all.extend([flipped(filter), json!("00")].map(with));
    }
    all
}

/// What `tests/incomplete/removals.rs` does to files.
#[test]
#[ignore = "needs scripts/install-nodes"]
fn no_spoiled_reply_gives_another_balance() {
    let wallet = paid_twice(&[]);
    let (server, real) = (faithful(wallet.calls()), wallet.calls());
    let words = |url| format!("{NARROW} --concurrency 1 --threads 1 --rpc-url {url}");
    let good = wallet.agrees_with(wallet.scan(&words(server.url())));
    let calls = Vec::from_iter(server.requests().iter().flat_map(|one| one.calls().to_vec()));
    let result = |call: &Value| real(call["method"].as_str().unwrap(), &call["params"]).unwrap();
    let mut shown_wrong = 0;
    for (number, call) in calls.iter().enumerate() {
        let alike = calls.iter().filter(|other| other["method"] == call["method"]);
        for spoiled in spoilings(&result(call), &Vec::from_iter(alike.map(result))) {
            let (trial, real, seen) =
                (format!("{call}: {spoiled}"), real.clone(), AtomicUsize::new(0));
            let server =
                faithful(Arc::new(move |method, params| match seen.fetch_add(1, SeqCst) {
                    at if at == number => Ok(spoiled.clone()),
                    _ => real(method, params),
                }));
            let run = wallet.scan(&words(server.url()));
            match run.code {
                Some(0) => {
                    assert_eq!(run.json()["immature_coins"], good["immature_coins"], "{trial}")
                }
                Some(1 | 2) if run.stdout.is_empty() => assert_ne!(run.stderr, "", "{trial}"),
                Some(1 | 2) => assert_eq!(run.json()["balance_sats"], Value::Null, "{trial}"),
                _ => panic!("{trial}: {run:?}"),
            }
            shown_wrong += u32::from(run.code == Some(1));
        }
    }
    assert!(shown_wrong > 0);
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_block_that_is_not_the_chains_fails_the_scan() {
    let wallet = paid_twice(&[]);
    let other =
        wallet.node.call("getblock", json!([wallet.node.call("getblockhash", json!([2])), 0]));
    let swapped = edited(wallet.calls(), "getblock", move |block| *block = other.clone());
    scan_through(&wallet, swapped, "")
        .exits(1)
        .says("wrong block 1: its header is not the chain's");
    // 50 bitcoins become 50 and a satoshi.
    let richer = edited(wallet.calls(), "getblock", |block| {
        *block = block.as_str().unwrap().replace("00f2052a01", "01f2052a01").into();
    });
    assert_eq!(scan_through(&wallet, richer, "").exits(1).says("merkle root").stdout, "");
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn the_node_makes_up_for_whatever_a_filter_file_lacks_or_has_wrong() {
    let wallet = paid_twice(&[]);
    let index = wallet.node.data_folder().join("indexes/blockfilter/basic/fltr00000.dat");
    let index = std::fs::read(index).unwrap();
    // Each record is a hash, a length and a filter of one script.
    let record = 32 + 1 + 4;
    let mut hiding = index.clone();
    hiding[3 * record + 35] ^= 1;
    for (content, note) in
        [(&hiding[..], "differs from the node's"), (&index[..record + 9], "torn")]
    {
        wallet.scratch.write("fltr00000.dat", content);
        let run = wallet.scan_at_node(&format!("{NARROW} --filter-file fltr00000.dat"));
        wallet.agrees_with(run.says(note));
    }
    let server = faithful(wallet.calls());
    wallet.agrees_with(
        wallet.scan(&format!("{NARROW} --rpc-url {} --filter-file NODE", server.url())),
    );
    let asked = requests_for(&server, "getblockfilter");
    assert!(asked.iter().all(|request| request.calls().len() == 1), "{asked:?}");
}

/// The node with another filter for one block, and filter headers that fit it.
fn with_forged_filter(wallet: &WatchedWallet, block: &Value, forged: &[u8]) -> Node {
    let mut header: FilterHeader = "00".repeat(32).parse().unwrap();
    let mut replies = Vec::new();
    for height in 0..=wallet.node.call("getblockcount", json!([])).as_u64().unwrap() {
        let hash = wallet.node.call("getblockhash", json!([height]));
        let own = wallet.node.call("getblockfilter", json!([hash]))["filter"].take();
        let own = hex::decode(own.as_str().unwrap()).unwrap();
        let filter = if hash == *block { forged } else { &own };
        header = BlockFilter::new(filter).filter_header(&header);
        replies.push((hash, json!({"filter": hex::encode(filter), "header": header})));
    }
    let real = wallet.calls();
    Arc::new(move |method, params| match replies.iter().find(|(hash, _)| *hash == params[0]) {
        Some((_, reply)) if method == "getblockfilter" => Ok(reply.clone()),
        _ => real(method, params),
    })
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_filter_that_hides_a_payment_or_a_spend_fails_the_scan_though_its_header_fits() {
    let wallet = paid_twice(&[]);
    let paying = wallet.node.call("getblockhash", json!([3]));
    wallet.mine(97, STRANGER);
    let spending = wallet.pay(&[STRANGER.into()]);
    let block = wallet.node.call("getblock", json!([spending, 0]));
    let block: Block = deserialize_hex(block.as_str().unwrap()).unwrap();
    let outputs_only = BlockFilter::new_script_filter(&block, |_| Ok(ScriptBuf::new())).unwrap();
    // An empty filter is suspect in itself, and any other where the user's file differs. The last
    // matches for the change, and lacks the script that is spent.
    for (block, filter, words) in [
        (&paying, &[0][..], ""),
        (&paying, &[1, 0, 0, 0], "--filter-file NODE"),
        (&spending, &outputs_only.content, ""),
    ] {
        let node = with_forged_filter(&wallet, block, filter);
        let result = scan_through(&wallet, node, words).exits(1).json();
        assert_eq!(result["no_balance"], "wrong_filter");
        assert_eq!(column(&result["missed"], "hash"), [block]);
    }
}
