//! `vectors`, checked against other implementations and the specifications' rules.

use alloy_primitives::{Bloom, BloomInput};
use bitcoin::bip158::{BlockFilter, FilterHeader, GcsFilterWriter};
use bitcoin::hashes::siphash24;
use bitcoin::{Block, ScriptBuf};
use serde_json::Value;

use crate::support::run;

/// The vectors of one kind, of which there must be some.
fn vectors(filter: &str, kind: &str) -> Vec<Value> {
    let all = run(&format!("vectors {filter} --seed 5"), &[]).exits(0).json();
    let chosen: Vec<_> =
        each(&all["vectors"]).iter().filter(|vector| vector["kind"] == kind).cloned().collect();
    assert!(chosen.len() >= 3);
    chosen
}

fn each(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn bytes(text: &Value) -> Vec<u8> {
    hex::decode(text.as_str().expect("a string")).expect("hex")
}

fn alloy_bloom<'a>(items: impl IntoIterator<Item = &'a Value>) -> Vec<u8> {
    let mut bloom = Bloom::ZERO;
    items.into_iter().for_each(|item| bloom.accrue(BloomInput::Raw(&bytes(item))));
    bloom.to_vec()
}

#[test]
fn logs_bloom_vectors_equal_alloy() {
    let items = vectors("logs-bloom", "item");
    assert_eq!(items[0]["positions"], serde_json::json!([1443, 481, 1060]));
    for vector in items {
        let mut from_masks = vec![0; 256];
        for (index, mask) in each(&vector["byte_indices"]).iter().zip(each(&vector["masks"])) {
            from_masks[index.as_u64().unwrap() as usize] |= mask.as_u64().unwrap() as u8;
        }
        assert_eq!(
            [bytes(&vector["bloom"]), from_masks],
            [(); 2].map(|()| alloy_bloom([&vector["item"]]))
        );
    }
    for vector in vectors("logs-bloom", "block") {
        let logs = each(&vector["receipts"]).iter().flat_map(|receipt| each(&receipt["logs"]));
        let items = logs.flat_map(|log| each(&log["topics"]).iter().chain([&log["address"]]));
        assert_eq!(bytes(&vector["bloom"]), alloy_bloom(items));
    }
    let answers: Vec<_> =
        vectors("logs-bloom", "query").iter().map(|query| query["matches"] == true).collect();
    assert_eq!(answers, [true, false, false, true, true, false]);
}

#[test]
fn bip37_vectors_match_what_the_rules_select() {
    // After the coinbase: pays a hash, spends that, pays a key, spends that, malformed, legacy, segwit.
    let expected: [&[u64]; 11] = [
        &[1, 3],
        &[1, 2, 3, 4],
        &[1, 3, 4],
        &[1, 2, 3, 4],
        &[1, 3],
        &[7],
        &[6],
        &[6],
        &[],
        &[5],
        &[0, 1, 2, 3, 4, 5, 6, 7],
    ];
    let matched: Vec<_> =
        vectors("bip37", "block").iter().map(|vector| vector["matched_indices"].clone()).collect();
    assert_eq!(matched, expected.map(Value::from));
    for vector in vectors("bip37", "invalid") {
        assert!(filterlab_bip37::Filter::from_filterload(&bytes(&vector["filterload"])).is_err());
    }
}

#[test]
fn bip158_vectors_equal_rust_bitcoin() {
    for vector in vectors("bip158", "set") {
        let key = bytes(&vector["key"]);
        let [k0, k1] = [0, 8].map(|at| u64::from_le_bytes(key[at..at + 8].try_into().unwrap()));
        let (m, p) = (vector["m"].as_u64().unwrap(), vector["p"].as_u64().unwrap() as u8);
        let mut expected = Vec::new();
        let mut writer = GcsFilterWriter::new(&mut expected, k0, k1, m, p);
        for element in each(&vector["elements"]) {
            let data = bytes(&element["element"]);
            assert_eq!(
                element["siphash"],
                format!("{:016x}", siphash24::Hash::hash_to_u64_with_keys(k0, k1, &data))
            );
            writer.add_element(&data);
        }
        writer.finish().unwrap();
        assert_eq!(bytes(&vector["filter"]), expected, "{}", vector["name"]);
        assert_eq!(
            each(&vector["deltas"]).contains(&0.into()),
            vector["name"] == "colliding values"
        );
    }
    for vector in vectors("bip158", "block") {
        let block: Block = bitcoin::consensus::deserialize(&bytes(&vector["block"])).unwrap();
        let inputs: Vec<_> = block.txdata[1..]
            .iter()
            .flat_map(|tx| &tx.input)
            .map(|input| input.previous_output)
            .collect();
        let spent = |coin: &_| {
            Ok(ScriptBuf::from(bytes(
                &vector["spent_scripts"][inputs.iter().position(|one| one == coin).unwrap()],
            )))
        };
        let expected = BlockFilter::new_script_filter(&block, spent).unwrap();
        let previous: FilterHeader = vector["previous_header"].as_str().unwrap().parse().unwrap();
        assert_eq!(bytes(&vector["filter"]), expected.content, "{}", vector["name"]);
        assert_eq!(vector["header"], expected.filter_header(&previous).to_string());
    }
    for vector in vectors("bip158", "invalid") {
        assert!(
            filterlab_bip158::Filter::decode(
                filterlab_bip158::Params::BASIC,
                &bytes(&vector["filter"])
            )
            .is_err()
        );
    }
}
