//! `verify-provider --state`, run again and again as cron would.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use filterlab_testkit::nodes::{EthereumNode, Reply};
use filterlab_testkit::{read_text, repository};
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{Run, Scratch, run};

const KEY: &str = "k3yOfTheCustomer";

fn watch(flags: &str, state: &Path, node: Node) -> Run {
    let server = faithful(node);
    let words = format!("verify-provider --rpc-url {}/{KEY} {flags} --format json", server.url());
    run(&format!("{words} --retries 0 --state"), &[&state])
}

/// The first and last blocks of the run, and the last that has passed.
fn reach(run: Run, code: i32) -> Value {
    let result = run.exits(code).json();
    json!([result["first"], result["last"], result["state"]["last_passed"]])
}

/// The saved chain when it had this tip. Its blocks 2, 4 and 6 have logs.
fn at(tip: u64) -> Node {
    edited(replayed_anvil(), "eth_blockNumber", move |result| *result = json!(tip))
}

fn losing_logs_of_block_4(node: Node) -> Node {
    edited(node, "eth_getLogs", |logs| {
        logs.as_array_mut().unwrap().retain(|log| log["blockNumber"] != "0x4");
    })
}

#[test]
fn each_run_goes_on_from_the_last_and_skips_nothing() {
    let scratch = Scratch::new();
    let state = scratch.path("state");
    watch("", &state, at(1)).refuses(&["no state in that file yet"]);
    watch("--blocks 9:latest", &state, at(1)).refuses(&["block 9 is past"]);
    assert_eq!(reach(watch("--blocks 1:latest-2", &state, at(1)), 0), json!([null, null, null]));
    assert_eq!(reach(watch("--blocks 1:latest", &state, at(1)), 0), json!([1, 1, 1]));
    assert_eq!(reach(watch("", &state, at(1)), 0), json!([null, null, 1]));
    assert_eq!(reach(watch("--blocks finalized", &state, at(6)), 0), json!([2, 3, 3]));
    assert_eq!(reach(watch("--last 1", &state, at(6)), 0), json!([4, 6, 6]));
    assert_eq!(reach(watch("--blocks 1:finalized", &state, at(6)), 0), json!([null, null, 6]));
    assert_eq!(reach(watch("", &state, at(5)), 2), json!([null, null, 6]));
    watch("--blocks 0:latest", &state, at(6)).refuses(&["begins at block 1"]);
    let saved = read_text(&state);
    assert!(!(saved.contains(KEY) || saved.contains("127.0.0.1")));
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn it_never_moves_past_a_fault_or_a_gap() {
    let scratch = Scratch::new();
    let state = scratch.path("state");
    assert_eq!(
        reach(watch("--last 2", &state, losing_logs_of_block_4(at(4))), 1),
        json!([3, 4, null])
    );
    assert_eq!(
        reach(watch("--last 2", &state, losing_logs_of_block_4(at(6))), 1),
        json!([3, 6, null])
    );
    let mute = failing(at(6), "eth_getLogs", -32601, "method not found");
    assert_eq!(reach(watch("--allow-incomplete", &state, mute), 0), json!([3, 6, null]));
    let (inner, fifth) = (at(6), anvil_lines()[5]["block"]["hash"].clone());
    let pruned: Node = Arc::new(move |method, params| match params[0] == fifth {
        true => Err(json!({"code": 4444, "message": "pruned history unavailable"})),
        false => inner(method, params),
    });
    assert_eq!(reach(watch("", &state, pruned), 2), json!([3, 6, 4]));
    assert_eq!(reach(watch("", &state, at(6)), 0), json!([5, 6, 6]));
}

#[test]
fn a_kill_leaves_the_state_where_it_was() {
    let scratch = Scratch::new();
    let state = scratch.path("state");
    let stalling = proxy(at(4), |request, reply| {
        if request.method() == "eth_getLogs" { status(503, "") } else { Reply::Json(reply) }
    });
    let mut command = Command::new(env!("CARGO_BIN_EXE_filterlab"));
    command.args(["verify-provider", "--last", "2", "--rpc-url", &stalling.url(), "--state"]);
    let running = Running(command.arg(&state).stderr(Stdio::null()).spawn().unwrap());
    wait_until(|| !requests_for(&stalling, "eth_getLogs").is_empty());
    drop(running);
    assert_eq!(reach(watch("--last 2", &state, at(6)), 0), json!([3, 6, 6]));
}

#[test]
fn another_chain_or_another_file_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    let good = read_text(&repository("tests/nodes/recordings/v1-provider-state.json"));
    let genesis = anvil_lines()[0]["block"]["hash"].as_str().unwrap().to_owned();
    for (content, phrase) in [
        (good.replace("31337", "1"), "it is of chain 1, and the provider serves chain 31337"),
        (
            good.replace(&genesis, &format!("0x{}", "ab".repeat(32))),
            "another chain with the same id",
        ),
        (good.replace("\"version\": 1", "\"version\": 2"), "version 2"),
        (good.replace("\"first\": 1", "\"first\": 3"), "out of order"),
        (good[..good.len() - 9].into(), "damaged"),
        ("{\"version\": 1}".into(), "not a state"),
        ("\0".repeat(99), "not a state"),
    ] {
        let state = scratch.write("state", &content);
        watch("--last 1", &state, at(6)).refuses(&[phrase, "left as it was"]);
        assert_eq!(read_text(&state), content);
    }
    let state = scratch.path("new");
    watch(&format!("--last 1 -o {}", state.display()), &state, at(6)).refuses(&["would replace"]);
}

/// Every later release must go on from this file, so it never changes.
#[test]
fn version_1_of_the_state_goes_on() {
    let (scratch, sample) = (Scratch::new(), "tests/nodes/recordings/v1-provider-state.json");
    let state = scratch.write("state", read_text(&repository(sample)));
    assert_eq!(reach(watch("", &state, at(6)), 0), json!([5, 6, 6]));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn blocks_that_a_reorg_replaced_are_checked_again() {
    let (anvil, scratch) = (Arc::new(EthereumNode::anvil()), Scratch::new());
    ethereum_chain::mine(&anvil);
    let (state, real) = (scratch.path("state"), anvil.clone());
    let node: Node = Arc::new(move |method, params| real.try_call(method, params.clone()));
    assert_eq!(reach(watch("--blocks 1:latest", &state, node.clone()), 0), json!([1, 6, 6]));
    anvil.call("anvil_reorg", json!([2, []]));
    let result = watch("", &state, node.clone()).exits(0).json();
    assert_eq!([&result["state"]["rewound_to"], &result["first"], &result["last"]], [5, 5, 6]);

    anvil.call("anvil_mine", json!([70]));
    let finalized = anvil.call("eth_getBlockByNumber", json!(["finalized", false]));
    let finalized = quantity(&finalized["number"]);
    assert_eq!(
        reach(watch("--blocks 1:finalized", &state, node), 0),
        json!([7, finalized, finalized])
    );
}
