//! Undo records in `rev*.dat`, where a node keeps the outputs that each block spent.
//!
//! A record does not name its block. It has an entry for each transaction but the coinbase, and a
//! checksum that covers the hash of the block's parent.

use std::collections::HashMap;

use bitcoin::consensus::Decodable;
use bitcoin::hashes::{Hash, HashEngine, sha256d};
use bitcoin::{BlockHash, PubkeyHash, PublicKey, ScriptBuf, ScriptHash, VarInt};

use super::file::{DataFile, Span};
use crate::limits;
use filterlab_chain::ReadError;
use filterlab_chain::bitcoin::{Block, PrevoutSource};

const CHECKSUM_BYTES: usize = 32;
/// A block has room for 25,000 inputs, and each may spend a script of 10,000 bytes.
const UNDO_BYTES: usize = limits::RECORD_BYTES;

/// One `rev*.dat`, with its records listed by how many entries they have.
pub(super) struct UndoFile {
    file: DataFile,
    by_entries: HashMap<u64, Candidates>,
}

#[derive(Default)]
struct Candidates {
    spans: Vec<Span>,
    /// Records are written in the chain's order, so each search starts at the last find.
    last_found: usize,
}

impl UndoFile {
    pub(super) fn index(file: DataFile, magic: [u8; 4]) -> Result<Self, ReadError> {
        let mut by_entries = HashMap::<_, Candidates>::new();
        file.each_record(magic, (9, CHECKSUM_BYTES), |span, mut start| {
            let entries = compact_size(&mut start).filter(|_| span.length <= UNDO_BYTES);
            entries.map(|entries| by_entries.entry(entries).or_default().spans.push(span)).is_some()
        })?;
        Ok(Self { file, by_entries })
    }

    /// An intact record of so many entries that was written for a child of `parent`.
    pub(super) fn find(
        &mut self,
        parent: BlockHash,
        entries: u64,
        fits: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let Some(Candidates { spans, last_found }) = self.by_entries.get_mut(&entries) else {
            return Ok(None);
        };
        for at in (*last_found..spans.len()).chain(0..*last_found) {
            let mut record = self.file.read(spans[at])?;
            let checksum = record.split_off(record.len().saturating_sub(CHECKSUM_BYTES));
            let mut engine = sha256d::Hash::engine();
            engine.input(parent.as_byte_array());
            engine.input(&record);
            if sha256d::Hash::from_engine(engine)[..] == checksum && fits(&record) {
                *last_found = at;
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

/// Supplies the block's spent scripts, unless the record does not fit it input for input.
pub(super) fn supply_from_undo(block: &mut Block, record: &[u8]) {
    for (input, script) in spent_scripts(block, record).into_iter().flatten().enumerate() {
        block.prevouts.supply(input, script, PrevoutSource::Recorded);
    }
}

pub(super) fn spent_scripts(block: &Block, mut record: &[u8]) -> Option<Vec<ScriptBuf>> {
    let (bytes, mut scripts) = (&mut record, Vec::new());
    let spending = &block.block.txdata[1..];
    compact_size(bytes).filter(|&entries| entries == spending.len() as u64)?;
    for tx in spending {
        compact_size(bytes).filter(|&coins| coins == tx.input.len() as u64)?;
        for _ in &tx.input {
            scripts.push(coin_script(bytes)?);
        }
    }
    bytes.is_empty().then_some(scripts)
}

fn coin_script(bytes: &mut &[u8]) -> Option<ScriptBuf> {
    let height = base128(bytes)? / 2;
    if height > 0 {
        let _unused_version = base128(bytes)?;
    }
    let _amount = base128(bytes)?;
    // The six commonest templates are stored as a code and their hash or key.
    match base128(bytes)? {
        0 => Some(ScriptBuf::new_p2pkh(&PubkeyHash::from_slice(bytes.split_off(..20)?).ok()?)),
        1 => Some(ScriptBuf::new_p2sh(&ScriptHash::from_slice(bytes.split_off(..20)?).ok()?)),
        code @ 2..=5 => {
            let key = [&[2 | code as u8 & 1], bytes.split_off(..32)?].concat();
            if code < 4 {
                // A compressed key is stored whether or not it is on the curve.
                return Some([&[33], &key[..], &[0xac]].concat().into());
            }
            let key = PublicKey::new_uncompressed(PublicKey::from_slice(&key).ok()?.inner);
            Some(ScriptBuf::new_p2pk(&key))
        }
        code => Some(bytes.split_off(..usize::try_from(code - 6).ok()?)?.to_vec().into()),
    }
}

fn compact_size(bytes: &mut &[u8]) -> Option<u64> {
    VarInt::consensus_decode(bytes).ok().map(|VarInt(size)| size)
}

/// Bitcoin Core's `VARINT`: seven bits a byte, high bits first, plus one at each continuation.
fn base128(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0u64;
    loop {
        let byte = *bytes.split_off_first()?;
        value = value.checked_mul(128)? | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
