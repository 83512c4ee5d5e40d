//! Chains that hash in their own ways.

use alloy_primitives::{Bloom, keccak256};
use filterlab_testkit::{read_json_lines, read_text, repository};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::run;

#[test]
fn a_waived_header_hash_leaves_the_root_in_force() {
    let [mut header, receipts, _] = anvil();
    let mut spoiled = receipts.clone();
    list_mut(&mut spoiled[0]["logs"]).remove(0);
    header = without(
        &header,
        &["blobGasUsed", "excessBlobGas", "parentBeaconBlockRoot", "requestsHash"],
    );
    header["difficulty"] = 1.into();
    for flags in [
        "--skip-header-hash --strict",
        "--chain zksync",
        "--chain tempo",
        "--chain 988",
        "--chain celo",
        "--chain gnosis",
    ] {
        let verify = |receipts| on_files(&format!("verify {flags}"), &[&header, receipts]);
        assert_eq!(
            verdicts(&only_block(verify(&receipts), 0)),
            ["match", "match", "unchecked"],
            "{flags}"
        );
        assert_eq!(only_block(verify(&spoiled), 1)["receipts_root"], "mismatch", "{flags}");
    }
    on_files("verify --chain linea", &[&header, &receipts]).exits(1);
}

#[test]
fn celo_and_gnosis_now_hash_as_ethereum_does() {
    let mut header = anvil()[0].take();
    header["gasLimit"] = 1.into();
    for chain in ["celo", "gnosis"] {
        assert_eq!(
            only_block(on_files(&format!("verify --chain {chain}"), &[&header]), 1)["header_hash"],
            "mismatch"
        );
    }
}

#[test]
fn an_aura_seal_is_hashed_in_place_of_mix_hash_and_nonce() {
    let sample = &anvil()[0];
    let names = "parentHash sha3Uncles miner stateRoot transactionsRoot receiptsRoot logsBloom";
    let mut header = json!({"difficulty": 2, "number": 3, "gasLimit": 4, "gasUsed": 5, "timestamp": 6,
        "extraData": "0x07", "signature": "0x0909", "step": "264"});
    names.split(' ').for_each(|name| header[name] = sample[name].clone());
    let fields = names.split(' ').map(|name| bytes(&sample[name]));
    let fields: Vec<Vec<u8>> =
        fields.chain((2..=7).map(|byte| vec![byte])).chain([vec![1, 8], vec![9, 9]]).collect();
    header["hash"] =
        json!(keccak256(alloy_rlp::encode(fields.iter().map(Vec::as_slice).collect::<Vec<_>>())));
    assert_eq!(only_block(on_files("verify", &[&header]), 0)["header_hash"], "match");
}

#[test]
fn zksyncs_placeholders_prove_nothing_and_fail_nothing() {
    let [mut header, receipts, _] = anvil();
    (header["receiptsRoot"], header["logsBloom"]) =
        (format!("0x{:064}", 0).into(), json!(Bloom::ZERO));
    let block = only_block(on_files("verify --chain zksync", &[&header, &receipts]), 0);
    assert_eq!((verdicts(&block), &block["logs_proved"]), (["unchecked"; 3], &json!(false)));
    assert_eq!(
        finding(&only_block(on_files("verify", &[&header, &receipts]), 1), "suggested_chain")["chain"],
        "zksync"
    );
}

#[test]
fn no_other_hashing_is_suggested_between_sound_headers() {
    let mut chain = chain();
    (chain[4]["block"]["mixHash"], chain[4]["block"]["timestamp"]) =
        (format!("0x{:064}", 0).into(), 1.into());
    finding(&only_block(on_files("verify", &[&chain[4]]), 1), "suggested_chain");
    assert!(!on_files("verify", &[&lines(&chain)]).exits(1).stdout.contains("suggested_chain"));
}

/// The last block of a made-up recording.
fn block_of(chain: &str) -> Value {
    let recording = read_text(&repository(&format!("tests/ethereum/inputs/chains/{chain}.jsonl")));
    serde_json::from_str(recording.lines().last().expect("a line")).expect("JSON")
}

#[test]
fn an_honest_block_of_each_chain_passes_and_an_altered_log_fails_where_a_root_covers_it() {
    for (chain, expected, covers_logs) in [
        ("arbitrum-classic", ["match", "match", "match"], true),
        ("avalanche-l1", ["match", "match", "unchecked"], true),
        ("celo-sepolia", ["match", "unchecked", "match"], false),
    ] {
        let mut line = block_of(chain);
        let block = only_block(on_files("verify", &[&line]), 0);
        assert_eq!(verdicts(&block), expected, "{chain}");
        assert_eq!(block["logs_proved"], covers_logs, "{chain}");
        if covers_logs {
            line["receipts"][0]["logs"][0]["data"] = "0x02".into();
            assert_eq!(only_block(on_files("verify", &[&line]), 1)["receipts_root"], "mismatch");
        }
    }
}

#[test]
fn a_root_that_the_node_works_out_proves_nothing_but_still_shows_later_damage() {
    let mut line = block_of("fantom");
    let block = only_block(on_files("verify", &[&line]), 0);
    assert_eq!(
        [&block["receipts_root"], &block["logs_proved"]],
        [&json!("unchecked"), &json!(false)]
    );
    line["receipts"][0]["logs"][0]["data"] = "0x02".into();
    assert_eq!(only_block(on_files("verify", &[&line]), 1)["receipts_root"], "mismatch");
}

#[test]
fn zksyncs_extra_bits_are_excused_only_in_a_block_without_transactions() {
    let result = run("verify --format json tests/ethereum/inputs/chains/zksync.jsonl", &[]);
    assert_eq!(each(&result.exits(0).json(), "bloom"), json!(["match", "unchecked"]));
    let mut line = block_of("zksync");
    line["block"]["transactions"] = json!([format!("0x{:064}", 1)]);
    assert_eq!(only_block(on_files("verify", &[&line]), 1)["bloom"], "mismatch");
}

#[test]
fn no_rule_is_suggested_that_gives_up_a_check_which_matched() {
    // A chain with hashes of its own. The second block with logs has one of them altered.
    let mut chain = chain();
    for line in &mut chain {
        line["block"]["mixHash"] = format!("0x{:064}", 0).into();
        line["block"]["gasLimit"] = 1.into();
    }
    let sound = only_block(on_files("verify", &[&chain[2]]), 1);
    let suggestion = finding(&sound, "suggested_chain");
    assert_eq!(
        [&suggestion["chain"], &suggestion["waives"]],
        [&json!("tempo"), &json!(["header_hash"])]
    );

    chain[4]["receipts"][0]["logs"][0]["data"] = "0x02".into();
    let alone = only_block(on_files("verify", &[&chain[4]]), 1);
    assert_eq!(
        finding(&alone, "suggested_chain")["waives"],
        json!(["receipts_root", "header_hash"])
    );
    assert!(!on_files("verify", &[&lines(&chain)]).exits(1).stdout.contains("cosmos"));
    let result = on_files("verify --chain tempo", &[&lines(&chain)]).exits(1).json();
    assert_eq!([&result["summary"]["failed"], &result["summary"]["logs_proved"]], [1, 6]);
}

#[test]
fn xdcs_spelling_of_addresses_is_read() {
    let [header, receipts, _] = anvil();
    let respelled = |value: &Value| {
        let word = |word: &str| match word.strip_prefix("0x").filter(|digits| digits.len() == 40) {
            Some(digits) => format!("xdc{digits}"),
            None => word.into(),
        };
        Vec::from_iter(value.to_string().split('"').map(word)).join("\"")
    };
    assert!(respelled(&receipts).contains("\"address\":\"xdc"));
    let block = only_block(on_files("verify", &[&respelled(&header), &respelled(&receipts)]), 0);
    assert_eq!(verdicts(&block), ["match"; 3]);
}

#[test]
fn a_topic_of_zeros_may_be_spelled_0x() {
    let zeros = format!("\"0x{:064}\"", 0);
    let has_zeros = |line: &Value| line["receipts"].to_string().contains(&format!(",{zeros}"));
    let mut line =
        read_json_lines(&repository(BUILTIN)).into_iter().find(has_zeros).expect("a mint");
    let respelled = line["receipts"].to_string().replace(&format!(",{zeros}"), ",\"0x\"");
    line["receipts"] = serde_json::from_str(&respelled).expect("JSON");
    assert_eq!(only_block(on_files("verify", &[&line]), 0)["bloom"], "match");
}

#[test]
fn erigons_logs_by_transaction_are_one_list() {
    let [header, _, logs] = anvil();
    let (first, rest) = list(&logs).split_at(1);
    let reply = |lists: Value| json!({"jsonrpc": "2.0", "id": 1, "result": lists});
    let whole = on_files("verify", &[&header, &reply(json!([null, first, [], null, rest]))]);
    assert_eq!(whole.stderr, "");
    let block = only_block(whole, 0);
    assert_eq!([&block["bloom"], &block["logs"]], [&json!("match"), &json!(list(&logs).len())]);
    on_files("verify", &[&header, &reply(json!([null, first, null]))]).exits(1);
}
