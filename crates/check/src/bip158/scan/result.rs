//! What a scan finds.

use bitcoin::BlockHash;
use filterlab_chain::bitcoin::PrevoutCounts;
use filterlab_chain::{BlockSet, Origin};
use filterlab_experiment::Rate;
use serde::Serialize;

use super::coverage::{Heights, WrongFilter};
use super::holdings::Holdings;
use super::ranges::{Slot, WatchedRange};
use crate::bip158::NamedScript;
use filterlab_chain::Links;

/// A wallet's coins, and the scan that found them.
#[derive(Debug, Serialize)]
pub struct WalletScan {
    #[serde(flatten)]
    pub holdings: Holdings,
    #[serde(flatten)]
    pub scan: Scanned,
}

/// What a scan watched, what it covered, and what a client would download for it.
#[derive(Debug, Default, Serialize)]
pub struct Scanned {
    pub origin: Origin,
    /// The number of distinct scripts that the last pass watched.
    pub wallet_scripts: u64,
    pub watched: Vec<WatchedRange>,
    /// The number of addresses and scripts that belong to no range.
    pub listed_scripts: u64,
    pub first_listed: Option<NamedScript>,
    pub gap_limit: u32,
    /// How often the input was read: once, and again each time that a range grew.
    pub passes: u64,
    /// Whether one of the wallet and the chain is mainnet's, and the other a test network's.
    pub other_network: bool,
    pub filters: u64,
    pub filters_without_height: u64,
    /// The number of filters in a node's index that were left out, because the headers show that a
    /// reorg undid their blocks. `None` for any other source of filters.
    pub stale_filters: Option<u64>,
    /// What of the saved filters could not be read, or may be missing.
    pub unread: Vec<String>,
    /// The number of blocks that were read, as against those known only by their filters.
    pub blocks_at_hand: u64,
    /// Blocks with no saved filter in which a spend could be missed: an unknown spent script may be
    /// of the wallet's type, or the wallet has a script that no derivation gives.
    pub approximate_blocks: u64,
    /// The heights of those blocks.
    #[serde(skip)]
    pub(super) approximate: BlockSet,
    /// The heights that were scanned, without those of blocks that are off the chain of the headers.
    #[serde(skip)]
    pub(super) heights_filled: BlockSet,
    /// Whether each block from a node names the one before it as its parent. The reader of files
    /// checks that itself.
    #[serde(skip)]
    pub(super) links: Links,
    /// Blocks that are not at hand, and whose saved filter is empty.
    #[serde(skip)]
    pub(super) empty: BlockSet,
    pub prevouts: PrevoutCounts,
    /// How many filters matched.
    #[serde(skip)]
    pub matched: MatchCounts,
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
    /// The share of filters that matched, among the blocks that are known to hold nothing of the
    /// wallet's.
    pub fp_measured: Option<Rate>,
    /// The chance that such a block matches: 1 − (1 − 1/M)^`wallet_scripts`, with BIP158's M.
    pub predicted_fp: f64,
    pub filter_bytes: u64,
    /// The size of the matching blocks that are at hand.
    pub matched_block_bytes: u64,
    /// The part of that which is false matches.
    pub false_block_bytes: u64,
    /// The size of the filters and the matching blocks. `None` if a matching block is not at hand.
    pub download_bytes: Option<u64>,
    /// The size of every block at hand.
    pub block_bytes: u64,
}

impl Scanned {
    /// Whether no filter was shown to be wrong.
    pub fn is_sound(&self) -> bool {
        self.missed.is_empty() && self.wrong_filters.is_empty()
    }
}

/// How many filters matched the wallet, by what their blocks then showed.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatchCounts {
    /// The block holds a script of the wallet's.
    pub real: u64,
    /// The block holds none, so the filter matched by chance.
    pub false_positives: u64,
    /// The block, or a script that it spends, is not in the input.
    pub unconfirmed: u64,
}

impl MatchCounts {
    pub fn total(self) -> u64 {
        self.real + self.false_positives + self.unconfirmed
    }

    pub(super) fn add(&mut self, row: &Match) {
        match row.relevant {
            Some(true) => self.real += 1,
            Some(false) => self.false_positives += 1,
            None => self.unconfirmed += 1,
        }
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
    /// The wallet's scripts that the filter matched.
    #[serde(skip)]
    pub hits: Vec<Slot>,
    /// The wallet's scripts that the block holds.
    #[serde(skip)]
    pub held: Vec<Slot>,
    /// Whether the block may hold more of the `hits` than `held` says, because it is not at hand or
    /// some of its spent scripts are unknown.
    #[serde(skip)]
    pub may_hold_more: bool,
    /// The number of its saved filter.
    #[serde(skip)]
    pub(super) saved_as: Option<usize>,
}
