//! What a scan finds.

use std::collections::BTreeMap;

use bitcoin::BlockHash;
use filterlab_chain::bitcoin::PrevoutCounts;
use filterlab_chain::{BlockSet, Origin};
use filterlab_experiment::Rate;
use serde::Serialize;

use super::coverage::{Heights, WrongFilter};
use super::holdings::Holdings;
use super::ranges::{Slot, WatchedRange};
use crate::bip158::NamedScript;
use crate::links::Links;

/// A wallet's coins, and the scan that found them.
#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub holdings: Holdings,
    #[serde(flatten)]
    pub scan: Scanned,
}

/// What a scan watched, what it covered, and what a client would download for it.
#[derive(Debug, Default, Serialize)]
pub struct Scanned {
    pub origin: Origin,
    pub wallet_scripts: u64,
    pub watched: Vec<WatchedRange>,
    /// Addresses and scripts that belong to no range.
    pub listed_scripts: u64,
    pub first_listed: Option<NamedScript>,
    pub gap_limit: u32,
    /// Over the input: one, and another each time that a range grew.
    pub passes: u64,
    /// Whether one of the wallet and the chain is mainnet's, and the other a test network's.
    pub other_network: bool,
    pub filters: u64,
    pub filters_without_height: u64,
    /// Of a node's index: filters left out, as the headers show that a reorg undid their blocks.
    pub stale_filters: Option<u64>,
    /// What of the saved filters could not be read, or may be missing.
    pub unread: Vec<String>,
    pub blocks_at_hand: u64,
    /// Blocks with no saved filter in which a spend could be missed: an unknown spent script may be
    /// of the wallet's type, or the wallet has a script that no derivation gives.
    pub approximate_blocks: u64,
    #[serde(skip)]
    pub(super) approximate: BlockSet,
    /// The heights that were scanned, without those of blocks that are off the chain of the headers.
    #[serde(skip)]
    pub(super) heights_filled: BlockSet,
    #[serde(skip)]
    pub(super) links: Links,
    /// Blocks that are not at hand, and whose saved filter is empty.
    #[serde(skip)]
    pub(super) empty: BlockSet,
    pub prevouts: PrevoutCounts,
    /// How many matches have each value of `relevant`.
    #[serde(skip)]
    pub matched: BTreeMap<Option<bool>, u64>,
    /// Blocks that hold a script of the wallet and whose saved filter, being wrong, lacks it.
    pub missed: Vec<Match>,
    /// Blocks that seem to spend from the wallet, by a derivation that their saved filter denies.
    pub disputed: Vec<Match>,
    pub wrong_filters: Vec<WrongFilter>,
    /// `None` if a height is unknown.
    pub heights: Option<Heights>,
    /// Saved filters, without their blocks, whose block hashes seem to be in the wrong byte order.
    pub reversed_hashes: u64,
    /// Whether the last script derived from a range matched, so that later ones may be in use.
    pub last_index_matched: bool,
    /// Among the blocks that are known to hold nothing of the wallet's.
    pub fp_measured: Option<Rate>,
    pub predicted_fp: f64,
    pub filter_bytes: u64,
    /// Of the matching blocks that are at hand.
    pub matched_block_bytes: u64,
    pub false_block_bytes: u64,
    /// Filters and matching blocks. `None` if a matching block is not at hand.
    pub download_bytes: Option<u64>,
    /// Of every block at hand.
    pub block_bytes: u64,
}

impl Scanned {
    /// Whether no filter was shown to be wrong.
    pub fn is_sound(&self) -> bool {
        self.missed.is_empty() && self.wrong_filters.is_empty()
    }
}

/// A block that a client would fetch.
#[derive(Clone, Debug, Serialize)]
pub struct Match {
    pub hash: BlockHash,
    pub height: Option<u64>,
    /// Whether the block holds a script of the wallet. `None` where the input cannot tell.
    pub relevant: Option<bool>,
    /// Whether `relevant` rests on spent scripts that were derived.
    pub derived: bool,
    /// Whether the filter was built without a spent script that may be the wallet's.
    pub approximate: bool,
    pub block_bytes: Option<u64>,
    /// The wallet's scripts that the block holds, or else those that the filter matched.
    pub scripts: Vec<NamedScript>,
    /// Where in the wallet those are that the filter matched.
    #[serde(skip)]
    pub hits: Vec<Slot>,
    /// And those that the block holds.
    #[serde(skip)]
    pub held: Vec<Slot>,
    /// Whether the block may hold others among the hits, being absent or short of spent scripts.
    #[serde(skip)]
    pub may_hold_more: bool,
    /// The number of its saved filter.
    #[serde(skip)]
    pub(super) saved_as: Option<usize>,
}
