//! The `merkleblock` that a filter draws from a block, and what one proves.

use bitcoin::block::Header;
use bitcoin::consensus::encode::{deserialize, serialize};
use bitcoin::merkle_tree::PartialMerkleTree;
use bitcoin::{Block, MerkleBlock, Transaction, Txid};

use crate::Filter;

/// A `merkleblock` and the transactions that it proves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockMatch {
    message: MerkleBlock,
    txids: Vec<Txid>,
    indices: Vec<u32>,
}

impl BlockMatch {
    /// The block's header.
    pub fn header(&self) -> &Header {
        &self.message.header
    }

    /// The matched transactions, in block order.
    pub fn txids(&self) -> &[Txid] {
        &self.txids
    }

    /// The matched transactions' positions in the block.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The `merkleblock` payload.
    pub fn to_merkleblock(&self) -> Vec<u8> {
        serialize(&self.message)
    }
}

/// A `merkleblock` that cannot be built, or that proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MerkleblockError {
    /// The block has no transaction, so it has no merkle tree.
    #[error("the block has no transactions")]
    NoTransactions,
    /// The txids given are not one for each transaction.
    #[error("the txids are not one for each transaction of the block")]
    #[non_exhaustive]
    TxidCount,
    /// The payload does not decode.
    #[error("not a merkleblock: {reason}")]
    #[non_exhaustive]
    Malformed {
        /// For people to read.
        reason: String,
    },
    /// The partial tree is inconsistent, or does not lead to the header's merkle root.
    #[error("the merkleblock's proof fails: {reason}")]
    #[non_exhaustive]
    Proof {
        /// For people to read.
        reason: String,
    },
}

impl Filter {
    /// Matches each transaction in turn. Updates carry over to later transactions and blocks.
    pub fn match_block(&mut self, block: &Block) -> Result<BlockMatch, MerkleblockError> {
        let txids: Vec<Txid> = block.txdata.iter().map(Transaction::compute_txid).collect();
        self.match_block_with_txids(block, &txids)
    }

    /// As [`match_block`](Self::match_block), for a caller that has the block's txids already.
    pub fn match_block_with_txids(
        &mut self,
        block: &Block,
        txids: &[Txid],
    ) -> Result<BlockMatch, MerkleblockError> {
        if block.txdata.is_empty() {
            return Err(MerkleblockError::NoTransactions);
        }
        if txids.len() != block.txdata.len() {
            return Err(MerkleblockError::TxidCount);
        }
        let transactions = block.txdata.iter().zip(txids);
        let matched: Vec<bool> = transactions
            .map(|(transaction, &txid)| self.match_identified(transaction, txid))
            .collect();
        let txn = PartialMerkleTree::from_txids(txids, &matched);
        let (indices, txids) =
            (0..).zip(txids.iter().copied()).filter(|&(at, _)| matched[at as usize]).unzip();
        Ok(BlockMatch { message: MerkleBlock { header: block.header, txn }, txids, indices })
    }
}

/// Checks a `merkleblock` payload against the merkle root of its own header.
///
/// That proves that the transactions are in the block. It does not prove that the node sent every
/// match, nor that the header is in the best chain.
pub fn verify_merkleblock(payload: &[u8]) -> Result<BlockMatch, MerkleblockError> {
    let message: MerkleBlock = deserialize(payload)
        .map_err(|error| MerkleblockError::Malformed { reason: error.to_string() })?;
    let (mut txids, mut indices) = (Vec::new(), Vec::new());
    message
        .extract_matches(&mut txids, &mut indices)
        .map_err(|error| MerkleblockError::Proof { reason: error.to_string() })?;
    Ok(BlockMatch { message, txids, indices })
}
