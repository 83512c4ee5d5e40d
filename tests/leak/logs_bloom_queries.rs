//! `leak logs-bloom --query`, and `logs-bloom audit --query-bloom`. The blooms of queries are made with alloy.

use std::collections::BTreeSet;

use alloy_primitives::{Bloom, BloomInput, Bytes};
use filterlab_testkit::{corpus, read_json_lines, repository};
use serde_json::Value;

use crate::support::{Scratch, json, run};
use crate::{agrees, each, number};

#[test]
fn one_contract_is_named_at_the_same_time_as_a_list_of_one() {
    let leak = json(
        "leak logs-bloom --watch 1 --pad-to 1 --query contract --trials 60 --universe 300k",
        &[],
    );
    let named = |row: &Value| {
        let points = each(&row["exposure"]).iter();
        let points =
            points.filter(|point| [10, 25, 50, 100].iter().any(|&at| point["blocks"] == at));
        Vec::from_iter(points.map(|point| number(&point["exposure"]["hits"])))
    };
    let (list, query) = (named(&leak["rows"][0]), named(&leak["queries"][0]));
    assert_eq!(list, query);
    assert!(query.iter().any(|hits| (1.0..60.0).contains(hits)), "{query:?}");
}

#[test]
fn twins_set_a_ceiling_among_300_million_addresses() {
    let row = &json("leak logs-bloom --query address --trials 50", &[])["queries"][0];
    // There are 2048^3 / 3! sets of three bits.
    assert!(agrees(&row["without_twin"], "rate", (-3e8 * 6.0 / 2_048f64.powi(3)).exp()), "{row}");
    let at_end = &each(&row["exposure"]).last().unwrap()["exposure"];
    assert!(number(&at_end["hits"]) <= number(&row["without_twin"]["hits"]));
    assert!(row["median_blocks"]["value"].is_u64() && row["p95_blocks"]["value"].is_null());
}

#[test]
fn successors_gives_the_time_that_the_leak_command_counts() {
    let counted = json("leak logs-bloom --query contract", &[]);
    let successors = json("successors ethereum", &[]);
    assert_eq!(
        successors["indexes"][0]["naming"]["median_blocks"],
        counted["queries"][0]["median_blocks"]
    );
}

fn items_of(log: &Value) -> Vec<Bytes> {
    let items = [&log["address"]].into_iter().chain(each(&log["topics"]));
    items.map(|item| item.as_str().expect("hex").parse().expect("hex")).collect()
}

fn bloom_of<'a>(items: impl IntoIterator<Item = &'a Bytes>) -> Bloom {
    items.into_iter().fold(Bloom::ZERO, |all, item| all | Bloom::from(BloomInput::Raw(item)))
}

#[test]
fn an_audit_lists_just_the_items_that_fit_a_bloom_of_a_query() {
    let input = repository("fixtures/ethereum-mainnet.jsonl.zst");
    let blocks = read_json_lines(&input);
    let receipts = blocks.iter().flat_map(|block| block["receipts"].as_array()).flatten();
    let logs = blocks.iter().chain(receipts).flat_map(|holder| holder["logs"].as_array()).flatten();
    let logs = Vec::from_iter(logs.map(items_of));
    let all = BTreeSet::from_iter(logs.iter().flatten());
    let transfer = logs.iter().find(|items| items.len() == 4).unwrap();
    let query = [&transfer[0], &transfer[1], &transfer[3]];

    for bloom in [bloom_of(query), bloom_of(all.iter().copied().step_by(25))] {
        let audit = json(&format!("logs-bloom audit --query-bloom {bloom}"), &[&input]);
        let recovered =
            each(&audit["recovered"]).iter().map(|row| row["item"].as_str().unwrap().to_string());
        let fitting = all.iter().filter(|item| bloom.contains_input(BloomInput::Raw(item)));
        assert_eq!(
            BTreeSet::from_iter(recovered),
            BTreeSet::from_iter(fitting.map(|item| item.to_string()))
        );
        let fill = f64::from(bloom.iter().map(|byte| byte.count_ones()).sum::<u32>()) / 2_048.0;
        assert!(
            (number(&audit["expected_by_chance"]) / (all.len() as f64 * fill.powi(3)) - 1.0).abs()
                < 1e-9
        );
    }

    // An address that is not in the blocks is found only if it is listed, though it stands in a topic.
    let (scratch, address) = (Scratch::new(), "11".repeat(20));
    let padded: Bytes = format!("{address:0>64}").parse().unwrap();
    let command =
        format!("logs-bloom audit --builtin --query-bloom {}", bloom_of([query[0], &padded]));
    assert_eq!(json(&command, &[])["unexplained_bits"], 3);
    let listed =
        json(&command, &[&"--candidates", &scratch.write("listed", format!("0x{address}\n"))]);
    assert_eq!(listed["recovered"][1]["item"], padded.to_string());
    run(&format!("{command} --blocks 15000000:15000009"), &[]).exits(2);
    run("logs-bloom audit --builtin --query-bloom 0x12", &[]).refuses(&["512"]);
}

#[test]
fn clearing_bits_of_a_query_costs_bytes_before_it_hides_a_known_recipient() {
    let leak = json("leak logs-bloom --query bloom --trials 150", &[]);
    let [whole, six, three] = each(&leak["query_blooms"]) else { panic!("{leak}") };
    assert!(number(&whole["exposure"]["rate"]) > 0.98 && number(&six["exposure"]["rate"]) > 0.9);
    assert!(agrees(
        &whole["exposure_among_addresses"],
        "rate",
        (-3e8 * 6.0 / 2_048f64.powi(3)).exp()
    ));
    assert!(number(&three["exposure"]["high"]) < number(&six["exposure"]["low"]));
    assert!(
        number(&three["wasted_bytes_a_day"]["mean"]) > number(&six["wasted_bytes_a_day"]["mean"])
    );
}

/// A prototype of the same sampler named 71% of such a list, and was right 96% of the time. Belief propagation named 42%.
#[test]
#[ignore = "needs the corpus"]
fn most_of_a_list_of_20_is_named_on_real_headers() {
    let input = corpus("ethereum/mainnet-headers-run-2022-09.jsonl.zst");
    let row = &json("leak logs-bloom --watch 20 --pad-to 20 --trials 12", &[&input])["rows"][0];
    let at_end = each(&row["exposure"]).last().unwrap();
    assert!(
        agrees(&at_end["exposure"], "rate", 0.71) && number(&at_end["exposure"]["rate"]) > 0.55,
        "{at_end}"
    );
    assert!(
        number(&at_end["precision"]["rate"]) > 0.9 && row["named_by_null_control"] == 0,
        "{row}"
    );
}
