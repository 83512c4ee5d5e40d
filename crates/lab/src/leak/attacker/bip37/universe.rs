//! The candidates that an attacker tests: those of the blocks, those of a list, and decoys that
//! stand for the rest of the chain. Only the first are held in memory.

use std::sync::Arc;

use bitcoin::ScriptBuf;
use filterlab_chain::ReadError;
use serde::Serialize;

use super::decoys::Decoys;

/// A list of scripts that may be too long to hold. It is a function that hands each script in turn
/// to its argument.
pub type ScriptList = dyn Fn(&mut dyn FnMut(ScriptBuf)) -> Result<(), ReadError> + Send + Sync;

/// The candidates that a BIP37 server tests, beside the addresses of the blocks.
#[derive(Clone)]
pub struct Universe {
    /// Decoys are added until there are so many candidates in all.
    pub size: u64,
    /// The share of decoys whose key a spend has revealed.
    pub revealed_share: f64,
    /// Further real candidates, which the user gives.
    pub list: Option<Arc<ScriptList>>,
}

impl Universe {
    /// The largest universe that may be asked for. It is our limit, and far above the number of
    /// addresses on any chain.
    pub const MAX_SIZE: u64 = 100_000_000_000;
}

impl Default for Universe {
    /// The size is the number of addresses that Gervais et al. tried in 2014. That half have a
    /// revealed key is our assumption.
    fn default() -> Self {
        Self { size: 33_000_000, revealed_share: 0.5, list: None }
    }
}

/// How many candidates were tested, by where they came from.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct UniverseSize {
    /// The sum of `from_blocks`, `listed` and `decoys`.
    pub candidates: u64,
    pub from_blocks: u64,
    pub listed: u64,
    pub decoys: u64,
    pub decoys_with_key: u64,
}

impl UniverseSize {
    pub(super) fn new(from_blocks: u64, listed: u64, decoys: &Decoys) -> Self {
        let (decoys, decoys_with_key) = (decoys.count, decoys.with_key);
        let candidates = from_blocks + listed + decoys;
        Self { candidates, from_blocks, listed, decoys, decoys_with_key }
    }
}
