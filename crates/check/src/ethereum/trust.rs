//! When a bloom's "no" cannot be relied on.

use filterlab_chain::ethereum::{Block, Chain};
use serde::Serialize;

use super::commitments::{Checked, Checks};
use super::numbering::Numbering;

/// Why a bloom's "no" cannot be relied on, so that the answer must be "maybe".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Distrust {
    /// The header's fields do not hash to its hash.
    HeaderHash,
    /// It is all zeros, and nothing shows that the block has no logs.
    ZeroedBloom,
    /// It lacks bits of the block's own logs.
    LacksLogs,
    /// The chain has logs that it leaves out of the bloom.
    SystemLogs,
    /// It was built from logs of which some are seen to be missing.
    PartialLogs,
}

impl Distrust {
    /// The first reason that applies to this block's bloom, if any does.
    pub(super) fn of(block: &Block, chain: &Chain, checks: &Checks) -> Option<Self> {
        let Some(bloom) = block.header.bloom() else {
            return logs_are_suspect(block, checks).then_some(Self::PartialLogs);
        };
        let is_idle = block.header.gas_used() == Some(0) || block.transaction_count == Some(0);
        let is_vouched = [&checks.header_hash, &checks.receipts_root].contains(&&Checked::Match);
        let covers = bloom.covers(&checks.logs_bloom);
        if bloom.is_empty() && !(covers && (is_idle || is_vouched)) {
            Some(Self::ZeroedBloom)
        } else if checks.header_hash == Checked::Mismatch {
            Some(Self::HeaderHash)
        } else if !covers {
            Some(Self::LacksLogs)
        } else {
            // Where such logs were given, they speak for themselves.
            let hides =
                (chain.may_hide_logs)(block) && chain.logs(block).count() == block.logs().count();
            hides.then_some(Self::SystemLogs)
        }
    }
}

/// Whether anything but the header's bloom shows that logs are missing or wrong.
pub(super) fn logs_are_suspect(block: &Block, checks: &Checks) -> bool {
    let has_gaps = || {
        block.lacks_receipts() || Numbering::of(block.logs()).is_some_and(|all| all.skipped() > 0)
    };
    [&checks.receipts_root, &checks.receipt_blooms].contains(&&Checked::Mismatch)
        || (checks.receipts_root != Checked::Match && has_gaps())
}

/// Whether the header's bloom has bits that no log sets, and no root says that the logs are whole.
pub(super) fn has_unexplained_bits(block: &Block, checks: &Checks) -> bool {
    checks.receipts_root != Checked::Match
        && block.header.bloom().is_some_and(|bloom| !checks.logs_bloom.covers(&bloom))
}
