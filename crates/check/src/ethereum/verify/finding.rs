//! What can be said about a block beyond its verdicts.

use alloy_primitives::{B256, Bytes};
use filterlab_chain::ethereum::{Chain, Log};
use filterlab_mistakes::logs_bloom::Mistake;
use serde::Serialize;

use super::Check;
use super::decoded::{Obstacle, RowId, WrongValue};

/// A list of examples stops at this many, and the count beside it is of all. The figure is our own
/// choice: enough to show a pattern, while a verdict stays small.
pub(super) const EXAMPLES: usize = 20;

/// One thing that `verify` noticed about a block. In JSON, the variant's name is its `kind`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    /// The header has bits that no log sets, so logs are missing.
    HeaderOnlyBits { bits: u64 },
    /// Items of the logs set bits that the header lacks.
    LogsOnlyBits { bits: u64, count: u64, items: Vec<ItemNotInBloom> },
    /// The block has more transactions than receipts were given.
    FewerReceipts { receipts: u64, transactions: u64, missing: Vec<MissingReceipt> },
    /// Log indexes skip values, which reveals missing logs that the bloom may hide.
    LogIndexGaps { count: u64, log_indexes: Vec<u64> },
    /// Receipts whose own bloom is not that of their logs.
    WrongReceiptBlooms { count: u64, transaction_indexes: Vec<u64> },
    /// The last receipt's cumulative gas is not the header's.
    GasUsedDiffers { header_gas: u64, receipts_gas: u64 },
    /// The bloom matches and the root does not.
    HiddenFromBloom,
    /// Logs given beside the receipts that none of them holds.
    LogsOutsideReceipts { count: u64, examples: Vec<LogId> },
    /// Logs of the receipts that the logs given beside them lack.
    LogsOnlyInReceipts { count: u64, examples: Vec<LogId> },
    /// Logs that lack columns, and have an item that the header's bloom lacks.
    LogsOutsideBloom { count: u64, examples: Vec<LogId> },
    /// Further copies of a log in one reply or export.
    RepeatedLogs { count: u64, examples: Vec<LogId> },
    /// Logs under another transaction than their receipt's, or than the block lists.
    MisattributedLogs { count: u64, examples: Vec<LogId> },
    /// Logs of this very block that are given only as removed.
    RemovedLogs { count: u64, examples: Vec<LogId> },
    /// Cells of an export that are not the arguments of their logs.
    WrongValues { count: u64, examples: Vec<WrongValue> },
    /// Decoded rows for which the receipts have no log of the event.
    RowsWithoutLog { count: u64, examples: Vec<RowId> },
    /// Decoded rows that could not be compared in full.
    UndecodedRows {
        count: u64,
        first: RowId,
        #[serde(flatten)]
        obstacle: Obstacle,
    },
    /// Logs whose index is not their receipt's, or not their place in the block.
    RenumberedLogs { count: u64 },
    /// Indexes that different logs share.
    LogIndexesRepeat { count: u64, log_indexes: Vec<u64> },
    /// The bloom does not rule out the filter, and the export has nothing of this block.
    BloomAdmitsFilter,
    /// The parent is no block that the input has at the height before.
    BrokenParentLink { parent_hash: B256, previous_hash: B256 },
    /// Receipts or logs of this height name another hash than its header has.
    OfAnotherBlock { header_hash: B256 },
    /// Receipts or logs given as this block's name another hash or number.
    NamesAnotherBlock,
    /// Receipts whose transaction is not the one that the block lists at their place.
    OtherTransactions { count: u64, transaction_indexes: Vec<u64> },
    /// The bloom is not empty, and the logs that were given for other blocks skip this one.
    NoLogsInRange,
    /// Other blocks of this height, which were kept apart from it.
    RivalBlocks { hashes: Vec<B256> },
    /// The header's fields do not hash to the stated hash.
    HeaderHashDiffers,
    /// A known mistake that explains a wrong bloom.
    KnownCause(KnownCause),
    /// The chain's rules left these out of the checks.
    SetAside { receipts: u64, logs: u64 },
    /// Under this chain's rules nothing would fail.
    SuggestedChain {
        chain: &'static Chain,
        /// The checks that those rules do not make.
        waives: Vec<Check>,
    },
}

/// What a finding does to its block's standing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// It explains a verdict.
    Note,
    /// Every log is there, under other numbers.
    Warning,
    /// Data is missing or mislabelled, unless the user chose it so.
    Doubt,
    /// Something is shown to be wrong, so the block fails.
    Fault,
}

/// The findings on one block.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Findings {
    all: Vec<Finding>,
    #[serde(skip)]
    heaviest: Option<Weight>,
}

impl Findings {
    pub(super) fn add(&mut self, weight: Weight, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.all.push(finding);
            self.heaviest = self.heaviest.max(Some(weight));
        }
    }

    /// Makes a fault of skipped log indexes that were a doubt.
    pub(super) fn confirm_gaps(&mut self) {
        if self.all.iter().any(|finding| matches!(finding, Finding::LogIndexGaps { .. })) {
            self.heaviest = Some(Weight::Fault);
        }
    }

    /// The weight of the gravest finding.
    pub(super) fn weight(&self) -> Weight {
        self.heaviest.unwrap_or(Weight::Note)
    }

    /// Takes back the suggestion of any rules that would not make this check.
    pub(super) fn withdraw_waiver(&mut self, check: Check) {
        self.all.retain(|finding| !matches!(finding, Finding::SuggestedChain { waives, .. } if waives.contains(&check)));
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.all
    }
}

/// How many there are, and the first few.
pub(super) fn examples<T>(all: impl IntoIterator<Item = T>) -> (u64, Vec<T>) {
    let mut all = all.into_iter();
    let first: Vec<T> = all.by_ref().take(EXAMPLES).collect();
    ((first.len() + all.count()) as u64, first)
}

/// A mistake that real clients have made, and that fits the header's bloom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum KnownCause {
    /// The node served a placeholder of all zeros.
    AllZeros,
    /// The node served a placeholder of all ones.
    AllOnes,
    /// The header has the bloom of the block at this height.
    BloomOfNeighbour { number: u64 },
    /// The logs make the bloom of the block at this height.
    LogsOfNeighbour { number: u64 },
    /// Old Cronos headers keep the bits of failed transactions. This one fits, but is not proved.
    FailedTransactions,
    /// Made on purpose with the block's logs, this mistake gives the header's bloom.
    #[serde(untagged)]
    Reproduced { cause: Mistake },
}

/// Where a log stands in its block, as far as the input tells.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LogId {
    pub transaction_index: Option<u64>,
    pub transaction_hash: Option<B256>,
    pub log_index: Option<u64>,
}

impl LogId {
    pub(in crate::ethereum) fn of(log: &Log) -> Self {
        let transaction_hash = log.transaction_hash.map(B256::new);
        Self { transaction_index: log.transaction_index, transaction_hash, log_index: log.index }
    }
}

/// An address or topic of a log that the header's bloom lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ItemNotInBloom {
    #[serde(flatten)]
    pub log: LogId,
    /// The topic's position, or `None` for the address.
    pub topic: Option<u64>,
    pub item: Bytes,
    /// Those of its bits that the header lacks.
    pub positions: Vec<u16>,
}

/// A transaction for which no receipt was given.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MissingReceipt {
    pub transaction_index: u64,
    pub transaction_hash: Option<B256>,
}
