//! The three `leak` commands and the three audits, end to end.
//!
//! `bip37.rs` tests `leak bip37`, `bip37_audit.rs` tests `bip37 audit`, and so on. `simulate.rs` tests the generated
//! weeks that all of them share, and `planted.rs` builds chains whose owners a test knows.

#[path = "../support/mod.rs"]
mod support;

mod bip158;
mod bip158_audit;
mod bip158_audit_counterparties;
mod bip158_users;
mod bip37;
mod bip37_audit;
mod bip37_reproduce;
mod few_users;
mod logs_bloom;
mod logs_bloom_audit;
mod logs_bloom_audit_query_bloom;
mod logs_bloom_queries;
mod planted;
mod simulate;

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
