//! What `verify` says about blocks that are whole, and about ones that were spoiled.

use alloy_primitives::{Bloom, BloomInput};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{self, run};

fn bloom_of(items: impl Iterator<Item = Vec<u8>>) -> String {
    let mut bloom = Bloom::ZERO;
    items.for_each(|item| bloom.accrue(BloomInput::Raw(&item)));
    bloom.to_string()
}

fn items(logs: &Value) -> impl Iterator<Item = &Value> {
    list(logs).iter().flat_map(|log| [&log["address"]].into_iter().chain(list(&log["topics"])))
}

#[test]
fn builtin_blocks_match_where_they_have_a_header_bloom() {
    for source in ["--builtin", "fixtures"] {
        let result = support::json(&format!("verify {source}"), &[]);
        let blooms: Vec<_> =
            list(&result["blocks"]).iter().map(|block| text(&block["bloom"])).collect();
        assert_eq!(blooms, [&["match"; 9][..], &["unchecked"; 5]].concat());
        assert_eq!(result["blocks"][0]["logs_hidden_by_bloom"], 480);
    }
    run("verify --builtin --strict", &[]).exits(1);
    run("verify", &[]).refuses(&["--builtin", "PATH"]);
}

#[test]
fn one_flipped_bit_is_a_mismatch_that_names_its_side() {
    let mut line = builtin(19_807_080);
    let original = bytes(&line["block"]["logsBloom"]);
    let mut with_flip = |at: usize, mask: u8| {
        let mut bloom = original.clone();
        bloom[at] ^= mask;
        line["block"]["logsBloom"] = alloy_primitives::hex::encode_prefixed(bloom).into();
        only_block(on_files("verify", &[&line]), 1)
    };
    let extra = with_flip(original.iter().position(|&byte| byte == 0).unwrap(), 1);
    assert_eq!((&extra["header_only_bits"], &extra["logs_only_bits"]), (&json!(1), &json!(0)));

    // Bit 1443 is the first of the Transfer topic's.
    let lacking = with_flip(255 - 1443 / 8, 1 << (1443 % 8));
    assert_eq!((&lacking["bloom"], &lacking["logs_only_bits"]), (&json!("mismatch"), &json!(1)));
    let culprit = &finding(&lacking, "logs_only_bits")["items"][0];
    assert!(text(&culprit["item"]).starts_with("0xddf252ad"));
    assert_eq!((&culprit["topic"], &culprit["positions"]), (&json!(0), &json!([1443])));
    assert!(culprit["transaction_index"].is_u64() && culprit["log_index"].is_u64());
}

#[test]
fn the_root_catches_a_dropped_log_that_the_bloom_hides() {
    let [header, mut receipts, mut logs] = anvil();
    // The first log has no topics, and its address recurs.
    list_mut(&mut receipts[0]["logs"]).remove(0);
    let block = only_block(on_files("verify", &[&header, &receipts]), 1);
    assert_eq!(verdicts(&block), ["match", "mismatch", "match"]);
    finding(&block, "hidden_from_bloom");

    list_mut(&mut logs).remove(0);
    let block = only_block(on_files("verify", &[&header, &logs]), 2);
    assert_eq!(verdicts(&block), ["match", "unchecked", "match"]);
    assert_eq!(finding(&block, "log_index_gaps")["log_indexes"], json!([0]));
}

#[test]
fn a_wrong_receipt_bloom_and_a_changed_header_each_fail_alone() {
    let [mut header, mut receipts, _] = anvil();
    receipts[0]["logsBloom"] = Bloom::ZERO.to_string().into();
    let block = only_block(on_files("verify", &[&header, &receipts]), 1);
    assert_eq!((verdicts(&block), text(&block["receipt_blooms"])), (ALL_MATCH, "mismatch"));

    header["gasLimit"] = "0x1".into();
    let block = only_block(on_files("verify", &[&header]), 1);
    assert_eq!(verdicts(&block), ["unchecked", "unchecked", "mismatch"]);
    assert_eq!(block["findings"], json!([{"kind": "header_hash_differs"}]));
}

#[test]
fn a_missing_field_is_neither_a_pass_nor_a_failure() {
    let [header, receipts, _] = anvil();
    for field in ["mixHash", "baseFeePerGas", "excessBlobGas"] {
        let block = only_block(on_files("verify", &[&without(&header, &[field]), &receipts]), 0);
        assert!(text(&block["unchecked"]["header_hash"]).contains(field), "{block}");
    }
    for field in ["type", "status", "cumulativeGasUsed"] {
        let block = only_block(on_files("verify", &[&header, &without(&receipts[0], &[field])]), 0);
        assert!(text(&block["unchecked"]["receipts_root"]).contains(field), "{block}");
    }
    let nothing = on_files("verify", &[&json!({"block": {"number": 1}, "receipts": []})]).exits(2);
    assert!(nothing.stderr.contains("nothing could be checked"));
}

#[test]
fn known_mistakes_of_clients_are_recognised() {
    let mut line = builtin(15_000_002);
    let logs = line["logs"].clone();
    let last = &list(&logs).last().unwrap()["transactionIndex"];
    let of_last: Value =
        list(&logs).iter().filter(|log| log["transactionIndex"] == *last).cloned().collect();
    let stripped = |item| bytes(item).into_iter().skip_while(|&byte| byte == 0).collect();
    let neighbour = builtin(15_000_003);
    let (padded, unpadded) = (
        |item| [vec![0; 32 - bytes(item).len()], bytes(item)].concat(),
        |item| {
            bytes(item)
                .strip_prefix(&[0; 12])
                .filter(|rest| rest.len() == 20)
                .map_or(bytes(item), Vec::from)
        },
    );
    let topics = || list(&logs).iter().flat_map(|log| list(&log["topics"]));
    let right = bytes(&line["block"]["logsBloom"]);
    let in_hex = |bloom: Vec<u8>| format!("0x{}", hex::encode(bloom));
    let one_item = |item| bloom_of([bytes(item)].into_iter()).parse::<Bloom>().unwrap();
    let toggled = items(&logs).map(one_item).fold(Bloom::ZERO, |bloom, bits| bloom ^ bits);
    for (cause, bloom) in [
        ("all_zeros", Bloom::ZERO.to_string()),
        ("all_ones", Bloom::repeat_byte(0xff).to_string()),
        ("last_receipt_only", bloom_of(items(&of_last).map(bytes))),
        ("hashed_as_text", bloom_of(items(&logs).map(|item| text(item).into()))),
        ("leading_zeros_stripped", bloom_of(items(&logs).map(stripped))),
        ("emitter_padded", bloom_of(items(&logs).map(padded))),
        ("topic_not_padded", bloom_of(items(&logs).map(unpadded))),
        ("emitter_left_out", bloom_of(topics().map(bytes))),
        ("bit_order_reversed", in_hex(right.iter().map(|byte| byte.reverse_bits()).collect())),
        ("byte_order_reversed", in_hex(right.iter().rev().copied().collect())),
        ("bloom_reversed", in_hex(right.iter().rev().map(|byte| byte.reverse_bits()).collect())),
        ("bits_toggled", toggled.to_string()),
        ("bloom_of_neighbour", text(&neighbour["block"]["logsBloom"]).into()),
    ] {
        line["block"]["logsBloom"] = bloom.into();
        let result = on_files("verify", &[&line, &neighbour]).exits(1).json();
        assert_eq!(finding(&result["blocks"][0], "known_cause")["cause"], cause);
    }
}

#[test]
fn a_system_receipt_is_set_aside_only_under_its_chains_rules() {
    let [header, receipts, _] = anvil();
    let nobody = format!("0x{}", "00".repeat(20));
    let log = json!({"address": format!("0x{}", "22".repeat(20)), "topics": [], "data": "0x"});
    let common = json!({"type": 0, "status": 1, "cumulativeGasUsed": 0, "transactionIndex": 1, "logs": [log]});
    for (chain, id, marks) in [
        ("polygon", 137, json!({"from": nobody, "to": nobody})),
        ("hyperevm", 999, json!({"effectiveGasPrice": "0x0"})),
    ] {
        let mut system = common.clone();
        system.as_object_mut().unwrap().extend(marks.as_object().unwrap().clone());
        let mut line = json!({"block": header, "receipts": [receipts[0], system]});
        let plain = only_block(on_files("verify", &[&line]), 1);
        assert_eq!(finding(&plain, "suggested_chain")["chain"], chain);
        let flagged = only_block(on_files(&format!("verify --chain {chain}"), &[&line]), 0);
        assert_eq!(verdicts(&flagged), ALL_MATCH);
        let measured = |flags: &str, line: &Value| {
            let block = only_block(on_files(&format!("saturation --probes 1 {flags}"), &[line]), 0);
            json!([block["logs"], block["logs_match_header"]])
        };
        assert_eq!(measured("", &line), json!([6, false]));
        assert_eq!(measured(&format!("--chain {chain}"), &line), json!([5, true]));
        line["chain_id"] = id.into();
        assert_eq!(measured("", &line), json!([5, true]));
        assert_eq!(verdicts(&only_block(on_files("verify", &[&line]), 0)), ALL_MATCH);
    }
}

#[test]
fn a_status_in_place_of_a_state_root_is_excused_only_on_early_mainnet() {
    let [_, receipts, _] = anvil();
    let receipt = without(&receipts[0], &["root", "blockHash", "blockNumber"]);
    let root = format!("0x{}", "ab".repeat(32));
    for (number, time, chain_id, expected) in [
        (1_000_000, 1_455_404_053, None, "unchecked"),
        (1_000_000, 1_455_404_053, Some(10), "mismatch"),
        (1_000_000, 1_700_000_000, None, "mismatch"),
        (4_370_000, 1_508_131_331, Some(1), "mismatch"),
    ] {
        let header = json!({"number": number, "timestamp": time, "receiptsRoot": root});
        let line = json!({"chain_id": chain_id, "block": header, "receipts": [receipt]});
        let block = only_block(on_files("verify", &[&line]), i32::from(expected == "mismatch"));
        assert_eq!(block["receipts_root"], expected, "{header}");
    }
}
