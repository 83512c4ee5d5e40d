//! What a `merkleblock` proves.

use bitcoin::consensus::encode::{self, deserialize};
use bitcoin::{BlockHash, MerkleBlock, Txid};
use filterlab_bip37::verify_merkleblock;
use serde::Serialize;

use crate::Verdict;

/// The result of `bip37 merkleblock`: what the message says, and whether its proof holds.
#[derive(Debug, Serialize)]
pub struct Proof {
    pub hash: BlockHash,
    /// The hash of the block's parent.
    pub previous: BlockHash,
    /// The number of transactions in the block, as the message states it. No hash covers this
    /// number.
    pub transactions: u64,
    /// Whether the partial tree leads to the header's merkle root.
    pub merkle_root: Verdict,
    /// Why the proof fails, if it does.
    pub reason: Option<String>,
    /// Whether the hash meets the header's own target.
    pub proof_of_work: bool,
    /// Empty unless the proof holds.
    pub matches: Vec<Proved>,
}

/// A transaction that the message proves to be in its block.
#[derive(Debug, Serialize)]
pub struct Proved {
    /// Its position in the block, where the coinbase is 0.
    pub index: u64,
    pub txid: Txid,
}

/// Decodes a `merkleblock` payload and checks it. A proof that fails is a result, and not an error.
pub fn read(payload: &[u8]) -> Result<Proof, encode::Error> {
    let MerkleBlock { header, txn } = deserialize(payload)?;
    let (hash, proved) = (header.block_hash(), verify_merkleblock(payload));
    let matches = proved.iter().flat_map(|proved| proved.indices().iter().zip(proved.txids()));
    Ok(Proof {
        hash,
        previous: header.prev_blockhash,
        transactions: txn.num_transactions().into(),
        merkle_root: if proved.is_ok() { Verdict::Match } else { Verdict::Mismatch },
        proof_of_work: header.target().is_met_by(hash),
        matches: matches.map(|(&index, &txid)| Proved { index: index.into(), txid }).collect(),
        reason: proved.err().map(|error| error.to_string()),
    })
}
