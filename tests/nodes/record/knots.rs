//! `record bitcoin` at a real node.

use std::sync::Arc;

use filterlab_testkit::nodes::{Knots, Reply};
use filterlab_testkit::read_json_lines;
use serde_json::{Value, json};

use crate::rig::knots::{raw_blocks, record_from};
use crate::rig::{Node, Running, column, partial_of, proxy, recorder, requests_for, wait_until};
use crate::support::{self, Run, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_killed_recording_resumes_across_a_reorg() {
    let (scratch, node) = (Scratch::new(), Arc::new(Knots::start()));
    let mined = node.mine(20);
    let (file, upstream) = (scratch.path("blocks.jsonl.zst"), node.clone());
    let upstream: Node = Arc::new(move |method, params| upstream.try_call(method, params.clone()));
    let stuck = proxy(upstream, |request, reply| match request.body["params"] == json!([18]) {
        true => Reply::Hang,
        false => Reply::Json(reply),
    });
    let running = Running::start("bitcoin --blocks 0:20 --concurrency 1", &stuck, &file);
    wait_until(|| requests_for(&stuck, "getblockhash").len() == 19);
    drop(running);
    node.call("invalidateblock", json!([mined[11]]));
    node.mine(12);
    record_from(&node, "--blocks 0:20", &file).exits(0).says("a reorg replaced blocks after 11");
    let lines = Value::from(read_json_lines(&file));
    assert_eq!(column(&lines, "block"), Vec::from_iter(&raw_blocks(&node, 0..=20)));
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn pruned_blocks_and_wrong_passwords_are_named() {
    let (scratch, node) = (Scratch::new(), Knots::start_with(&["-prune=1", "-fastprune"]));
    node.call("generatetodescriptor", json!([700, "raw(51)"]));
    let index = || node.call("getindexinfo", json!([]))["basic block filter index"].take();
    wait_until(|| index()["best_block_height"] == 700);
    assert!(node.call("pruneblockchain", json!([400])).as_i64() > Some(5));
    record_from(&node, "--blocks 5", &scratch.path("old")).refuses(&["block 5", "has pruned it"]);
    record_from(&node, "--last 3", &scratch.path("new")).exits(0).says("(698 to 700)");
    let words = "bitcoin --last 1 --rpc-user me --rpc-password wrong";
    Run::of(&mut recorder(words, &node.url())).refuses(&["HTTP 401", "password"]);
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn a_resumed_recording_notices_a_reorg_under_its_tail() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    let mined = node.mine(6);
    let record = |range: &str, file| {
        let mut command = recorder(&format!("bitcoin --blocks {range}"), &node.url());
        support::Run::of(
            command.arg("--cookie-file").arg(node.cookie_file()).arg("-o").arg(scratch.path(file)),
        )
    };
    let read = |file| std::fs::read_to_string(scratch.path(file)).unwrap();
    record("0:5", "before").exits(0);
    node.call("invalidateblock", json!([mined[3]]));
    node.mine(6);
    record("6:7", "after").exits(0);
    record("0:7", "right").exits(0);
    let mixed = read("before") + &read("after");
    scratch.write("finished", &mixed);
    std::fs::write(partial_of(&scratch.path("resumed")), mixed).unwrap();
    for file in ["finished", "resumed"] {
        record("0:7", file).exits(0).says("a reorg replaced blocks after 3");
        assert_eq!(read(file), read("right"));
    }
}
