//! Ethereum blocks: the model, the formats that hold them, and the checks on them.
//!
//! Every format yields pieces of blocks (a header, some receipts, some logs), and `pairing` puts
//! the pieces together.

mod block;
mod chain;
mod check;
mod fields;
mod formats;
mod header;
mod pairing;
mod receipt;
mod trie;
mod value;

pub use block::Block;
pub use chain::Chain;
pub use check::{Checks, Unchecked, Verdict, check};
pub use formats::{parse_line, parse_receipts};
pub use header::Header;
pub use pairing::{map_blocks, map_counterparts};
pub use receipt::{Log, Receipt, Topics};

pub(crate) use formats::{Format, recognise};

/// The Keccak-256 hash of a block, a transaction or a trie.
pub type Hash = [u8; 32];

/// Bytes as JSON-RPC spells them.
pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    const_hex::encode_prefixed(bytes)
}
