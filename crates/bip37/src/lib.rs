#![doc = include_str!("../README.md")]

pub mod attacker;

mod filter;
mod filterload;
mod matching;
mod merkleblock;
mod murmur;
mod profile;
mod scan;
mod size;
mod solver;

/// The version of `bitcoin` whose types this crate takes and gives.
pub use bitcoin;
pub use filter::{ElementTooLong, Filter, Update};
pub use filterload::FilterloadError;
pub use merkleblock::{BlockMatch, MerkleblockError, verify_merkleblock};
pub use murmur::murmur3;
pub use profile::{Capacity, Outpoints, Profile, TweakPolicy};
pub use scan::Scanner;
pub use size::{Size, SizeError, Sizing};
