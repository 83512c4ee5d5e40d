//! Mistakes in one filter, the difference between two, and BIP37's messages.

use bitcoin::bip158::BitStreamWriter;
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use bitcoin::hashes::{Hash, siphash24};
use bitcoin::{Block, ScriptBuf};
use serde_json::{Value, json};

use crate::made;
use crate::samples::{knots, knots_text, list, served, text};
use crate::support::{Scratch, json, run};

const M: u64 = 784_931;

/// BIP158's steps, each open to a mistake: the hash of every output script, repeats included.
fn hashes(block: &Block) -> Vec<u64> {
    let key = u128::from_le_bytes(std::array::from_fn(|at| block.block_hash().as_byte_array()[at]));
    let outputs = block.txdata.iter().flat_map(|tx| &tx.output);
    let hash = |script: &[u8]| {
        siphash24::Hash::hash_to_u64_with_keys(key as u64, (key >> 64) as u64, script)
    };
    outputs.map(|output| hash(output.script_pubkey.as_bytes())).collect()
}

fn distinct(mut values: Vec<u64>) -> Vec<u64> {
    values.sort_unstable();
    values.dedup();
    values
}

fn values(hashes: &[u64]) -> Vec<u64> {
    let range = u128::from(hashes.len() as u64 * M);
    hashes.iter().map(|&hash| ((u128::from(hash) * range) >> 64) as u64).collect()
}

fn encoded(count: &[u8], mut values: Vec<u64>) -> String {
    values.sort_unstable();
    let mut bytes = count.to_vec();
    let mut bits = BitStreamWriter::new(&mut bytes);
    for (before, value) in [0].iter().chain(&values).zip(&values) {
        let gap = value - before;
        (0..gap >> 19).for_each(|_| drop(bits.write(1, 1)));
        bits.write(gap & ((1 << 19) - 1), 20).expect("memory");
    }
    bits.flush().expect("memory");
    hex::encode(bytes)
}

#[test]
fn mistakes_in_counting_and_coding_are_named() {
    // The first block of its kind in which two distinct scripts collide.
    let candidate = |salt: u32| {
        let scripts: Vec<_> =
            (0..999).chain([0]).map(|at| made::script(salt * 1_000 + at)).collect();
        made::block(ScriptBuf::new(), &scripts)
    };
    let collides = |block: &Block| distinct(values(&distinct(hashes(block)))).len() == 999;
    let block = (0..).map(candidate).find(collides).unwrap();
    let (scratch, spent) = (Scratch::new(), block.txdata[1].output[0].script_pubkey.clone());
    let input = scratch.write("block", made::line(&block, Some(&spent)));
    let (all, right) = (hashes(&block), values(&distinct(hashes(&block))));
    assert_eq!(encoded(&[0xfd, 0xe8, 3], right.clone()), hex::encode(made::filter(&block, &spent)));
    let with_spent = values(&[&all[..], &all[1..2]].concat());
    let reduced = distinct(all).iter().map(|hash| hash % (1_000 * M)).collect();
    for (filter, cause) in [
        (encoded(&[0xfd, 0xea, 3], with_spent), "duplicates_kept"),
        (encoded(&[0xfd, 0xe7, 3], distinct(right.clone())), "collisions_dropped"),
        (encoded(&[0xfd, 0xe8, 3], distinct(right.clone())), "collisions_dropped"),
        (encoded(&[0xfd, 0xe8, 3], reduced), "modulo_for_product"),
        (encoded(&1_000_u64.to_be_bytes(), right.clone()), "count_in_eight_bytes"),
        (encoded(&1_000_u32.to_le_bytes(), right.clone()), "count_in_four_bytes"),
        (encoded(&[0xfd, 3, 0xe8], right.clone()), "count_in_other_varint"),
        (encoded(&[0xe8], right.clone()), "count_in_one_byte"),
        (encoded(&[0xe8, 7], right), "count_in_other_varint"),
    ] {
        let result =
            run("bip158 verify --format json --filter", &[&filter, &input]).exits(1).json();
        assert_eq!(result["blocks"][0]["causes"], json!([cause]));
    }
}

#[test]
fn a_difference_names_the_missing_script_and_the_extra_values() {
    let (scratch, scripts) = (Scratch::new(), Vec::from_iter((0..50).map(made::script)));
    let block = made::block(ScriptBuf::new(), &scripts);
    let input = scratch.write("block", made::line(&block, Some(&scripts[0])));
    let (right, mut altered) = (values(&hashes(&block)), hashes(&block));
    altered[8] = u64::MAX / 3;
    altered.push(u64::MAX / 2);
    let altered = values(&altered);
    let (first, second) = (encoded(&[51], right.clone()), encoded(&[52], altered.clone()));

    let decoded = json("bip158 decode --filter", &[&first]);
    let listed = list(&decoded["entries"]).iter().filter_map(|entry| entry["values"][0].as_u64());
    assert_eq!(listed.collect::<Vec<_>>(), distinct(right.clone()));

    let words = format!("bip158 decode --format json --filter {first} --filter {second}");
    let expected = [json!([right[8], null]), json!([null, altered[8]]), json!([null, altered[51]])];
    let (with, without) =
        (run(&words, &[&input]).exits(1).json(), run(&words, &[]).exits(1).json());
    for entries in [list(&with["entries"]), list(&without["entries"])] {
        assert_eq!(entries.len(), 3);
        assert!(
            expected.iter().all(|values| entries.iter().any(|entry| entry["values"] == *values))
        );
    }
    assert_eq!(text(&with["entries"][0]["script"]["script"]), scripts[7].to_hex_string());
}

#[test]
fn a_nodes_cfheaders_agrees_with_its_block_and_its_filter() {
    let (scratch, block) = (Scratch::new(), knots("getblock-3.json"));
    let words =
        "bip158 headers --format json --cfheaders tests/node-output/knots/p2p-cfheaders.hex";
    assert_eq!(run(words, &[&block]).exits(0).json()["sources"][0]["last_agreed"], 113);
    let listed = scratch.write("list", format!("113 {}", served("header")));
    assert_eq!(run(words, &[&"--list", &listed]).exits(0).json()["last_agreed"], 113);
    let elsewhere = scratch.write("elsewhere", format!("5000 {}", "ab".repeat(32)));
    let partly = run(words, &[&block, &"--list", &elsewhere]).exits(2).json();
    assert!(
        partly["verdict"] == "unchecked" && text(&partly["unconfirmed"][0]).ends_with("elsewhere")
    );
    run(words, &[&"--stop-height=113", &"--cfheaders", &knots("p2p-cfheaders.hex")])
        .refuses(&["named twice"]);
    run(words, &[]).refuses(&["--stop-height"]);
    run(words, &[&"--stop-height=113"]).refuses(&["nothing could be checked"]);
    let wrong = scratch.write("wrong", knots_text("p2p-cfheaders.hex").replace("1da587", "1da588"));
    let parted = run(words, &[&"--stop-height=113", &"--cfheaders", &wrong]).exits(1).json();
    assert_eq!((&parted["parting"]["height"], &parted["last_agreed"]), (&json!(113), &json!(112)));
}

#[test]
fn a_transaction_matches_as_in_the_nodes_merkleblock() {
    let proof = json("bip37 merkleblock", &[&knots("p2p-merkleblock.hex")]);
    assert_eq!(text(&proof["hash"]), knots_text("hash.txt"));
    let [proved] = list(&proof["matches"]) else { panic!("{proof}") };
    let block: Block = deserialize_hex(&knots_text("getblock-0.hex")).unwrap();
    let test = |filter: &str, tx| json("bip37 test --filter", &[&filter, &serialize_hex(tx)]);
    let held = |result: &Value| {
        let held = list(&result["elements"]).iter().filter(|element| element["in_filter"] == true);
        held.map(|element| text(&element["part"]).to_owned()).collect::<Vec<_>>()
    };
    for (index, tx) in block.txdata.iter().enumerate() {
        let result = test(&knots_text("p2p-filterload.hex"), tx);
        let is_proved = proved["index"] == index;
        assert_eq!(
            (&result["matched"], result["txid"] == proved["txid"]),
            (&json!(is_proved), is_proved)
        );
        assert_eq!(held(&result), Vec::from_iter(is_proved.then_some("txid")));
    }
    let spend = block.txdata.iter().rfind(|tx| !tx.input[0].witness.is_empty()).unwrap();
    let built = json("bip37 build --insert", &[&hex::encode(&spend.input[0].witness[0])]);
    let result = test(text(&built["filterload"]), spend);
    assert!(result["matched"] == false && held(&result).contains(&"witness_item".into()));

    let forged = knots_text("p2p-merkleblock.hex").replace("1fa2db41", "1fa2db42");
    assert_eq!(
        run("bip37 merkleblock --format json", &[&forged]).exits(1).json()["matches"],
        json!([])
    );
    run("bip37 merkleblock", &[&&forged[..200]]).refuses(&["cut short"]);
}
