//! Logs and receipts, and their consensus encoding.

use std::ops::Deref;

use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_logs_bloom::{Address, Bloom, Topic};

use super::Hash;
use super::rlp::{list_length, open_list, put_string, string_length, trimmed};

/// The zero to four topics of a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Topics {
    count: u8,
    slots: [Topic; 4],
}

impl Topics {
    pub fn push(&mut self, topic: Topic) -> Result<(), String> {
        let slot = self.slots.get_mut(usize::from(self.count));
        *slot.ok_or("a log has at most four topics")? = topic;
        self.count += 1;
        Ok(())
    }
}

impl Deref for Topics {
    type Target = [Topic];

    fn deref(&self) -> &[Topic] {
        &self.slots[..usize::from(self.count)]
    }
}

/// How much of a log's address and topics its table has columns for, from the least.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub enum Detail {
    /// Only where the log stands.
    Key,
    /// The address, and topics up to this many.
    Topics(u8),
    #[default]
    Whole,
}

/// An event that a contract emitted. A field is `None` where the input does not give it.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Log {
    pub address: Address,
    pub topics: Topics,
    pub data: Option<Vec<u8>>,
    /// Its position in the block or, from a few nodes, in its transaction.
    pub index: Option<u64>,
    pub transaction_index: Option<u64>,
    pub transaction_hash: Option<Hash>,
    pub detail: Detail,
    /// Which of its file's replies held it. Replies may overlap, and the rows of an export may not.
    pub reply: Option<u64>,
}

/// An element of an `eth_getLogs` reply.
#[derive(Clone, Debug)]
pub struct ServedLog {
    pub log: Log,
    pub number: Option<u64>,
    pub hash: Option<Hash>,
    pub removed: bool,
}

impl Log {
    /// The address and topics, as far as `detail` goes.
    pub fn content(&self, detail: Detail) -> Option<(&Address, &[Topic])> {
        let topics = match detail {
            Detail::Key => return None,
            Detail::Topics(most) => self.topics.len().min(most.into()),
            Detail::Whole => self.topics.len(),
        };
        Some((&self.address, &self.topics[..topics]))
    }

    /// Whether the two name one transaction, as far as both tell.
    pub fn has_transaction_of(&self, other: &Self) -> bool {
        agree(&self.transaction_index, &other.transaction_index)
            && agree(&self.transaction_hash, &other.transaction_hash)
    }

    /// Whether nothing that both tell sets the two apart.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        agree(&self.index, &other.index)
            && self.has_transaction_of(other)
            && self.has_content_of(other)
    }

    /// What the log puts into a bloom: its address, then each topic.
    pub fn items(&self) -> impl Iterator<Item = &[u8]> {
        [&self.address[..]].into_iter().chain(self.topics.iter().map(|topic| &topic[..]))
    }

    /// Whether the two say the same, as far as both tell.
    pub fn has_content_of(&self, other: &Self) -> bool {
        let detail = self.detail.min(other.detail);
        self.content(detail) == other.content(detail) && agree(&self.data, &other.data)
    }

    /// Its length as RLP.
    pub fn download_bytes(&self) -> u64 {
        list_length(self.payload_length()) as u64
    }

    fn topics_length(&self) -> usize {
        33 * self.topics.len()
    }

    fn payload_length(&self) -> usize {
        string_length(&self.address)
            + list_length(self.topics_length())
            + string_length(self.data())
    }

    fn data(&self) -> &[u8] {
        self.data.as_deref().unwrap_or_default()
    }

    fn encode(&self, out: &mut Vec<u8>) {
        open_list(self.payload_length(), out);
        put_string(&self.address, out);
        open_list(self.topics_length(), out);
        self.topics.iter().for_each(|topic| put_string(topic, out));
        put_string(self.data(), out);
    }
}

/// The outcome of one transaction, with its logs. A field is `None` where the input does not give
/// it.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Receipt {
    /// The EIP-2718 type.
    pub kind: Option<u8>,
    pub status: Option<bool>,
    /// What stood in place of the status before Byzantium.
    pub state_root: Option<Hash>,
    pub cumulative_gas_used: Option<u64>,
    pub bloom: Option<[u8; Bloom::BYTES]>,
    pub logs: Vec<Log>,
    pub transaction_index: Option<u64>,
    pub transaction_hash: Option<Hash>,
    pub from: Option<Address>,
    pub to: Option<Address>,
    pub effective_gas_price: Option<u128>,
    pub deposit_nonce: Option<u64>,
    pub deposit_receipt_version: Option<u64>,
}

/// Which of two readings to encode, where a node's receipt offers both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusOrRoot {
    StateRoot,
    Status,
}

impl Receipt {
    const ARBITRUM_LEGACY: u8 = 0x78;
    const OPTIMISM_DEPOSIT: u8 = 0x7e;

    /// The bloom that the receipt states.
    pub fn bloom(&self) -> Option<Bloom> {
        self.bloom.map(Bloom::from_bytes)
    }

    pub fn is_deposit(&self) -> bool {
        self.kind == Some(Self::OPTIMISM_DEPOSIT)
    }

    /// The first field that the consensus encoding needs and the receipt lacks.
    pub fn first_missing(&self) -> Option<&'static str> {
        [
            ("status", self.status.is_none() && self.state_root.is_none()),
            ("cumulativeGasUsed", self.cumulative_gas_used.is_none()),
            ("the data of a log", self.logs.iter().any(|log| log.data.is_none())),
        ]
        .into_iter()
        .find_map(|(name, missing)| missing.then_some(name))
    }

    /// Appends the receipt as the receipts trie holds it. EIP-7668 leaves the bloom empty.
    pub fn encode(&self, bloom: &[u8], preferred: StatusOrRoot, out: &mut Vec<u8>) {
        let outcome: &[u8] = match (&self.state_root, self.status) {
            // `receiptRootArbitrumLegacy` in Arbitrum's geth, for blocks from before Nitro.
            _ if self.kind == Some(Self::ARBITRUM_LEGACY) => &[0],
            (Some(root), None) => root,
            (Some(root), _) if preferred == StatusOrRoot::StateRoot => root,
            (_, Some(true)) => &[1],
            _ => &[],
        };
        let gas = self.cumulative_gas_used.unwrap_or_default().to_be_bytes();
        // Before Canyon a deposit's nonce was served but not hashed.
        let deposit = self.deposit_nonce.zip(self.deposit_receipt_version);
        let deposit = deposit.filter(|_| self.is_deposit());
        let deposit = deposit.map(|(nonce, version)| [nonce, version].map(u64::to_be_bytes));
        let before_logs = [outcome, trimmed(&gas), bloom];
        let after_logs = deposit.iter().flatten().map(trimmed);
        let strings: usize =
            before_logs.into_iter().chain(after_logs.clone()).map(string_length).sum();
        let logs = self.logs_length();
        out.extend(self.kind.filter(|&kind| kind != 0 && kind != Self::ARBITRUM_LEGACY));
        open_list(strings + list_length(logs), out);
        before_logs.into_iter().for_each(|string| put_string(string, out));
        open_list(logs, out);
        self.logs.iter().for_each(|log| log.encode(out));
        after_logs.for_each(|string| put_string(string, out));
    }

    /// The bytes of its logs as RLP.
    pub(super) fn logs_length(&self) -> usize {
        self.logs.iter().map(|log| list_length(log.payload_length())).sum()
    }
}

/// Whether two optional values are equal wherever both are known.
pub fn agree<T: PartialEq>(ours: &Option<T>, theirs: &Option<T>) -> bool {
    ours.is_none() || theirs.is_none() || ours == theirs
}

/// Takes `theirs` if `ours` is unknown, and says whether the two agree.
pub fn fill<T: PartialEq>(ours: &mut Option<T>, theirs: Option<T>) -> bool {
    let agreed = agree(ours, &theirs);
    if ours.is_none() {
        *ours = theirs;
    }
    agreed
}
