//! `logs-bloom build`

use serde_json::{Value, json};

use super::{HOLDER, TRANSFER};
use crate::samples::*;
use crate::support::{self, run};

#[test]
fn items_set_their_known_bits() {
    let zeros = "00".repeat(32);
    let flags = format!("--address {HOLDER} --topic {zeros} --indexed {HOLDER} --event");
    let built = support::json(&format!("logs-bloom build {flags} {TRANSFER}"), &[]);
    let bits: Vec<_> = list(&built["items"]).iter().map(|item| item["positions"].clone()).collect();
    let known = [[88, 1179, 1005], [1443, 481, 1060], [269, 1241, 1163], [333, 651, 992]];
    assert_eq!(Value::from(bits), json!(known));
    assert_eq!(built["bits_set"], 12);
}

#[test]
fn logs_build_their_headers_bloom() {
    let built = support::json("logs-bloom build tests/node-output/anvil/eth_getLogs.json", &[]);
    assert_eq!(built["bloom"], anvil()[0]["logsBloom"]);
}

#[test]
fn slips_are_refused() {
    run("logs-bloom build --topic 0x01", &[]).refuses(&["32 bytes"]);
    run("logs-bloom build --event Transfer(adress)", &[]).refuses(&["`adress` is not an ABI type"]);
}
