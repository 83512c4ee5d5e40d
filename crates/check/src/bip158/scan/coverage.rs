//! Signs that a scan which found nothing did not look everywhere.

use std::collections::BTreeSet;

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Script};
use filterlab_bip158::{Filter, Key, Query};
use filterlab_chain::BlockSet;
use filterlab_chain::bitcoin::Block;
use serde::Serialize;

/// The heights that were scanned.
#[derive(Debug, Serialize)]
pub struct Heights {
    pub first: u64,
    pub last: u64,
    /// Heights in between that were not.
    pub missing: u64,
}

impl Heights {
    /// `None` if a height is unknown.
    pub(super) fn of(scanned: &BlockSet) -> Option<Self> {
        let span = scanned.span().filter(|_| scanned.of_unknown_height() == 0)?;
        let missing = scanned.missing_from(span).count();
        Some(Self { first: span.first(), last: span.last(), missing })
    }
}

/// A saved filter that lacks some of its block's own outputs.
#[derive(Debug, Serialize)]
pub struct WrongFilter {
    pub hash: BlockHash,
    pub height: Option<u64>,
    pub missing_count: u64,
}

impl WrongFilter {
    pub(super) fn find(block: &Block, filter: &Filter) -> Option<Self> {
        let is_element = |script: &&Script| !script.is_empty() && !script.is_op_return();
        let outputs: BTreeSet<_> = block.output_scripts().filter(is_element).collect();
        let key = Key::from_block_hash(block.hash);
        let held = filter.matching(&key, &Query::new(outputs.iter().copied())).len();
        let missing_count = (outputs.len() - held) as u64;
        (missing_count > 0).then_some(Self {
            hash: block.hash,
            height: block.height,
            missing_count,
        })
    }
}

/// Proof of work puts zeros at the front of a displayed hash, and six at its end are rarely chance.
pub(super) fn looks_reversed(hash: BlockHash) -> bool {
    matches!(hash.to_byte_array(), [0, 0, 0, .., 1..=255])
}
