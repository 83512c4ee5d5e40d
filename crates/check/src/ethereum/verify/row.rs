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
use super::logs::Logs;
use super::{Settings, explain};
use crate::Verdict;
use crate::ethereum::commitments::{Checked, Unchecked};

/// The first of these that fits a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// A check mismatches, or a log is shown to be missing, repeated or misattributed.
    Failed,
    /// Data is missing or mislabelled, unless the user chose it so.
    InDoubt,
    FullyChecked,
    PartlyChecked,
    Unchecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Bloom,
    ReceiptBlooms,
    ReceiptsRoot,
    HeaderHash,
}

impl Check {
    pub(super) const COUNT: usize = 4;
}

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
    pub header_only_bits: Option<u64>,
    pub logs_only_bits: Option<u64>,
    pub transactions: Option<u64>,
    pub receipts: Option<u64>,
    pub logs: Option<u64>,
    /// Given where a matching bloom is the only evidence that no log is missing.
    pub logs_hidden_by_bloom: Option<u64>,
    /// The reason for each check that was not made.
    pub unchecked: BTreeMap<Check, String>,
    pub findings: Findings,
    /// Digests of the header's bloom and of the logs', to spot a neighbour's.
    #[serde(skip)]
    pub(super) digests: [Option<u64>; 2],
    #[serde(skip)]
    pub(super) chain_id: Option<u64>,
    #[serde(skip)]
    pub(super) parent: Option<B256>,
    #[serde(skip)]
    pub(super) given: Given,
    #[serde(skip)]
    pub(super) decoded_rows: RowCounts,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Given {
    pub(super) header: bool,
    /// Logs apart from receipts, whole or not.
    pub(super) export: bool,
    pub(super) exported_logs: u64,
    pub(super) is_skipped_by_export: bool,
    pub(super) filter_logs: u64,
    /// The lowest log index of an unfiltered export that has only a header beside it.
    pub(super) first_index: Option<u64>,
    pub(super) removed_logs: bool,
    /// A filtered or partial export, and a bloom to hold it against.
    pub(super) part_of_bloom: bool,
}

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
        Checked::Unchecked(reason) => Some((check, reason.to_string())),
        _ => None,
    };
    let unchecked: BTreeMap<_, _> = all.into_iter().filter_map(reason).collect();
    let bloom_only = checks.bloom == Checked::Match && unchecked.contains_key(&Check::ReceiptsRoot);
    let mut findings = explain::findings(block, rules, &checks);
    let logs = Logs { block, chain, checks: &checks, settings };
    logs.judge(&mut findings);
    let given = Given {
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
        digests: [block.header.bloom(), Some(checks.logs_bloom)].map(|bloom| digest(&bloom?)),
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
