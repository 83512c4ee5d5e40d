//! Ethereum logs, as the cases of both log filters give them.

use filterlab_experiment::{Generator, random_bytes};
pub(super) use filterlab_mistakes::logs_bloom::Log;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::samples::some;
use crate::case::{each_in_hex, shorter, simpler};

/// An object with the key `logs`.
pub(super) fn spelled(logs: &[Log]) -> Value {
    let log = |(address, topics): &Log| {
        let (address, topics) = (hex::encode(address), each_in_hex(topics));
        json!({"address": address, "topics": topics})
    };
    json!({"logs": Value::from_iter(logs.iter().map(log))})
}

pub(super) fn simpler_logs(logs: &[Log]) -> impl Iterator<Item = Vec<Log>> {
    simpler(logs, |(address, topics)| shorter(topics).map(|topics| (*address, topics)))
}

pub(super) fn random_log(generator: &mut Generator) -> Log {
    (random_item(generator), some(4, generator, random_item))
}

/// One in three has leading zeros.
pub(super) fn random_item<const N: usize>(generator: &mut Generator) -> [u8; N] {
    let mut item = random_bytes(generator);
    if generator.random_ratio(1, 3) {
        item[..generator.random_range(1..=N)].fill(0);
    }
    item
}

/// A few items, about half of them from `present`.
pub(super) fn alternatives<const N: usize>(
    present: &[[u8; N]],
    generator: &mut Generator,
) -> Vec<[u8; N]> {
    some(3, generator, |generator| match present.choose(generator) {
        Some(item) if generator.random() => *item,
        _ => random_item(generator),
    })
}
