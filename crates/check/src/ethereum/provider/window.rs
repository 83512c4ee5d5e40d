//! Consecutive blocks with their receipts checked.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_primitives::B256;
use filterlab_chain::ethereum::{Block, Hash, Log};

use super::ask::LogQuery;
use super::judge::JudgedReply;
use crate::Verdict;
use crate::ethereum::commitments::{Rules, Unchecked};
use crate::ethereum::verify::{Check, Finding, Settings, Standing, verify_block};

/// A window is full at this many blocks. The figure is our own choice: a window is asked for in one
/// request, which should be large enough to meet the limits at which providers cut a reply short.
const MOST_BLOCKS: usize = 10_000;
/// A window is also full at this many logs, which is chosen likewise and bounds its memory.
const MOST_LOGS: usize = 100_000;

/// What `eth_getLogs` should serve of one block.
#[derive(Clone)]
pub struct ExpectedBlock {
    pub(super) number: u64,
    pub(super) hash: Option<B256>,
    pub(super) parent: Option<Hash>,
    /// The logs that the header commits to, and then the system logs.
    pub(super) logs: Vec<Log>,
    /// Tells the system logs, such as Polygon's state syncs, to which nothing commits.
    pub(super) is_set_aside: Arc<dyn Fn(&Log) -> bool + Send + Sync>,
    /// Whether the chain has system logs at all.
    pub(super) has_system_logs: bool,
    /// Whether this is a block in which the chain puts system logs.
    pub(super) may_hide_logs: bool,
    /// How many of `logs` are system logs.
    pub(super) system_logs: usize,
    pub(super) proof: Proof,
}

/// Whether a block's header shows that its receipts are whole.
#[derive(Clone)]
pub(super) enum Proof {
    /// The receipts match the root. The header's own hash may have gone unchecked.
    Proved { has_header_hash: bool },
    /// A check could not be made, for this reason.
    Unproved(String),
    /// A check failed, through the header's fault or else the receipts'.
    Failed { of_header: bool, findings: Vec<Finding> },
}

impl ExpectedBlock {
    /// Checks the block, and keeps what `eth_getLogs` should serve of it.
    pub fn of(number: u64, block: &Block, rules: Rules) -> Self {
        let verdict = verify_block(block, &Settings { rules, ..Settings::default() });
        let chain = rules.chain_of(block);
        let is_waived =
            |why: &&Unchecked| matches!(why, Unchecked::Skipped | Unchecked::OtherHashing);
        let root =
            verdict.unchecked.get(&Check::ReceiptsRoot).map(|why| format!("receipts root: {why}"));
        let hash = verdict.unchecked.get(&Check::HeaderHash).filter(|why| !is_waived(why));
        let proof = match root.or(hash.map(|why| format!("header hash: {why}"))) {
            // Every receipt was asked for, so a short list is not the user's choice.
            _ if matches!(verdict.standing, Standing::Failed | Standing::InDoubt) => {
                Proof::Failed {
                    of_header: verdict.header_hash == Verdict::Mismatch
                        || (verdict.bloom, verdict.receipts_root)
                            == (Verdict::Mismatch, Verdict::Match),
                    findings: verdict.findings.to_vec(),
                }
            }
            Some(why) => Proof::Unproved(why),
            None => Proof::Proved { has_header_hash: verdict.header_hash == Verdict::Match },
        };
        let mut logs: Vec<Log> = chain.logs(block).cloned().collect();
        // No root covers an index, so receipts and replies can be wrong alike. A receipt's word is
        // taken only where unproved logs may stand between these.
        let is_whole = matches!(proof, Proof::Proved { .. }) && !chain.has_system_logs();
        if is_whole || !logs.is_sorted_by(|a, b| a.index < b.index) {
            (0..).zip(&mut logs).for_each(|(place, log)| log.index = Some(place));
        }
        let committed: BTreeSet<_> = chain.logs(block).map(std::ptr::from_ref).collect();
        let system = block.logs().filter(|log| !committed.contains(&std::ptr::from_ref(*log)));
        logs.extend(system.cloned());
        Self {
            number,
            hash: verdict.id.hash,
            parent: block.header.parent_hash(),
            system_logs: logs.len() - committed.len(),
            may_hide_logs: (chain.may_hide_logs)(block),
            logs,
            is_set_aside: Arc::new(chain.is_set_aside(block)),
            has_system_logs: chain.has_system_logs(),
            proof,
        }
    }

    /// Receipts that fail a check are no measure for anything.
    pub(super) fn is_usable(&self) -> bool {
        !matches!(self.proof, Proof::Failed { of_header: false, .. })
    }
}

/// Consecutive blocks that are asked about together. It plans the requests and judges the replies.
#[derive(Clone, Default)]
pub struct Window {
    pub(super) blocks: Vec<ExpectedBlock>,
    logs: usize,
    /// The hash of the block before the first, if an earlier window held it.
    before: Option<B256>,
}

impl Window {
    /// An empty window that follows the block with this hash, if one is known.
    pub fn after(before: Option<B256>) -> Self {
        Self { before, ..Self::default() }
    }

    /// Adds the block that follows the last.
    pub fn push(&mut self, block: ExpectedBlock) {
        self.logs += block.logs.len();
        self.blocks.push(block);
    }

    pub fn is_full(&self) -> bool {
        self.blocks.len() >= MOST_BLOCKS || self.logs >= MOST_LOGS
    }

    /// The last block's height and hash. While it stands and no link is broken, all of them do.
    pub fn tip(&self) -> Option<(u64, Option<B256>)> {
        self.blocks.last().map(|last| (last.number, last.hash))
    }

    /// The heights of the blocks that are not the child of the one before.
    pub fn broken_links(&self) -> Vec<u64> {
        let previous =
            std::iter::once(self.before).chain(self.blocks.iter().map(|block| block.hash));
        let is_broken = |(block, previous): &(&ExpectedBlock, Option<B256>)| {
            block.parent.zip(*previous).is_some_and(|(parent, hash)| hash != parent)
        };
        self.blocks.iter().zip(previous).filter(is_broken).map(|(block, _)| block.number).collect()
    }

    /// `number` must be in the window.
    pub(super) fn block(&self, number: u64) -> &ExpectedBlock {
        &self.blocks[(number - self.blocks[0].number) as usize]
    }

    pub(super) fn within(&self, ask: &LogQuery) -> &[ExpectedBlock] {
        let end = |number: u64| self.blocks.partition_point(|block| block.number < number);
        &self.blocks[end(ask.first)..end(ask.last.saturating_add(1))]
    }

    /// Receipts may leave out the system logs that `eth_getLogs` serves. Nothing proves those, but
    /// every reply must agree on them, so the first to have them is the measure. Returns the
    /// heights of those blocks, whose replies were judged too early.
    pub fn adopt_system_logs(&mut self, replies: &[JudgedReply]) -> BTreeSet<u64> {
        let (first, mut adopted) = (self.blocks[0].number, BTreeSet::new());
        for reply in replies.iter().filter(|reply| !reply.unknown_system_logs.is_empty()) {
            if adopted.insert(reply.ask.first) {
                let block = &mut self.blocks[(reply.ask.first - first) as usize];
                block.system_logs = reply.unknown_system_logs.len();
                block.logs.extend(reply.unknown_system_logs.iter().cloned());
            }
        }
        adopted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(number: u8, parent: u8) -> ExpectedBlock {
        ExpectedBlock {
            number: number.into(),
            hash: Some(B256::repeat_byte(number)),
            parent: Some([parent; 32]),
            logs: Vec::new(),
            is_set_aside: Arc::new(|_| false),
            may_hide_logs: false,
            has_system_logs: false,
            system_logs: 0,
            proof: Proof::Proved { has_header_hash: true },
        }
    }

    #[test]
    fn a_link_to_the_window_before_is_checked_like_any_other() {
        for (before, broken) in [(None, &[7][..]), (Some(4), &[7]), (Some(9), &[5, 7])] {
            let mut window = Window::after(before.map(B256::repeat_byte));
            [block(5, 4), block(6, 5), block(7, 9)].into_iter().for_each(|one| window.push(one));
            assert_eq!(window.broken_links(), broken);
        }
    }
}
