//! `logs-bloom query` says "no" only from a bloom that can be trusted.

use alloy_primitives::Bloom;
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Scratch, run};

const ABSENT: &str = "0x2222222222222222222222222222222222222222";

fn answer(flags: &str, input: &Value) -> Value {
    let block =
        only_block(on_files(&format!("logs-bloom query --address {ABSENT} {flags}"), &[input]), 0);
    json!([block["answer"], block["distrust"]])
}

#[test]
fn a_doubtful_header_rules_nothing_out() {
    let [mut header, ..] = anvil();
    assert_eq!(answer("", &header), json!(["no", null]));
    header["gasLimit"] = 1.into();
    assert_eq!(answer("", &header), json!(["maybe", "header_hash"]));
    assert_eq!(answer("--skip-header-hash", &header), json!(["no", null]));
    header["logsBloom"] = json!(Bloom::ZERO);
    assert_eq!(answer("--skip-header-hash", &header), json!(["maybe", "zeroed_bloom"]));
    // Its transaction reverted, and its hash vouches for the zeros.
    assert_eq!(answer("", &chain()[5]["block"]), json!(["no", null]));

    let mut line = chain().swap_remove(2);
    line["receipts"][0]["logs"][0]["address"] = "33".repeat(20).into();
    assert_eq!(answer("", &line), json!(["maybe", "lacks_logs"]));
}

#[test]
fn logs_with_a_gap_rule_nothing_out() {
    let mut logs = logs_of(&chain()[2]);
    assert_eq!(answer("", &json!(logs)), json!(["no", null]));
    logs.remove(2);
    assert_eq!(answer("", &json!(logs)), json!(["maybe", "partial_logs"]));
}

#[test]
fn polygons_state_syncs_are_outside_the_bloom() {
    let header = |number: u64| json!({"number": number, "logsBloom": anvil()[0]["logsBloom"]});
    assert_eq!(answer("--chain polygon", &header(32)), json!(["maybe", "system_logs"]));
    assert_eq!(answer("--chain polygon", &header(33)), json!(["no", null]));
    let (nobody, log) = ("00".repeat(20), json!({"address": ABSENT, "topics": []}));
    let line = json!({"chain_id": 137, "block": header(33), "receipts": [{"from": nobody, "to": nobody, "logs": [log]}]});
    assert_eq!(answer("", &line), json!(["maybe", "system_logs"]));
}

#[test]
fn a_list_of_addresses_is_read_whole_or_refused() {
    let (chain, scratch) = (chain(), Scratch::new());
    let (blocks, emitter) =
        (scratch.write("blocks", lines(&chain)), logs_of(&chain[2])[0]["address"].take());
    let query = |list: &str| {
        run(
            "logs-bloom query --format json --address-file",
            &[&scratch.write("list", list), &blocks],
        )
    };
    let bare = text(&emitter);
    for list in [
        format!("# tokens\n{ABSENT}\n\n{bare} # not 0x{:040}\n{ABSENT}", 1),
        format!("sep=;\r\nname;address\r\nA;{ABSENT}\r\nPool #3;{}\r\n", &bare[2..]),
        format!("{:#}", json!([ABSENT, emitter])),
        json!([{"address": ABSENT, "name": "Vault # 1"}, {"address": emitter}]).to_string(),
    ] {
        let result = query(&list).exits(0).json();
        assert_eq!(
            each(&result, "answer"),
            json!(["no", "no", "maybe", "no", "maybe", "no", "maybe"])
        );
        let paid = ["addresses", "requests_without", "requests_saved"]
            .map(|key| result["prefilter"][key].clone());
        assert_eq!(paid, [2, 7, 4]);
    }
    query(&format!("{ABSENT}\n{}", &bare[..41])).refuses(&["list, line 2", "20 bytes"]);
    query(&format!("USDC\nWETH\n{ABSENT}")).refuses(&["line 2", "no address"]);
    query(&format!("{ABSENT}\nuniswap.eth")).refuses(&["line 2", "no address"]);
    query(&format!("uniswap.eth\n{ABSENT}")).refuses(&["line 1", "no address"]);
    query(&format!("{}\n{ABSENT}", &bare[2..28])).refuses(&["line 1", "20 bytes"]);
    query("address\n").refuses(&["holds no address"]);
}
