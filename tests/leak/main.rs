//! `bip37` and `leak`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod audit;
mod bip158;
mod bip158_audit;
mod bip158_users;
mod bip37;
mod commands;
mod counterparties;
mod logs_bloom;
mod logs_bloom_queries;
mod planted;
mod published;
mod world;

use serde_json::Value;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The element of a list whose `key` is `name`.
fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    let found = list.as_array().and_then(|list| list.iter().find(|one| one[key] == name));
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn each(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

/// Whether `expected` is inside a printed 95% interval stretched to 99.9%. The stretch is that of
/// the normal distribution, which is less than any Student's.
fn agrees(measured: &Value, centre: &str, expected: f64) -> bool {
    let stretched = |end: &str| {
        number(&measured[centre])
            + (number(&measured[end]) - number(&measured[centre])) * 3.29 / 1.96
    };
    (stretched("low")..=stretched("high")).contains(&expected)
}
