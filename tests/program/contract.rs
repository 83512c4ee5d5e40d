//! What every command promises about bad input, limits and its output file.

use std::io::Write;
use std::process::{Command, Stdio};

use filterlab_testkit::repository;

use crate::long_inputs;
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

#[test]
fn a_record_of_many_tiny_items_is_refused_in_little_memory() {
    let scratch = Scratch::new();
    let list = |item: &str| vec![item; 24_000_000 / (item.len() + 1)].join(",");
    let line = |receipt| format!(r#"{{"block":{{"number":1}},"receipts":[{}]}}"#, list(receipt));
    let reply =
        |item| format!(r#"{{"logsBloom":null}} {{"jsonrpc":"2.0","result":[{}]}}"#, list(item));

    for (command, content, limit) in [
        ("verify", line(r#"{"logs":[]}"#), "JSON values"),
        ("verify", line(r#"{"logs":[],"cumulativeGasUsed":"0x5208"}"#), "100000 receipts"),
        ("verify", reply(r#"{"logsBloom":null}"#), "separate items"),
        ("verify", reply(r#""not a receipt at all""#), "separate items"),
        ("verify", format!("block_number,address,topics,data\n1,{}", list("")), "cells in one row"),
        (
            "bip158 verify --builtin --filter-file",
            format!("hash,filter\n00,{}", list("")),
            "cells in one row",
        ),
        (
            "bip158 scan --builtin --wallet",
            format!("label,address\n{}", list("")),
            "cells in one row",
        ),
        (
            "bip158 scan --builtin --wallet",
            format!(r#"{{"addresses":[{}]}}"#, list("{}")),
            "JSON values",
        ),
    ] {
        let mut limited = assert_cmd::Command::new("sh");
        let script = format!(r#"ulimit -d 600000 && exec "$0" --threads 2 {command} "$1""#);
        limited.args(["-c", &script, env!("CARGO_BIN_EXE_filterlab")]);
        Run::of(limited.arg(scratch.write("dense.json", content))).refuses(&["dense.json", limit]);
    }
}

#[test]
fn output_to_an_open_file_is_appended() {
    let scratch = Scratch::new();
    let expected = format!("before\n{}after\n", run("size hll --error 2%", &[]).stdout);
    for redirection in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "/proc/self/fd/1 >>"]
    {
        let log = scratch.write("log", "before\n");
        let script =
            format!(r#""$0" size hll --error 2% -o {redirection} "$1" && echo after >> "$1""#);
        let mut shell = assert_cmd::Command::new("sh");
        Run::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_filterlab")]).arg(&log)).exits(0);
        assert_eq!(filterlab_testkit::read_text(&log), expected, "{redirection}");
    }
}

#[test]
fn output_never_reaches_an_input_and_follows_a_link_to_a_new_file() {
    let scratch = Scratch::new();
    let input = scratch.write("blocks", fixture("ethereum"));
    let mut shell = assert_cmd::Command::new("sh");
    let script = r#""$0" verify "$1" -o /dev/stdout >> "$1""#;
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_filterlab")]).arg(&input))
        .refuses(&["this input"]);

    run("verify -o", &[&scratch.path("results/"), &input]).refuses(&["folder"]);
    std::os::unix::fs::symlink("target", scratch.path("link")).unwrap();
    run("verify -o", &[&scratch.path("link"), &input]).exits(0);
    let mode = |name| scratch.path(name).metadata().unwrap().permissions();
    assert_eq!(mode("target"), mode("blocks"));
}

#[test]
fn our_own_results_in_a_folder_of_blocks_are_passed_over() {
    let (scratch, elsewhere, mut blocks) =
        (Scratch::new(), Scratch::new(), long_inputs::ethereum(30));
    let input = scratch.write("blocks.jsonl", long_inputs::lines(&blocks));
    blocks.iter_mut().for_each(|block| block["logs"][0]["address"] = "11".repeat(20).into());
    let other = elsewhere.write("other.jsonl", long_inputs::lines(&blocks));
    let against = format!("verify --against {}", other.display());
    let tables =
        ["blocks", "findings", "missing_logs"].map(|table| format!("{against} --table {table}"));
    let others =
        ["saturation", "logs-bloom query --event Paused()", "logs-bloom build --table blocks"];
    for (at, command) in tables.iter().map(|command| &**command).chain(others).enumerate() {
        for format in ["csv", "markdown", "table"] {
            let output = run(&format!("{command} --format {format}"), &[&input]).stdout;
            scratch.write(&format!("{at}.{format}"), output);
        }
    }
    let expected = json("verify", &[&input]);
    scratch.write("result.json", format!("{expected:#}"));
    assert_eq!(json("verify", &[&scratch.path("")]), expected);
    run("verify", &[&scratch.path("0.csv")]).refuses(&["a table that filterlab wrote"]);
}

#[test]
fn control_characters_are_spelled_out_in_csv() {
    let csv = run(
        "measure bloom -n 10 --probes 10 --format csv --table queries --query",
        &[&"a\x1b[2J\rb"],
    )
    .exits(0);
    assert!(csv.stdout.contains(r"a\u{1b}[2J\rb"), "{}", csv.stdout);
}

#[test]
fn every_command_limits_the_universe() {
    for command in ["compare", "report", "leak bip37", "bip37 audit --filter 00"] {
        let words =
            format!("{command} fixtures/ethereum-mainnet.jsonl.zst --universe {}", u64::MAX);
        run(&words, &[]).refuses(&["--universe", "over the limit of 100,000,000,000"]);
    }
}

#[test]
fn a_secret_typed_in_place_of_a_path_is_never_repeated() {
    let wif =
        bitcoin::PrivateKey::from_slice(&[7; 32], bitcoin::Network::Bitcoin).unwrap().to_wif();
    let (hex, phrase) =
        (format!("0x{}", "07".repeat(32)), format!("{}about", "abandon ".repeat(11)));
    for secret in [&wif, &hex, &phrase] {
        for words in [
            "verify",
            "verify --builtin --against",
            "bip158 scan --builtin --wallet",
            "bip158 verify --builtin --filter-file",
            "leak bip37 --candidates",
            "measure bloom --items-file",
            "logs-bloom query --builtin --address",
            "size hll --error 2% --table",
            "size hll --error 2%",
        ] {
            assert!(!run(words, &[secret]).refuses(&[]).stderr.contains(&secret[..7]), "{words}");
        }
    }
    for typed in [format!("PRIVATE_KEY={hex}"), format!("keys/{hex},{wif}"), hex[..60].into()] {
        for words in ["verify", "verify --builtin --chain", "verify --builtin --column", "size"] {
            let said = run(words, &[&typed]).refuses(&[]).stderr;
            assert!(!said.contains("070707") && !said.contains(&wif[..7]), "{words}: {said}");
        }
    }
    for words in [
        format!("verify {phrase}"),
        format!("bip158 addresses --wallet {phrase}"),
        format!("verify --builtin -o {wif}"),
        format!("report --figures {wif}"),
    ] {
        let said = run(&words, &[]).refuses(&["never takes"]).stderr;
        assert!(!said.contains("abandon") && !said.contains(&wif), "{words}");
    }
}

#[test]
fn a_secret_in_a_file_is_never_repeated() {
    let (hex, scratch) = (format!("0x{}", "1f".repeat(32)), Scratch::new());
    let address = format!("0x{}", "ab".repeat(20));
    for content in [
        hex.clone(),
        format!("error code: -5\nerror message:\n{hex}"),
        format!("address,private_key\n{address},{hex}"),
        format!("block_number,log_index,address\n1,0,{hex}"),
        format!(r#"{{"height": "{hex}", "hash": "{hex}", "filter": "00"}}"#),
        format!(r#"{{"jsonrpc": "2.0", "error": {{"code": 1, "message": "bad key {hex}"}}}}"#),
    ] {
        let file = scratch.write("file", &content);
        for words in [
            "verify",
            "logs-bloom query --builtin --address-file",
            "logs-bloom audit --builtin --fetched",
            "bip158 addresses --wallet",
            "bip158 verify --builtin --filter 00 --headers",
        ] {
            let said = run(words, &[&file]).exits(2).stderr;
            assert!(!said.contains("1f1f1f"), "{words}: {said}");
        }
    }
}
