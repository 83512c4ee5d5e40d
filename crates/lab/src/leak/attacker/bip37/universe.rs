//! The candidates that an attacker tests: those of the blocks, those of a list, and decoys that
//! stand for the rest of the chain. Only the first are held in memory.

use std::sync::Arc;

use bitcoin::ScriptBuf;
use filterlab_chain::ReadError;
use serde::Serialize;

use super::decoys::Decoys;

/// Hands over each script of a list that may be too long to hold.
pub type ScriptList = dyn Fn(&mut dyn FnMut(ScriptBuf)) -> Result<(), ReadError> + Send + Sync;

/// Which candidates to test.
#[derive(Clone)]
pub struct Universe {
    /// Decoys make the candidates up to this many.
    pub size: u64,
    /// The share of decoys whose key a spend has revealed.
    pub revealed_share: f64,
    pub list: Option<Arc<ScriptList>>,
}

impl Universe {
    pub const MAX_SIZE: u64 = 100_000_000_000;
}

impl Default for Universe {
    /// The addresses that Gervais et al. counted on chain in 2014.
    fn default() -> Self {
        Self { size: 33_000_000, revealed_share: 0.5, list: None }
    }
}

/// The candidates that were tested.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct UniverseSize {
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
