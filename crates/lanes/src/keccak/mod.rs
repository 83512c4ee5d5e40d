//! The Keccak-256 of many messages.
//!
//! The state's 25 words become 25 vectors with a message in each lane: eight lanes with AVX-512,
//! four with AVX2, two elsewhere.

mod long;
mod permutation;
mod short;

pub use long::hashes;
pub use short::{Short, prefixes};
