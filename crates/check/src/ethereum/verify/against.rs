//! Compares the logs that two sources give for the same blocks.

use alloy_primitives::{Address, B256};
use filterlab_chain::ethereum::{Block, BlockId, Log, SkippedByLogs, reconcile};
use serde::Serialize;

use super::finding::LogId;
use crate::ethereum::filter::Filter;

/// One of the two sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The paths that are verified.
    Input,
    /// The paths of `--against`.
    Against,
}

/// How the logs of two sources differ.
#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// Blocks whose logs both sources give.
    pub compared: u64,
    /// Blocks in which either source lacks, repeats or misattributes a log. A block that one source
    /// lacks altogether counts too.
    pub differing: u64,
    /// How many logs only the second source has.
    pub input_lacks: u64,
    /// How many logs only the input has.
    pub against_lacks: u64,
    /// Blocks with logs in one source and no receipts or logs at all in the other.
    pub missing_blocks: Vec<MissingBlock>,
    /// The logs that one source lacks in the blocks that were compared.
    pub missing_logs: Vec<MissingLog>,
    /// How else the logs of those blocks differ.
    pub differences: Vec<LogDifference>,
    /// Heights at which the sources' logs name different block hashes.
    pub other_block_hash: u64,
}

/// How a log differs, other than by being missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    /// One source gives it more than once.
    Repeated,
    /// The sources put it in different transactions.
    OtherTransaction,
    /// Some log names another block than the one that it came with.
    OtherBlock,
    /// The sources give it different indexes. This is the only kind that is no fault.
    Renumbered,
}

/// A log as each source has it, or as the one that is at fault does.
#[derive(Debug, Serialize)]
pub struct LogDifference {
    #[serde(flatten)]
    pub block: BlockId,
    pub kind: DifferenceKind,
    pub input: Option<LogId>,
    pub against: Option<LogId>,
}

/// A block with logs in one source, of which the other has no receipts or logs at all.
#[derive(Debug, Serialize)]
pub struct MissingBlock {
    #[serde(flatten)]
    pub block: BlockId,
    pub missing_from: Side,
    pub logs: u64,
}

/// A log that one source lacks, in a block that both have.
#[derive(Debug, Serialize)]
pub struct MissingLog {
    #[serde(flatten)]
    pub block: BlockId,
    pub missing_from: Side,
    #[serde(flatten)]
    pub log: LogId,
    /// `None` where the source has only the log's key.
    pub address: Option<Address>,
    pub topics: Vec<B256>,
}

/// What comparing one block gave.
pub enum Difference {
    /// Both sources give the block's logs.
    Compared { missing: Vec<MissingLog>, others: Vec<LogDifference> },
    /// Only one of them does.
    OneSided(MissingBlock),
    /// At most one of them gives the block, and it has no log to compare.
    NoLogs,
}

impl Comparison {
    /// Whether both sources give logs for some height.
    pub fn overlaps(&self) -> bool {
        self.compared + self.other_block_hash > 0
    }

    pub fn add(&mut self, difference: Difference) {
        let mut lacks = |side, logs| match side {
            Side::Input => self.input_lacks += logs,
            Side::Against => self.against_lacks += logs,
        };
        match difference {
            Difference::Compared { missing: logs, others } => {
                logs.iter().for_each(|log| lacks(log.missing_from, 1));
                self.compared += 1;
                let is_fault = others.iter().any(|one| one.kind != DifferenceKind::Renumbered);
                self.differing += u64::from(is_fault || !logs.is_empty());
                self.differences.extend(others);
                self.missing_logs.extend(logs);
            }
            Difference::OneSided(block) => {
                lacks(block.missing_from, block.logs);
                let is_rival = |last: &MissingBlock| {
                    last.block.number.is_some()
                        && last.block.number == block.block.number
                        && last.missing_from != block.missing_from
                };
                self.other_block_hash +=
                    u64::from(self.missing_blocks.last().is_some_and(is_rival));
                self.differing += 1;
                self.missing_blocks.push(block);
            }
            Difference::NoLogs => {}
        }
    }
}

/// Takes one block as the input gives it, and as the other source does.
pub fn difference(pair: [Option<Block>; 2], filter: Option<&Filter>) -> Difference {
    let one_sided = |block: Block, missing_from| match logs_of(&block, filter).len() as u64 {
        0 => Difference::NoLogs,
        logs => Difference::OneSided(MissingBlock { block: block.id(), missing_from, logs }),
    };
    match pair.map(|block| block.filter(|block| block.has_logs() || block.listed_logs.is_some())) {
        [Some(ours), Some(theirs)] => compare(&ours, &theirs, filter),
        [Some(ours), None] => one_sided(ours, Side::Against),
        [None, Some(theirs)] => one_sided(theirs, Side::Input),
        [None, None] => Difference::NoLogs,
    }
}

/// A source that has both is judged by the logs that it gives apart from its receipts.
fn logs_of<'a>(block: &'a Block, filter: Option<&Filter>) -> Vec<&'a Log> {
    if block.exported_logs().is_none() && block.skipped_by_logs == Some(SkippedByLogs::Surely) {
        return Vec::new();
    }
    let mut logs: Vec<&Log> =
        block.exported_logs().map_or_else(|| block.logs().collect(), Vec::from_iter);
    logs.retain(|log| Filter::wants(filter, log));
    logs
}

fn compare(ours: &Block, theirs: &Block, filter: Option<&Filter>) -> Difference {
    let (a, b) = (ours.id(), theirs.id());
    let block = BlockId { number: a.number.or(b.number), hash: a.hash.or(b.hash) };
    let found = reconcile(&logs_of(ours, filter), &logs_of(theirs, filter));
    let missing = |missing_from, log: &Log| MissingLog {
        block,
        missing_from,
        log: LogId::of(log),
        address: log.content(log.detail).map(|(address, _)| address.into()),
        topics: log.topics.iter().map(B256::from).collect(),
    };
    let from_input = found.extra.iter().map(|log| missing(Side::Input, log));
    let from_against = found.missing.iter().map(|log| missing(Side::Against, log));

    let mut others = Vec::new();
    let mut add = |kind, [input, against]: [Option<LogId>; 2]| {
        others.push(LogDifference { block, kind, input, against })
    };
    let id = |log: &Log| Some(LogId::of(log));
    ours.repeated_logs.iter().for_each(|log| add(DifferenceKind::Repeated, [id(log), None]));
    theirs
        .repeated_logs
        .iter()
        .chain(found.repeated)
        .for_each(|log| add(DifferenceKind::Repeated, [None, id(log)]));
    found.misattributed.iter().for_each(|pair| add(DifferenceKind::OtherTransaction, pair.map(id)));
    found.renumbered.iter().for_each(|pair| add(DifferenceKind::Renumbered, pair.map(id)));
    if ours.names_another || theirs.names_another {
        add(
            DifferenceKind::OtherBlock,
            [ours, theirs].map(|side| side.names_another.then(LogId::default)),
        );
    }
    Difference::Compared { missing: from_input.chain(from_against).collect(), others }
}
