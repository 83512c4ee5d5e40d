//! However a recording stops, nothing reads as complete, nothing is lost, and it can go on.

use std::fs;
use std::io::Read;
use std::path::Path;

use filterlab_testkit::nodes::{Reply, Server};
use filterlab_testkit::read_json_lines;
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::{self, Run, Scratch, filterlab};

const ALL: &str = "ethereum --blocks 0:6";
pub const NAMES: [&str; 2] = ["blocks.jsonl", "blocks.jsonl.zst"];
const GET_BLOCK: &str = "eth_getBlockByNumber";

/// Serves the blocks below `height`, and does `instead` for the rest.
pub fn up_to(node: Node, height: u64, instead: fn() -> Reply) -> Server {
    proxy(node, move |request, reply| {
        let too_high = |call: &Value| quantity(&call["params"][0]) >= height;
        let stop = request.method() == GET_BLOCK && request.calls().iter().any(too_high);
        if stop { instead() } else { Reply::Json(reply) }
    })
}

/// Leaves `file` unfinished, with the blocks below `height`.
fn interrupt(file: &Path, words: &str, node: Node, height: u64) {
    record_to(file, words, &up_to(node, height, || status(401, "")))
        .exits(2)
        .says("the same command");
    assert!(!file.exists());
}

#[test]
fn a_killed_run_is_resumed_without_gaps_or_repeats() {
    for name in NAMES {
        let scratch = Scratch::new();
        let (file, stuck) = (scratch.path(name), up_to(replayed_anvil(), 4, || Reply::Hang));
        // One worker runs at most two blocks ahead of the file.
        let running = Running::start(&format!("{ALL} --concurrency 1"), &stuck, &file);
        wait_until(|| requests_for(&stuck, GET_BLOCK).len() == 5);
        record_to(&file, ALL, &stuck).refuses(&["another filterlab is recording it"]);
        drop(running);
        assert!(!file.exists());
        support::run("verify", &[&partial_of(&file)]).refuses(&["unfinished"]);

        let server = faithful(replayed_anvil());
        record_to(&file, ALL, &server).exits(0).says("resuming").says("recorded 7 Ethereum blocks");
        assert_eq!(read_json_lines(&file), anvil_lines());
        assert!(requests_for(&server, "eth_getBlockReceipts").len() <= 5);
        assert!(!partial_of(&file).exists());
    }
}

#[test]
fn a_file_cut_at_any_byte_is_unreadable_and_resumes_to_the_same_bytes() {
    let server = faithful(replayed_anvil());
    for name in NAMES {
        let scratch = Scratch::new();
        let file = scratch.path(name);
        interrupt(&file, ALL, replayed_anvil(), 1);
        let one_block = fs::read(partial_of(&file)).unwrap().len();
        interrupt(&file, ALL, replayed_anvil(), 6);
        let partial = fs::read(partial_of(&file)).unwrap();
        record_to(&file, ALL, &server).exits(0);
        assert_eq!(read_json_lines(&file), anvil_lines());
        let whole = fs::read(&file).unwrap();

        let edges = [0, 2, 4, 5, one_block - 1, one_block, one_block + 1, partial.len() - 1];
        let cuts = edges.into_iter().chain((1..6).map(|sixth| partial.len() * sixth / 6));
        let zero_padded = [&partial[..one_block + 9], &[0; 4096]].concat();
        for left in cuts.map(|cut| &partial[..cut]).chain([&zero_padded[..]]) {
            fs::remove_file(&file).unwrap();
            fs::write(partial_of(&file), left).unwrap();
            support::run("verify", &[&partial_of(&file)]).refuses(&[".partial"]);
            record_to(&file, ALL, &server).exits(0);
            assert!(fs::read(&file).unwrap() == whole, "{name} cut at {}", left.len());
        }
        // Killed just before the rename.
        fs::rename(&file, partial_of(&file)).unwrap();
        record_to(&file, ALL, &server).exits(0);
        assert!(fs::read(&file).unwrap() == whole);
    }
}

#[test]
#[cfg(unix)]
fn running_out_of_room_is_an_error_and_resumes() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
    let file = scratch.path("blocks.jsonl");
    let mut limited = assert_cmd::Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 20; exec "$@""#, "sh"]);
    limited.args([env!("CARGO_BIN_EXE_filterlab"), "record"]).args(ALL.split(' '));
    Run::of(limited.args(["--rpc-url", &server.url(), "-o"]).arg(&file))
        .refuses(&["blocks.jsonl.partial: File too large"]);
    assert!(!file.exists());
    record_to(&file, ALL, &server).exits(0).says("resuming");
    assert_eq!(read_json_lines(&file), anvil_lines());
}

#[test]
fn a_stream_that_stops_early_does_not_pass_verify() {
    let verify = |stream| Run::of(filterlab().args(["verify", "-"]).write_stdin(stream));
    let stream = record(ALL, &up_to(replayed_anvil(), 4, || status(401, ""))).exits(2).stdout;
    assert_eq!(stream.matches('\n').count(), 4);
    verify(stream).refuses(&["cut short"]);
    verify(record(ALL, &faithful(replayed_anvil())).exits(0).stdout).exits(0);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (go, wait) = std::sync::mpsc::channel::<()>();
    let wait = std::sync::Mutex::new(wait);
    let server = proxy(replayed_anvil(), move |request, reply| {
        if request.body["params"][0] == "0x6" {
            wait.lock().unwrap().recv().unwrap();
        }
        Reply::Json(reply)
    });
    let mut running = Running::start(ALL, &server, "-");
    running.0.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    go.send(()).unwrap();
    assert_eq!(running.0.wait().unwrap().code(), Some(0));
}

#[test]
fn the_last_blocks_resume_where_they_began() {
    let scratch = Scratch::new();
    let file = scratch.path("blocks.jsonl");
    let earlier = edited(replayed_anvil(), "eth_blockNumber", |tip| *tip = json!("0x4"));
    interrupt(&file, "ethereum --last 3", earlier, 4);
    record_to(&file, "ethereum --last 3", &faithful(replayed_anvil())).exits(0);
    assert_eq!(read_json_lines(&file), anvil_lines()[2..=4]);
}

#[test]
fn an_unfinished_file_can_be_finished_as_it_is() {
    let scratch = Scratch::new();
    let (file, server) =
        (scratch.path("blocks.zst"), up_to(replayed_anvil(), 4, || status(401, "")));
    record_to(&file, ALL, &server).exits(2).says("--blocks 0:3");
    record_to(&file, "ethereum --blocks 0:3", &server).exits(0);
    assert_eq!(read_json_lines(&file), anvil_lines()[..4]);
}

#[test]
fn headers_resume_from_whole_batches() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
    let (file, words) = (scratch.path("headers.zst"), "ethereum --every 2 --headers-only");
    interrupt(&file, &format!("{words} --batch-size 2"), replayed_anvil(), 5);
    record_to(&file, words, &server).exits(0).says("after block 2");
    assert_eq!(read_json_lines(&file), record(words, &server).lines());
}

#[test]
fn a_mismatch_from_before_the_stop_is_still_reported() {
    let scratch = Scratch::new();
    let file = scratch.path("blocks.zst");
    interrupt(&file, ALL, crate::record::receipts::dropping_a_log(replayed_anvil()), 6);
    record_to(&file, ALL, &faithful(replayed_anvil())).exits(1).says("block 4: mismatch");
}

#[test]
fn another_commands_unfinished_file_is_left_alone() {
    for name in NAMES {
        let scratch = Scratch::new();
        let file = scratch.path(name);
        interrupt(&file, ALL, replayed_anvil(), 4);
        let before = fs::read(partial_of(&file)).unwrap();
        let other_id = edited(replayed_anvil(), "eth_chainId", |id| *id = json!("0x1"));
        let other_hashes =
            edited(replayed_anvil(), GET_BLOCK, |block| block["hash"] = json!("0x01"));
        for (words, node) in [
            ("ethereum --blocks 1:6", replayed_anvil()),
            ("ethereum --blocks 0:2", replayed_anvil()),
            ("ethereum --last 5", replayed_anvil()),
            ("ethereum --every 2", replayed_anvil()),
            ("ethereum --blocks 0:6 --headers-only", replayed_anvil()),
            ("bitcoin --blocks 0:6", replayed_knots()),
            (ALL, other_id),
            (ALL, other_hashes),
        ] {
            record_to(&file, words, &faithful(node)).refuses(&[".partial: holds", "move it away"]);
            assert!(fs::read(partial_of(&file)).unwrap() == before && !file.exists(), "{words}");
        }
    }
}

#[test]
fn no_unrelated_file_is_overwritten() {
    let server = faithful(replayed_anvil());
    let shorter = record("ethereum --blocks 0:5", &server).stdout;
    for name in NAMES {
        for (suffix, content) in [
            ("", "my notes"),
            ("", &shorter),
            (".partial", "my notes"),
            (".partial", r#"{"vendor"#),
        ] {
            let scratch = Scratch::new();
            let mine = scratch.write(&format!("{name}{suffix}"), content);
            record_to(&scratch.path(name), ALL, &server).refuses(&[name, "move it away"]);
            assert_eq!(fs::read_to_string(&mine).unwrap(), content);
            assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
        }
    }
}

#[test]
fn a_finished_file_is_confirmed_and_an_empty_one_filled() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
    let file = scratch.write("blocks.zst", "");
    record_to(&file, ALL, &server).exits(0);
    record_to(&file, ALL, &server).exits(0).says("already had 7 Ethereum blocks (0 to 6)");
    assert_eq!(requests_for(&server, "eth_getBlockReceipts").len(), 7);
}

#[test]
fn a_run_that_records_nothing_leaves_nothing() {
    let (scratch, server) = (Scratch::new(), up_to(replayed_anvil(), 0, || status(401, "")));
    record_to(&scratch.path("a"), ALL, &server).refuses(&["401"]);
    record_to(&scratch.path("b"), "ethereum --blocks 7", &server).refuses(&["past"]);
    record_to(&scratch.path("c.gz"), ALL, &server).refuses(&["plain or zstd"]);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0);
}
