//! What the input holds of one block.

use alloy_primitives::B256;
use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_logs_bloom::{Address, Bloom};
use serde::Serialize;

use super::rlp::{list_length, string_length};
use super::{Field, Hash, Header, Log, Receipt, StatusOrRoot, agree};

/// A block, or a piece of one. `None` is "not given", which is not the same as an empty list.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Block {
    pub header: Header,
    /// The hash that the input states, in the header or on a receipt or log.
    pub stated_hash: Option<Hash>,
    pub chain_id: Option<u64>,
    pub transaction_count: Option<u64>,
    /// Empty unless the header came with its transactions.
    pub transaction_hashes: Vec<Hash>,
    /// The transactions that send ETH. `None` unless the header came with them in full.
    pub payments: Option<Vec<Payment>>,
    /// In the order of their transactions.
    pub receipts: Option<Vec<Receipt>>,
    /// Logs that were given apart from any receipt and that no receipt holds.
    pub loose_logs: Option<Vec<Log>>,
    /// Every log that was given apart from receipts, where `loose_logs` is not all of them: because
    /// receipts hold some, or because they lack columns, and so can only be compared.
    pub listed_logs: Option<Vec<Log>>,
    /// Further copies of logs within one reply or export.
    pub repeated_logs: Vec<Log>,
    /// Logs that name this block's hash and are marked as removed by a reorg.
    pub removed_logs: Vec<Log>,
    /// Whether receipts or logs that were given as this block's name another.
    pub names_another: bool,
    pub skipped_by_logs: Option<SkippedByLogs>,
    /// The block's time as a log or receipt gives it, which some nodes leave at zero.
    pub reported_time: Option<u64>,
}

/// A transaction whose value is not zero, whether or not it succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Payment {
    /// Its place in the block.
    pub transaction: usize,
    pub from: Address,
    /// `None` if it creates a contract.
    pub to: Option<Address>,
}

/// Logs were given apart from receipts for other blocks, and none for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum SkippedByLogs {
    /// They may be of a few chosen blocks.
    Perhaps,
    /// They are an export of a range, and no height is missing between them and this block.
    Surely,
}

/// Which block a row is about. Either part may be unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct BlockId {
    pub number: Option<u64>,
    pub hash: Option<B256>,
}

/// What tells whether one block is the child of another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub number: Option<u64>,
    pub hash: Option<Hash>,
    pub parent: Option<Hash>,
}

impl Link {
    /// By height, unless the hashes say otherwise.
    pub fn follows(&self, before: &Self) -> bool {
        let next = before.number.and_then(|number| number.checked_add(1));
        next.is_some() && self.number == next && agree(&self.parent, &before.hash)
    }
}

/// What a bloom was taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BloomSource {
    Header,
    Logs,
}

impl Block {
    pub fn id(&self) -> BlockId {
        BlockId { number: self.number(), hash: self.hash().map(B256::new) }
    }

    pub fn link(&self) -> Link {
        Link { number: self.number(), hash: self.hash(), parent: self.header.parent_hash() }
    }

    pub fn number(&self) -> Option<u64> {
        self.header.number_in(Field::Number)
    }

    /// The stated hash, or else that of a raw header.
    pub fn hash(&self) -> Option<Hash> {
        self.stated_hash.or(self.header.raw_hash)
    }

    pub fn timestamp(&self) -> Option<u64> {
        self.header.number_in(Field::Timestamp).or(self.reported_time)
    }

    /// Whether the input says what the logs are, even if it says that there are none.
    pub fn has_logs(&self) -> bool {
        self.receipts.is_some() || self.loose_logs.is_some()
    }

    /// Whether receipts were given, and fewer than the block has transactions.
    pub fn lacks_receipts(&self) -> bool {
        let given = self.receipts.as_ref().map(|receipts| receipts.len() as u64);
        given.zip(self.transaction_count).is_some_and(|(given, wanted)| given < wanted)
    }

    /// Whether more of a header was given than receipts and logs state.
    pub fn has_header(&self) -> bool {
        let fields = [Field::LogsBloom, Field::ParentHash, Field::ReceiptsRoot];
        fields.into_iter().any(|field| self.header.get(field).is_some())
    }

    /// Whether all that is known of it is that a reorg removed logs of it.
    pub fn is_only_removed(&self) -> bool {
        !(self.removed_logs.is_empty() || self.has_header() || self.has_logs())
            && self.listed_logs.is_none()
    }

    /// The logs that were given apart from receipts, each once.
    pub fn exported_logs(&self) -> Option<&[Log]> {
        self.listed_logs.as_deref().or(self.loose_logs.as_deref())
    }

    /// Every log that was given whole.
    pub fn logs(&self) -> impl Iterator<Item = &Log> {
        let in_receipts = self.receipts.iter().flatten().flat_map(|receipt| &receipt.logs);
        in_receipts.chain(self.loose_logs.iter().flatten())
    }

    /// The bloom of every log that was given.
    pub fn logs_bloom(&self) -> Bloom {
        Bloom::from_logs(self.logs().map(|log| (&log.address, &log.topics[..])))
    }

    /// The header's bloom, or else that of the logs.
    pub fn bloom(&self) -> Option<(Bloom, BloomSource)> {
        let stated = self.header.bloom().map(|bloom| (bloom, BloomSource::Header));
        stated.or_else(|| self.has_logs().then(|| (self.logs_bloom(), BloomSource::Logs)))
    }

    /// Each address and topic once, sorted.
    pub fn distinct_items(&self) -> Vec<&[u8]> {
        let mut items: Vec<&[u8]> = self.logs().flat_map(Log::items).collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    /// What a client downloads to see the logs: the receipts as RLP, without their blooms, as
    /// eth/69 sends them. Where only logs were given, those as RLP.
    pub fn download_bytes(&self) -> Option<u64> {
        let mut buffer = Vec::new();
        let receipts = self.receipts.iter().flatten().map(|receipt| {
            buffer.clear();
            receipt.encode(Bloom::EMPTY.as_bytes(), StatusOrRoot::StateRoot, &mut buffer);
            buffer.len() - string_length(Bloom::EMPTY.as_bytes())
        });
        let loose = self.loose_logs.iter().flatten().map(|log| log.download_bytes() as usize);
        self.has_logs().then(|| list_length(receipts.chain(loose).sum()) as u64)
    }
}
