//! How far an export says that its wallet has gone, which a gap limit alone may not find.
//!
//! Wallets name this in many ways, and watching too many addresses costs only time. So any field
//! counts that is named like an address's index, and so does the path of any address.

use bitcoin::bip32::ChildNumber::Normal;
use filterlab_formats::lists::plain_name;
use serde_json::Value;

use crate::content::Content;
use crate::keyed::names_items;

/// How the name of an index ends: Core's `next_index` and `range`, Liana's `receive_index`,
/// Caravan's `startingAddressIndex`, LND's `external_key_count` and BDK's `last_revealed`.
const INDEXES: [&str; 10] = [
    "index",
    "indexes",
    "indices",
    "idx",
    "next",
    "range",
    "keycount",
    "addresscount",
    "lastrevealed",
    "lastused",
];
/// What else has an index, and a larger one.
const NOT_ADDRESSES: [&str; 6] = ["block", "height", "tx", "transaction", "accountindex", "time"];
/// What wallets call their gap limit.
const GAP_LIMITS: [&str; 3] = ["gaplimit", "stopgap", "lookahead"];
/// No wallet has gone so far, so this is a time, or an index that is hardened.
const IMPLAUSIBLE: u64 = 1_000_000_000;
/// Electrum lists each branch's addresses, and appends changes such as `/addresses/change/7`.
const LISTS: [&str; 2] = ["receiving", "change"];

/// The highest index of an address that the file states, or 0.
pub(crate) fn highest_index(content: &Content) -> u32 {
    let of_path = |path: &Vec<_>| match path[..] {
        [.., Normal { index: 0 | 1 }, Normal { index }] => Some(index.into()),
        _ => None,
    };
    let in_fields = content.records.iter().flatten().filter_map(|record| highest(record, false));
    let indexes = in_fields.chain(content.paths().iter().filter_map(of_path).max());
    indexes.max().map_or(0, |index| index as u32)
}

/// The gap limit that the file says its wallet uses, or 0.
pub(crate) fn gap_limit(content: &Content) -> u32 {
    let mut limit = 0;
    content.each_field(&mut |name, value| {
        if GAP_LIMITS.iter().any(|part| plain_name(name).contains(part)) {
            limit = limit.max(value.parse().unwrap_or(0));
        }
    });
    limit
}

fn highest(value: &Value, is_index: bool) -> Option<u64> {
    let members = value.as_object();
    let of_member = |(key, value): (&String, &Value)| {
        let name = plain_name(key);
        // A bare `index` is an address's only beside a key or an address.
        let is_of_address = || members.is_some_and(|it| it.keys().any(|key| names_items(key)));
        let is_named = (name != "index" || is_of_address())
            && INDEXES.iter().any(|ending| name.ends_with(ending))
            && !NOT_ADDRESSES.iter().any(|other| name.contains(other));
        let list = value.as_array().filter(|_| LISTS.contains(&&**key));
        highest(value, is_index || is_named).max(list.map(|list| list.len() as u64))
    };
    let index = match value {
        Value::Object(members) => members.iter().filter_map(of_member).max(),
        Value::Array(values) => values.iter().filter_map(|value| highest(value, is_index)).max(),
        Value::String(text) if is_index => text.parse().ok(),
        Value::String(text) => text.strip_prefix("/addresses/")?.split_once('/')?.1.parse().ok(),
        _ => value.as_f64().filter(|_| is_index).map(|index| index as u64),
    };
    index.filter(|&index| index < IMPLAUSIBLE)
}
