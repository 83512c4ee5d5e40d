//! One `eth_getLogs` request.

use alloy_primitives::{Address as ChecksummedAddress, B256};
use filterlab_chain::ethereum::{Log, hex};
use filterlab_logs_bloom::{Address, Topic};
use serde::Serialize;
use serde_json::{Value, json};

/// The ways in which indexers ask for logs, from the simplest on. A node may serve each from
/// another index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// For one block by its number, with no filter.
    SingleBlock,
    /// For one block by its hash, with no filter.
    BlockHash,
    /// For a range of blocks, with no filter.
    Range,
    /// For the logs of some contracts.
    Address,
    /// For the logs with some topics.
    Topic,
    /// For one event of one contract.
    AddressAndTopic,
    /// With contracts that have logs, between others in a list.
    AddressList,
    /// The same for events.
    TopicList,
    /// As common libraries write a filter.
    Spelling,
    /// With the user's filter.
    Own,
}

/// How a filter is written. By the specification, all mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// A lone value is bare, and a key without a value is left out.
    Shortest,
    /// `"topics": []` for no topics, as web3.js sends.
    EmptyTopics,
    /// A list even for a lone value, and `null` for none, as go-ethereum's client sends.
    Lists,
    /// Addresses in EIP-55's mixed case, and this many topics with `null` for the open ones, as viem
    /// sends.
    Padded(usize),
}

/// One `eth_getLogs` request, for the blocks from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogQuery {
    pub way: Way,
    pub first: u64,
    pub last: u64,
    /// The block's hash, where the request names that in place of the two heights.
    pub(super) hash: Option<B256>,
    pub(super) addresses: Vec<Address>,
    /// A position, and the topics of which a log must have one there.
    pub(super) topics: Option<(usize, Vec<Topic>)>,
    pub(super) spelling: Spelling,
}

impl LogQuery {
    pub(super) fn range(way: Way, first: u64, last: u64) -> Self {
        let spelling = Spelling::Shortest;
        Self { way, first, last, hash: None, addresses: Vec::new(), topics: None, spelling }
    }

    pub fn blocks(&self) -> u64 {
        self.last - self.first + 1
    }

    pub(super) fn matches(&self, log: &Log) -> bool {
        (self.addresses.is_empty() || self.addresses.contains(&log.address))
            && self.topics.as_ref().is_none_or(|(at, any)| {
                log.topics.get(*at).is_some_and(|topic| any.contains(topic))
            })
    }

    /// Nodes differ on whether a `null` at the end of `topics` matches a log that has no topic there.
    pub(super) fn leaves_open(&self, log: &Log) -> bool {
        matches!(self.spelling, Spelling::Padded(length) if log.topics.len() < length)
    }

    /// Two requests that ask the same between them, for the first `blocks` and for the rest.
    pub fn split_after(&self, blocks: u64) -> Option<[Self; 2]> {
        (blocks < self.blocks()).then(|| {
            [
                Self { last: self.first + blocks - 1, ..self.clone() },
                Self { first: self.first + blocks, ..self.clone() },
            ]
        })
    }

    /// The same for each half of its list of addresses, or else of topics.
    pub fn split_list(&self) -> Option<[Self; 2]> {
        fn halves<T: Clone>(list: &[T]) -> Option<[Vec<T>; 2]> {
            (list.len() > 1).then(|| <[_; 2]>::from(list.split_at(list.len() / 2)).map(Vec::from))
        }
        let by_address = halves(&self.addresses)
            .map(|both| both.map(|addresses| Self { addresses, ..self.clone() }));
        by_address.or_else(|| {
            let (at, topics) = self.topics.as_ref()?;
            Some(halves(topics)?.map(|half| Self { topics: Some((*at, half)), ..self.clone() }))
        })
    }

    /// The parameter of the call.
    pub fn filter(&self) -> LogFilter {
        let height = |number: u64| self.hash.is_none().then(|| format!("{number:#x}"));
        let any_of = |mut values: Vec<String>| match values.len() {
            1 if self.spelling != Spelling::Lists => json!(values.remove(0)),
            _ => json!(values),
        };
        let spelled = |address: &Address| match self.spelling {
            Spelling::Padded(_) => ChecksummedAddress::from(address).to_checksum(None),
            _ => hex(address),
        };
        let addresses = (!self.addresses.is_empty())
            .then(|| any_of(self.addresses.iter().map(spelled).collect()));
        let topics = self.topics.as_ref().map(|(at, any)| {
            let length = if let Spelling::Padded(length) = self.spelling { length } else { 0 };
            let mut topics = vec![Value::Null; length.max(at + 1)];
            topics[*at] = any_of(any.iter().map(hex).collect());
            Value::from(topics)
        });
        let null = (self.spelling == Spelling::Lists).then_some(Value::Null);
        let empty = (self.spelling == Spelling::EmptyTopics).then(|| json!([]));
        LogFilter {
            block_hash: self.hash,
            from_block: height(self.first),
            to_block: height(self.last),
            address: addresses.or(null.clone()),
            topics: topics.or(empty).or(null),
        }
    }

    /// The block's hash, if the request names that.
    pub fn hash(&self) -> Option<B256> {
        self.hash
    }

    pub(super) fn request(&self) -> RpcCall {
        RpcCall::new("eth_getLogs", vec![Param::Filter(self.filter())])
    }
}

/// The parameter of `eth_getLogs`, as it is sent.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogFilter {
    #[serde(skip_serializing_if = "Option::is_none")]
    block_hash: Option<B256>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from_block: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_block: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topics: Option<Value>,
}

/// A call that shows a fault, ready to be sent again.
#[derive(Clone, Debug, Serialize)]
pub struct RpcCall {
    jsonrpc: &'static str,
    id: u64,
    method: &'static str,
    params: Vec<Param>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Param {
    Filter(LogFilter),
    Block(String),
    Flag(bool),
}

impl RpcCall {
    fn new(method: &'static str, params: Vec<Param>) -> Self {
        Self { jsonrpc: "2.0", id: 1, method, params }
    }

    pub(super) fn for_header(number: u64) -> Self {
        Self::new(
            "eth_getBlockByNumber",
            vec![Param::Block(format!("{number:#x}")), Param::Flag(false)],
        )
    }

    pub(super) fn for_receipts(number: u64) -> Self {
        Self::new("eth_getBlockReceipts", vec![Param::Block(format!("{number:#x}"))])
    }
}
