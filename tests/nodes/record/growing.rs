//! A finished recording follows its chain, and is at no moment less than it was.

use std::fs;
use std::path::Path;

use filterlab_testkit::nodes::{Reply, Server};
use filterlab_testkit::{read_json_lines, repository};
use serde_json::json;

use crate::record::hosted_providers::with_another_block_2;
use crate::record::resuming::{NAMES, up_to};
use crate::rig::*;
use crate::support::{self, Scratch};

const FOLLOW: &str = "ethereum --blocks 0:latest";
const GET_BLOCK: &str = "eth_getBlockByNumber";

fn ending_at(tip: u64, node: Node) -> Server {
    faithful(edited(node, "eth_blockNumber", move |latest| *latest = json!(format!("{tip:#x}"))))
}

/// Asserts that `file` is what one run over the whole chain writes, and that nothing is beside it.
fn is_whole(file: &Path, words: &str) {
    let scratch = Scratch::new();
    let fresh = scratch.path(file.file_name().unwrap().to_str().unwrap());
    record_to(&fresh, words, &faithful(replayed_anvil())).exits(0);
    assert!(fs::read(file).unwrap() == fs::read(fresh).unwrap());
    assert!(!partial_of(file).exists());
}

#[test]
fn only_the_new_blocks_are_fetched() {
    for name in NAMES {
        let (scratch, grown) = (Scratch::new(), faithful(replayed_anvil()));
        let file = scratch.path(name);
        record_to(&file, FOLLOW, &ending_at(3, replayed_anvil())).exits(0);
        record_to(&file, FOLLOW, &grown).exits(0).says("3 new blocks").says("7 Ethereum blocks");
        record_to(&file, FOLLOW, &grown).exits(0).says("already had 7");
        assert_eq!(requests_for(&grown, "eth_getBlockReceipts").len(), 3);
        assert_eq!(read_json_lines(&file), anvil_lines());
        is_whole(&file, FOLLOW);
    }
}

#[test]
fn a_sample_of_headers_grows_too() {
    let (scratch, words) = (Scratch::new(), "ethereum --every 2 --headers-only --batch-size 2");
    let file = scratch.path("headers.zst");
    record_to(&file, words, &ending_at(3, replayed_anvil())).exits(0);
    record_to(&file, words, &faithful(replayed_anvil())).exits(0).says("2 new blocks");
    is_whole(&file, words);
}

#[test]
fn an_earlier_releases_recording_is_extended_and_gains_an_index() {
    let scratch = Scratch::new();
    let old = fs::read(repository("tests/nodes/recordings/v1-anvil.jsonl.zst")).unwrap();
    let first_block = &old[..zstd::zstd_safe::find_frame_compressed_size(&old).unwrap()];
    let file = scratch.write("old.jsonl.zst", first_block);
    record_to(&file, FOLLOW, &faithful(replayed_anvil())).exits(0).says("6 new blocks");
    assert_eq!(read_json_lines(&file), anvil_lines());
    let mut bytes = fs::read(&file).unwrap();
    bytes[first_block.len() - 1] ^= 1;
    support::run("verify --blocks 5:6", &[&scratch.write("spoiled.zst", bytes)]).exits(0);
}

#[test]
fn a_kill_leaves_the_finished_file_as_it_was() {
    for name in NAMES {
        let (scratch, stuck) = (Scratch::new(), up_to(replayed_anvil(), 6, || Reply::Hang));
        let file = scratch.path(name);
        record_to(&file, FOLLOW, &ending_at(1, replayed_anvil())).exits(0);
        let before = fs::read(&file).unwrap();
        let running = Running::start(&format!("{FOLLOW} --concurrency 1"), &stuck, &file);
        let asks_for_6 =
            |request: &filterlab_testkit::nodes::Request| request.body["params"][0] == "0x6";
        wait_until(|| requests_for(&stuck, GET_BLOCK).iter().any(asks_for_6));
        record_to(&file, FOLLOW, &stuck).refuses(&["another filterlab is recording it"]);
        drop(running);
        assert!(fs::read(&file).unwrap() == before);

        // As if it had been killed sooner: at its start, while it copied, or at a new block.
        let partial = fs::read(partial_of(&file)).unwrap();
        for cut in [0, 3, before.len() / 2, before.len(), partial.len()] {
            fs::write(&file, &before).unwrap();
            fs::write(partial_of(&file), &partial[..cut]).unwrap();
            record_to(&file, FOLLOW, &faithful(replayed_anvil())).exits(0).says("5 new blocks");
            is_whole(&file, FOLLOW);
        }
    }
}

#[test]
fn a_node_that_fails_leaves_it_too() {
    let scratch = Scratch::new();
    let file = scratch.path("blocks.zst");
    record_to(&file, FOLLOW, &ending_at(3, replayed_anvil())).exits(0);
    let before = fs::read(&file).unwrap();
    for (height, keeps_a_new_block) in [(4, false), (5, true)] {
        record_to(&file, FOLLOW, &up_to(replayed_anvil(), height, || status(401, ""))).exits(2);
        assert!(fs::read(&file).unwrap() == before);
        assert_eq!(partial_of(&file).exists(), keeps_a_new_block);
    }
}

#[test]
fn blocks_that_a_reorg_undid_are_replaced() {
    for (name, tip) in NAMES.into_iter().zip([2, 6]) {
        let scratch = Scratch::new();
        let file = scratch.path(name);
        let orphan = edited(replayed_anvil(), GET_BLOCK, |block| {
            if block["number"] == "0x2" {
                block["hash"] = json!(format!("0x{:064x}", 2));
            }
        });
        let words = "ethereum --blocks 1:latest --headers-only --batch-size 1 --skip-header-hash";
        record_to(&file, words, &ending_at(2, orphan)).exits(0);
        record_to(&file, words, &ending_at(tip, replayed_anvil()))
            .exits(0)
            .says("a reorg replaced blocks after 1");
        let hashes = |lines: &[serde_json::Value]| {
            Vec::from_iter(lines.iter().map(|line| line["block"]["hash"].clone()))
        };
        assert_eq!(hashes(&read_json_lines(&file)), hashes(&anvil_lines()[1..=tip as usize]));
    }
}

#[test]
fn a_recording_that_spans_a_reorg_is_mended_as_it_grows() {
    let scratch = Scratch::new();
    let file = scratch.path("blocks.zst");
    record_to(&file, FOLLOW, &ending_at(4, with_another_block_2())).exits(1).says("spans a reorg");
    record_to(&file, FOLLOW, &faithful(replayed_anvil())).exits(0);
    is_whole(&file, FOLLOW);
}

#[test]
fn another_chain_or_a_node_that_is_behind_changes_nothing() {
    let scratch = Scratch::new();
    let file = scratch.path("blocks.zst");
    record_to(&file, FOLLOW, &ending_at(3, replayed_anvil())).exits(0);
    let before = fs::read(&file).unwrap();
    let same_genesis = edited(replayed_anvil(), GET_BLOCK, |block| {
        if block["number"] != "0x0" {
            block["hash"] = json!("0x01");
        }
    });
    let other_id = edited(replayed_anvil(), "eth_chainId", |id| *id = json!("0x1"));
    for (words, server, phrase) in [
        (FOLLOW, faithful(same_genesis), "not on this node's chain"),
        (
            FOLLOW,
            faithful(other_id),
            "records other blocks: 7 Ethereum blocks (0 to 6) of chain 1;",
        ),
        (FOLLOW, ending_at(2, replayed_anvil()), "latest block is 2; the node may be behind"),
        ("ethereum --last 7", faithful(replayed_anvil()), "a finished file grows only if"),
    ] {
        record_to(&file, words, &server).refuses(&[phrase]);
        assert!(fs::read(&file).unwrap() == before && !partial_of(&file).exists(), "{phrase}");
    }
}

#[test]
fn a_refusal_says_what_the_file_holds_and_how_the_command_differs() {
    for name in NAMES {
        let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
        let file = scratch.path(name);
        record_to(&file, "ethereum --blocks 1:4", &server).exits(0);
        let before = fs::read(&file).unwrap();
        for (flags, difference) in [
            ("--blocks 1:2", "go past block 2, where this command ends"),
            ("--blocks 1:latest-3", "go past block 3, where this command ends"),
            ("--blocks 2:latest", "other blocks: 5 Ethereum blocks (2 to 6)"),
            ("--blocks 1:4 --headers-only", "other blocks: 4 Ethereum headers (1 to 4)"),
        ] {
            record_to(&file, &format!("ethereum {flags}"), &server)
                .refuses(&["holds 4 Ethereum blocks (1 to 4) of chain 31337", difference]);
            assert!(fs::read(&file).unwrap() == before && !partial_of(&file).exists(), "{flags}");
        }
    }
}

#[test]
fn a_file_that_another_program_rewrote_is_not_extended() {
    let scratch = Scratch::new();
    let sorted_keys = format!("{}\n", anvil_lines()[0]);
    let file = scratch.write("blocks.jsonl", &sorted_keys);
    record_to(&file, FOLLOW, &faithful(replayed_anvil())).refuses(&["rewritten"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), sorted_keys);
}

#[test]
#[cfg(unix)]
fn a_link_and_the_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    let (file, link) = (scratch.path("blocks.zst"), scratch.path("link.zst"));
    record_to(&file, FOLLOW, &ending_at(3, replayed_anvil())).exits(0);
    symlink(&file, &link).unwrap();
    let permit = |mode| fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
    permit(0o400);
    record_to(&link, FOLLOW, &faithful(replayed_anvil())).refuses(&["read-only"]);
    permit(0o600);
    record_to(&link, FOLLOW, &faithful(replayed_anvil())).exits(0);
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    is_whole(&file, FOLLOW);
}
