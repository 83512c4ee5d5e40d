//! Logs and receipts, and their consensus encoding.

use std::ops::Deref;

use alloy_rlp::{BufMut, Encodable};
use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_logs_bloom::{Address, Bloom, Topic};

use super::Hash;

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
        self.length() as u64
    }

    fn topics_length(&self) -> usize {
        33 * self.topics.len()
    }

    fn payload_length(&self) -> usize {
        self.address.length() + list_length(self.topics_length()) + self.data().length()
    }

    fn data(&self) -> &[u8] {
        self.data.as_deref().unwrap_or_default()
    }
}

impl Encodable for Log {
    fn encode(&self, out: &mut dyn BufMut) {
        open_list(self.payload_length(), out);
        self.address.encode(out);
        open_list(self.topics_length(), out);
        // Written at once, as each write through `dyn BufMut` costs more than its copy.
        let mut topics = [[alloy_rlp::EMPTY_STRING_CODE + 32; 33]; 4];
        for (string, topic) in topics.iter_mut().zip(self.topics.iter()) {
            string[1..].copy_from_slice(topic);
        }
        out.put_slice(topics[..self.topics.len()].as_flattened());
        self.data().encode(out);
    }

    fn length(&self) -> usize {
        list_length(self.payload_length())
    }
}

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
        let gas = self.cumulative_gas_used.unwrap_or_default();
        // Before Canyon a deposit's nonce was served but not hashed.
        let deposit = self.deposit_nonce.zip(self.deposit_receipt_version);
        let deposit = deposit.filter(|_| self.is_deposit());
        let (nonce, version) = deposit.unwrap_or_default();
        let parts: [&dyn Encodable; 6] = [&outcome, &gas, &bloom, &self.logs, &nonce, &version];
        let parts = if deposit.is_some() { &parts[..] } else { &parts[..4] };
        out.extend(self.kind.filter(|&kind| kind != 0 && kind != Self::ARBITRUM_LEGACY));
        alloy_rlp::encode_list::<_, dyn Encodable>(parts, out);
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

fn open_list(payload_length: usize, out: &mut dyn BufMut) {
    alloy_rlp::Header { list: true, payload_length }.encode(out);
}

pub fn list_length(payload_length: usize) -> usize {
    alloy_rlp::length_of_length(payload_length) + payload_length
}
