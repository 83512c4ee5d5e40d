//! What all the replies come to.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, B256};
use filterlab_chain::{BlockRange, BlockSet, Gap, GapKind, Observer};
use serde::Serialize;

use super::ask::{LogQuery, RpcCall, Way};
use super::judge::{FaultKind, JudgedReply, LogKey, StatedPlace};
use super::window::{Proof, Window};
use crate::ethereum::verify::{Finding, LogId};

/// The verdict on a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Every block was proved, and every request answered rightly.
    Passed,
    /// At least one fault was found.
    Failed,
    /// No fault was found, and not everything was proved and served, or there was no log to ask for.
    #[default]
    Incomplete,
}

/// The result of `verify-provider`.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub outcome: Outcome,
    pub chain_id: u64,
    /// The blocks that this run was to check. `None` if it keeps a state, and no block is new.
    pub first: Option<u64>,
    pub last: Option<u64>,
    /// `None` unless the run keeps a state.
    pub state: Option<Progress>,
    /// Blocks whose receipts match their root.
    pub blocks_proved: u64,
    /// The logs in those receipts, without system logs.
    pub logs_proved: u64,
    /// Of the proved blocks, those whose header hash was skipped or is not Ethereum's.
    pub header_hash_unchecked: u64,
    /// Whether the chain has logs that no root covers, so that replies can only be held to each other.
    pub system_logs: bool,
    /// System logs that the provider's receipts hold and no reply of its `eth_getLogs` has.
    pub system_logs_unserved: u64,
    /// Replies that are right but for their order, which no specification fixes.
    pub unordered_replies: u64,
    /// The blocks that fail no check and yet are not proved, counted by the reason.
    pub unproved: BTreeMap<String, u64>,
    /// The logs that match the user's filter, if there is one.
    pub own_logs: Option<u64>,
    pub requests: Vec<WayTotals>,
    /// How often a reorg made blocks be checked again.
    pub reorgs: u64,
    pub faults: Vec<Fault>,
    pub missing_logs: Vec<MissingLog>,
    pub unanswered: Vec<Unanswered>,
    /// Why the run ended before the last block.
    pub stopped: Option<String>,
    #[serde(skip)]
    coverage: Coverage,
}

/// Where a state stands after the run.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Progress {
    /// Every block from this one to `last_passed` has passed, in this run or an earlier one.
    pub first: u64,
    pub last_passed: Option<u64>,
    /// The first block that had to be checked again, because of a reorg since the last run.
    pub rewound_to: Option<u64>,
    /// The provider's latest block, if that is before one that has passed.
    pub provider_behind_at: Option<u64>,
}

/// The heights behind the counts, from which the gaps are made.
#[derive(Debug, Default)]
struct Coverage {
    reached: BlockSet,
    unproved: BlockSet,
    with_unserved_logs: BlockSet,
}

/// The totals of the answered requests of one way of asking.
#[derive(Debug, Serialize)]
pub struct WayTotals {
    pub way: Way,
    pub answered: u64,
    pub faulty: u64,
    pub logs_expected: u64,
    pub logs_missing: u64,
}

/// One thing that the provider got wrong, with the request that shows it.
#[derive(Debug, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// `None` for a fault of a header or of receipts.
    pub way: Option<Way>,
    /// The height of the block with the first log that shows it.
    pub number: Option<u64>,
    pub log_index: Option<u64>,
    /// How many logs show it.
    pub logs: u64,
    /// What is wrong with a header or its receipts.
    pub findings: Vec<Finding>,
    /// What is wrong with a malformed reply.
    pub error: Option<String>,
    pub request: RpcCall,
}

/// A log of the receipts that at least one reply lacks.
#[derive(Debug, Serialize)]
pub struct MissingLog {
    pub number: u64,
    pub hash: Option<B256>,
    #[serde(flatten)]
    pub log: LogId,
    pub address: Address,
    pub topics: Vec<B256>,
    /// The position in `faults` of the simplest request that lacks it.
    pub fault: usize,
}

/// A request that was refused however it was split.
#[derive(Debug, Serialize)]
pub struct Unanswered {
    pub way: Way,
    pub error: String,
    pub request: RpcCall,
    #[serde(skip)]
    heights: Option<BlockRange>,
}

impl Unanswered {
    pub fn new(ask: &LogQuery, error: String) -> Self {
        let heights = BlockRange::new(ask.first, ask.last);
        Self { way: ask.way, error, request: ask.request(), heights }
    }
}

impl Report {
    pub fn new(chain_id: u64, heights: Option<BlockRange>) -> Self {
        let (first, last) = (heights.map(BlockRange::first), heights.map(BlockRange::last));
        Self { chain_id, first, last, ..Self::default() }
    }

    pub fn heights(&self) -> Option<BlockRange> {
        BlockRange::new(self.first?, self.last?)
    }

    /// Whether every block so far was proved, and every request for its logs rightly answered.
    pub fn is_spotless(&self) -> bool {
        self.faults.is_empty()
            && self.unanswered.is_empty()
            && self.coverage.unproved.is_empty()
            && self.coverage.with_unserved_logs.is_empty()
    }

    /// Whether no block has been added.
    pub fn is_empty(&self) -> bool {
        self.coverage.reached.is_empty()
    }

    /// Adds one window, and names the fault behind each log that a reply lacks.
    ///
    /// The name comes from comparing replies. A log that is served without a filter and missing
    /// with one points to a hole in an index. One that is served for a plain filter and missing for
    /// another spelling of it points to a misread filter.
    pub fn add(
        &mut self,
        window: &Window,
        mut replies: Vec<JudgedReply>,
        unanswered: Vec<Unanswered>,
    ) {
        self.add_proofs(window);
        self.unanswered.extend(unanswered);
        self.set_unserved_aside(&mut replies);
        // The simplest requests come first, and show what a filter has nothing to do with.
        replies.sort_by_key(|reply| reply.ask.way);
        let (mut missing, mut lacked_unfiltered) = (BTreeMap::new(), BTreeSet::new());
        let mut lacked_plainly = BTreeSet::new();
        for reply in &replies {
            self.count(reply);
            if reply.ask.way <= Way::Range {
                lacked_unfiltered.extend(reply.missing.iter().copied());
            }
            if reply.ask.way <= Way::AddressAndTopic {
                lacked_plainly.extend(reply.missing.iter().copied());
            }
            if let Some(&LogKey { number, at }) = reply.missing.first() {
                let is_hole = reply.missing.iter().all(|log| !lacked_unfiltered.contains(log));
                let is_misread =
                    matches!(reply.ask.way, Way::AddressList | Way::TopicList | Way::Spelling)
                        && reply.missing.iter().any(|log| !lacked_plainly.contains(log));
                let kind = if is_misread {
                    FaultKind::MisreadFilter
                } else {
                    kind_of_absence(reply, is_hole)
                };
                reply
                    .missing
                    .iter()
                    .for_each(|&log| _ = missing.entry(log).or_insert(self.faults.len()));
                let log_index = window.block(number).logs[at].index.or(Some(at as u64));
                let first = StatedPlace { number: Some(number), log_index };
                self.faults.push(Fault::of_reply(kind, reply, first, reply.missing.len()));
            }
            let wrong = reply
                .wrong
                .iter()
                .map(|(&kind, logs)| Fault::of_reply(kind, reply, logs[0], logs.len()));
            self.faults.extend(wrong);
            self.faults.extend(reply.malformed.clone().map(|error| Fault {
                error: Some(error),
                ..Fault::of_reply(
                    FaultKind::MalformedReply,
                    reply,
                    StatedPlace { number: Some(reply.ask.first), log_index: None },
                    0,
                )
            }));
        }
        self.missing_logs.extend(missing.into_iter().map(|(LogKey { number, at }, fault)| {
            let block = window.block(number);
            let log = &block.logs[at];
            MissingLog {
                number,
                hash: block.hash,
                log: LogId { log_index: log.index.or(Some(at as u64)), ..LogId::of(log) },
                address: log.address.into(),
                topics: log.topics.iter().map(B256::from).collect(),
                fault,
            }
        }));
    }

    /// A system log that one reply has and another lacks is a fault. One that none has is only not
    /// served, since nothing proves that it exists.
    fn set_unserved_aside(&mut self, replies: &mut [JudgedReply]) {
        let mut unserved: BTreeSet<_> =
            replies.iter().flat_map(|reply| reply.system_logs.iter().copied()).collect();
        for reply in &*replies {
            let missing: BTreeSet<_> = reply.missing.iter().collect();
            for served in reply.system_logs.iter().filter(|log| !missing.contains(log)) {
                unserved.remove(served);
            }
        }
        for reply in replies {
            let before = reply.missing.len();
            reply.missing.retain(|log| !unserved.contains(log));
            reply.expected -= (before - reply.missing.len()) as u64;
        }
        self.system_logs_unserved += unserved.len() as u64;
        unserved.iter().for_each(|log| self.coverage.with_unserved_logs.add(Some(log.number)));
    }

    /// Reports what could not be checked as gaps.
    pub fn finish(mut self, stopped: Option<String>, observer: &dyn Observer) -> Self {
        self.requests.sort_by_key(|requests| requests.way);
        self.stopped = stopped;
        let gaps = self.gaps();
        self.outcome = match (self.faults.is_empty(), gaps.is_empty()) {
            (false, _) => Outcome::Failed,
            (true, false) => Outcome::Incomplete,
            (true, true) => Outcome::Passed,
        };
        gaps.into_iter().for_each(|gap| observer.gap(gap));
        self
    }

    fn gaps(&self) -> Vec<Gap> {
        let Coverage { reached, unproved, with_unserved_logs } = &self.coverage;
        let asked = self.heights();
        let unreached = asked.map(|asked| reached.missing_from(asked)).unwrap_or_default();
        let unanswered: BlockSet = self.unanswered.iter().filter_map(|one| one.heights).collect();
        let again = "Run again, or ask the provider why.";
        // A watch takes the blocks as they come, and nobody chose them as a test.
        let is_idle = self.state.is_none()
            && self.logs_proved == 0
            && unproved.is_empty()
            && self.faults.is_empty();
        let gaps = [
            self.state.and_then(|state| state.provider_behind_at).map(|tip| {
                Gap::new(
                    GapKind::MissingBlocks,
                    format!(
                        "The provider's latest block is {tip}, and an earlier run saw later ones. \
                         It lags behind, or a reorg has shortened the chain."
                    ),
                    "Run again once it has more blocks.",
                )
            }),
            self.stopped.as_ref().map(|why| {
                Gap::new(GapKind::Unanswered, format!("The run stopped early: {why}."), again)
            }),
            Gap::of_blocks(
                GapKind::MissingBlocks,
                &unreached,
                |blocks| format!("The run did not reach {blocks}."),
                "Check those with --blocks.",
            ),
            Gap::of_blocks(
                GapKind::Unanswered,
                &unanswered,
                |blocks| format!("Some requests for the logs of {blocks} were never answered."),
                "`--table unanswered` has each with its error.",
            ),
            Gap::of_blocks(
                GapKind::Unproved,
                unproved,
                |blocks| format!("The receipts of {blocks} are only the provider's word."),
                "Compare them with another provider's, by `record` and `verify --against`.",
            ),
            Gap::of_blocks(
                GapKind::MissingLogs,
                with_unserved_logs,
                |blocks| {
                    format!(
                        "eth_getLogs never serves state-sync or system logs that the receipts of \
                         {blocks} hold. No root covers them, so this is no proved fault."
                    )
                },
                "An indexer that needs them must read the receipts.",
            ),
            is_idle.then(|| {
                Gap::new(
                    GapKind::Unproved,
                    "These blocks have no logs, so a provider that serves none would pass.",
                    "Choose blocks that have some.",
                )
            }),
        ];
        gaps.into_iter().flatten().collect()
    }

    fn add_proofs(&mut self, window: &Window) {
        for block in &window.blocks {
            self.system_logs |= block.has_system_logs;
            self.coverage.reached.add(Some(block.number));
            match &block.proof {
                Proof::Proved { has_header_hash } => {
                    self.blocks_proved += 1;
                    self.logs_proved += (block.logs.len() - block.system_logs) as u64;
                    self.header_hash_unchecked += u64::from(!has_header_hash);
                }
                Proof::Unproved(why) => {
                    *self.unproved.entry(why.clone()).or_default() += 1;
                    self.coverage.unproved.add(Some(block.number));
                }
                Proof::Failed { of_header, findings } => {
                    let kind =
                        if *of_header { FaultKind::BadHeader } else { FaultKind::BadReceipts };
                    self.faults.push(Fault {
                        findings: findings.clone(),
                        ..Fault::of_block(kind, block.number)
                    });
                }
            }
        }
        let links = window.broken_links().into_iter();
        self.faults
            .extend(links.map(|number| Fault::of_block(FaultKind::BrokenParentLink, number)));
    }

    fn count(&mut self, reply: &JudgedReply) {
        self.unordered_replies += u64::from(reply.is_unordered && !reply.is_faulty());
        let way = reply.ask.way;
        let at =
            self.requests.iter().position(|requests| requests.way == way).unwrap_or_else(|| {
                self.requests.push(WayTotals {
                    way,
                    answered: 0,
                    faulty: 0,
                    logs_expected: 0,
                    logs_missing: 0,
                });
                self.requests.len() - 1
            });
        let requests = &mut self.requests[at];
        requests.answered += 1;
        requests.faulty += u64::from(reply.is_faulty());
        requests.logs_expected += reply.expected;
        requests.logs_missing += reply.missing.len() as u64;
        if way == Way::Own {
            *self.own_logs.get_or_insert_default() += reply.expected;
        }
    }
}

fn kind_of_absence(reply: &JudgedReply, is_hole: bool) -> FaultKind {
    match reply.ask.way {
        way if is_hole && way > Way::Range && reply.ask.addresses.is_empty() => {
            FaultKind::TopicIndexHole
        }
        way if is_hole && way > Way::Range => FaultKind::AddressIndexHole,
        _ if reply.served == 0 => FaultKind::EmptyReply,
        // One log at the end is as likely lost as cut off.
        _ if reply.is_cut_short && reply.missing.len() > 1 => FaultKind::CutShort,
        _ => FaultKind::MissingLogs,
    }
}

impl Fault {
    fn of_reply(kind: FaultKind, reply: &JudgedReply, first: StatedPlace, logs: usize) -> Self {
        let StatedPlace { number, log_index } = first;
        let (way, request) = (Some(reply.ask.way), reply.ask.request());
        Self {
            kind,
            way,
            number,
            log_index,
            logs: logs as u64,
            findings: Vec::new(),
            error: None,
            request,
        }
    }

    fn of_block(kind: FaultKind, number: u64) -> Self {
        let request = match kind {
            FaultKind::BadReceipts => RpcCall::for_receipts(number),
            _ => RpcCall::for_header(number),
        };
        Self {
            kind,
            way: None,
            number: Some(number),
            log_index: None,
            logs: 0,
            findings: Vec::new(),
            error: None,
            request,
        }
    }
}
