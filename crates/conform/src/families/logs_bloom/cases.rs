//! The kinds of case for logsBloom.

use filterlab_logs_bloom::{Address, Bloom, Topic};
use filterlab_mistakes::logs_bloom::Mistake::{self, *};
use filterlab_mistakes::logs_bloom::{
    Parts, bloom_of_block, bloom_of_items, bloom_of_logs, hash, places, positions,
};
use serde_json::{Value, json};

use crate::case::{Case, Cases, Kind, cases, each_in_hex, shorter, simpler};
use crate::families::logs::{Log, simpler_logs, spelled};
use crate::mistake::Planted;

/// A case: give the bloom of one address or topic.
pub struct Item(pub Vec<u8>);

/// A case: give a block's bloom, from the logs of each of its receipts.
pub struct Block(pub Vec<Vec<Log>>);

/// A case: say whether a bloom may hold a log with one of these addresses and these topics.
#[derive(Clone)]
pub struct Query {
    pub bloom: Bloom,
    pub addresses: Vec<Address>,
    /// The alternatives for each position; none means any.
    pub topics: Vec<Vec<Topic>>,
}

impl Case for Item {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "item", steps: &["keccak256", "positions", "byte_indices", "masks", "bloom"] }
    }

    fn given(&self) -> Value {
        json!({"item": hex::encode(&self.0)})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_logs_bloom();
        let (item, places) = (&self.0[..], places(&self.0, planted));
        json!({
            "keccak256": hex::encode(hash(item, planted)),
            "positions": positions(item, planted),
            "byte_indices": places.map(|(at, _)| at),
            "masks": places.map(|(_, mask)| mask),
            "bloom": hex::encode(bloom_of_items([item], planted).as_bytes()),
        })
    }
}

impl Case for Block {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "block", steps: &["receipts[].bloom", "bits_set", "bloom"] }
    }

    fn given(&self) -> Value {
        json!({"receipts": Value::from_iter(self.0.iter().map(|logs| spelled(logs)))})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_logs_bloom();
        let receipt = |logs: &Vec<Log>| json!({"bloom": hex::encode(bloom_of_logs(logs, planted).as_bytes())});
        let bloom = bloom_of_block(&self.0, planted);
        json!({
            "receipts": Value::from_iter(self.0.iter().map(receipt)),
            "bits_set": bloom.bits_set(),
            "bloom": hex::encode(bloom.as_bytes()),
        })
    }

    fn smaller(&self) -> Cases<'_> {
        cases(simpler(&self.0, |logs| simpler_logs(logs)).map(Self))
    }
}

impl Query {
    fn admits<const N: usize>(
        &self,
        alternatives: &[[u8; N]],
        planted: Option<Mistake>,
    ) -> Option<bool> {
        let holds = |item: &[u8; N]| {
            places(item, planted).iter().all(|&(at, mask)| self.bloom.as_bytes()[at] & mask != 0)
        };
        match planted {
            _ if alternatives.is_empty() => None,
            Some(AndForOr) => Some(alternatives.iter().all(holds)),
            _ => Some(alternatives.iter().any(holds)),
        }
    }
}

impl Case for Query {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "query", steps: &["matches"] }
    }

    fn given(&self) -> Value {
        json!({
            "bloom": hex::encode(self.bloom.as_bytes()),
            "addresses": each_in_hex(&self.addresses),
            "topics": Value::from_iter(self.topics.iter().map(each_in_hex)),
        })
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_logs_bloom();
        let address = self.admits(&self.addresses, planted);
        let wildcard = (planted == Some(WildcardMatchesNothing)).then_some(false);
        let topics = self.topics.iter().filter_map(|any| self.admits(any, planted).or(wildcard));
        let any = |a: bool, b: bool| a || b;
        let matches = match planted {
            Some(OrForAnd(Parts::All)) => topics.chain(address).reduce(any).unwrap_or(true),
            Some(OrForAnd(Parts::Topics)) => {
                address.unwrap_or(true) && topics.reduce(any).unwrap_or(true)
            }
            _ => topics.chain(address).all(|admitted| admitted),
        };
        json!({"matches": matches})
    }

    fn smaller(&self) -> Cases<'_> {
        let addresses =
            shorter(&self.addresses).map(|addresses| Self { addresses, ..self.clone() });
        let topics = simpler(&self.topics, |any| shorter(any));
        cases(addresses.chain(topics.map(|topics| Self { topics, ..self.clone() })))
    }
}
