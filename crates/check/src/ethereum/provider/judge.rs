//! Holds one reply against the receipts.

use std::collections::{BTreeMap, HashMap};

use filterlab_chain::ethereum::{Log, ServedLog, reconcile};
use serde::Serialize;

use super::ask::{LogQuery, Way};
use super::window::{ExpectedBlock, Window};

/// The ways in which a provider can be wrong, in the order in which they are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// A header fails a check.
    BadHeader,
    /// A block's receipts fail a check.
    BadReceipts,
    /// A block is not the child of the one before it, even when both are fetched again.
    BrokenParentLink,
    /// The reply has no logs, and should have some.
    EmptyReply,
    /// The reply is right as far as it goes, and ends early without an error.
    CutShort,
    /// The reply lacks logs, in no pattern that another kind names.
    MissingLogs,
    /// Logs that are served without a filter are missing when asked for by address.
    AddressIndexHole,
    /// The same, when they are asked for by topic alone.
    TopicIndexHole,
    /// Logs that are served for a filter are missing when it is written as a list, or as some
    /// library writes it.
    MisreadFilter,
    /// The result is not a list of well-formed logs.
    MalformedReply,
    /// The reply has a log more than once.
    RepeatedLogs,
    /// The reply has logs that the receipts do not hold for this request.
    ExtraLogs,
    /// Logs of the chain's own blocks are marked as removed.
    RemovedLogs,
    /// Logs have a wrong index, or none.
    RenumberedLogs,
    /// Logs name another transaction or block hash than their own, or none.
    MisattributedLogs,
}

/// Where a served log says that it stands, as far as it does.
#[derive(Clone, Copy)]
pub(super) struct StatedPlace {
    pub(super) number: Option<u64>,
    pub(super) log_index: Option<u64>,
}

/// Names one log of a window.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LogKey {
    /// The height of its block.
    pub(super) number: u64,
    /// Its position in that block's expected logs.
    pub(super) at: usize,
}

/// How one reply compares with the receipts.
pub struct JudgedReply {
    pub(super) ask: LogQuery,
    /// How many logs it should have.
    pub(super) expected: u64,
    /// How many it has.
    pub(super) served: u64,
    pub(super) missing: Vec<LogKey>,
    /// Whether all that it lacks lies at its end.
    pub(super) is_cut_short: bool,
    pub(super) is_unordered: bool,
    /// The system logs that it should have.
    pub(super) system_logs: Vec<LogKey>,
    /// The distinct system logs in a reply for one block whose receipts have none.
    pub(super) unknown_system_logs: Vec<Log>,
    /// Why it could not be read.
    pub(super) malformed: Option<String>,
    /// The logs that it has and that are wrong, by their fault.
    pub(super) wrong: BTreeMap<FaultKind, Vec<StatedPlace>>,
    /// Whether a log names a hash that is not its block's, as during a reorg.
    pub has_other_hash: bool,
}

impl JudgedReply {
    fn new(ask: LogQuery) -> Self {
        Self {
            ask,
            expected: 0,
            served: 0,
            missing: Vec::new(),
            is_cut_short: true,
            is_unordered: false,
            system_logs: Vec::new(),
            unknown_system_logs: Vec::new(),
            malformed: None,
            wrong: BTreeMap::new(),
            has_other_hash: false,
        }
    }

    pub fn malformed(ask: LogQuery, cause: String) -> Self {
        Self { malformed: Some(cause), ..Self::new(ask) }
    }

    pub fn is_faulty(&self) -> bool {
        !(self.missing.is_empty() && self.wrong.is_empty() && self.malformed.is_none())
    }

    pub fn has_unknown_system_logs(&self) -> bool {
        !self.unknown_system_logs.is_empty()
    }

    pub fn first_block(&self) -> u64 {
        self.ask.first
    }

    fn add<'a>(
        &mut self,
        kind: FaultKind,
        number: Option<u64>,
        logs: impl IntoIterator<Item = &'a Log>,
    ) {
        logs.into_iter().for_each(|log| {
            self.wrong.entry(kind).or_default().push(StatedPlace { number, log_index: log.index })
        });
    }

    fn add_block(&mut self, block: &ExpectedBlock, served: &[&ServedLog]) {
        if block.system_logs == 0 && self.ask.way <= Way::BlockHash {
            let system = served.iter().map(|one| &one.log).filter(|log| (block.is_set_aside)(log));
            // Against nothing, the first copy of each is extra and the others are repeated.
            let distinct = reconcile(&[], &Vec::from_iter(system)).extra;
            self.unknown_system_logs.extend(distinct.into_iter().cloned());
        }
        let is_optional = |log: &Log| self.ask.matches(log) && self.ask.leaves_open(log);
        let served = Vec::from_iter(served.iter().filter(|one| !is_optional(&one.log)));
        let expected = block.logs.iter().filter(|log| self.ask.matches(log) && !is_optional(log));
        let expected: Vec<&Log> = expected.collect();
        let found = reconcile(&expected, &Vec::from_iter(served.iter().map(|one| &one.log)));
        let places: HashMap<*const Log, usize> =
            block.logs.iter().map(std::ptr::from_ref).zip(0..).collect();
        let place = |log: &Log| places[&std::ptr::from_ref(log)];
        let is_system = |log: &Log| place(log) + block.system_logs >= block.logs.len();
        let key = |log: &&Log| LogKey { number: block.number, at: place(log) };
        let number = Some(block.number);
        let system = expected.iter().filter(|log| is_system(log));
        self.system_logs.extend(system.map(key));

        let lacks_only_its_end = found
            .missing
            .iter()
            .rev()
            .zip(expected.iter().rev())
            .all(|(a, b)| std::ptr::eq(*a, *b));
        self.is_cut_short &= lacks_only_its_end && (self.missing.is_empty() || served.is_empty());
        self.expected += expected.len() as u64;
        self.served += served.len() as u64;
        self.missing.extend(found.missing.iter().map(key));

        let has_other_hash =
            |one: &ServedLog| one.hash.is_some_and(|hash| Some(hash.into()) != block.hash);
        let names_nothing = |one: &ServedLog| {
            let transaction = one.log.transaction_hash.zip(one.log.transaction_index);
            (one.hash.is_none() || transaction.is_none()) && !(block.is_set_aside)(&one.log)
        };
        let those = |is: &dyn Fn(&ServedLog) -> bool| {
            Vec::from_iter(served.iter().filter(|one| is(one)).map(|one| &one.log))
        };
        self.has_other_hash |= served.iter().any(|one| has_other_hash(one));
        self.add(FaultKind::RemovedLogs, number, those(&|one| one.removed));
        self.add(
            FaultKind::MisattributedLogs,
            number,
            those(&|one| has_other_hash(one) || names_nothing(one)),
        );
        self.add(
            FaultKind::MisattributedLogs,
            number,
            found.misattributed.iter().map(|[_, served]| *served),
        );
        // A node may count system logs in its receipts, and not in `eth_getLogs`.
        let renumbered = found
            .renumbered
            .iter()
            .filter(|[own, served]| is_system(own) || served.index != Some(place(own) as u64));
        self.add(FaultKind::RenumberedLogs, number, renumbered.map(|[own, _]| *own));
        self.add(FaultKind::RenumberedLogs, number, those(&|one| one.log.index.is_none()));
        self.add(FaultKind::RepeatedLogs, number, found.repeated);
        // A log without data would pair with any.
        self.add(
            FaultKind::ExtraLogs,
            number,
            found.extra.into_iter().chain(those(&|one| one.log.data.is_none())),
        );
    }
}

impl Window {
    /// Compares the reply to a request with the logs that the window's receipts hold.
    pub fn judge(&self, ask: LogQuery, reply: &[ServedLog]) -> JudgedReply {
        let mut by_block = BTreeMap::<Option<u64>, Vec<&ServedLog>>::new();
        reply.iter().for_each(|one| by_block.entry(one.number).or_default().push(one));
        let blocks = self.within(&ask);
        let is_unordered = !reply.is_sorted_by_key(|one| (one.number, one.log.index));
        let mut judged = JudgedReply { is_unordered, ..JudgedReply::new(ask) };
        for block in blocks {
            let served = by_block.remove(&Some(block.number)).unwrap_or_default();
            if block.is_usable() {
                judged.add_block(block, &served);
            }
        }
        for (number, served) in by_block {
            judged.served += served.len() as u64;
            judged.add(FaultKind::ExtraLogs, number, served.iter().map(|one| &one.log));
        }
        judged
    }
}
