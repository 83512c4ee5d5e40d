//! What every command promises about bad input, limits and its output file.

use std::io::Write;
use std::process::{Command, Stdio};

use filterlab_testkit::repository;

use crate::support::{Run, Scratch, filterlab, json, run};

fn fixture(chain: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("fixtures/{chain}-mainnet.jsonl.zst"))).expect("a fixture")
}

#[test]
fn a_bad_file_gets_one_line_with_its_name_and_the_cause() {
    let scratch = Scratch::new();
    let plain = zstd::decode_all(&fixture("ethereum")[..]).unwrap();
    for (path, cause) in [
        (scratch.path("missing.jsonl"), "no such file"),
        (scratch.write("empty.jsonl", ""), "empty"),
        (scratch.write("cut.jsonl.zst", &fixture("ethereum")[..200_000]), "cut short"),
        (scratch.write("cut.jsonl", &plain[..plain.len() - 99]), "line 14: the file is cut short"),
        (
            scratch.write("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
            "not Ethereum or Bitcoin blocks",
        ),
        (scratch.write("package.json", r#"{"name": "x"}"#), "not Ethereum or Bitcoin blocks"),
        (scratch.write("later.jsonl", r#"{"version": 2, "block": {}}"#), "version 2"),
    ] {
        for command in ["compare", "verify", "saturation", "leak bip37", "bip158 build", "report"] {
            let refused = run(command, &[&path]).refuses(&[path.to_str().unwrap(), cause]);
            assert_eq!(refused.stderr.lines().count(), 1, "{command}: {}", refused.stderr);
        }
    }
}

#[test]
fn bombs_deep_nesting_and_huge_counts_are_refused_by_name() {
    let scratch = Scratch::new();
    let bomb = |opening: &str, filler: u8| {
        let frame = zstd::encode_all(&vec![filler; 16 << 20][..], 1).unwrap();
        [zstd::encode_all(opening.as_bytes(), 1).unwrap(), frame.repeat(4_096)].concat()
    };
    let header =
        filterlab_testkit::read_text(&repository("tests/node-output/knots/getblockheader.hex"));
    for (name, content, limit) in [
        ("string.zst", bomb(r#"{"block": ""#, b'0'), "MiB for one record"),
        ("spaces.zst", bomb(r#"{"block": {"number": 1}}"#, b' '), "MiB for one record"),
        (
            "deep.json",
            format!(r#"{{"block": {}"#, "[".repeat(1 << 20)).into(),
            "levels of JSON nesting",
        ),
        (
            "count.jsonl",
            format!(r#"{{"block": "{}ffffffffffffffff7f"}}"#, header.trim()).into(),
            "block",
        ),
    ] {
        let path = scratch.write(name, content);
        let mut limited = assert_cmd::Command::new("sh");
        limited.args(["-c", r#"ulimit -v 2000000 && exec "$0" compare --threads 2 "$1""#]);
        Run::of(limited.arg(env!("CARGO_BIN_EXE_filterlab")).arg(path)).refuses(&[name, limit]);
    }
}

#[test]
fn damage_in_a_line_of_the_other_chain_is_not_passed_over() {
    let (scratch, both) = (Scratch::new(), [fixture("ethereum"), fixture("bitcoin")].concat());
    let lines = zstd::decode_all(&both[..]).unwrap();
    // Two lines that each lack a quote read as one, along with the blocks between them.
    let swallowing = "{\"block\":\"00}\n{\"block\":{}}\n{\"block\":\"00}";
    let bitcoin =
        [r#"{"block":"00\q"}"#, "{\"block\":\"0\0\"}", r#"{"block":"00",zz}"#, swallowing];
    let cases = bitcoin.map(|line| ("verify", line)).into_iter();
    for (command, damaged) in cases.chain([("bip158 build", r#"{"block":{"a":zz}}"#)]) {
        let path = scratch.write("mixed.jsonl", [&lines, damaged.as_bytes()].concat());
        run(command, &[&path]).refuses(&["mixed.jsonl, line 2", "not valid JSON"]);
    }
}

#[test]
fn a_recording_of_both_chains_reads_from_a_pipe() {
    let both = [fixture("ethereum"), fixture("bitcoin")].concat();
    for (command, blocks) in [("verify", 14), ("bip158 build", 6)] {
        let words = command.split(' ').chain(["-", "--format", "json"]);
        let result = Run::of(filterlab().args(words).write_stdin(both.clone())).exits(0).json();
        assert_eq!(result["blocks"].as_array().unwrap().len(), blocks);
    }
}

#[test]
fn the_output_file_is_replaced_whole_and_is_never_an_input() {
    let scratch = Scratch::new();
    let (input, output) =
        (scratch.write("blocks.zst", fixture("ethereum")), scratch.write("out.json", "old"));
    run("verify", &[&scratch.path("missing"), &"-o", &output]).refuses(&["missing"]);
    assert_eq!(std::fs::read(&output).unwrap(), b"old");
    run("verify --format json", &[&input, &"-o", &output]).exits(0);
    assert_eq!(filterlab_testkit::read_json(&output), json("verify", &[&input]));

    let link = scratch.path("link");
    std::fs::hard_link(&input, &link).unwrap();
    for (named, target) in [(&input, &input), (&input, &link), (&scratch.path(""), &input)] {
        run("verify", &[named, &"-o", target]).refuses(&["would replace this input"]);
    }
    assert_eq!(std::fs::read(&input).unwrap(), fixture("ethereum"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for format in ["table", "json", "csv", "markdown"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_filterlab"));
        command.args(["saturation", "-", "--format", format]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(&fixture("ethereum")).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{format}");
    }
}

#[test]
fn every_back_end_gives_the_same_bytes() {
    for command in ["saturation", "bip158 build", "leak bip37 --trials 2 --universe 1M"] {
        let words = || command.split(' ').chain(["--builtin", "--format", "json"]);
        let portable =
            Run::of(filterlab().args(words()).env("FILTERLAB_BACKEND", "portable")).exits(0);
        let fastest = Run::of(filterlab().args(words()).env_remove("FILTERLAB_BACKEND")).exits(0);
        assert_eq!(portable.stdout, fastest.stdout, "{command}");
    }
    Run::of(filterlab().args(["saturation"]).env("FILTERLAB_BACKEND", "mmx"))
        .refuses(&["FILTERLAB_BACKEND"]);
}

#[test]
fn an_unknown_table_lists_the_known_ones() {
    run("saturation --table nope", &[]).refuses(&["`nope`", "blocks"]);
}

#[test]
fn completions_know_the_commands() {
    assert!(run("completions bash", &[]).exits(0).stdout.contains("--reproduce"));
}
