//! `filterlab size` and `filterlab measure`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod flags;
mod measure_bloom;
mod measure_count_min;
mod measure_cuckoo;
mod measure_deletion;
mod measure_hll;
mod measure_items_file;
mod measure_lsm;
mod measure_shapes;
mod output;
mod size;

use filterlab_experiment::{Confidence, Tally};
use serde_json::Value;

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("not a number: {value}"))
}

#[track_caller]
fn rows(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not an array: {value}"))
}

/// The 99.9% interval of a measured rate: that of its trials, widened as its printed one was if it
/// was taken across filters.
fn interval(rate: &Value) -> (f64, f64) {
    let tally = Tally::new(number(&rate["hits"]) as u64, number(&rate["trials"]) as u64);
    let pooled = tally.rate().expect("some trials");
    let widening = (number(&rate["high"]) - number(&rate["low"])) / (pooled.high - pooled.low);
    let (low, high) = pooled.interval(Confidence::AGREEMENT);
    let widened = |bound: f64| bound + (bound - pooled.rate) * (widening - 1.0);
    (widened(low), widened(high))
}

/// Asserts agreement at 99.9%, by an interval no wider than `width` times the expected rate.
#[track_caller]
fn assert_agrees(rate: &Value, expected: f64, width: f64) {
    let (low, high) = interval(rate);
    assert!((low..=high).contains(&expected), "{expected} is outside {low}..{high}: {rate}");
    assert!(high - low <= width * expected, "{low}..{high} is too wide to tell: {rate}");
}

/// The textbook Bloom rate, written out again so that the tests do not lean on the program's.
fn formula(items: f64, bits: f64, hashes: f64) -> f64 {
    (1.0 - (-hashes * items / bits).exp()).powf(hashes)
}
