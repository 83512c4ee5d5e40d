//! `verify-provider`, against honest nodes and through a proxy that plants each fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use filterlab_testkit::nodes::{EthereumNode, Reply};
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{Run, run};

const GET_LOGS: &str = "eth_getLogs";
const KEY: &str = "k3yOfTheCustomer";

fn check(flags: &str, node: Node) -> Run {
    let server = faithful(node);
    let run = run(&format!("verify-provider --rpc-url {}/v2/{KEY} {flags}", server.url()), &[]);
    assert!(!(run.stdout.contains(KEY) || run.stderr.contains(KEY)));
    run
}

fn report(node: Node, code: i32) -> Value {
    check("--blocks 0:6 --format json", node).exits(code).json()
}

/// Changes the logs that are served for a filter.
type Plant = fn(&Value, &mut Vec<Value>);

fn planted(node: Node, plant: Plant) -> Node {
    Arc::new(move |method, params| {
        let mut result = node(method, params)?;
        if method == GET_LOGS {
            plant(&params[0], result.as_array_mut().unwrap());
        }
        Ok(result)
    })
}

fn is_chosen(log: &Value) -> bool {
    log["blockNumber"] == "0x4" && log["logIndex"] == "0x7"
}

fn change(logs: &mut [Value], key: &str, value: Value) {
    logs.iter_mut().filter(|log| is_chosen(log)).for_each(|log| log[key] = value.clone());
}

fn other_hash() -> Value {
    format!("0x{}", "ab".repeat(32)).into()
}

/// Each with the fault that it is called, and how many logs it hides.
const FAULTS: [(Plant, &str, usize); 13] = [
    (|_, logs| logs.clear(), "empty_reply", 40),
    (|_, logs| logs.truncate(32), "cut_short", 8),
    (|_, logs| logs.retain(|log| !is_chosen(log)), "missing_logs", 1),
    (
        |filter, logs| logs.retain(|log| filter["blockHash"].is_null() || !is_chosen(log)),
        "missing_logs",
        1,
    ),
    (
        |filter, logs| {
            logs.retain(|log| filter["address"].is_null() || log["blockNumber"] != "0x6")
        },
        "address_index_hole",
        5,
    ),
    (
        |filter, logs| logs.retain(|log| filter["topics"].is_null() || !is_chosen(log)),
        "topic_index_hole",
        1,
    ),
    (|_, logs| logs.extend(logs.iter().find(|log| is_chosen(log)).cloned()), "repeated_logs", 0),
    (|_, logs| change(logs, "data", "0xff".into()), "extra_logs", 1),
    (|_, logs| change(logs, "blockNumber", "0x9".into()), "extra_logs", 1),
    (|_, logs| change(logs, "removed", true.into()), "removed_logs", 0),
    (|_, logs| change(logs, "logIndex", "0x63".into()), "renumbered_logs", 0),
    (|_, logs| change(logs, "transactionHash", other_hash()), "misattributed_logs", 0),
    (|_, logs| change(logs, "blockHash", other_hash()), "misattributed_logs", 0),
];

/// Each may change a filter, and says whether it matches nothing. The chain has only one contract.
const MISREADINGS: [fn(&mut Value) -> bool; 8] = [
    |filter| filter["address"].is_array(),
    |filter| filter["address"].is_array() && filter["blockHash"].is_string(),
    |filter| {
        if let Some(all) = filter.get_mut("address").and_then(Value::as_array_mut) {
            all.truncate(1);
        }
        false
    },
    |filter| filter["topics"] == json!([]),
    |filter| filter.get("topics") == Some(&Value::Null),
    |filter| filter["topics"][0].as_array().is_some_and(|any| any.len() == 1),
    |filter| filter["topics"].as_array().and_then(|all| all.last()) == Some(&Value::Null),
    |filter| filter["address"].as_str().is_some_and(|text| text != text.to_lowercase()),
];

fn catches_every_fault(node: Node) {
    let honest = report(node.clone(), 0);
    assert_eq!((&honest["blocks_proved"], &honest["logs_proved"]), (&json!(7), &json!(40)));
    let ways = ["single_block", "block_hash", "range", "address", "topic", "address_and_topic"];
    let ways = [&ways[..], &["address_list", "topic_list", "spelling"]].concat();
    assert_eq!(column(&honest["requests"], "way"), ways);
    assert_eq!(column(&honest["requests"], "logs_expected")[..4], [40; 4]);
    for (plant, kind, missing) in FAULTS {
        let faulty = planted(node.clone(), plant);
        let result = report(faulty.clone(), 1);
        let fault = result["faults"].as_array().unwrap().iter().find(|fault| fault["kind"] == kind);
        let request = &fault.unwrap_or_else(|| panic!("no {kind} in {result:#}"))["request"];
        assert_ne!(
            faulty(GET_LOGS, &request["params"]),
            node(GET_LOGS, &request["params"]),
            "{kind}"
        );
        let logs = &result["missing_logs"];
        assert_eq!(logs.as_array().unwrap().len(), missing, "{kind}");
        if missing == 1 {
            assert_eq!((&logs[0]["number"], &logs[0]["log_index"]), (&json!(4), &json!(7)));
        }
    }
    for misread in MISREADINGS {
        let inner = node.clone();
        let misreading: Node = Arc::new(move |method, params| {
            let mut params = params.clone();
            if method == GET_LOGS && misread(&mut params[0]) {
                return Ok(json!([]));
            }
            inner(method, &params)
        });
        report(misreading, 1);
    }
    for (code, message) in
        [(-32005, "Requested range exceeds maximum RPC range limit"), (-32602, "no")]
    {
        assert_eq!(
            column(&report(limited(node.clone(), code, message), 0)["requests"], "logs_expected")
                [..4],
            [40; 4]
        );
    }
    assert_eq!(
        report(planted(limited(node, -32600, "10 block range"), FAULTS[4].0), 1)["faults"][0]["kind"],
        "address_index_hole"
    );
}

/// Refuses ranges of more than two blocks.
fn limited(node: Node, code: i64, message: &'static str) -> Node {
    Arc::new(move |method, params| match params[0].get("fromBlock") {
        Some(first) if quantity(&params[0]["toBlock"]) - quantity(first) > 1 => {
            Err(json!({"code": code, "message": message}))
        }
        _ => node(method, params),
    })
}

#[test]
fn every_planted_fault_is_caught() {
    catches_every_fault(replayed_anvil());
}

fn live(node: EthereumNode) -> Node {
    ethereum_chain::mine(&node);
    Arc::new(move |method, params| node.try_call(method, params.clone()))
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn anvil_passes_and_fails_with_each_fault() {
    catches_every_fault(live(EthereumNode::anvil()));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn hardhat_passes_and_fails_with_each_fault() {
    catches_every_fault(live(EthereumNode::hardhat()));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_reorg_during_the_run_is_no_fault() {
    let (node, is_done) = (live(EthereumNode::anvil()), AtomicBool::new(false));
    let reorganising: Node = Arc::new(move |method, params| {
        if method == GET_LOGS && !is_done.swap(true, SeqCst) {
            node("anvil_reorg", &json!([2, []])).unwrap();
        }
        node(method, params)
    });
    let result = check("--blocks 0:6 --concurrency 1 --format json", reorganising).exits(0).json();
    assert_eq!((&result["reorgs"], &result["logs_proved"]), (&json!(1), &json!(35)));
}

#[test]
fn receipts_that_agree_with_the_logs_must_still_match_their_root() {
    let both = planted(crate::record::receipts::dropping_a_log(replayed_anvil()), FAULTS[2].0);
    let result = report(both, 1);
    assert_eq!(
        (&result["faults"][0]["kind"], &result["faults"][0]["number"]),
        (&json!("bad_receipts"), &json!(4))
    );
}

#[test]
fn what_could_not_be_checked_is_no_pass() {
    let refusing =
        failing(replayed_anvil(), GET_LOGS, -32601, "no eth_getLogs for k3yOfTheCustomer");
    assert_eq!(report(refusing, 2)["requests"], json!([]));
    let rootless = edited(replayed_anvil(), "eth_getBlockByNumber", |block| {
        block["receiptsRoot"] = format!("0x{:064}", 0).into()
    });
    assert!(
        check("--last 7 --chain zksync", rootless)
            .exits(2)
            .prose()
            .contains("only the provider's word")
    );
    assert!(check("--blocks 0:1", replayed_anvil()).exits(2).prose().contains("have no logs"));
    check("--last 7", failing(replayed_anvil(), "eth_getBlockReceipts", 4444, "pruned"))
        .refuses(&["nothing could be checked"]);
}

#[test]
fn the_users_filter_is_asked_and_a_fault_comes_with_its_command() {
    let (event, absent) = (format!("0x{:064x}", 4), "22".repeat(20));
    let own = check(&format!("--last 7 --event {event} --format json"), replayed_anvil());
    assert_eq!(own.exits(0).json()["own_logs"], 4);
    assert!(
        check(&format!("--last 7 --address {absent}"), replayed_anvil())
            .exits(0)
            .prose()
            .contains("tested little")
    );
    let page = check("--last 7", planted(replayed_anvil(), FAULTS[2].0)).exits(1).stdout;
    assert!(
        page.contains(r#""method":"eth_getLogs","params":[{"fromBlock":"0x4","toBlock":"0x4"}]}'"#),
        "{page}"
    );
}

#[test]
fn indexes_that_are_wrong_in_the_receipts_too_are_a_fault() {
    fn zeroed(logs: &mut [Value]) {
        logs.iter_mut().for_each(|log| log["logIndex"] = "0x0".into());
    }
    let in_receipts = edited(replayed_anvil(), "eth_getBlockReceipts", |receipts| {
        for receipt in receipts.as_array_mut().unwrap() {
            zeroed(receipt["logs"].as_array_mut().unwrap());
        }
    });
    report(in_receipts.clone(), 0);
    let result = report(planted(in_receipts, |_, logs| zeroed(logs)), 1);
    // Block 2 has five logs, and the first is rightly 0.
    let first = ["kind", "number", "log_index", "logs"].map(|key| &result["faults"][0][key]);
    assert_eq!(json!(first), json!(["renumbered_logs", 2, 1, 4]));
}

#[test]
fn a_reply_out_of_order_is_mentioned() {
    assert_eq!(report(replayed_anvil(), 0)["unordered_replies"], 0);
    let reversed = planted(replayed_anvil(), |filter, logs| {
        if filter["blockHash"].is_string() && filter.as_object().unwrap().len() == 1 {
            logs.reverse();
        }
    });
    assert_eq!(report(reversed, 0)["unordered_replies"], 3);
}

fn state_sync() -> Value {
    // Bor's `GetDerivedBorTxHash`.
    let hash = anvil_lines()[2]["block"]["hash"].take();
    let key = [
        &b"matic-bor-receipt-"[..],
        &2u64.to_be_bytes(),
        &hex::decode(&hash.as_str().unwrap()[2..]).unwrap(),
    ];
    json!({"address": format!("0x{:040x}", 0x1001), "topics": [other_hash()], "data": "0x",
        "logIndex": "0x5", "blockNumber": "0x2", "blockHash": hash, "transactionIndex": "0x1",
        "transactionHash": alloy_primitives::keccak256(key.concat()).to_string()})
}

/// A node with a state sync in block 2, which `plant` may change in each reply that should have it.
fn polygon(is_in_receipts: bool, plant: Plant) -> Node {
    let (node, log) = (replayed_anvil(), state_sync());
    Arc::new(move |method, params| {
        let mut result = node(method, params)?;
        if method == GET_LOGS && is_selected(&log, &params[0]) {
            let mut logs = vec![log.clone()];
            plant(&params[0], &mut logs);
            result.as_array_mut().unwrap().extend(logs);
        } else if method == "eth_getBlockReceipts"
            && is_in_receipts
            && params[0] == log["blockHash"]
        {
            let nobody = format!("0x{:040}", 0);
            let receipt = json!({"from": nobody, "to": nobody, "transactionIndex": "0x1",
                "transactionHash": log["transactionHash"], "logs": [log]});
            result.as_array_mut().unwrap().push(receipt);
        }
        Ok(result)
    })
}

#[test]
fn state_syncs_are_compared_in_every_way_asked() {
    fn is_range(filter: &Value) -> bool {
        filter["fromBlock"] != filter["toBlock"]
    }
    let result =
        |node, code| check("--blocks 1:3 --chain polygon --format json", node).exits(code).json();
    let plants: [(Plant, &str, &str); 6] = [
        (|filter, logs| logs.retain(|_| !is_range(filter)), "missing_logs", "range"),
        (
            |filter, logs| logs.retain(|_| filter["blockHash"].is_null()),
            "missing_logs",
            "block_hash",
        ),
        (
            |filter, logs| logs.retain(|_| filter["address"].is_null()),
            "address_index_hole",
            "address",
        ),
        (|_, logs| logs.push(logs[0].clone()), "repeated_logs", "single_block"),
        (
            |filter, logs| {
                logs.iter_mut()
                    .filter(|_| is_range(filter))
                    .for_each(|log| log["data"] = "0xff".into())
            },
            "extra_logs",
            "range",
        ),
        (
            |filter, logs| {
                logs.iter_mut()
                    .filter(|_| is_range(filter))
                    .for_each(|log| log["logIndex"] = "0x0".into())
            },
            "renumbered_logs",
            "range",
        ),
    ];
    for is_in_receipts in [true, false] {
        assert_eq!(result(polygon(is_in_receipts, |_, _| ()), 0)["logs_proved"], 5);
        for (plant, kind, way) in plants {
            let result = result(polygon(is_in_receipts, plant), 1);
            let mut faults = result["faults"].as_array().unwrap().iter();
            assert!(faults.any(|fault| fault["kind"] == kind && fault["way"] == way), "{result:#}");
        }
    }
    let unserved = result(polygon(true, |_, logs| logs.clear()), 2);
    assert_eq!(unserved["system_logs_unserved"], 1);
    assert_eq!(unserved["incomplete"][0]["heights"], json!([{"first": 2, "last": 2}]));
}

fn against(server: &filterlab_testkit::nodes::Server, flags: &str) -> Run {
    run(&format!("verify-provider --rpc-url {} --format json {flags}", server.url()), &[])
}

fn error(status: u16, headers: &str, id: &Value, code: i64, message: &str) -> Reply {
    let body = json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}});
    Reply::Http(status, headers.into(), body.to_string())
}

#[test]
fn a_lagging_node_is_asked_again() {
    for (status, code, message) in [
        (200, -32602, "block range extends beyond current head block"),
        (200, -32000, "unknown block"),
        (200, -32001, "block not found"),
        (400, -32019, "block is out of range"),
        (200, -32000, "cannot query unfinalized data"),
    ] {
        for method in [GET_LOGS, "eth_getBlockByNumber", "eth_getBlockReceipts"] {
            let lagging = flaky(replayed_anvil(), method, 1, move |reply| {
                error(status, "", &reply["id"], code, message)
            });
            against(&lagging, "--blocks 6").exits(0).says("trying again");
        }
    }
}

#[test]
fn a_range_that_is_too_much_for_the_server_is_halved_at_once() {
    for (status, code, message) in [
        (503, -32011, "no backend is currently healthy to serve traffic"),
        (200, -32005, "query timeout exceeded"),
    ] {
        let server = proxy(replayed_anvil(), move |request, reply| {
            let filter = &request.calls()[0]["params"][0];
            match filter["fromBlock"] == filter["toBlock"] {
                true => Reply::Json(reply),
                false => error(status, "", &reply["id"], code, message),
            }
        });
        assert_eq!(against(&server, "--blocks 0:6").exits(0).stderr, "");
    }
}

#[test]
fn an_absent_method_is_no_rate_limit() {
    for status in [200, 429, 503] {
        let server = flaky(replayed_anvil(), "eth_getBlockReceipts", usize::MAX, move |reply| {
            error(status, "retry-after: 1\r\n", &reply["id"], -32601, "Method not found")
        });
        against(&server, "--blocks 6").exits(0).says("each transaction's receipt");
        assert_eq!(requests_for(&server, "eth_getBlockReceipts").len(), 1);
    }
}

#[test]
fn a_provider_that_stalls_is_soon_given_up() {
    let server = flaky(replayed_anvil(), GET_LOGS, usize::MAX, |_| Reply::Hang);
    let result = against(&server, "--blocks 0:6 --timeout 0.5 --concurrency 1").exits(2).json();
    assert!(result["stopped"].as_str().unwrap().contains("no reply within"), "{result}");
    // Three of the first, and the next may have left before the program ends.
    assert!((3..=4).contains(&requests_for(&server, GET_LOGS).len()));
}

#[test]
fn no_reply_can_be_lost_unseen() {
    let flags = "--blocks 5:6 --concurrency 1 --retries 0";
    let honest = faithful(replayed_anvil());
    let expected = against(&honest, flags).exits(0).json();
    for spoiled in 0..honest.requests().len() {
        for result in [Value::Null, json!([])] {
            let server = proxy(replayed_anvil(), move |request, mut reply| {
                if request.number == spoiled {
                    reply["result"] = result.clone();
                }
                Reply::Json(reply)
            });
            let (run, honest) = (against(&server, flags), &honest.requests()[spoiled]);
            let had_content = answer(&replayed_anvil(), honest)["result"] != json!([]);
            assert_eq!(run.code == Some(0), !had_content, "{honest:?}: {run:?}");
            assert!(had_content || run.json() == expected);
        }
    }
}

#[test]
fn a_limit_under_the_code_of_a_passing_error_is_no_fault() {
    for (code, message) in [
        (-32603, "Maximum allowed number of requested blocks is 2"),
        (-32005, "query exceeds limit of 2 blocks"),
        (-32603, "Block range is greater than 2"),
    ] {
        check("--blocks 0:6 --retries 0", limited(replayed_anvil(), code, message)).exits(0);
    }
}

#[test]
fn a_malformed_log_is_a_fault_and_no_part_of_a_key_is_quoted_from_it() {
    // A quoted value is cut after 70 characters.
    let echoing = planted(replayed_anvil(), |_, logs| {
        change(logs, "data", format!("{}{KEY}", "zz ".repeat(20)).into());
    });
    let page = check("--blocks 4", echoing).exits(1).prose();
    assert!(page.contains("not a list of well-formed logs"), "{page}");
    assert!(page.contains("zz ***") && !page.contains(&KEY[..6]), "{page}");
}
