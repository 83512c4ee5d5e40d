//! `--blocks` reads only its share of what `record` wrote, and gives the same result for it.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use filterlab_formats::recording::{Family, Mark, Marks};
use filterlab_testkit::{read_json_lines, read_text, repository};
use rayon::prelude::*;
use serde_json::json;

use crate::rig::*;
use crate::support::{Run, Scratch, run};

fn recorded(scratch: &Scratch, name: &str, words: &str, node: Node) -> PathBuf {
    let file = scratch.path(name);
    record_to(&file, words, &faithful(node));
    file
}

fn anvil(scratch: &Scratch) -> PathBuf {
    recorded(scratch, "all.zst", "ethereum --blocks 0:6", replayed_anvil())
}

/// Where each frame lies, by zstd's own account. The last is the index.
fn frames(bytes: &[u8]) -> Vec<Range<usize>> {
    let from = |start: usize| {
        let length = zstd::zstd_safe::find_frame_compressed_size(&bytes[start..]).ok()?;
        Some(start..start + length)
    };
    std::iter::successors(from(0), |frame| from(frame.end)).collect()
}

/// A copy of a recording in which only the frames that are `spared` can be read.
fn spoiled(file: &Path, spared: Range<usize>) -> Vec<u8> {
    let mut bytes = fs::read(file).unwrap();
    let all = frames(&bytes);
    for (_, frame) in all[..all.len() - 1].iter().enumerate().filter(|(at, _)| !spared.contains(at))
    {
        bytes[frame.start + 4..frame.end].fill(0xff);
    }
    bytes
}

/// The frames of `bytes` under an index that gives them these heights, one line each.
fn indexed(bytes: &[u8], family: Family, heights: &[u64]) -> Vec<u8> {
    let (all, mut marks) = (frames(bytes), Marks::default());
    for ((frame, &height), lines) in all.iter().zip(heights).zip(1..) {
        marks.add(Mark { offset: frame.end as u64, lines, height });
    }
    [&bytes[..all[heights.len() - 1].end], &marks.into_frame(family, heights[0])].concat()
}

fn outcome(words: &str, paths: &[&PathBuf]) -> (Option<i32>, String, String) {
    let paths = Vec::from_iter(paths.iter().map(|path| path as _));
    let Run { code, stdout, stderr } = run(&format!("{words} --format json"), &paths);
    (code, stdout, stderr)
}

#[test]
fn every_range_gives_what_reading_through_gives() {
    let scratch = Scratch::new();
    let choices = ["--blocks 1:6", "--every 3", "--blocks 0:6 --headers-only --batch-size 3"];
    choices.into_par_iter().enumerate().for_each(|(at, choice)| {
        let file = recorded(
            &scratch,
            &format!("{at}.zst"),
            &format!("ethereum {choice}"),
            replayed_anvil(),
        );
        let plain = scratch.write(&format!("{at}.jsonl"), read_text(&file));
        for range in ["0", "1", "2:3", "4:5", "6", "3:", "0:9", "7", "9:"] {
            for command in ["verify", "logs-bloom query --event Paused()"] {
                let words = format!("{command} --blocks {range}");
                assert_eq!(
                    outcome(&words, &[&file]),
                    outcome(&words, &[&plain]),
                    "{choice}: {words}"
                );
            }
        }
    });
}

#[test]
fn only_the_range_and_its_neighbours_are_read() {
    let scratch = Scratch::new();
    let file = anvil(&scratch);
    for (words, needed) in
        [("verify --blocks 3:4", 2..6), ("saturation --probes 9 --blocks 3:4", 3..5)]
    {
        let holed = scratch.write("holed.zst", spoiled(&file, needed.clone()));
        assert_eq!(outcome(words, &[&holed]), outcome(words, &[&file]));
        let holed = scratch.write("holed.zst", spoiled(&file, needed.start + 1..needed.end));
        run(words, &[&holed]).refuses(&["holed.zst", &format!("line {}", needed.start + 1)]);
    }
}

#[test]
fn a_link_is_checked_across_files_and_other_files_are_not_read() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("chain")).unwrap();
    let other_hash = edited(replayed_anvil(), "eth_getBlockByNumber", |block| {
        block["hash"] = json!(format!("0x{:064x}", 3));
    });
    let early = recorded(&scratch, "chain/z.zst", "ethereum --blocks 0:2", replayed_anvil());
    fs::write(&early, spoiled(&early, 0..0)).unwrap();
    recorded(&scratch, "chain/y.zst", "ethereum --blocks 3 --headers-only", other_hash);
    recorded(&scratch, "chain/x.zst", "ethereum --blocks 4:6", replayed_anvil());
    let result =
        run("verify --blocks 4:6 --format json", &[&scratch.path("chain")]).exits(1).json();
    assert_eq!(result["blocks"][0]["findings"][0]["kind"], "broken_parent_link");
    assert_eq!(result["summary"]["failed"], 1);
    run("verify --blocks 5:6", &[&scratch.path("chain")]).exits(0);
}

#[test]
fn logs_beside_a_recording_are_judged_by_all_of_it() {
    let scratch = Scratch::new();
    let file = recorded(
        &scratch,
        "headers.zst",
        "ethereum --blocks 0:6 --headers-only --batch-size 1",
        replayed_anvil(),
    );
    let plain = scratch.write("headers.jsonl", read_text(&file));
    let first = &anvil_lines()[2];
    let logs = &first["receipts"][0]["logs"];
    let rows = String::from_iter(logs.as_array().unwrap().iter().map(|log| format!("{log}\n")));
    for export in [rows, json!({"block": first["block"], "logs": logs}).to_string()] {
        let (export, words) = (scratch.write("export.jsonl", export), "verify --blocks 6");
        let result = outcome(words, &[&file, &export]);
        assert_eq!((result.0, &result), (Some(1), &outcome(words, &[&plain, &export])));
        let holed = scratch.write("holed.zst", spoiled(&file, 4..7));
        run(words, &[&holed, &export]).refuses(&["holed.zst"]);
    }
}

#[test]
fn bitcoin_is_read_in_part_too() {
    let scratch = Scratch::new();
    let old = repository("tests/nodes/recordings/v1-knots.jsonl.zst");
    let heights = Vec::from_iter(102..=106);
    let file =
        scratch.write("new.zst", indexed(&fs::read(&old).unwrap(), Family::Bitcoin, &heights));
    for range in ["102", "103:104", "105:", "107"] {
        let words = format!("bip158 build --blocks {range}");
        assert_eq!(outcome(&words, &[&file]), outcome(&words, &[&old]));
        // Repeats set off the passes that number each block.
        assert_eq!(outcome(&words, &[&file, &file]), outcome(&words, &[&old, &old]));
    }
    // The block before the range is read too, for its link to the first.
    let (holed, words) =
        (scratch.write("holed.zst", spoiled(&file, 1..4)), "bip158 build --blocks 104:105");
    assert_eq!(outcome(words, &[&holed]), outcome(words, &[&old]));

    let tip = recorded(&scratch, "tip.zst", "bitcoin --blocks 113", replayed_knots());
    fs::write(&tip, spoiled(&tip, 0..0)).unwrap();
    assert_eq!(outcome(words, &[&tip, &file]), outcome(words, &[&old]));
}

#[test]
fn any_damage_to_the_index_is_an_error_and_is_mended() {
    let scratch = Scratch::new();
    let file = recorded(&scratch, "two.zst", "ethereum --blocks 0:1", replayed_anvil());
    let sound = fs::read(&file).unwrap();
    let index = frames(&sound).pop().unwrap();
    index.clone().into_par_iter().for_each(|at| {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        let name = format!("{at}.zst");
        run("verify --blocks 1", &[&scratch.write(&name, bytes)]).refuses(&[&name]);
    });
    for at in [index.start + 30, index.end - 1] {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        fs::write(&file, bytes).unwrap();
        run("verify", &[&file]).refuses(&["index is damaged", "zstd -d"]);
        record_to(&file, "ethereum --blocks 0:1", &faithful(replayed_anvil())).exits(0);
        assert!(fs::read(&file).unwrap() == sound);
    }
}

#[test]
fn an_index_that_does_not_fit_is_an_error() {
    let scratch = Scratch::new();
    let sound = fs::read(anvil(&scratch)).unwrap();
    let all = frames(&sound);
    let of = |order: &[usize]| {
        Vec::from_iter(order.iter().flat_map(|&at| &sound[all[at].clone()]).copied())
    };
    let one_frame = zstd::encode_all(&zstd::decode_all(&sound[..]).unwrap()[..], 1).unwrap();
    let empty = zstd::encode_all(&b""[..], 1).unwrap();
    for (what, bytes) in [
        ("a frame lost", of(&[0, 1, 2, 4, 5, 6, 7])),
        ("a frame repeated", of(&[0, 1, 2, 3, 3, 4, 5, 6, 7])),
        ("frames swapped", of(&[0, 1, 2, 5, 4, 3, 6, 7])),
        ("other heights", indexed(&sound, Family::Ethereum, &[1, 2, 3, 4, 5, 6, 7])),
        ("too few lines counted", indexed(&one_frame, Family::Ethereum, &[3])),
        ("too many", indexed(&[of(&[0, 1, 2]), empty].concat(), Family::Ethereum, &[0, 1, 2, 3])),
    ] {
        for words in ["verify", "verify --blocks 3"] {
            let refused = run(words, &[&scratch.write("misfit.zst", &bytes)]);
            assert!(refused.stderr.contains("index does not fit"), "{what}, {words}: {refused:?}");
            refused.refuses(&["misfit.zst"]);
        }
    }
}

#[test]
fn joined_recordings_are_read_through() {
    let scratch = Scratch::new();
    let part = |range| {
        let words = format!("ethereum --blocks {range}");
        fs::read(recorded(&scratch, &format!("{range}.zst"), &words, replayed_anvil())).unwrap()
    };
    let (joined, whole) =
        (scratch.write("joined.zst", [part("0:3"), part("4:5")].concat()), anvil(&scratch));
    assert_eq!(
        outcome("verify --blocks 2:4", &[&joined]),
        outcome("verify --blocks 2:4", &[&whole])
    );
    record_to(&joined, "ethereum --blocks 0:latest", &faithful(replayed_anvil())).exits(0);
    assert_eq!(read_json_lines(&joined), anvil_lines());
    for words in ["verify", "verify --blocks 5:6"] {
        assert_eq!(outcome(words, &[&joined]), outcome(words, &[&whole]));
    }
}
