//! Each cell of `compare` comes from a `leak` command, and one quantity has one value in every command.

use std::ffi::OsStr;

use filterlab_testkit::corpus;
use serde_json::{Value, json as value};

use crate::support::{json, run};

/// Each row of `exposure[]` that has a filter, with the command that `compare` gives for it.
fn rows_and_commands(
    options: &str,
    user: &str,
    paths: &[&dyn AsRef<OsStr>],
) -> Vec<(Value, String)> {
    let comparison = json(&format!("compare {options}{user}"), paths);
    let rows = comparison["exposure"]
        .as_array()
        .expect("part of the result")
        .iter()
        .filter(|row| row["users"].is_u64());
    let table =
        run(&format!("compare --trials 1 --universe 1 --table commands --format csv{user}"), paths)
            .exits(0)
            .stdout;
    let commands = table
        .lines()
        .skip(1)
        .map(|line| line.rsplit(',').next().expect("part of the result").to_string());
    rows.cloned().zip(commands).collect()
}

/// The one row of a `leak` command's result.
fn leak(command: &str, options: &str, paths: &[&dyn AsRef<OsStr>]) -> Value {
    // A BIP158 server has no candidates but the blocks' own scripts.
    let options = if command.contains("bip158") {
        options.replace("--universe 200k", "")
    } else {
        options.into()
    };
    let result = json(
        format!("{command} {options}").split_whitespace().collect::<Vec<_>>().join(" ").as_str(),
        paths,
    );
    [&result["rows"][0], &result["fetches"]["rows"][0], &result]
        .into_iter()
        .find(|row| !row.is_null())
        .expect("part of the result")
        .clone()
}

fn at_end(row: &Value) -> Value {
    let last =
        row["exposure"].as_array().expect("part of the result").last().expect("part of the result");
    value!([last["blocks"], last["exposure"], last["precision"]])
}

fn on_input(row: &Value) -> Value {
    value!([row["recorded"]["blocks"], row["recorded"]["exposure"], row["recorded"]["precision"]])
}

#[test]
fn a_leak_command_gives_each_cell_of_the_week_and_of_bip37_on_the_input() {
    let options = "--trials 4 --universe 200k --seed 5";
    let rows = rows_and_commands(options, " --coin-selection random --prior-coins 7", &[]);
    assert_eq!(rows.len(), 7);
    for (row, command) in rows {
        let week = leak(&format!("{command} --simulate"), options, &[]);
        assert_eq!(
            at_end(&week),
            value!([
                row["points"].as_array().unwrap().last().unwrap()["blocks"],
                row["exposure_measured"],
                row["precision"]
            ]),
            "{command}"
        );
        assert_eq!(week["days_to_name_half"], row["days_to_name_half"], "{command}");
        assert_eq!(week["null_control"], row["null_control"], "{command}");
        assert_eq!(
            week["bytes_a_day"].get("mean").unwrap_or(&week["bytes_a_day"]),
            &row["bytes_a_day"],
            "{command}"
        );
        assert_eq!(row["chain"] == "bitcoin", command.contains("--prior-coins 7"), "{command}");
        if command.contains("bip37") {
            let program = command.split(" --transactions").next().unwrap();
            let recorded = leak(program, options, &[]);
            assert_eq!(at_end(&recorded), on_input(&row), "{command}");
            assert_eq!(
                recorded["download"]["idle_block_bytes"],
                week["download"]["idle_block_bytes"]
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_leak_command_gives_each_cell_of_a_long_input() {
    let options = "--trials 6 --universe 200k";
    for input in
        ["ethereum/mainnet-headers-run-2022-09.jsonl.zst", "bitcoin/as-found/blk-0-599"].map(corpus)
    {
        let rows = rows_and_commands(options, "", &[&input]);
        let told =
            Vec::from_iter(rows.iter().filter(|(row, command)| {
                row["recorded"].is_object() && !command.contains("bip37")
            }));
        assert!(!told.is_empty(), "{}", input.display());
        for (row, command) in told {
            assert_eq!(at_end(&leak(command, options, &[&input])), on_input(row), "{command}");
        }
    }
}

#[test]
fn rates_and_prices_are_the_same_in_every_command() {
    let options = "--trials 4 --universe 200k";
    let comparison = json(&format!("compare {options}"), &[]);
    let (rows, bip37) = (&comparison["rows"], json(&format!("leak bip37 {options}"), &[]));
    assert_eq!(rows[0]["fp_measured"], json("saturation", &[])["summary"]["fp_measured"]);
    assert_eq!(rows[1]["fp_measured"], bip37["filter"]["fp_measured"]);
    assert_eq!(rows[1]["idle_block_bytes"], bip37["download"]["idle_block_bytes"]);
    assert_eq!(rows[3]["fp_measured"], bip37["bip158"]["fp_measured"]);

    // A bitcoinj wallet of 20 used addresses watches 291 scripts.
    let successors = json("successors bitcoin --wallet-scripts 291 --trials 4", &[]);
    let idle = rows[3]["idle_block_bytes"]["mean"].as_f64().unwrap();
    for (other, blocks) in [
        (&bip37["bip158"]["download"]["idle_block_bytes"]["mean"], 1.0),
        (
            &json("bip158 sweep -P 19 -M 784931 --wallet-scripts 291", &[])["wallets"][0]["basic"]
                ["total_bytes"],
            1.0,
        ),
        (&successors["costs"][0]["bytes_a_day"], 144.0),
    ] {
        assert!((other.as_f64().unwrap() / blocks / idle - 1.0).abs() < 1e-12, "{other} {idle}");
    }
    let busy =
        comparison["exposure"].as_array().unwrap().iter().find(|row| row["deployment"] == "bip158");
    assert_eq!(successors["costs"][0]["exposure"]["exposure"], busy.unwrap()["exposure_measured"]);
}
