//! `logs-bloom audit --query-bloom`. The blooms of queries are made with alloy.

use std::collections::BTreeSet;

use alloy_primitives::{Bloom, BloomInput, Bytes};
use filterlab_testkit::{read_json_lines, repository};
use serde_json::Value;

use crate::support::{Scratch, json, run};
use crate::{each, number};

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
