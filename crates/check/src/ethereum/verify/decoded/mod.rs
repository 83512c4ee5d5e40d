//! Holds the arguments that an export has decoded to those of the logs in the receipts.
//!
//! That the export has a row for each log is shown elsewhere. Here each row is tied to the log that
//! it names by its index, transaction and address, and each of its cells to that log's argument.

mod columns;
mod number;
mod value;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use alloy_dyn_abi::{DynSolEvent, DynSolValue, Specifier};
use alloy_json_abi::{Event, EventParam};
use alloy_primitives::B256;
use filterlab_chain::ethereum::{Block, Detail, Log};
use filterlab_chain::{DecodedCell, DecodedRow, Exports, Place, ReadError};
use serde::Serialize;

pub use self::columns::{ColumnVerdict, ExportSummary, RowCounts};
pub use self::number::Alteration;
use self::value::Mismatch;
use super::finding::{Finding, Findings, LogId, Weight, examples};
use crate::ethereum::Filter;

/// A finding quotes this many characters of a value. That is our own choice, and well above the 78
/// digits of the largest 256-bit number.
const QUOTED: usize = 200;

/// A declaration that no log can fit.
#[derive(Debug, thiserror::Error)]
#[error("the event {name} cannot be decoded: {cause}")]
pub struct BadEvent {
    name: String,
    cause: String,
}

/// The events whose arguments are compared, and the exports that may hold those.
pub struct Decoding {
    events: Vec<Declared>,
    exports: Arc<dyn Exports + Send>,
}

/// An event that the user declared, ready to decode its logs.
struct Declared {
    inputs: Vec<EventParam>,
    decoder: DynSolEvent,
}

/// Where a row stands in its file, and which log it names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RowId {
    pub file: String,
    /// Of a text file.
    pub line: Option<u64>,
    /// Of a Parquet table.
    pub row: Option<u64>,
    #[serde(flatten)]
    pub log: LogId,
}

/// A cell that is not the argument of its log.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WrongValue {
    #[serde(flatten)]
    pub row: RowId,
    pub column: String,
    pub argument: String,
    /// What the cell holds.
    pub exported: String,
    /// What the log holds.
    pub expected: String,
    #[serde(flatten)]
    pub alteration: Alteration,
}

/// Why a row could not be compared in full.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Obstacle {
    /// The log has another number of topics than the declaration, or other data.
    OtherLayout { indexed_arguments: u64 },
    /// The row has a value in a column for which the log's event has no argument.
    NoSuchArgument { column: String },
    /// The row is empty in a column that says where its log stands.
    BlankField { column: String },
    /// The cell names the members of a tuple, and the declaration does not.
    UnnamedMembers { column: String },
}

/// How one row came out against one log.
#[derive(Default)]
struct Outcome {
    wrong: Vec<WrongValue>,
    obstacle: Option<Obstacle>,
}

impl Decoding {
    /// Every argument of the events must have a name.
    pub fn new(events: &[Event], exports: Arc<dyn Exports + Send>) -> Result<Self, BadEvent> {
        let declared = |event: &Event| match event.resolve() {
            Ok(decoder) => Ok(Declared { inputs: event.inputs.clone(), decoder }),
            Err(cause) => Err(BadEvent { name: event.name.clone(), cause: cause.to_string() }),
        };
        Ok(Self { events: events.iter().map(declared).collect::<Result<_, _>>()?, exports })
    }

    /// Compares the block's rows with the logs of its receipts, and adds what is wrong to `found`.
    /// The rows of a block without receipts are left uncounted.
    pub(super) fn judge(
        &self,
        block: &Block,
        filter: Option<&Filter>,
        found: &mut Findings,
    ) -> Result<RowCounts, ReadError> {
        let Some(receipts) = &block.receipts else { return Ok(RowCounts::default()) };
        let rows = self.exports.rows_of(block.id())?;
        let logs = receipts.iter().flat_map(|receipt| &receipt.logs);
        let logs = Vec::from_iter(logs.filter(|log| !rows.is_empty() && self.is_declared(log)));
        let mut by_index: HashMap<_, Vec<usize>> = HashMap::new();
        (0..logs.len()).for_each(|at| by_index.entry(logs[at].index).or_default().push(at));
        let everywhere = Vec::from_iter(0..logs.len());

        let (mut counts, mut taken) = (RowCounts::default(), HashSet::new());
        let (mut wrong, mut astray, mut hindered) = (Vec::new(), Vec::new(), Vec::new());
        for row in &rows {
            let places = row.log.index.and_then(|_| by_index.get(&row.log.index));
            // Without an index, two rows of one file must not lean on the same log.
            let is_free = |at: usize| row.log.index.is_some() || !taken.contains(&(row.file, at));
            let named = places.unwrap_or(&everywhere).iter().copied();
            // A row that names no contract is one of the filter's.
            let is_meant =
                |at: usize| row.log.detail != Detail::Key || Filter::wants(filter, logs[at]);
            let named =
                named.filter(|&at| is_free(at) && is_meant(at) && logs[at].is_copy_of(&row.log));
            let Some((at, outcome)) = best(named.map(|at| (at, self.compare(row, logs[at]))))
            else {
                counts.wrong += 1;
                astray.push(RowId::of(row));
                continue;
            };
            taken.insert((row.file, at));
            counts.wrong += u64::from(!outcome.wrong.is_empty());
            counts.right += u64::from(outcome.is_right());
            counts.undecoded += u64::from(outcome.wrong.is_empty() && outcome.obstacle.is_some());
            wrong.extend(outcome.wrong);
            hindered.extend(outcome.obstacle.map(|obstacle| (RowId::of(row), obstacle)));
        }

        let (count, cells) = examples(wrong);
        found.add(
            Weight::Fault,
            (count > 0).then_some(Finding::WrongValues { count, examples: cells }),
        );
        let (count, examples) = examples(astray);
        found
            .add(Weight::Fault, (count > 0).then_some(Finding::RowsWithoutLog { count, examples }));
        let (count, first) = (hindered.len() as u64, hindered.into_iter().next());
        let undecoded =
            first.map(|(first, obstacle)| Finding::UndecodedRows { count, first, obstacle });
        found.add(Weight::Doubt, undecoded);
        Ok(counts)
    }

    fn declarations_of(&self, log: &Log) -> impl Iterator<Item = &Declared> {
        let topic = log.topics.first().map(B256::from);
        self.events.iter().filter(move |event| event.decoder.topic_0() == topic)
    }

    fn is_declared(&self, log: &Log) -> bool {
        self.declarations_of(log).next().is_some()
    }

    /// ERC-20's and ERC-721's `Transfer` share a first topic, so several declarations are tried.
    fn compare(&self, row: &DecodedRow, log: &Log) -> Outcome {
        let decoded = self.declarations_of(log).find_map(|event| event.decode(log));
        let Some(arguments) = decoded else {
            let indexed_arguments = log.topics.len().saturating_sub(1) as u64;
            let obstacle = Some(Obstacle::OtherLayout { indexed_arguments });
            return Outcome { wrong: Vec::new(), obstacle };
        };
        let obstacle = row.blank_field.clone().map(|column| Obstacle::BlankField { column });
        let mut outcome = Outcome { wrong: Vec::new(), obstacle };
        row.cells.iter().for_each(|cell| outcome.add(row, cell, &arguments));
        outcome
    }
}

/// The first that is right, or else the first of all.
fn best(mut all: impl Iterator<Item = (usize, Outcome)>) -> Option<(usize, Outcome)> {
    let first = all.next()?;
    let better = (!first.1.is_right()).then(|| all.find(|(_, outcome)| outcome.is_right()));
    better.flatten().or(Some(first))
}

/// One argument of a log.
struct Argument<'a> {
    declared: &'a EventParam,
    value: DynSolValue,
}

impl Declared {
    /// `None` if the log does not fit.
    fn decode(&self, log: &Log) -> Option<Vec<Argument<'_>>> {
        let topics = log.topics.iter().map(B256::from);
        let decoded = self.decoder.decode_log_parts(topics, log.data.as_deref()?).ok()?;
        let (mut indexed, mut body) = (decoded.indexed.into_iter(), decoded.body.into_iter());
        let argument = |declared| {
            let declared: &EventParam = declared;
            let value = if declared.indexed { indexed.next() } else { body.next() }?;
            Some(Argument { declared, value })
        };
        self.inputs.iter().map(argument).collect()
    }
}

impl Outcome {
    fn is_right(&self) -> bool {
        self.wrong.is_empty() && self.obstacle.is_none()
    }

    fn add(&mut self, row: &DecodedRow, cell: &DecodedCell, arguments: &[Argument]) {
        let (column, text) = (|| cell.heading.to_owned(), &cell.text);
        let mut named =
            arguments.iter().filter(|one| cell.arguments.contains(&one.declared.name)).peekable();
        if named.peek().is_none() && !value::is_null(text) {
            self.obstacle = Some(Obstacle::NoSuchArgument { column: column() });
        }
        for Argument { declared, value } in named {
            match value::compare(text, value, &declared.components) {
                Ok(()) => {}
                Err(_) if declared.indexed && value::is_preimage(text, &declared.ty, value) => {}
                Err(Mismatch::UnnamedMembers) => {
                    self.obstacle = Some(Obstacle::UnnamedMembers { column: column() });
                }
                Err(Mismatch::Differs(alteration)) => self.wrong.push(WrongValue {
                    row: RowId::of(row),
                    column: column(),
                    argument: declared.name.clone(),
                    exported: shortened(text),
                    expected: shortened(&value::spelled(value)),
                    alteration,
                }),
            }
        }
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(QUOTED).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

impl RowId {
    fn of(given: &DecodedRow) -> Self {
        let (line, row) = match given.place {
            Place::Line(line) => (Some(line), None),
            Place::Row(row) => (None, Some(row)),
            Place::WholeFile | Place::Byte(_) => (None, None),
        };
        Self { file: given.file.into(), line, row, log: LogId::of(&given.log) }
    }
}
