//! `compare`

use filterlab_testkit::{corpus, read_text, read_tsv, repository};
use serde_json::Value;

use crate::support::{json, run};

const QUICK: &str = "compare --trials 2 --universe 1M";
const ETHEREUM: &str = "fixtures/ethereum-mainnet.jsonl.zst";

fn expected_mean(chain: &str, column: &str) -> f64 {
    let rows = read_tsv(&repository(&format!("fixtures/{chain}-mainnet.expected.tsv")));
    rows.iter().map(|row| row[column].parse::<f64>().expect("a number")).sum::<f64>()
        / rows.len() as f64
}

fn deployments(comparison: &Value) -> Vec<&str> {
    let rows = comparison["rows"].as_array().expect("rows");
    rows.iter().map(|row| row["deployment"].as_str().expect("a name")).collect()
}

fn client<'a>(comparison: &'a Value, deployment: &str) -> &'a Value {
    let mut rows = comparison["exposure"].as_array().expect("rows").iter();
    rows.find(|row| row["deployment"] == deployment).expect(deployment)
}

#[test]
fn by_default_every_exposure_is_within_five_points_and_its_control_passes() {
    let comparison = json("compare", &[]);
    let rows = comparison["exposure"].as_array().unwrap();
    assert!(rows.len() == 11 && rows.iter().all(|row| row["days"] == 7.0));
    let weeks =
        rows.iter().filter(|row| row["users"].is_u64()).map(|row| (&row["exposure_measured"], row));
    let inputs = rows
        .iter()
        .map(|row| &row["recorded"])
        .filter(|one| one.is_object())
        .map(|one| (&one["exposure"], one));
    let cells = Vec::from_iter(weeks.chain(inputs));
    assert_eq!(cells.len(), 7 + 2);
    for (named, cell) in cells {
        let [low, rate, high] = ["low", "rate", "high"].map(|key| named[key].as_f64().unwrap());
        assert!(
            rate - low <= 0.05 && high - rate <= 0.05 && cell["null_control"]["passed"] == true,
            "{cell}"
        );
    }
    for row in rows.iter().filter(|row| row["users"].is_u64()) {
        let is_half = |point: &&Value| point["exposure"]["rate"].as_f64() >= Some(0.5);
        let first = row["points"].as_array().unwrap().iter().find(is_half);
        assert_eq!(first.map_or(&Value::Null, |point| &point["days"]), &row["days_to_name_half"]);
    }
    let named = |name| client(&comparison, name)["exposure"].as_f64().unwrap();
    assert!(
        named("bip158_occasional") < named("bip158") && named("bip158") < named("bip158_reuse")
    );
}

fn bitcoin_costs(comparison: &Value) -> [f64; 3] {
    ["bip37_bitcoinj_0_12", "bip158", "bitcoin_every_block"]
        .map(|name| client(comparison, name)["bytes_a_day"].as_f64().expect("part of the result"))
}

#[test]
#[ignore = "needs the corpus"]
fn blocks_of_2009_and_of_2023_have_their_own_costs() {
    let [early, late] = ["as-found/blk-0-599", "mainnet-799990-800000.jsonl.zst"]
        .map(|path| json(QUICK, &[&corpus(&format!("bitcoin/{path}"))]));
    assert!(
        bitcoin_costs(&early)
            .iter()
            .zip(bitcoin_costs(&late))
            .all(|(early, late)| 20.0 * early < late)
    );
    assert_eq!([&early, &late].map(|one| &one["bitcoin"]["model"]["fitted"]), [false, true]);
    let rows = read_tsv(&corpus("bitcoin/mainnet-799990-800000.expected.tsv"));
    let bytes: f64 = rows.iter().map(|row| row["block_bytes"].parse::<f64>().unwrap()).sum();
    assert!((bitcoin_costs(&late)[2] / 144.0 - bytes / 11.0).abs() < 1e-6);
}

#[test]
fn the_universe_and_the_wallet_reach_every_row() {
    // One small block, so that its week is quick.
    let compare = |flags: &str| {
        json(
            &format!("compare --trials 3 --blocks 277647 {flags}"),
            &[&"fixtures/bitcoin-mainnet.jsonl.zst"],
        )
    };
    let (few, many) = (compare("--universe 1"), compare("--universe 30M"));
    let after_a_day =
        |comparison| client(comparison, "bip37_bitcoinj_0_12")["exposure_after_a_day"].clone();
    assert!(after_a_day(&few).as_f64() >= after_a_day(&many).as_f64());
    assert_eq!(many["rows"][0]["fp_measured"]["trials"].as_u64().unwrap() / 3_000_000, 29);

    let large =
        compare("--universe 1 --wallet tests/node-output/knots/descriptor.txt --derive 5000");
    assert!((0..2).all(|at| bitcoin_costs(&large)[at] > 1.2 * bitcoin_costs(&few)[at]));
    // The block has nothing of that wallet's, which is not the same as naming none of it.
    assert!(client(&large, "bip37_breadwallet")["recorded"].is_null());
}

#[test]
fn nearly_empty_blooms_give_little_away() {
    let comparison = json("compare --trials 10", &[&"tests/nodes/recordings/v1-anvil.jsonl.zst"]);
    assert!(client(&comparison, "logs_bloom")["exposure"].as_f64().unwrap() < 0.5);
}

#[test]
fn bad_settings_are_refused_before_the_input_is_read() {
    for (flags, cause) in [
        ("--trials 1001", "--trials"),
        ("--trials 0", "--trials"),
        ("--table cost", "deployments, exposure"),
    ] {
        run(&format!("compare {flags} no-such-file"), &[]).refuses(&[cause]);
    }
}

#[test]
fn the_rows_hold_the_expected_values_of_the_built_in_blocks() {
    let comparison = json(QUICK, &[]);
    assert_eq!(
        deployments(&comparison),
        ["logs_bloom", "bip37_bitcoinj", "bip37_breadwallet", "bip158", "lsm"]
    );
    let figure = |row: usize, key: &str| comparison["rows"][row][key].as_f64().unwrap();
    for (row, key, expected) in [
        (0, "items", expected_mean("ethereum", "distinct_items")),
        (0, "fill", expected_mean("ethereum", "bits_set") / 2048.0),
        (1, "items", 2.0 * (20.0 + 271.0)),
        (3, "items", expected_mean("bitcoin", "n")),
        (3, "bytes", expected_mean("bitcoin", "filter_bytes")),
    ] {
        assert!((figure(row, key) - expected).abs() < 1e-9, "row {row}, {key}");
    }
    assert_eq!(format!("{:.2}%", figure(4, "predicted_fp") * 100.0), "0.82%");

    let cost = |name| client(&comparison, name)["bytes_a_day"].as_f64().unwrap();
    assert!(
        (cost("bitcoin_every_block") / 144.0 - expected_mean("bitcoin", "block_bytes")).abs()
            < 1e-6
    );
    for name in ["bip37_bitcoinj_0_12", "bip37_breadwallet"] {
        // The same wallets have the same addresses to lose.
        let addresses = |name| &client(&comparison, name)["exposure_measured"]["trials"];
        assert_eq!(addresses(name), addresses("bip158"));
    }

    let contests = comparison["structures"].as_array().unwrap();
    assert_eq!(contests.len(), 8);
    for contest in contests.iter().filter(|contest| contest["structure"] != "fixed_bloom") {
        let [hits, trials] =
            ["hits", "trials"].map(|key| contest["fp_at_equal_rate"][key].as_f64().unwrap());
        // Filters differ a little from block to block, so allow 5% beside the sampling error.
        let expected = trials / 256.0;
        assert!((hits - expected).abs() < 3.29 * expected.sqrt() + 0.05 * expected, "{contest}");
        assert!(expected > 500.0);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_even_sample_errs_as_the_readme_says_and_less_than_the_built_in_blocks() {
    let sample = corpus("ethereum/mainnet-headers-sampled-2023-2025.jsonl.zst");
    let [usual, builtin] = [json("saturation", &[&sample]), json("saturation", &[])]
        .map(|result| result["summary"]["fp_measured"].clone());
    let quoted = format!("1 in {:.1} of the contracts", 1.0 / usual["rate"].as_f64().unwrap());
    assert!(read_text(&repository("README.md")).contains(&quoted), "{quoted}");
    assert!(usual["high"].as_f64() < builtin["rate"].as_f64(), "{usual} {builtin}");
}

#[test]
fn the_page_fits_a_hundred_columns() {
    let page = run(QUICK, &[]).exits(0);
    assert_eq!(page.stderr, "");
    assert!(page.stdout.lines().all(|line| line.chars().count() <= 100), "{}", page.stdout);
    assert!(
        page.prose().contains("not a random sample") && page.stdout.lines().count() <= 80,
        "{}",
        page.stdout
    );
}

#[test]
fn the_details_are_announced_and_add_clients_and_their_commands() {
    let page = |flag| run(&format!("{QUICK} {flag}"), &[&ETHEREUM]).exits(0).prose();
    let (brief, whole) = (page(""), page("--details"));
    assert!(brief.contains("`--details` adds") && !whole.contains("`--details` adds"));
    for further in ["logsBloom (5 contracts)", "leak logs-bloom --watch 20"] {
        assert!(!brief.contains(further) && whole.contains(further), "{further}");
    }
}

#[test]
fn one_chain_gives_that_chains_rows_in_every_format() {
    let comparison = json(QUICK, &[&ETHEREUM]);
    assert_eq!(
        (deployments(&comparison), &comparison["origin"]),
        (vec!["logs_bloom", "lsm"], &"supplied".into())
    );
    let csv = run(&format!("{QUICK} --format csv"), &[&ETHEREUM]).exits(0).stdout;
    assert!(run(QUICK, &[&ETHEREUM]).exits(0).prose().contains("BIP37 and BIP158 are left out"));
    assert!(csv.starts_with("deployment,built_by,") && csv.lines().count() == 3, "{csv}");
    assert!(
        run(&format!("{QUICK} --format markdown"), &[&ETHEREUM])
            .exits(0)
            .stdout
            .contains("| logsBloom (1 contract) |")
    );
}

#[test]
fn a_block_with_few_addresses_is_enough() {
    let comparison = json(QUICK, &[&"tests/node-output/knots/getblock-3.json"]);
    assert_eq!(deployments(&comparison), ["bip37_bitcoinj", "bip37_breadwallet", "bip158", "lsm"]);
}

#[test]
fn a_range_over_two_chains_is_refused() {
    run("compare --blocks 0:20M", &[]).refuses(&["--blocks", "two chains"]);
}
