//! Signs that a scan which found nothing did not look everywhere.

use std::collections::BTreeSet;

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Script};
use filterlab_bip158::{Filter, Key, Query};
use filterlab_chain::bitcoin::Block;
use filterlab_chain::{BlockSet, Blocks, Delivery, Halt, Needs, Visitor};
use serde::Serialize;

/// The heights that were scanned.
#[derive(Debug, Serialize)]
pub struct Heights {
    pub first: u64,
    pub last: u64,
    /// The number of heights in between that were not.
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
#[derive(Clone, Debug, Serialize)]
pub struct WrongFilter {
    pub hash: BlockHash,
    pub height: Option<u64>,
    /// How many distinct output scripts it lacks.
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

/// Whether `blocks` holds one above `height`, or something unreadable that may be one.
pub fn goes_past(blocks: &dyn Blocks, height: u64) -> bool {
    struct StopsAbove(u64);

    impl Visitor<Block> for StopsAbove {
        fn visit(&self, block: &Block) -> Delivery<'_> {
            let is_above = block.height > Some(self.0);
            Box::new(move || if is_above { Err(Halt::Stopped) } else { Ok(()) })
        }

        fn restart(&self) {}
    }

    blocks.bitcoin(Needs::Nothing, &StopsAbove(height)).is_err()
}

/// Whether a block hash seems to have its bytes in the wrong order. Proof of work puts zeros at the
/// front of a displayed hash. Six zero digits at its end come by chance once in 2^24 blocks.
pub(super) fn looks_reversed(hash: BlockHash) -> bool {
    matches!(hash.to_byte_array(), [0, 0, 0, .., 1..=255])
}
