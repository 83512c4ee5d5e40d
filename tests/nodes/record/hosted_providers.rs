//! What hosted providers and pruned nodes do to a recording.

use std::sync::Arc;

use filterlab_testkit::nodes::Reply;
use filterlab_testkit::{read_json, read_json_lines, read_text, repository};
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{Run, Scratch};

const GET_BLOCK: &str = "eth_getBlockByNumber";

#[test]
fn a_page_with_status_200_and_a_bare_error_in_a_batch_pass() {
    let spoils: [fn(Value) -> Reply; 3] = [
        |_| status(200, ""),
        |_| Reply::Http(200, "Retry-After: 0\r\n".into(), "slow down".into()),
        |_| Reply::Json(json!([{"code": -32005, "message": "batch item count exceeded"}])),
    ];
    for spoil in spoils {
        let server = flaky(replayed_anvil(), GET_BLOCK, 1, spoil);
        assert_eq!(record("ethereum --blocks 0:6 --headers-only", &server).lines().len(), 7);
        assert_eq!(requests_for(&server, GET_BLOCK)[1].calls().len(), 7);
    }
}

#[test]
fn headers_outlive_pruned_history() {
    let node = replayed_anvil();
    let pruned: Node = Arc::new(move |method, params| match method {
        GET_BLOCK => Err(json!({"code": 4444, "message": "pruned history unavailable"})),
        "eth_getHeaderByNumber" if params.as_array().unwrap().len() == 1 => node(GET_BLOCK, params),
        _ => node(method, params),
    });
    let headers = |node| record("ethereum --blocks 0:6 --headers-only", &faithful(node)).lines();
    assert_eq!(headers(pruned), headers(replayed_anvil()));
}

#[test]
fn an_echoed_key_reaches_no_file() {
    let scratch = Scratch::new();
    for (field, kept, code) in [("servedBy", "a", 0), ("gasUsed", "b.block-2.json", 2)] {
        let server = faithful(edited(replayed_anvil(), GET_BLOCK, move |block| {
            block[field] = "/v2/k3yOfTheCustomer".into()
        }));
        let url = format!("{}/v2/k3yOfTheCustomer", server.url());
        Run::of(recorder("ethereum --blocks 2", &url).arg("-o").arg(scratch.path(&kept[..1])))
            .exits(code);
        assert!(read_text(&scratch.path(kept)).contains(&format!(r#""{field}":"/v2/***""#)));
    }
}

/// The replayed chain, but for a block 2 from another run of anvil, which is sound by itself.
pub fn with_another_block_2() -> Node {
    let saved = |name: &str| {
        read_json(&repository(&format!("tests/node-output/anvil/{name}.json")))["result"].take()
    };
    let (node, orphan) = (replayed_anvil(), saved(GET_BLOCK));
    Arc::new(move |method, params| match method {
        GET_BLOCK if params[0] == "0x2" => Ok(orphan.clone()),
        "eth_getBlockReceipts" if params[0] == orphan["hash"] => Ok(saved(method)),
        _ => node(method, params),
    })
}

#[test]
fn a_recording_that_spans_a_reorg_fails_and_is_mended() {
    let (scratch, forked, settled) =
        (Scratch::new(), faithful(with_another_block_2()), faithful(replayed_anvil()));
    for (first, name) in [(0, "a.jsonl"), (2, "b.jsonl.zst")] {
        let (words, file) = (format!("ethereum --blocks {first}:6"), scratch.path(name));
        record_to(&file, &words, &forked).exits(1).says("spans a reorg");
        record_to(&file, &words, &settled).exits(0);
        assert_eq!(read_json_lines(&file), anvil_lines()[first..]);
    }
}

#[test]
fn record_takes_a_chains_rules() {
    let server =
        faithful(edited(replayed_anvil(), GET_BLOCK, |block| block["gasLimit"] = "0x1".into()));
    record("ethereum --blocks 2", &server).exits(1);
    for flags in ["--chain fantom", "--skip-header-hash"] {
        record(&format!("ethereum --blocks 2 {flags}"), &server)
            .exits(0)
            .says("could not be checked in full");
    }
}
