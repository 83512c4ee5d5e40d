//! A block header of any fork, any of whose fields may be missing.

use std::ops::Range;

use alloy_primitives::keccak256;
use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_lanes::{Backend, keccak};
use filterlab_logs_bloom::Bloom;

use super::{Hash, rlp};

/// The fields, in the order in which they are hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    ParentHash,
    Sha3Uncles,
    Miner,
    StateRoot,
    TransactionsRoot,
    ReceiptsRoot,
    LogsBloom,
    Difficulty,
    Number,
    GasLimit,
    GasUsed,
    Timestamp,
    ExtraData,
    MixHash,
    Nonce,
    BaseFeePerGas,
    WithdrawalsRoot,
    BlobGasUsed,
    ExcessBlobGas,
    ParentBeaconBlockRoot,
    RequestsHash,
    BlockAccessListHash,
    SlotNumber,
}

impl Field {
    pub const ALL: [Self; 23] = [
        Self::ParentHash,
        Self::Sha3Uncles,
        Self::Miner,
        Self::StateRoot,
        Self::TransactionsRoot,
        Self::ReceiptsRoot,
        Self::LogsBloom,
        Self::Difficulty,
        Self::Number,
        Self::GasLimit,
        Self::GasUsed,
        Self::Timestamp,
        Self::ExtraData,
        Self::MixHash,
        Self::Nonce,
        Self::BaseFeePerGas,
        Self::WithdrawalsRoot,
        Self::BlobGasUsed,
        Self::ExcessBlobGas,
        Self::ParentBeaconBlockRoot,
        Self::RequestsHash,
        Self::BlockAccessListHash,
        Self::SlotNumber,
    ];

    /// The JSON-RPC name.
    pub fn name(self) -> String {
        let name = format!("{self:?}");
        name[..1].to_lowercase() + &name[1..]
    }
}

/// The last field of each layout, and the time from which mainnet has used it.
const LAYOUTS: [(Field, u64); 6] = [
    (Field::Nonce, 0),
    (Field::BaseFeePerGas, LONDON_TIME),
    (Field::WithdrawalsRoot, 1_681_338_455),
    (Field::ParentBeaconBlockRoot, 1_710_338_135),
    (Field::RequestsHash, 1_746_612_311),
    (Field::SlotNumber, u64::MAX),
];
const LONDON_NUMBER: u64 = 12_965_000;
const LONDON_TIME: u64 = 1_628_166_822;

/// Mainnet's headers have 500 to 650 bytes as RLP.
const USUAL_BYTES: usize = 704;

/// The fields of a header that the input gave.
#[derive(Clone, Debug, Default, Eq, BorshSerialize, BorshDeserialize)]
pub struct Header {
    /// The payload of each field's RLP string, in the order in which they were set.
    payloads: Vec<u8>,
    /// Where each field lies in `payloads`.
    places: [Option<Place>; Field::ALL.len()],
    /// What [`Self::hash`] gives, if that was worked out beforehand.
    known_hash: Option<Hash>,
    /// The hash of the bytes that the header was read from, if it came as RLP.
    pub raw_hash: Option<Hash>,
    /// Whether the header has fields that Ethereum's lacks.
    pub other_layout: bool,
}

/// A stretch of a header's payloads, which come from one record and so fit these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
struct Place {
    start: u32,
    end: u32,
}

impl PartialEq for Header {
    fn eq(&self, other: &Self) -> bool {
        Field::ALL.into_iter().all(|field| self.get(field) == other.get(field))
            && (self.raw_hash, self.other_layout) == (other.raw_hash, other.other_layout)
    }
}

impl Header {
    /// A header without fields, and with room for all of them.
    pub fn with_room() -> Self {
        Self { payloads: Vec::with_capacity(USUAL_BYTES), ..Self::default() }
    }

    pub fn bloom(&self) -> Option<Bloom> {
        self.get(Field::LogsBloom)?.try_into().ok()
    }

    /// Whether the bloom has no bytes, as under EIP-7668.
    pub fn has_no_bloom(&self) -> bool {
        self.get(Field::LogsBloom) == Some(&[])
    }

    /// `None` for the zeros of a genesis block, too.
    pub fn parent_hash(&self) -> Option<Hash> {
        self.get(Field::ParentHash)?.try_into().ok().filter(|hash| *hash != [0; 32])
    }

    pub fn receipts_root(&self) -> Option<Hash> {
        self.get(Field::ReceiptsRoot)?.try_into().ok()
    }

    pub fn gas_used(&self) -> Option<u64> {
        self.number_in(Field::GasUsed)
    }

    /// Whether it has neither a proof of work nor a beacon chain's randomness.
    pub fn is_unsealed(&self) -> bool {
        self.get(Field::MixHash) == Some(&[0; 32]) && self.number_in(Field::Difficulty) == Some(0)
    }

    #[inline]
    pub fn get(&self, field: Field) -> Option<&[u8]> {
        let Place { start, end } = self.places[field as usize]?;
        self.payloads.get(start as usize..end as usize)
    }

    #[inline]
    pub fn number_in(&self, field: Field) -> Option<u64> {
        self.get(field)?
            .iter()
            .try_fold(0u64, |sum, &byte| Some(sum.checked_mul(256)? | u64::from(byte)))
    }

    /// `payload` is the content of the field's RLP string.
    #[inline]
    pub fn set(&mut self, field: Field, payload: Option<&[u8]>) {
        self.known_hash = None;
        self.places[field as usize] = payload.map(|payload| {
            let start = self.payloads.len() as u32;
            self.payloads.extend_from_slice(payload);
            Place { start, end: self.payloads.len() as u32 }
        });
    }

    /// Takes the fields that only `other` has. Fails with the name of one on which they differ.
    pub fn absorb(&mut self, other: Self) -> Result<(), String> {
        for field in Field::ALL {
            match (self.get(field), other.get(field)) {
                (Some(ours), Some(theirs)) if ours != theirs => return Err(field.name()),
                (None, theirs @ Some(_)) => self.set(field, theirs),
                _ => {}
            }
        }
        self.raw_hash = self.raw_hash.or(other.raw_hash);
        self.other_layout |= other.other_layout;
        Ok(())
    }

    /// The hash of the fields up to the first that is missing, if those make a header at all.
    pub fn hash(&self) -> Option<Hash> {
        self.known_hash.or_else(|| {
            let mut rlp = Vec::new();
            self.encode(&mut rlp).map(|_| keccak256(rlp).0)
        })
    }

    /// Works out the hashes of several headers in vector lanes, for [`Self::hash`] to give.
    pub fn hash_together<'a>(headers: impl Iterator<Item = &'a mut Self>) {
        let mut rlp = Vec::with_capacity(headers.size_hint().1.unwrap_or(0) * USUAL_BYTES);
        let whole = headers.filter_map(|header| Some((header.encode(&mut rlp)?, header)));
        let whole = Vec::from_iter(whole);
        let messages = Vec::from_iter(whole.iter().map(|(bytes, _)| &rlp[bytes.clone()]));
        for ((_, header), hash) in
            whole.into_iter().zip(keccak::hashes(Backend::selected(), &messages))
        {
            header.known_hash = Some(hash);
        }
    }

    /// Appends what is hashed, and says where it lies.
    fn encode(&self, out: &mut Vec<u8>) -> Option<Range<usize>> {
        let (mut fields, mut count, mut payload_length) = ([&[][..]; Field::ALL.len()], 0, 0);
        for payload in Field::ALL.iter().map_while(|&field| self.get(field)) {
            (fields[count], count) = (payload, count + 1);
            payload_length += rlp::string_length(payload);
        }
        let (start, fields) = (out.len(), &fields[..count]);
        fields.get(Field::Nonce as usize)?;
        out.reserve(rlp::list_length(payload_length));
        rlp::open_list(payload_length, out);
        fields.iter().for_each(|payload| rlp::put_string(payload, out));
        Some(start..out.len())
    }

    /// The first field that is missing although a later one, or the date on mainnet, calls for it.
    pub fn first_missing(&self, chain_id: Option<u64>) -> Option<Field> {
        let last_present = Field::ALL.into_iter().rfind(|&field| self.get(field).is_some());
        let by_fields = LAYOUTS.iter().find(|(last, _)| Some(*last) >= last_present);
        let by_date = self
            .mainnet_time(chain_id)
            .and_then(|time| LAYOUTS.iter().rfind(|(_, since)| *since <= time));
        let (last, _) = by_fields.max(by_date)?;
        Field::ALL.into_iter().find(|&field| field <= *last && self.get(field).is_none())
    }

    /// The timestamp, if this may be a mainnet header. Without a chain id, that takes a height and
    /// a time that fit mainnet's 12 to 14 seconds a block since London.
    fn mainnet_time(&self, chain_id: Option<u64>) -> Option<u64> {
        let time = self.number_in(Field::Timestamp)?;
        let blocks = self.number_in(Field::Number)?.checked_sub(LONDON_NUMBER)?;
        let pace = blocks.saturating_mul(12).saturating_sub(3600)
            ..=blocks.saturating_add(300).saturating_mul(14);
        let fits = pace.contains(&time.checked_sub(LONDON_TIME)?);
        chain_id.map_or(fits, |id| id == 1).then_some(time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(fields: usize, filler: u8) -> Header {
        let mut header = Header::default();
        // In another order than they are hashed in.
        for (length, &field) in Field::ALL[..fields].iter().enumerate().rev() {
            header.set(field, Some(&vec![filler; length * length / 2]));
        }
        header
    }

    #[test]
    fn headers_hashed_together_have_the_hashes_of_alloys_rlp() {
        let mut headers = Vec::from_iter((10..=Field::ALL.len()).map(|n| header(n, n as u8 * 7)));
        Header::hash_together(headers.iter_mut());
        // A hash must not outlive a change.
        headers[8].set(Field::Number, Some(&[1]));
        headers[9].set(Field::Nonce, None);
        for header in headers {
            let fields =
                Vec::from_iter(Field::ALL.into_iter().map_while(|field| header.get(field)));
            let expected = (fields.len() >= 15).then(|| keccak256(alloy_rlp::encode(&fields)).0);
            assert_eq!(header.hash(), expected);
        }
    }
}
