//! Works out why a check failed.

use std::collections::{BTreeMap, HashSet};

use alloy_primitives::{B256, Bytes};
use filterlab_chain::ethereum::{Block, Chain, HashedLogs, Log, Receipt};
use filterlab_logs_bloom::Bloom;
use filterlab_mistakes::logs_bloom::{self, Mistake, bloom_of_block};

use super::Check;
use super::finding::{
    EXAMPLES, Finding, Findings, ItemNotInBloom, KnownCause, LogId, MissingReceipt, Weight,
    examples,
};
use crate::ethereum::commitments::{Checked, Checks, Rules};

pub(super) fn findings(block: &Block, rules: Rules, checks: &Checks) -> Findings {
    let failed = |verdict: &Checked| *verdict == Checked::Mismatch;
    let (chain, mut found) = (rules.chain_of(block), Findings::default());
    if let Some(header) = block.header.bloom().filter(|_| failed(&checks.bloom)) {
        found.add(Weight::Note, of_bloom(block, chain, &header, &checks.logs_bloom));
    }
    if checks.receipts_root != Checked::Match {
        found.add(Weight::Doubt, fewer_receipts(block));
    }
    if failed(&checks.receipts_root) {
        found.add(Weight::Note, of_root(block, chain, checks));
    }
    found.add(
        Weight::Note,
        failed(&checks.receipt_blooms).then(|| wrong_receipt_blooms(block, chain)),
    );
    found.add(Weight::Note, failed(&checks.header_hash).then_some(Finding::HeaderHashDiffers));
    found.add(Weight::Fault, block.names_another.then_some(Finding::NamesAnotherBlock));
    found.add(Weight::Fault, other_transactions(block, chain, checks));
    found.add(Weight::Note, set_aside(block, chain));
    if rules.chain.is_none() && chain.is_default() && !checks.mismatches().is_empty() {
        found.add(Weight::Note, curing_chain(block, checks));
    }
    found
}

fn of_bloom(block: &Block, chain: &Chain, header: &Bloom, logs: &Bloom) -> Vec<Finding> {
    let [header_only, logs_only] =
        [header.difference(logs), logs.difference(header)].map(|only| u64::from(only.bits_set()));
    let mut found = Vec::new();
    found.extend((header_only > 0).then_some(Finding::HeaderOnlyBits { bits: header_only }));
    if logs_only > 0 {
        let (count, items) = examples(items_not_in_bloom(block, chain, header));
        found.push(Finding::LogsOnlyBits { bits: logs_only, count, items });
    }
    let has_every_receipt =
        block.receipts.as_ref().map(|all| all.len() as u64) >= block.transaction_count;
    let old_cronos = chain.keeps_failed_bits && logs_only == 0 && has_every_receipt;
    let cause =
        known_cause(block, chain, header).or(old_cronos.then_some(KnownCause::FailedTransactions));
    found.extend(cause.map(Finding::KnownCause));
    found
}

/// Each item that `header` lacks, at the first log that has it.
fn items_not_in_bloom(block: &Block, chain: &Chain, header: &Bloom) -> Vec<ItemNotInBloom> {
    let mut seen = HashSet::new();
    let mut lacked = Vec::new();
    for (log, bits) in HashedLogs::of(chain.logs(block)).iter() {
        for ((at, item), &bits) in (0u64..).zip(log.items()).zip(bits) {
            if !header.contains_bits(bits) && seen.insert(item) {
                let lacking = Bloom::from_iter([bits]).difference(header);
                lacked.push(ItemNotInBloom {
                    log: LogId::of(log),
                    topic: at.checked_sub(1),
                    item: Bytes::copy_from_slice(item),
                    positions: lacking.positions().collect(),
                });
            }
        }
    }
    lacked
}

/// Repeats each known mistake, to see whether it gives exactly the header's bloom.
fn known_cause(block: &Block, chain: &Chain, header: &Bloom) -> Option<KnownCause> {
    if *header == Bloom::EMPTY {
        return Some(KnownCause::AllZeros);
    } else if *header == Bloom::FULL {
        return Some(KnownCause::AllOnes);
    }
    let transactions = logs_by_transaction(block, chain);
    let gives_header = |&mistake: &Mistake| bloom_of_block(&transactions, Some(mistake)) == *header;
    Mistake::all().find(gives_header).map(|cause| KnownCause::Reproduced { cause })
}

/// The logs of each transaction that has any, whether they came in receipts or without.
fn logs_by_transaction(block: &Block, chain: &Chain) -> Vec<Vec<logs_bloom::Log>> {
    let content = |log: &Log| (log.address, log.topics.to_vec());
    let mut loose = BTreeMap::<_, Vec<_>>::new();
    for log in chain.loose_logs(block) {
        loose.entry(log.transaction_index).or_default().push(content(log));
    }
    let receipts = chain.receipts(block).filter(|receipt| !receipt.logs.is_empty());
    let in_receipts = receipts.map(|receipt| receipt.logs.iter().map(content).collect());
    loose.into_values().chain(in_receipts).collect()
}

fn bloom_of(receipt: &Receipt) -> Bloom {
    receipt.logs.iter().flat_map(Log::items).collect()
}

fn fewer_receipts(block: &Block) -> Option<Finding> {
    let (given, transactions) = (block.receipts.as_ref()?, block.transaction_count?);
    let receipts = given.len() as u64;
    let indexes: Option<HashSet<u64>> =
        given.iter().map(|receipt| receipt.transaction_index).collect();
    let absent =
        indexes.iter().flat_map(|indexes| (0..transactions).filter(|at| !indexes.contains(at)));
    let missing = absent.take(EXAMPLES).map(|at| MissingReceipt {
        transaction_index: at,
        transaction_hash: block.transaction_hashes.get(at as usize).map(B256::from),
    });
    block.lacks_receipts().then(|| Finding::FewerReceipts {
        receipts,
        transactions,
        missing: missing.collect(),
    })
}

/// The root does not cover a receipt's transaction hash, so only the block's list can gainsay it.
fn other_transactions(block: &Block, chain: &Chain, checks: &Checks) -> Option<Finding> {
    let listed = &block.transaction_hashes;
    // System receipts can shift the indexes of the others, but not their order.
    let one_each = chain.receipts(block).count() == listed.len();
    let is_in_place = chain.is_default() && checks.receipts_root == Checked::Match;
    let differing = (0..).zip(chain.receipts(block)).filter_map(|(at, receipt)| {
        if is_in_place && receipt.transaction_index.is_some_and(|index| index != at) {
            return Some(at);
        }
        let index = if one_each { at } else { receipt.transaction_index? };
        let expected = listed.get(usize::try_from(index).ok()?)?;
        (receipt.transaction_hash? != *expected).then_some(index)
    });
    let (count, transaction_indexes) = examples(differing);
    (count > 0).then_some(Finding::OtherTransactions { count, transaction_indexes })
}

fn of_root(block: &Block, chain: &Chain, checks: &Checks) -> Vec<Finding> {
    let mut found = Vec::new();
    if checks.bloom == Checked::Match && chain.loose_logs(block).next().is_none() {
        found.push(Finding::HiddenFromBloom);
    }
    let gas = chain.receipts(block).filter_map(|receipt| receipt.cumulative_gas_used).max();
    if let Some((header, receipts)) = block.header.gas_used().zip(gas).filter(|(a, b)| a != b) {
        found.push(Finding::GasUsedDiffers { header_gas: header, receipts_gas: receipts });
    }
    found
}

fn wrong_receipt_blooms(block: &Block, chain: &Chain) -> Finding {
    let wrong = (0..).zip(chain.receipts(block)).filter_map(|(at, receipt)| {
        (receipt.bloom()? != bloom_of(receipt)).then_some(receipt.transaction_index.unwrap_or(at))
    });
    let (count, transaction_indexes) = examples(wrong);
    Finding::WrongReceiptBlooms { count, transaction_indexes }
}

fn set_aside(block: &Block, chain: &Chain) -> Option<Finding> {
    let receipts = (block.receipts.iter().flatten().count() - chain.receipts(block).count()) as u64;
    let logs = (block.logs().count() - chain.logs(block).count()) as u64;
    (receipts + logs > 0).then_some(Finding::SetAside { receipts, logs })
}

/// The rules under which nothing would fail, and that give up the fewest checks for it.
fn curing_chain(block: &Block, checks: &Checks) -> Option<Finding> {
    let cure = |chain: &'static Chain| {
        let has_other_hash = (chain.has_other_hash)(block);
        let waived = [
            (Check::ReceiptsRoot, (chain.has_other_root)(block), &checks.receipts_root),
            (Check::HeaderHash, has_other_hash, &checks.header_hash),
        ];
        let waived = waived.into_iter().filter(|&(_, is_waived, _)| is_waived);
        // A check that matched shows that the chain makes it, and it would miss the next fault.
        let gives_up_a_match = waived.clone().any(|(.., checked)| *checked == Checked::Match);
        // Rules that check no hash would excuse any altered receipt, so they need more evidence.
        let has_cause = !has_other_hash || checks.header_hash == Checked::Mismatch;
        let rules = Rules { chain: Some(chain), ..Rules::default() };
        (has_cause && !gives_up_a_match && rules.check(block).mismatches().is_empty())
            .then(|| (chain, Vec::from_iter(waived.map(|(check, ..)| check))))
    };
    let chains = Chain::all().filter(|chain| block.chain_id != Some(1) && (chain.may_own)(block));
    let (chain, waives) = chains.filter_map(cure).min_by_key(|(_, waives)| waives.len())?;
    Some(Finding::SuggestedChain { chain, waives })
}
