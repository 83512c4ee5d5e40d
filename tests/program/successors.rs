//! `successors`, against the fixtures' independently computed counts.

use filterlab_experiment::Tally;
use filterlab_testkit::{corpus, read_tsv, repository};
use serde_json::{Value, json};

use crate::support::{Scratch, json, run};

const REGTEST: &str = "tests/nodes/recordings/v1-knots.jsonl.zst";

fn expected(chain: &str, column: &str) -> Vec<f64> {
    let rows = read_tsv(&repository(&format!("fixtures/{chain}-mainnet.expected.tsv")));
    rows.iter().map(|row| row[column].parse().expect("a number")).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The first of `rows` that has each of `wanted`'s keys and values.
fn row(rows: &Value, wanted: Value) -> &Value {
    let has = |row: &&Value| wanted.as_object().into_iter().flatten().all(|(k, v)| row[k] == *v);
    rows.as_array().and_then(|rows| rows.iter().find(has)).expect("such a row")
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((number(value) / expected - 1.0).abs() < 1e-3, "{value}, not {expected}");
}

#[track_caller]
fn assert_agrees(rate: &Value, predicted: f64) {
    let tally = Tally::new(number(&rate["hits"]) as u64, number(&rate["trials"]) as u64);
    assert!(tally.rate().is_some_and(|rate| rate.agrees_with(predicted)), "{rate}, {predicted}");
}

fn bloom_rates() -> Vec<f64> {
    expected("ethereum", "bits_set").iter().map(|bits| (bits / 2_048.0).powi(3)).collect()
}

#[test]
fn each_ethereum_index_errs_and_weighs_as_its_design_says() {
    let result = json("successors ethereum --one-in 64", &[]);
    let rare =
        |index| row(&result["searches"], json!({"subject": "rare_contract", "index": index}));
    assert_agrees(&rare("logs_bloom")["false_matches"], mean(&bloom_rates()));
    // One block of the 14 is empty.
    assert_agrees(&rare("golomb_set")["false_matches"], 13.0 / 14.0 / 64.0);
    assert_agrees(&rare("binary_fuse")["false_matches"], 13.0 / 14.0 / 64.0);
    assert_near(&rare("logs_bloom")["index_bytes_a_day"], 256.0 * 7_200.0);

    let size = |index| &row(&result["indexes"], json!({"index": index}))["bytes_a_block"];
    let [logs, items] = ["logs", "items"].map(|column| mean(&expected("ethereum", column)));
    assert_near(size("filter_maps"), 3.0 * items + 2.0 * (items + 1.0));
    // EIP-8304 has five levels of tables.
    let transactions =
        (number(size("index_tables")) / 5.0 - 42.0 - 50.0 * items + 12.0 * logs) / 50.0;
    assert!((100.0..400.0).contains(&transactions), "{transactions}");
}

/// A block with one log, and with these transactions and statuses.
fn block(number: u64, transactions: &[(u8, u8, &str, u8)]) -> String {
    let address = |byte: u8| format!("0x{}", hex::encode([byte; 20]));
    let log = json!({"address": address(9), "topics": [], "data": "0x"});
    let (mut full, mut receipts) = (Vec::new(), Vec::new());
    for (at, &(from, to, value, status)) in transactions.iter().enumerate() {
        full.push(json!({"from": address(from), "to": address(to), "value": value}));
        let logs = Vec::from_iter((at == 0).then_some(&log));
        receipts.push(json!({"transactionIndex": at, "status": status, "logs": logs}));
    }
    json!({"block": {"number": number, "transactions": full}, "receipts": receipts}).to_string()
        + "\n"
}

#[test]
fn a_contract_in_every_block_costs_its_logs_or_every_receipt() {
    let scratch = Scratch::new();
    let blocks = (1..=150).map(|number| block(number, &[(1, 2, "0x0", 1), (1, 2, "0x0", 1)]));
    let result =
        json("successors ethereum", &[&scratch.write("blocks", String::from_iter(blocks))]);
    let search =
        |index| row(&result["searches"], json!({"subject": "popular_contract", "index": index}));
    assert_near(&row(&result["subjects"], json!({"addresses": 1}))["logs_a_day"], 7_200.0);
    // As RLP the log takes 24 bytes, and the two receipts a few more each.
    assert_near(&search("filter_maps")["wanted_bytes_a_day"], 24.0 * 7_200.0);
    assert!(
        (33.0..40.0).contains(&(number(&search("golomb_set")["wanted_bytes_a_day"]) / 7_200.0))
    );
    assert_near(&search("index_tables")["index_bytes_a_day"], 38.0 * (1.0 + 2.0 / 256.0) * 7_200.0);
    assert_eq!(search("golomb_set")["vain_bytes_a_day"], 0.0);
    // A path for each log, and one for each table. Receipts need none.
    let proofs = |index| {
        number(&search(index)["bytes_a_day_with_proofs"]) - number(&search(index)["bytes_a_day"])
    };
    assert_near(&proofs("index_tables").into(), 1_000.0 * (7_200.0 + 7_200.0 / 256.0));
    assert_near(&proofs("filter_maps").into(), 1_000.0 * (7_200.0 + 1.0));
    assert_eq!(proofs("logs_bloom"), 0.0);
}

#[test]
fn a_typical_contract_is_described_by_what_the_blocks_hold() {
    let scratch = Scratch::new();
    let path = scratch.write("block", block(1, &[(1, 2, "0x0", 1)]));
    let shown = run("successors ethereum", &[&path]).exits(0).stdout.replace('\n', " ");
    assert!(shown.contains("A typical contract logs in 100% of the blocks"), "{shown}");
}

#[test]
fn headers_alone_missing_logs_and_another_chain_are_told_of() {
    let whole = block(1, &[(1, 2, "0x0", 1)]);
    let filtered = block(2, &[(1, 2, "0x0", 1)]).replace(r#""data""#, r#""logIndex":5,"data""#);
    let full = format!(r#""logsBloom":"0x{}","number""#, "ff".repeat(256));
    let short_of_its_bloom = block(3, &[(1, 2, "0x0", 1)]).replace(r#""number""#, &full);
    let header = format!("{{\"block\":{{{full}:4}}}}\n");
    let foreign = block(5, &[(1, 2, "0x0", 1)]).replace(r#""from""#, r#""chainId":137,"from""#);
    let scratch = Scratch::new();
    let path =
        scratch.write("blocks", [whole, filtered, short_of_its_bloom, header, foreign].concat());
    for command in ["successors ethereum", "successors what-if"] {
        let result = json(command, &[&path]);
        let keys = ["block_count", "blocks_without_logs", "suspect_blocks", "other_chain_blocks"];
        assert_eq!(keys.map(|key| &result[key]), [4, 1, 2, 1]);
        let shown = run(command, &[&path]).exits(0).stdout.replace('\n', " ");
        for told in ["leaves out 1 block", "missing from 2 blocks", "Another chain"] {
            assert!(shown.contains(told), "{shown}");
        }
    }
}

#[test]
fn a_multiple_that_would_leave_blocks_out_is_projected_and_moves_no_answer() {
    let [usual, asked] =
        ["", "--traffic 3"].map(|flag| json(&format!("successors what-if {flag}"), &[]));
    assert_eq!(usual["answers"], asked["answers"]);
    let at = |traffic| row(&asked["rows"], json!({"traffic": traffic}));
    let growth = 1.5f64.powf(number(&asked["answers"][0]["growth_exponent"]));
    assert_near(
        &at(3)["distinct_items"]["mean"],
        growth * number(&at(2)["distinct_items"]["mean"]),
    );
    assert_eq!([3, 4].map(|traffic| at(traffic)["projected"] == true), [true, false]);
}

#[test]
fn no_figure_comes_from_blocks_before_its_script_type() {
    let result = json("successors bitcoin --trials 0", &[]);
    // The last two built-in blocks follow the start of segwit, and the last is the start of taproot.
    assert_eq!(result["left_out"], json!(["taproot"]));
    let segwit = row(&result["filters"], json!({"filter": "segwit"}));
    assert_eq!(segwit["blocks"], 2);
    let basic = number(&segwit["bytes_a_block"]) / number(&segwit["share_of_basic"]);
    assert_near(&json!(basic), mean(&expected("bitcoin", "filter_bytes")[4..]));

    let shown = run("successors bitcoin --trials 0 --blocks 277647:363731", &[]).exits(0);
    assert!(
        shown.prose().contains(r#""Segwit only", "P2WPKH only" and "Taproot only" are left out"#),
        "{}",
        shown.stdout
    );
}

#[test]
fn what_if_rebuilds_the_real_blooms_and_merges_the_same_blocks() {
    let result =
        json("successors what-if --blocks 15000000:15000004 -m 2048 -k 3 --transfers 10", &[]);
    let at = |traffic, eip| row(&result["rows"], json!({"traffic": traffic, "eip_7708": eip}));
    let distinct = mean(&expected("ethereum", "distinct_items")[..4]);
    assert_near(&at(1, false)["distinct_items"]["mean"], distinct);
    assert_near(&at(1, false)["fp_today"]["mean"], mean(&bloom_rates()[..4]));
    assert_eq!(at(4, false)["fp_today"], at(4, false)["fp_other"]);
    // Twenty addresses and the emitter. Every block has the Transfer topic already.
    assert_near(&at(1, true)["distinct_items"]["mean"], distinct + 21.0);
    assert!((2.0..4.0).contains(&(number(&at(4, false)["distinct_items"]["mean"]) / distinct)));
    assert_eq!([4, 8].map(|traffic| at(traffic, false)["projected"] == true), [false, true]);
}

#[test]
fn transfers_are_counted_without_the_failed_the_empty_and_those_to_oneself() {
    let sent =
        [(1, 2, "0x5", 1), (1, 3, "0x5", 1), (4, 5, "0x5", 0), (6, 7, "0x0", 1), (8, 8, "0x5", 1)];
    let scratch = Scratch::new();
    let result = json("successors what-if", &[&scratch.write("block", block(1, &sent))]);
    assert_eq!([&result["transfers"]["counted"], &result["transfers"]["assumed_blocks"]], [2, 0]);
    // The log's contract, three addresses, the emitter and the event.
    assert_eq!(row(&result["rows"], json!({"eip_7708": true}))["distinct_items"]["mean"], 6.0);
    assert_eq!(result["answers"][0]["half_wrong_at"], Value::Null);
}

#[test]
fn the_basic_row_is_bip158s_and_the_others_err_as_built() {
    let result = json("successors bitcoin --trials 0 --time --wallet-scripts 1000", &[]);
    let filter = |name| row(&result["filters"], json!({"filter": name}));
    assert_near(&filter("basic")["bytes_a_block"], mean(&expected("bitcoin", "filter_bytes")));
    for name in ["fuse16", "golomb16"] {
        assert_agrees(&filter(name)["fp_measured"], 1.0 / 65_536.0);
    }
    let [p2wpkh, segwit] = ["p2wpkh", "segwit"].map(|name| number(&filter(name)["share_of_basic"]));
    assert!(0.1 < p2wpkh && p2wpkh < segwit && segwit < 0.9);
    let (cost, block_bytes) = (&result["costs"][0], mean(&expected("bitcoin", "block_bytes")));
    assert_near(&cost["vain_bytes_a_day"], 144.0 * block_bytes * 1_000.0 / 784_931.0);
    assert_eq!((&cost["cpu_ratio"], &result["ranges"]), (&json!(1.0), &Value::Null));
}

#[test]
fn consecutive_blocks_are_cut_into_ranges() {
    let result = json("successors bitcoin --trials 0 --range-blocks 3", &[&repository(REGTEST)]);
    let blocks = result["block_count"].as_u64().unwrap();
    assert_eq!([&result["ranges"]["count"], &result["ranges"]["longest"]], [blocks.div_ceil(3), 3]);
}

#[test]
fn bad_parameters_are_refused_with_their_limit() {
    for (words, limit) in [
        ("ethereum --bits 3000", "power of two from 64 to 1048576"),
        ("ethereum --one-in 100", "power of two from 2 to 2^30"),
        ("what-if -k 11", "limit of 10 hashes"),
        ("what-if --traffic 1001", "limit of 1000 for --traffic"),
        ("what-if --transfers 1M", "limit of 10000 --transfers"),
        ("bitcoin --range-blocks 5000", "limit of 2016 blocks in a range"),
        ("bitcoin --wallet-scripts 1M", "limit of 100000 scripts"),
    ] {
        run(&format!("successors {words}"), &[]).refuses(&[limit]);
    }
    run("successors ethereum", &[&repository(REGTEST)]).refuses(&["no Ethereum block"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_agrees_with_independent_counts() {
    // geth's functions gave 929 false matches for 200,000 absent items in 179,312 indexes.
    let result = json("successors ethereum", &[&corpus("ethereum/mainnet-receipts.jsonl.zst")]);
    let errors = &result["map_errors"];
    assert_agrees(&errors["fp_measured"], 929.0 / 200_000.0 / (179_312.0 / 65_536.0));
    assert_agrees(&errors["fp_measured"], number(&errors["fp_from_marks"]));

    let result = json(
        "successors bitcoin --trials 0",
        &[&corpus("bitcoin/mainnet-799990-800000.jsonl.zst")],
    );
    let rows = read_tsv(&corpus("bitcoin/mainnet-799990-800000.expected.tsv"));
    let sum =
        |column: &str| rows.iter().map(|row| row[column].parse::<f64>().unwrap()).sum::<f64>();
    let repeated = sum("elements_seen_earlier_in_file") / sum("known_filter_elements");
    assert_near(&result["ranges"]["distinct_share"], 1.0 - repeated);
}
