//! `logs-bloom audit --fetched`. The clients here test their blooms with alloy.

use alloy_primitives::{Address, Bloom, BloomInput, keccak256};
use filterlab_testkit::{corpus, read_json_lines};
use serde_json::{Value, json};

use crate::each;
use crate::support::{Scratch, json, run};

fn contract(index: u64) -> Address {
    Address::from_word(keccak256(index.to_le_bytes()))
}

/// Headers with 400 contracts each, of 1,500.
fn headers() -> Vec<Value> {
    let header = |number: u64| {
        let mut bloom = Bloom::ZERO;
        for at in 0..400u64 {
            let drawn = u64::from_le_bytes(
                *keccak256([number, at].map(u64::to_le_bytes).concat())
                    .first_chunk()
                    .expect("8 bytes"),
            );
            bloom.accrue(BloomInput::Raw(contract(drawn % 1_500).as_slice()));
        }
        json!({"block": {"number": number, "logsBloom": bloom}})
    };
    (1..=200).map(header).collect()
}

fn fetches(blocks: &[Value], watched: &[impl AsRef<[u8]>]) -> String {
    let watched: Vec<Bloom> =
        watched.iter().map(|one| BloomInput::Raw(one.as_ref()).into()).collect();
    let admits = |line: &&Value| {
        let bloom: Bloom =
            line["block"]["logsBloom"].as_str().expect("hex").parse().expect("a bloom");
        watched.iter().any(|one| bloom.contains(one))
    };
    blocks.iter().filter(admits).map(|line| format!("{}\n", line["block"]["number"])).collect()
}

fn items(audit: &Value) -> Vec<Address> {
    let mut items: Vec<Address> = each(&audit["recovered"])
        .iter()
        .map(|row| row["item"].as_str().expect("hex").parse().expect("an address"))
        .collect();
    items.sort();
    items
}

#[test]
fn the_fetches_single_out_one_contract_or_a_list() {
    let (scratch, blocks) = (Scratch::new(), headers());
    let input =
        scratch.write("headers", blocks.iter().map(|line| format!("{line}\n")).collect::<String>());
    let candidates = scratch.write(
        "candidates",
        (0..2_000).map(|at| format!("{}\n", contract(at))).collect::<String>(),
    );
    let audit = |flags: &str, list: String| {
        json(
            &format!("logs-bloom audit {flags} --fetched"),
            &[&scratch.write("fetched", list), &"--candidates", &candidates, &input],
        )
    };
    // One that emits logs, and one that never does.
    for watched in [contract(7), contract(1_800)] {
        assert_eq!(items(&audit("", fetches(&blocks, &[watched]))), [watched]);
    }
    let mut list = [1, 2, 1_501].map(contract);
    list.sort();
    let patterns: Vec<_> =
        (0..2_000).map(|at| (contract(at), fetches(&blocks, &[contract(at)]))).collect();
    let within = |fetched: &str| {
        let fetched: Vec<_> = fetched.lines().collect();
        let fitting = patterns
            .iter()
            .filter(|(_, maybes)| maybes.lines().all(|block| fetched.contains(&block)));
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            fitting.map(|(contract, _)| *contract),
        ))
    };
    let as_list = audit("--list", fetches(&blocks, &list));
    assert_eq!(items(&as_list), within(&fetches(&blocks, &list)));
    let needed = each(&as_list["recovered"]).iter().filter(|row| row["needed"] == true);
    assert_eq!(items(&json!({"recovered": needed.collect::<Vec<_>>()})), list);
    let as_one = audit("", fetches(&blocks, &list));
    assert!(items(&as_one).is_empty() && as_one["unexplained_fetches"] == as_one["fetched_blocks"]);

    // One missed fetch, and an address that is watched as a topic.
    let all = fetches(&blocks, &[contract(7)]);
    let nearly = audit("", all.split_once('\n').unwrap().1.into());
    let first = ["item", "not_fetched", "not_admitted"].map(|key| &nearly["nearest"][0][key]);
    assert_eq!(json!(first), json!([contract(7), 1, 0]));
    let topic = contract(7).into_word();
    assert_eq!(audit("", fetches(&blocks, &[topic]))["nearest"][0]["item"], json!(topic));
    let everything = audit("--list", (1..=200).map(|number| format!("{number}\n")).collect());
    assert!(each(&everything["recovered"]).iter().all(|row| row["needed"] == false));

    let unrelated = (1..=200).step_by(7).map(|number| format!("{number}\n")).collect::<String>();
    assert_eq!(audit("", unrelated)["recovered"], json!([]));
    assert_eq!(items(&audit("", String::new())), within(""));
}

#[test]
fn an_audit_says_what_it_could_not_use() {
    let scratch = Scratch::new();
    let page =
        run("logs-bloom audit --builtin --fetched", &[&scratch.write("fetched", "15000000\n77\n")])
            .exits(2);
    assert!(page.prose().contains("lacks 1 of the fetched blocks (77)"));
    let (empty, cut) = (
        scratch.write("empty", ""),
        scratch.write("candidates", format!("{}\n0x1234\n", contract(1))),
    );
    run("logs-bloom audit --builtin --fetched", &[&empty, &"--candidates", &cut])
        .refuses(&["candidates", "line 2"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_contract_is_found_among_those_of_real_logs() {
    let (scratch, input) = (Scratch::new(), corpus("ethereum/mainnet-runs-2022-2023.jsonl.zst"));
    let blocks = read_json_lines(&input);
    let dai: Address = "0x6b175474e89094c44da98b954eedeac495271d0f".parse().unwrap();
    let audit = json(
        "logs-bloom audit --fetched",
        &[&scratch.write("fetched", fetches(&blocks, &[dai])), &input],
    );
    assert_eq!(items(&audit), [dai]);
}
