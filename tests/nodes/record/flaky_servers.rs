//! A server that fails in passing changes nothing in the recording; one that refuses is left alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use filterlab_testkit::nodes::{Reply, Request};
use serde_json::{Value, json};

use crate::rig::*;

const ALL: &str = "ethereum --blocks 0:6";
const GET_BLOCK: &str = "eth_getBlockByNumber";

/// What is sent in place of a good reply.
type Spoil = fn(Value) -> Reply;

fn error_reply(id: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// Ways to spoil the reply to a lone call that a second try mends.
pub const PASSING: [Spoil; 10] = [
    |_| status(429, ""),
    |_| status(500, ""),
    |_| status(503, ""),
    Reply::Cut,
    |_| Reply::Close,
    |reply| Reply::Json(json!({"id": reply["id"], "result": null})),
    |reply| Reply::Json(json!({"id": 1 << 30, "result": reply["result"]})),
    |reply| Reply::Http(200, String::new(), reply.to_string()[..20].into()),
    |reply| Reply::Json(error_reply(&reply["id"], -32005, "limit exceeded")),
    |_| Reply::Hang,
];

#[test]
fn passing_faults_leave_the_recording_as_it_would_be() {
    for method in [GET_BLOCK, "eth_getBlockReceipts"] {
        let next = AtomicUsize::new(0);
        let server = flaky(replayed_anvil(), method, PASSING.len(), move |reply| {
            PASSING[next.fetch_add(1, SeqCst)](reply)
        });
        let run = record(&format!("{ALL} --timeout 1 --concurrency 7"), &server);
        assert_eq!(run.says("no reply within 1 s").lines(), anvil_lines());
        assert!(requests_for(&server, method).len() > PASSING.len());
    }
}

#[test]
fn retry_after_is_honoured() {
    let server = flaky(replayed_anvil(), GET_BLOCK, 1, |_| status(429, "Retry-After: 1\r\n"));
    assert_eq!(record("ethereum --blocks 2", &server).lines(), anvil_lines()[2..3]);
    let tries = requests_for(&server, GET_BLOCK);
    assert!(tries[1].time - tries[0].time >= Duration::from_secs(1));
}

#[test]
fn a_wait_of_hours_is_reported_and_not_sat_out() {
    let server = flaky(replayed_anvil(), GET_BLOCK, 1, |_| status(429, "Retry-After: 86400\r\n"));
    record("ethereum --blocks 2", &server).refuses(&["block 2", "429", "a wait of 86400 s"]);
}

#[test]
fn retries_back_off_and_run_out() {
    let server = flaky(replayed_anvil(), GET_BLOCK, usize::MAX, |_| status(502, ""));
    record("ethereum --blocks 2 --retries 2", &server).refuses(&["HTTP 502", "tried 3 times"]);
    let tries = requests_for(&server, GET_BLOCK);
    assert_eq!(tries.len(), 3);
    assert!(tries[2].time - tries[1].time >= Duration::from_millis(500));
}

#[test]
fn a_block_that_stays_null_is_an_error_and_no_gap() {
    let node = edited(replayed_anvil(), GET_BLOCK, |block| {
        if block["number"] == "0x3" {
            *block = Value::Null;
        }
    });
    for words in [ALL, "ethereum --blocks 0:6 --headers-only"] {
        let run = record(&format!("{words} --retries 1"), &faithful(node.clone()));
        assert!(!run.exits(2).says("answered null").stdout.contains(r#""number":"0x4""#));
    }
}

#[test]
fn a_permanent_error_is_not_retried() {
    let refusals: [(Spoil, &str); 6] = [
        (|_| status(400, ""), "HTTP 400"),
        (|_| status(401, ""), "HTTP 401"),
        (|_| status(403, ""), "HTTP 403"),
        (|_| Reply::Http(200, String::new(), "hello".into()), "not JSON-RPC"),
        (|reply| Reply::Json(error_reply(&reply["id"], -32602, "bad params")), "bad params"),
        (|reply| Reply::Json(error_reply(&reply["id"], 4444, "pruned history")), "pruned history"),
    ];
    for (refusal, phrase) in refusals {
        let server = flaky(replayed_anvil(), GET_BLOCK, 1, refusal);
        record("ethereum --blocks 2", &server).refuses(&["block 2", GET_BLOCK, phrase]);
        assert_eq!(requests_for(&server, GET_BLOCK).len(), 1, "{phrase}");
    }
}

#[test]
fn another_block_than_the_one_asked_for_is_refused() {
    let node =
        edited(replayed_anvil(), GET_BLOCK, |block| *block = anvil_lines()[6]["block"].take());
    record("ethereum --blocks 2", &faithful(node)).refuses(&["asked for block 2 and got 6"]);
}

/// Ways in which servers treat a batch of more than two calls.
pub const BATCH_HABITS: [fn(Vec<Value>) -> Reply; 7] = [
    |replies| Reply::Json(replies.into_iter().rev().collect()),
    |replies| Reply::Json(replies.into_iter().skip(1).step_by(2).collect()),
    |_| Reply::Json(json!([])),
    |_| Reply::Json(error_reply(&Value::Null, -32000, "no")),
    |_| status(413, ""),
    // geth, for too many calls and for too many bytes.
    |replies| Reply::Json(json!([error_reply(&replies[0]["id"], -32600, "batch too large")])),
    |replies| {
        let rest = replies[1..].iter();
        let refused = rest.map(|reply| error_reply(&reply["id"], -32003, "response too large"));
        Reply::Json([replies[0].clone()].into_iter().chain(refused).collect())
    },
];

pub fn on_batches(habit: fn(Vec<Value>) -> Reply) -> impl Fn(&Request, Value) -> Reply {
    move |_, reply| match reply {
        Value::Array(replies) if replies.len() > 2 => habit(replies),
        reply => Reply::Json(reply),
    }
}

#[test]
fn batches_are_matched_by_id_and_split_when_refused() {
    let node = failing(replayed_anvil(), "eth_getBlockReceipts", -32601, "Method not found");
    for habit in BATCH_HABITS {
        let server = proxy(node.clone(), on_batches(habit));
        assert_eq!(record(&format!("{ALL} --retries 0"), &server).lines(), anvil_lines());
        assert!(server.requests().iter().any(|request| request.calls().len() == 7));
    }
}

#[test]
fn a_batch_that_always_fails_in_passing_is_split_too() {
    let server = proxy(replayed_anvil(), on_batches(|_| status(504, "")));
    assert_eq!(record("ethereum --blocks 0:3 --headers-only", &server).lines().len(), 4);
}

#[test]
fn a_server_without_batches_gets_lone_calls() {
    let server = proxy(replayed_anvil(), |request, reply| match request.body.is_array() {
        true => status(400, ""),
        false => Reply::Json(reply),
    });
    assert_eq!(record(&format!("{ALL} --headers-only"), &server).lines().len(), 7);
}

#[test]
fn concurrency_is_used_and_bounded() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let server = proxy(replayed_anvil(), move |request, reply| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        if request.method() == GET_BLOCK {
            wait_until(|| seen.load(SeqCst) >= 3);
            std::thread::sleep(Duration::from_millis(20));
        }
        open.fetch_sub(1, SeqCst);
        Reply::Json(reply)
    });
    assert_eq!(record(&format!("{ALL} --concurrency 3"), &server).lines(), anvil_lines());
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn the_rate_limit_counts_each_call_of_a_batch() {
    let server = faithful(replayed_anvil());
    let started = std::time::Instant::now();
    record(&format!("{ALL} --headers-only --batch-size 3 --requests-per-second 10"), &server)
        .exits(0);
    let mut calls = 0;
    for request in server.requests() {
        assert!(request.time - started >= Duration::from_millis(100) * calls);
        calls += request.calls().len() as u32;
    }
    assert_eq!(calls, 2 + 7);
}

#[test]
fn each_answered_call_of_a_batch_earns_new_retries() {
    let server = proxy(replayed_anvil(), |_, mut reply| {
        for call in reply.as_array_mut().into_iter().flatten().skip(1) {
            *call = error_reply(&call["id"], -32603, "internal error");
        }
        Reply::Json(reply)
    });
    let words = "ethereum --blocks 0:3 --headers-only --retries";
    assert_eq!(record(&format!("{words} 1"), &server).says("trying again").lines().len(), 4);
    record(&format!("{words} 0"), &server).refuses(&["internal error"]);
}
