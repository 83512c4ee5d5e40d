//! The verdicts on one block.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use alloy_primitives::B256;
use filterlab_chain::ethereum::{
    Block, BlockId, Chain, Detail, HashedLogs, StatusOrRoot, receipts_root,
};
use filterlab_logs_bloom::Bloom;
use serde::Serialize;

use super::decoded::RowCounts;
use super::finding::{Findings, Weight};
use super::logs::LogCheck;
use super::{Settings, explain};
use crate::Verdict;
use crate::ethereum::commitments::{Checked, Unchecked};

/// The overall verdict on a block: the first of these that fits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// A check mismatches, or a log is shown to be missing, repeated or misattributed.
    Failed,
    /// Data is missing or mislabelled, unless the user chose it so.
    InDoubt,
    /// Every check was made, and matches.
    FullyChecked,
    /// Some checks were made, and those match.
    PartlyChecked,
    /// No check could be made.
    Unchecked,
}

/// The four things that `verify` works out again and compares with what a block states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The header's logsBloom, from the logs.
    Bloom,
    /// Each receipt's own bloom, from its logs.
    ReceiptBlooms,
    /// The header's receipts root, from the receipts.
    ReceiptsRoot,
    /// The block's hash, from the header's fields.
    HeaderHash,
}

impl Check {
    /// How many variants there are.
    pub(super) const COUNT: usize = 4;
}

/// Everything that `verify` says of one block.
#[derive(Clone, Debug, Serialize)]
pub struct BlockVerdict {
    #[serde(flatten)]
    pub id: BlockId,
    /// The rules that were applied.
    pub chain: &'static Chain,
    pub standing: Standing,
    /// Whether the logs that were given, or those of the filter, are proved to be all there are.
    pub logs_proved: bool,
    pub bloom: Verdict,
    pub receipt_blooms: Verdict,
    pub receipts_root: Verdict,
    pub header_hash: Verdict,
    /// Bits of the header's bloom that no log sets. `None` without both a bloom and logs.
    pub header_only_bits: Option<u64>,
    /// Bits that the logs set and the header's bloom lacks. `None` likewise.
    pub logs_only_bits: Option<u64>,
    pub transactions: Option<u64>,
    pub receipts: Option<u64>,
    pub logs: Option<u64>,
    /// How many logs set only bits that other logs set too, so that each could be lost unseen. It
    /// is given where a matching bloom is the only evidence that no log is missing.
    pub logs_hidden_by_bloom: Option<u64>,
    /// The reason for each check that was not made.
    pub unchecked: BTreeMap<Check, Unchecked>,
    pub findings: Findings,
    #[serde(skip)]
    pub(super) digests: BloomDigests,
    #[serde(skip)]
    pub(super) chain_id: Option<u64>,
    #[serde(skip)]
    pub(super) parent: Option<B256>,
    #[serde(skip)]
    pub(super) given: GivenParts,
    #[serde(skip)]
    pub(super) decoded_rows: RowCounts,
}

/// Short hashes of a block's two blooms, by which a neighbour's bloom is recognised. Each is `None`
/// where the bloom is absent or empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct BloomDigests {
    pub(super) of_header: Option<u64>,
    pub(super) of_logs: Option<u64>,
}

/// Which parts of a block the input had.
#[derive(Clone, Copy, Debug)]
pub(super) struct GivenParts {
    pub(super) header: bool,
    /// Whether logs were given apart from receipts, whole or not.
    pub(super) export: bool,
    pub(super) exported_logs: u64,
    /// Whether an export has logs of other blocks and none of this one.
    pub(super) is_skipped_by_export: bool,
    /// How many logs the user's filter selects.
    pub(super) filter_logs: u64,
    /// The lowest log index of an unfiltered export that has only a header beside it.
    pub(super) first_index: Option<u64>,
    /// Whether any log was marked `removed`.
    pub(super) removed_logs: bool,
    /// Whether a filtered or partial export was held against the header's bloom.
    pub(super) part_of_bloom: bool,
}

/// Makes every check on one block that needs no other block.
pub(in crate::ethereum) fn verify(block: &Block, settings: &Settings) -> BlockVerdict {
    let (rules, filter) = (settings.rules, settings.filter.as_ref());
    let (chain, mut checks) = (rules.chain_of(block), rules.check(block));
    let is_ruled_out = filter.is_some_and(|filter| filter.is_ruled_out_by(block, chain, &checks));
    let is_filtered = filter.is_some() && block.receipts.is_none();
    let fits = block.header.bloom().is_some_and(|header| header.covers(&checks.logs_bloom));
    if is_filtered && fits && block.listed_logs.is_none() {
        checks.bloom = Checked::Unchecked(Unchecked::Filtered);
    }
    let blooms = block.header.bloom().zip(block.has_logs().then_some(checks.logs_bloom));
    let all: [_; Check::COUNT] = [
        (Check::Bloom, &checks.bloom),
        (Check::ReceiptBlooms, &checks.receipt_blooms),
        (Check::ReceiptsRoot, &checks.receipts_root),
        (Check::HeaderHash, &checks.header_hash),
    ];
    let reason = |(check, checked): (Check, &Checked)| match checked {
        Checked::Unchecked(reason) => Some((check, reason.clone())),
        _ => None,
    };
    let unchecked: BTreeMap<_, _> = all.into_iter().filter_map(reason).collect();
    let bloom_only = checks.bloom == Checked::Match && unchecked.contains_key(&Check::ReceiptsRoot);
    let mut findings = explain::findings(block, rules, &checks);
    let logs = LogCheck { block, chain, checks: &checks, settings };
    logs.judge(&mut findings);
    let given = GivenParts {
        header: block.has_header(),
        export: block.exported_logs().is_some(),
        exported_logs: block.exported_logs().map_or(0, <[_]>::len) as u64,
        is_skipped_by_export: block.skipped_by_logs.is_some(),
        filter_logs: logs.selected(),
        first_index: logs.first_index(),
        removed_logs: !block.removed_logs.is_empty(),
        part_of_bloom: matches!(
            checks.bloom,
            Checked::Unchecked(Unchecked::Filtered | Unchecked::Columns(Detail::Topics(_)))
        ),
    };
    let is_empty =
        block.header.receipts_root() == Some(receipts_root(&[], &[], StatusOrRoot::Status));
    let mut verdict = BlockVerdict {
        id: block.id(),
        chain,
        standing: match unchecked.len() {
            _ if !checks.mismatches().is_empty() => Standing::Failed,
            0 => Standing::FullyChecked,
            count if count < all.len() || given.part_of_bloom => Standing::PartlyChecked,
            _ => Standing::Unchecked,
        },
        logs_proved: checks.receipts_root == Checked::Match
            || is_ruled_out
            || (is_empty && checks.header_hash == Checked::Match),
        bloom: checks.bloom.verdict(),
        receipt_blooms: checks.receipt_blooms.verdict(),
        receipts_root: checks.receipts_root.verdict(),
        header_hash: checks.header_hash.verdict(),
        header_only_bits: blooms.map(|(header, logs)| header.difference(&logs).bits_set().into()),
        logs_only_bits: blooms.map(|(header, logs)| logs.difference(&header).bits_set().into()),
        transactions: block.transaction_count,
        receipts: block.receipts.as_ref().map(|receipts| receipts.len() as u64),
        logs: block
            .has_logs()
            .then(|| chain.logs(block).count())
            .or(block.listed_logs.as_ref().map(Vec::len))
            .map(|count| count as u64),
        logs_hidden_by_bloom: bloom_only.then(|| HashedLogs::of(chain.logs(block)).hidden()),
        unchecked,
        findings,
        digests: BloomDigests {
            of_header: block.header.bloom().as_ref().and_then(digest),
            of_logs: digest(&checks.logs_bloom),
        },
        chain_id: block.chain_id,
        parent: block.header.parent_hash().map(B256::new),
        given,
        decoded_rows: RowCounts::default(),
    };
    verdict.weigh_findings();
    verdict
}

/// `None` for an empty bloom, which many blocks share.
fn digest(bloom: &Bloom) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    bloom.hash(&mut hasher);
    (!bloom.is_empty()).then(|| hasher.finish())
}

impl BlockVerdict {
    /// Lowers the standing to what the findings so far allow.
    pub(super) fn weigh_findings(&mut self) {
        self.standing = match self.findings.weight() {
            Weight::Fault => Standing::Failed,
            Weight::Doubt if self.standing != Standing::Failed => Standing::InDoubt,
            _ => self.standing,
        };
        self.logs_proved &= !matches!(self.standing, Standing::Failed | Standing::InDoubt);
    }

    /// The share of its logs that could each have gone missing unseen.
    pub fn share_hidden_by_bloom(&self) -> Option<f64> {
        Some(self.logs_hidden_by_bloom? as f64 / self.logs.filter(|&logs| logs > 0)? as f64)
    }
}
