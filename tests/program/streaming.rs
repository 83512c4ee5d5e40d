//! Inputs that are longer than anything that is held in memory.

use std::io::Write;
use std::process::{Command, Stdio};

use filterlab_experiment::Seed;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::long_inputs::{bitcoin, ethereum, lines, paid_in};
use crate::support::{Run, Scratch, filterlab, json, run};

const ON_ETHEREUM: [&str; 3] = [
    "verify",
    "saturation --probes 20",
    "logs-bloom query --address 0x0000000000000000000000000000000000000031",
];

#[test]
fn every_format_has_every_row_or_says_how_to_get_the_rest() {
    let scratch = Scratch::new();
    let input = scratch.write("blocks", lines(&ethereum(2_500)));
    let expected: Vec<u64> = (1..=2_500).collect();
    for command in ON_ETHEREUM {
        let result = json(command, &[&input]);
        let numbers = result["blocks"].as_array().unwrap().iter().map(|row| row["number"].as_u64());
        assert!(numbers.flatten().eq(1..=2_500), "{command}");
        for options in ["--format csv", "--table blocks", "--table blocks --format markdown"] {
            let output = run(&format!("{command} {options}"), &[&input]).exits(0).stdout;
            let first_cell = |line: &str| {
                line.split([',', '|', ' ']).find(|cell| !cell.is_empty())?.parse().ok()
            };
            assert_eq!(output.lines().filter_map(first_cell).collect::<Vec<u64>>(), expected);
        }
        let page = run(command, &[&input]).exits(0);
        assert!(page.stdout.lines().count() < 120);
        // `saturation` shows a long input by year, and so has no rows to cut short.
        let way_to_the_rest = match command.starts_with("saturation") {
            true => "`--table blocks` has a row for each of the 2,500 Ethereum blocks",
            false => "2,440 more rows: `--table blocks` shows them all",
        };
        assert!(page.prose().contains(way_to_the_rest), "{command}");
    }
}

#[test]
fn a_late_failure_is_on_the_page() {
    let (scratch, mut blocks) = (Scratch::new(), ethereum(300));
    blocks[..100].iter_mut().for_each(|block| {
        block["logs"].as_array_mut().unwrap().iter_mut().for_each(|log| log["logIndex"] = 1.into());
    });
    blocks[280]["logs"] = json!([]);
    let page = run("verify", &[&scratch.write("blocks", lines(&blocks))]).exits(1).prose();
    let first_finding = page.split("Block ").find(|text| text.contains("): - ")).unwrap();
    assert!(first_finding.starts_with("281 "), "{page}");
}

#[test]
fn ethereum_blocks_read_the_same_in_any_order_and_in_any_pieces() {
    let (scratch, blocks) = (Scratch::new(), ethereum(400));
    let pieces = |block: &Value| {
        [&[block["block"].clone()], &block["logs"].as_array().unwrap()[..]].concat()
    };
    let parts: Vec<Value> = blocks.iter().flat_map(pieces).collect();
    let mut shuffled = parts.clone();
    shuffled.shuffle(&mut Seed::DEFAULT.generator());
    let layouts = [
        lines(&parts),
        lines(&shuffled),
        lines(blocks.iter().rev()),
        // Only the very last line shows that these are out of order.
        lines(blocks.iter().chain(&blocks[..1])),
    ];
    for command in ON_ETHEREUM {
        let result = |text: &str| {
            let mut result = json(command, &[&scratch.write("blocks", text)]);
            // It lists the columns of logs that are given one to a line, which whole blocks do not have.
            result.as_object_mut().unwrap().remove("export");
            result
        };
        let expected = result(&lines(&blocks));
        for (at, layout) in layouts.iter().enumerate() {
            assert!(result(layout) == expected, "{command}, {at}");
        }
    }
}

#[test]
fn bitcoin_rows_come_by_height_with_their_headers_in_any_order() {
    let (scratch, (blocks, served)) = (Scratch::new(), bitcoin(1_500));
    let wallet = scratch.write("wallet", paid_in(1).to_hex_string());
    let mut shuffled = blocks.clone();
    shuffled.shuffle(&mut Seed::DEFAULT.generator());
    for layout in [lines(&blocks), lines(&shuffled), lines(blocks.iter().chain(&blocks[7..9]))] {
        let input = scratch.write("blocks", layout);
        let built = json("bip158 build", &[&input]);
        let rows = built["blocks"].as_array().unwrap().iter();
        assert!(
            rows.map(|row| json!({"filter": row["filter"], "header": row["header"]}))
                .eq(served.clone())
        );
        let scanned = json("bip158 scan --wallet", &[&wallet, &input]);
        let heights =
            scanned["matches"].as_array().unwrap().iter().map(|row| row["height"].as_u64());
        assert!(heights.flatten().eq((1..1_500).step_by(2)));
        assert_eq!(scanned["heights"], json!({"first": 0, "last": 1_499, "missing": 0}));
    }
}

#[test]
fn saved_filters_are_checked_from_any_form_of_a_long_list() {
    let (scratch, (blocks, mut served)) = (Scratch::new(), bitcoin(3_000));
    let (input, saved) = (scratch.write("blocks", lines(&blocks)), scratch.path("saved"));
    for format in ["json", "csv"] {
        run(&format!("bip158 build --format {format} -o"), &[&saved, &input]).exits(0);
        assert_eq!(
            json("bip158 verify --strict --filter-file", &[&saved, &input])["matched"],
            3_000
        );
    }
    served[2_990]["filter"] = served[2_989]["filter"].clone();
    let saved = scratch.write("saved", lines(&served));
    let result =
        run("bip158 verify --format json --filter-file", &[&saved, &input]).exits(1).json();
    assert_eq!(
        (&result["mismatched"], &result["blocks"][2_990]["filter"]),
        (&json!(1), &json!("mismatch"))
    );
}

#[test]
fn a_failed_or_killed_run_leaves_no_file_behind() {
    let (scratch, temporary, text) = (Scratch::new(), Scratch::new(), lines(&ethereum(2_000)));
    let is_clean = || {
        [&scratch, &temporary]
            .iter()
            .all(|folder| folder.path("").read_dir().unwrap().next().is_none())
    };
    let arguments =
        ["verify", "-", "--format", "json", "-o", scratch.path("out").to_str().unwrap()]
            .map(String::from);
    let cut = &text[..text.len() - 9];
    Run::of(filterlab().args(&arguments).env("TMPDIR", temporary.path("")).write_stdin(cut))
        .refuses(&["line 2000"]);
    assert!(is_clean());

    let mut command = Command::new(env!("CARGO_BIN_EXE_filterlab"));
    let mut child = command
        .args(&arguments)
        .env("TMPDIR", temporary.path(""))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // This is far more than a pipe holds, so it returns only when most has been spooled.
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && is_clean());
}

#[test]
fn logs_that_state_an_earlier_blocks_hash_are_judged_the_same_in_any_order() {
    let (scratch, mut blocks) = (Scratch::new(), ethereum(3));
    let mut stray = blocks.remove(2)["logs"].take();
    let first = blocks[0]["block"]["hash"].clone();
    stray.as_array_mut().unwrap().iter_mut().for_each(|log| log["blockHash"] = first.clone());
    for order in [[&blocks[0], &blocks[1], &stray], [&blocks[1], &blocks[0], &stray]] {
        run("verify", &[&scratch.write("blocks", lines(order))]).refuses(&["differs"]);
    }
}

#[test]
fn a_bitcoin_block_that_comes_again_under_another_height_counts_once() {
    let (scratch, (mut blocks, _)) = (Scratch::new(), bitcoin(4));
    blocks.push(json!({"height": 9, "block": blocks[1]["block"], "prevouts": []}));
    for layout in [lines(&blocks), lines(blocks.iter().rev())] {
        let built = json("bip158 build", &[&scratch.write("blocks", layout)]);
        assert_eq!(built["blocks"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn filters_listed_by_height_are_checked_in_a_shard() {
    let (scratch, (blocks, served)) = (Scratch::new(), bitcoin(6));
    let line = |(height, reply): (usize, &Value)| {
        format!("{height} {}\n", reply["filter"].as_str().unwrap())
    };
    let saved = scratch.write("saved", served.iter().enumerate().map(line).collect::<String>());
    let input = scratch.write("blocks", lines(&blocks));
    let result = json("bip158 verify --strict --blocks 2:4 --filter-file", &[&saved, &input]);
    assert_eq!(result["matched"], 3);
}
