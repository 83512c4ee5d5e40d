//! The kinds of case for BIP158.

use std::collections::BTreeMap;

use bitcoin::consensus::encode::serialize_hex;
use bitcoin::hashes::Hash;
use bitcoin::{FilterHash, FilterHeader, OutPoint, Script};
use filterlab_bip158::{DecodeError, Filter, Key, Params};
use filterlab_mistakes::bip158::Mistake::{self, *};
use filterlab_mistakes::bip158::{Counted, HeaderParts, Scripts, key_of_block, misread_key, value};
use serde_json::{Value, json};

use super::intermediates::{self, Intermediates};
use crate::case::{Case, Cases, INVALID, Kind, cases, each_in_hex, merged, shorter};
use crate::compare::bare_hex;
use crate::families::samples::{simpler_blocks, simpler_elements};
use crate::mistake::Planted;

/// A case: build a Golomb-coded set of these elements, which are distinct and not empty.
#[derive(Clone)]
pub struct Set {
    pub params: Params,
    pub key: Key,
    pub elements: Vec<Vec<u8>>,
}

/// A case: build a block's basic filter and its filter header.
#[derive(Clone)]
pub struct Block {
    pub block: bitcoin::Block,
    /// The script of each output that the block spends.
    pub coins: BTreeMap<OutPoint, Vec<u8>>,
    /// The filter header of the block before.
    pub previous: FilterHeader,
}

/// A case: say whether the basic filter of `elements` matches any of `query`.
#[derive(Clone)]
pub struct Query {
    pub key: Key,
    pub elements: Vec<Vec<u8>>,
    pub query: Vec<Vec<u8>>,
}

/// A case: read these bytes as a basic filter, or refuse them.
pub struct Invalid(pub Vec<u8>);

impl Case for Set {
    fn kind(&self) -> &'static Kind {
        &Kind {
            name: "set",
            steps: &[
                "n",
                "elements[].siphash",
                "elements[].value",
                "sorted_values",
                "deltas",
                "filter",
            ],
        }
    }

    fn given(&self) -> Value {
        let key = hex::encode(self.key.as_bytes());
        let mut given = json!({"p": self.params.p(), "m": self.params.m(), "key": key});
        given["elements"] =
            self.elements.iter().map(|element| json!({"element": hex::encode(element)})).collect();
        given
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip158();
        Intermediates::of(
            self.params,
            &misread_key(&self.key, planted.as_slice()),
            &self.elements,
            planted,
        )
        .fields()
    }

    fn smaller(&self) -> Cases<'_> {
        cases(simpler_elements(&self.elements).map(|elements| Self { elements, ..*self }))
    }

    fn decode(&self, reply: &Value) -> Option<Value> {
        intermediates::decode(self.params, reply)
    }
}

impl Block {
    fn spent(&self) -> impl Iterator<Item = &[u8]> {
        let inputs = self.block.txdata[1..].iter().flat_map(|transaction| &transaction.input);
        inputs.map(|input| &self.coins[&input.previous_output][..])
    }

    fn set(&self, planted: Option<Mistake>) -> Set {
        let spent = Vec::from_iter(self.spent().map(Script::from_bytes));
        let scripts = Scripts { transactions: &self.block.txdata, spent: &spent };
        let elements =
            scripts.elements(planted.as_slice()).into_iter().map(Script::to_bytes).collect();
        let key = key_of_block(self.block.block_hash(), planted.as_slice());
        Set { params: Params::BASIC, key, elements }
    }

    fn hash_and_header(
        &self,
        filter: &[u8],
        planted: Option<Mistake>,
    ) -> (FilterHash, FilterHeader) {
        let hash = FilterHash::hash(filter);
        let mut parts = [hash.to_byte_array(), self.previous.to_byte_array()];
        match planted {
            Some(HeaderOrder(HeaderParts::Swapped)) => parts.reverse(),
            Some(HeaderOrder(HeaderParts::PreviousAsDisplayed)) => parts[1].reverse(),
            _ => {}
        }
        (hash, FilterHeader::hash(parts.as_flattened()))
    }

    pub fn header(&self) -> FilterHeader {
        let Set { params, key, elements } = self.set(None);
        self.hash_and_header(&Intermediates::of(params, &key, &elements, None).filter, None).1
    }
}

/// The hashes and headers here are in display order, as RPC shows them.
impl Case for Block {
    fn kind(&self) -> &'static Kind {
        &Kind {
            name: "block",
            steps: &[
                "block_hash",
                "p",
                "m",
                "key",
                "elements[].element",
                "n",
                "elements[].siphash",
                "elements[].value",
                "sorted_values",
                "deltas",
                "filter",
                "filter_hash",
                "header",
            ],
        }
    }

    fn given(&self) -> Value {
        json!({
            "block": serialize_hex(&self.block),
            "spent_scripts": each_in_hex(self.spent()),
            "previous_header": self.previous.to_string(),
        })
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip158();
        let set = self.set(planted);
        let intermediates = Intermediates::of(set.params, &set.key, &set.elements, planted);
        let (filter_hash, header) = self.hash_and_header(&intermediates.filter, planted);
        let hashes = json!({
            "block_hash": self.block.block_hash().to_string(),
            "filter_hash": filter_hash.to_string(),
            "header": header.to_string(),
        });
        merged(merged(set.given(), intermediates.fields()), hashes)
    }

    fn smaller(&self) -> Cases<'_> {
        cases(simpler_blocks(&self.block).map(|block| Self { block, ..self.clone() }))
    }

    fn tidy(&self, reply: &mut Value) {
        if let Some(Value::Array(elements)) = reply.get_mut("elements") {
            elements.sort_by_cached_key(|element| element["element"].as_str().map(bare_hex));
        }
    }

    fn decode(&self, reply: &Value) -> Option<Value> {
        intermediates::decode(Params::BASIC, reply)
    }
}

impl Query {
    fn filter(&self) -> Filter {
        Filter::build(Params::BASIC, &self.key, &self.elements).expect("fewer than 2^32 elements")
    }
}

impl Case for Query {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "query", steps: &["matches"] }
    }

    fn given(&self) -> Value {
        json!({
            "key": hex::encode(self.key.as_bytes()),
            "filter": hex::encode(self.filter().as_bytes()),
            "query": each_in_hex(&self.query),
        })
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip158();
        let (key, mut values) =
            (misread_key(&self.key, planted.as_slice()), self.filter().values());
        if planted == Some(CollisionsDropped(Counted::Afterwards)) {
            values.dedup();
        }
        let is_found = |element: &Vec<u8>| {
            let value = value(Params::BASIC, key.hash(element), values.len(), planted.as_slice());
            values.binary_search(&value).is_ok()
                || (planted == Some(ZeroAlwaysMatches) && value == 0)
        };
        let matches = match planted {
            _ if self.query.is_empty() => planted == Some(EmptyQueryMatches),
            Some(AndForOr) => self.query.iter().all(is_found),
            _ => self.query.iter().any(is_found),
        };
        json!({"matches": matches})
    }

    fn smaller(&self) -> Cases<'_> {
        let queries = shorter(&self.query).filter(|query| !query.is_empty());
        let elements = shorter(&self.elements).map(|elements| Self { elements, ..self.clone() });
        cases(queries.map(|query| Self { query, ..self.clone() }).chain(elements))
    }
}

impl Invalid {
    fn error(&self) -> Option<DecodeError> {
        Filter::decode(Params::BASIC, &self.0).err()
    }
}

impl Case for Invalid {
    fn kind(&self) -> &'static Kind {
        &INVALID
    }

    fn given(&self) -> Value {
        json!({"filter": hex::encode(&self.0)})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip158();
        let refused = self.error().is_some_and(|error| match error {
            DecodeError::BadCount => planted != Some(MalformedCountReadAsZero),
            _ => planted != Some(CodesUnchecked),
        });
        json!({"refused": refused})
    }

    fn habit(&self, _reply: &Value) -> Option<&'static str> {
        self.error().filter(|error| *error != DecodeError::BadCount).map(|_| {
            "Bitcoin Core reads all of a filter's codes when it loads one. BIP158 lets a reader \
             stop early, and does not say what to do with damage"
        })
    }
}
