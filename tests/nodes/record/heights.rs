//! `record --heights`, and the lists that rebuild the corpus.

use std::fs;

use filterlab_testkit::{corpus, read_json_lines, read_text, repository};
use serde_json::Value;

use crate::record::resuming::up_to;
use crate::rig::*;
use crate::support::Scratch;

fn listing(scratch: &Scratch, list: &str) -> String {
    format!("ethereum --heights {}", scratch.write("heights", list).display())
}

#[test]
fn exactly_the_listed_heights_are_recorded_in_order() {
    let (scratch, server, all) = (Scratch::new(), faithful(replayed_anvil()), anvil_lines());
    let expected = [1, 2, 6].map(|height| all[height].clone());
    for list in
        ["1\n2\n6\n", "\u{feff}# mine\r\n6\r\n0x1\r\n2\r\n6", "block_number,note\n2,a\n1,b\n6,c\n"]
    {
        assert_eq!(record(&listing(&scratch, list), &server).lines(), expected, "{list}");
    }
    let words = format!("bitcoin --heights {}", scratch.write("one", "113").display());
    assert_eq!(record(&words, &faithful(replayed_knots())).lines()[0]["height"], 113);
}

#[test]
fn a_list_is_resumed() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
    let (file, words) = (scratch.path("some.zst"), listing(&scratch, "1\n2\n6\n"));
    record_to(&file, &words, &up_to(replayed_anvil(), 6, || status(401, ""))).exits(2);
    record_to(&file, &words, &server).exits(0).says("after block 2");
    assert_eq!(read_json_lines(&file), [1, 2, 6].map(|height| anvil_lines()[height].clone()));
    record_to(&file, &listing(&scratch, "1\n3\n6\n"), &server).refuses(&["move it away"]);
}

#[test]
fn a_bad_list_is_refused_before_anything_is_written() {
    let (scratch, server) = (Scratch::new(), faithful(replayed_anvil()));
    let hash = format!("0x{}", "ab".repeat(32));
    for (list, flags, phrase) in [
        ("", "", "lists no height"),
        ("1\n2x\n", "", "heights, line 2"),
        (&hash, "", "not block hashes"),
        ("1\n7\n", "", "block 7 is past"),
        ("1\n", "--every 2", "cannot be used with"),
        ("1\n", "--blocks 1", "cannot be used with"),
    ] {
        let words = format!("{} {flags}", listing(&scratch, list));
        record_to(&scratch.path("out"), &words, &server).refuses(&[phrase]);
        assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn each_recording_of_the_corpus_has_its_list() {
    for chain in ["ethereum", "bitcoin"] {
        let stems = |folder, ending| {
            let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
            let stem =
                |name: std::ffi::OsString| Some(name.to_str()?.strip_suffix(ending)?.to_owned());
            std::collections::BTreeSet::from_iter(names.filter_map(stem))
        };
        let names = stems(corpus(chain), ".jsonl.zst");
        assert!(!names.is_empty());
        assert_eq!(stems(repository(&format!("corpus/{chain}")), ".txt"), names);
        for name in names {
            let height = |line: &Value| {
                line["height"].as_u64().unwrap_or_else(|| quantity(&line["block"]["number"]))
            };
            let lines = read_json_lines(&corpus(&format!("{chain}/{name}.jsonl.zst")));
            let expected =
                String::from_iter(lines.iter().map(|line| format!("{}\n", height(line))));
            assert!(
                read_text(&repository(&format!("corpus/{chain}/{name}.txt"))) == expected,
                "{name}"
            );
        }
    }
}
