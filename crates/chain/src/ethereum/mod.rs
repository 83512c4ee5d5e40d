//! Ethereum blocks, or as much of them as an input gives.

mod block;
mod hashed;
mod header;
mod receipt;
mod reconcile;
mod rlp;
mod rules;
mod trie;

pub use block::{Block, BlockId, BloomSource, Link, Payment, SkippedByLogs};
pub use hashed::HashedLogs;
pub use header::{Field, Header};
pub use receipt::{Detail, Log, Receipt, ServedLog, StatusOrRoot, Topics, agree, fill};
pub use reconcile::{Reconciled, pair_logs, reconcile};
pub use rules::Chain;
pub use trie::{blooms_of, receipts_root};

/// The Keccak-256 hash of a block, a transaction or a trie.
pub type Hash = [u8; 32];

/// Bytes as JSON-RPC spells them.
pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    const_hex::encode_prefixed(bytes)
}
