//! `bip37 match` against a node's own merkleblocks.

use std::collections::BTreeSet;

use bitcoin::consensus::encode::{deserialize_hex, serialize};
use bitcoin::{Block, BlockHash, OutPoint, Script};
use filterlab_bip37::Filter;
use filterlab_experiment::Seed;
use filterlab_testkit::nodes::Knots;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use serde_json::{Value, json};

use crate::rig::column;
use crate::rig::knots::{raw_blocks, recorded};
use crate::rig::peer::Peer;
use crate::rig::regtest_chain::{self, FIRST_BUSY, TIP};
use crate::support::{self, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn merkleblocks_equal_the_nodes_byte_for_byte() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    regtest_chain::mine(&node);
    let file = recorded(&node, FIRST_BUSY, &scratch);
    let decode = |hex: &Value| deserialize_hex(hex.as_str().unwrap()).unwrap();
    let blocks: Vec<Block> = raw_blocks(&node, FIRST_BUSY..=TIP).iter().map(decode).collect();
    let hashes: Vec<BlockHash> = blocks.iter().map(Block::block_hash).collect();
    let mut peer = Peer::connect(node.p2p_address());
    let mut flags_told_apart = BTreeSet::new();
    for mut filterload in filterloads(&blocks) {
        // None, all, pay-to-pubkey only, and two values that are masked.
        let served = [0, 1, 2, 3, 5].map(|flags| {
            *filterload.last_mut().unwrap() = flags;
            let served = peer.filtered_blocks(&filterload, &hashes);
            let words = format!("bip37 match --filter {}", hex::encode(&filterload));
            let ours = support::json(&words, &[&file]);
            let merkleblocks = served.iter().map(|block| hex::encode(&block.merkleblock));
            let merkleblocks: Vec<Value> = merkleblocks.map(Value::from).collect();
            assert_eq!(merkleblocks.len(), hashes.len());
            assert_eq!(
                column(&ours["blocks"], "merkleblock"),
                Vec::from_iter(&merkleblocks),
                "{words}"
            );
            let txids: Vec<Value> = served.iter().map(|block| json!(block.txids)).collect();
            assert_eq!(column(&ours["blocks"], "txids"), Vec::from_iter(&txids), "{words}");
            merkleblocks
        });
        let pairs = [(0, 1), (0, 2), (1, 2)].into_iter();
        flags_told_apart.extend(pairs.filter(|&(a, b)| served[a] != served[b]));
    }
    assert_eq!(flags_told_apart.len(), 3, "the filters must exercise each update rule");
}

/// Seeded filters from empty to full: noise, plus a few things that the blocks hold.
fn filterloads(blocks: &[Block]) -> Vec<Vec<u8>> {
    let (mut rng, elements) =
        (Seed::DEFAULT.derive("merkleblocks", 0).generator(), elements(blocks));
    let mut filterloads =
        vec![payload(&[], 3, 0), payload(&[0; 4], 0, 0), payload(&[0xff; 4], 50, 0)];
    for _ in 0..40 {
        let mut bits = vec![0u8; rng.random_range(1..200)];
        let noise = *[0.0, 0.0, 0.1, 0.5].choose(&mut rng).unwrap();
        for bit in (0..bits.len() * 8).filter(|_| rng.random_bool(noise)) {
            bits[bit / 8] |= 1 << (bit % 8);
        }
        let noisy = payload(&bits, rng.random_range(1..=12), rng.next_u32());
        let mut filter = Filter::from_filterload(&noisy).unwrap();
        elements.sample(&mut rng, 6).for_each(|element| filter.insert(element));
        filterloads.push(filter.to_filterload());
    }
    filterloads
}

fn payload(bits: &[u8], hashes: u32, tweak: u32) -> Vec<u8> {
    [&serialize(&bits.to_vec())[..], &hashes.to_le_bytes(), &tweak.to_le_bytes(), &[0]].concat()
}

/// What BIP37 looks at, and witness items, which it must not.
fn elements(blocks: &[Block]) -> Vec<Vec<u8>> {
    let pushes = |script: &Script| -> Vec<Vec<u8>> {
        let pushes = script
            .instructions()
            .flatten()
            .filter_map(|op| Some(op.push_bytes()?.as_bytes().into()));
        pushes.collect()
    };
    let mut elements = Vec::new();
    for transaction in blocks.iter().flat_map(|block| &block.txdata) {
        elements.push(serialize(&transaction.compute_txid()));
        elements.extend(transaction.output.iter().flat_map(|output| pushes(&output.script_pubkey)));
        for input in &transaction.input {
            elements.push(serialize::<OutPoint>(&input.previous_output));
            elements.extend(pushes(&input.script_sig).into_iter().chain(input.witness.to_vec()));
        }
    }
    elements
}
