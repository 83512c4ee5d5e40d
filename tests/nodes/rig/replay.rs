//! Saved answers of real nodes, served again.

use std::sync::Arc;

use filterlab_testkit::{read_json, read_json_lines, repository};
use serde_json::{Value, json};

use super::{Node, quantity};

/// Blocks 0 to 6 of [`super::ethereum_chain`], as anvil served them.
pub fn anvil_lines() -> Vec<Value> {
    read_json_lines(&repository("tests/nodes/recordings/v1-anvil.jsonl.zst"))
}

pub fn replayed_anvil() -> Node {
    replayed(anvil_lines())
}

/// A node that has the blocks of a recording, which begins at block 0.
pub fn replayed(lines: Vec<Value>) -> Node {
    Arc::new(move |method, params| {
        let asked = &params[0];
        let receipts = || lines.iter().flat_map(|line| line["receipts"].as_array().unwrap());
        let found = match method {
            "eth_chainId" => return Ok(json!("0x7a69")),
            "eth_blockNumber" => Some(&lines[lines.len() - 1]["block"]["number"]),
            // The saved chain is too short for finality, so these two are our choice.
            "eth_getBlockByNumber" if asked == "finalized" => Some(&lines[3]["block"]),
            "eth_getBlockByNumber" if asked == "safe" => Some(&lines[5]["block"]),
            "eth_getBlockByNumber" => {
                lines.get(quantity(asked) as usize).map(|line| &line["block"])
            }
            "eth_getBlockReceipts" => lines
                .iter()
                .find(|line| line["block"]["hash"] == *asked)
                .map(|line| &line["receipts"]),
            "eth_getLogs" => {
                let logs = receipts().flat_map(|receipt| receipt["logs"].as_array().unwrap());
                return Ok(logs.filter(|log| is_selected(log, asked)).cloned().collect());
            }
            "eth_getTransactionReceipt" => receipts().find(|one| one["transactionHash"] == *asked),
            _ => return Err(saved("anvil/error-no-method.json")["error"].take()),
        };
        Ok(found.cloned().unwrap_or_default())
    })
}

pub fn is_selected(log: &Value, filter: &Value) -> bool {
    let accepts = |wanted: &Value, own: &Value| {
        let is_own = |one: &Value| one.as_str().map(str::to_lowercase).as_deref() == own.as_str();
        let any = wanted.as_array().map_or(std::slice::from_ref(wanted), Vec::as_slice);
        wanted.is_null() || any.iter().any(is_own)
    };
    let (number, topics) = (quantity(&log["blockNumber"]), filter["topics"].as_array());
    filter
        .get("fromBlock")
        .is_none_or(|first| (quantity(first)..=quantity(&filter["toBlock"])).contains(&number))
        && accepts(&filter["blockHash"], &log["blockHash"])
        && accepts(&filter["address"], &log["address"])
        && topics
            .into_iter()
            .flatten()
            .enumerate()
            .all(|(at, any)| accepts(any, &log["topics"][at]))
}

/// A regtest node whose only block is its tip, 113.
pub fn replayed_knots() -> Node {
    let block = saved("knots/getblock-3.json");
    Arc::new(move |method, params| match method {
        "getblockchaininfo" => Ok(json!({"chain": "regtest", "blocks": block["height"]})),
        "getblockhash" if *params == json!([block["height"]]) => Ok(block["hash"].clone()),
        "getblock" if *params == json!([block["hash"], 3]) => Ok(block.clone()),
        "getblockhash" | "getblock" => Err(saved("knots/curl-error-v2.json")["error"].take()),
        _ => Err(json!({"code": -32601, "message": "Method not found"})),
    })
}

fn saved(name: &str) -> Value {
    read_json(&repository("tests/node-output").join(name))
}
