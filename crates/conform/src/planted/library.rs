//! An adapter for this project's own public crates. Like anyone else's, it sees only a case's JSON.

use bitcoin::consensus::deserialize;
use bitcoin::{Block, FilterHeader};
use filterlab_bip37::{self as bip37, Size, Update};
use filterlab_bip158::{self as bip158, Key, Params};
use filterlab_log_index::maps::{self, Indexer, Pattern};
use filterlab_logs_bloom::{self as logs_bloom, Address, Bloom, Topic};
use serde_json::{Value, json};

/// `None` for the kinds of case that have no steps of their own, and only call these crates.
pub(super) fn reply(filter: &str, case: &Value) -> Option<Value> {
    Some(match (filter, case["kind"].as_str()?) {
        ("logs-bloom", "item") => bloom_of([bytes(&case["item"])]),
        ("logs-bloom", "block") => {
            let logs = each(&case["receipts"]).flat_map(|receipt| each(&receipt["logs"]));
            bloom_of(logs.flat_map(items))
        }
        ("logs-bloom", "query") => {
            let query = logs_bloom::Query::new(&addresses(case), &topics(case)).expect("a query");
            json!({"matches": query.matches_bloom(&Bloom::from_bytes(array(&case["bloom"])))})
        }
        ("bip37", "filter") => bip37_filter(case),
        ("bip37", "query") => json!({"matches": loaded(case).contains(&bytes(&case["element"]))}),
        ("bip37", "block") => {
            let mut filter = loaded(case);
            let sent = filter.match_block(&block(case)).expect("a block with transactions");
            json!({
                "matched_indices": sent.indices(),
                "merkleblock": hex::encode(sent.to_merkleblock()),
                "filterload_after": hex::encode(filter.to_filterload()),
            })
        }
        ("bip158", "set") => {
            let params = Params::new(number(&case["p"]), number(&case["m"])).expect("P and M");
            let filter = bip158::Filter::build(params, &key(case), &elements(case)).expect("a set");
            json!({"filter": hex::encode(filter.as_bytes())})
        }
        ("bip158", "block") => bip158_block(case),
        ("bip158", "query") => {
            let filter = bip158::Filter::decode(Params::BASIC, &bytes(&case["filter"]));
            let query = bip158::Query::new(each(&case["query"]).map(bytes));
            json!({"matches": filter.expect("a filter").matches_any(&key(case), &query)})
        }
        ("log-index", "query") => log_index_query(case),
        _ => return None,
    })
}

fn bloom_of(items: impl IntoIterator<Item = Vec<u8>>) -> Value {
    let mut bloom = Bloom::default();
    items.into_iter().for_each(|item| bloom.insert(&item));
    json!({"bloom": hex::encode(bloom.as_bytes())})
}

fn bip37_filter(case: &Value) -> Value {
    let size = Size::new(number(&case["bytes"]), number(&case["hashes"])).expect("a size");
    let update = [Update::None, Update::All, Update::P2pubkeyOnly][number::<usize>(&case["flags"])];
    let mut filter = bip37::Filter::new(size, number(&case["tweak"]), update);
    elements(case).iter().for_each(|element| filter.insert(element));
    json!({"filterload": hex::encode(filter.to_filterload())})
}

fn bip158_block(case: &Value) -> Value {
    let (block, spent) = (block(case), Vec::from_iter(each(&case["spent_scripts"]).map(bytes)));
    let filter = bip158::Filter::basic(&block, &spent).expect("a script for each input");
    let previous: FilterHeader = text(&case["previous_header"]).parse().expect("a header");
    let header = filter.filter_header(previous).to_string();
    json!({"filter": hex::encode(filter.as_bytes()), "header": header})
}

fn log_index_query(case: &Value) -> Value {
    let mut indexer =
        Indexer::new(maps::Params::GETH, number(&case["first_index"])).expect("an index");
    for (at, block) in each(&case["blocks"]).enumerate() {
        if at > 0 {
            indexer.add_delimiter().expect("room");
        }
        for log in each(&block["logs"]) {
            let values = Vec::from_iter(items(log).map(|item| maps::Value::of(&item)));
            indexer.add_log(&values).expect("room");
        }
    }
    let pattern = Pattern::new(&addresses(case), &topics(case)).expect("an address");
    let maps = indexer.finish();
    json!({"matches": Value::from_iter(maps.iter().flat_map(|map| map.search(&pattern).indexes))})
}

/// A log's address, and then its topics.
fn items(log: &Value) -> impl Iterator<Item = Vec<u8>> {
    [&log["address"]].into_iter().chain(each(&log["topics"])).map(bytes)
}

fn addresses(case: &Value) -> Vec<Address> {
    each(&case["addresses"]).map(array).collect()
}

fn topics(case: &Value) -> Vec<Vec<Topic>> {
    each(&case["topics"]).map(|alternatives| each(alternatives).map(array).collect()).collect()
}

fn elements(case: &Value) -> Vec<Vec<u8>> {
    each(&case["elements"]).map(|entry| bytes(&entry["element"])).collect()
}

fn key(case: &Value) -> Key {
    Key::from_bytes(array(&case["key"]))
}

fn loaded(case: &Value) -> bip37::Filter {
    bip37::Filter::from_filterload(&bytes(&case["filterload"])).expect("a filterload")
}

fn block(case: &Value) -> Block {
    deserialize(&bytes(&case["block"])).expect("a block")
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().expect("a list").iter()
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(text(value)).expect("hex")
}

fn array<const N: usize>(value: &Value) -> [u8; N] {
    bytes(value).try_into().expect("the right length")
}

fn number<T: TryFrom<u64>>(value: &Value) -> T {
    value.as_u64().and_then(|number| number.try_into().ok()).expect("a number in range")
}
