//! What an indexer's table says beyond the logs themselves: its columns, and the events' arguments
//! as it has decoded them.

use crate::ethereum::{BlockId, Log};
use crate::{BlockRange, Place, ReadError};

/// A column of an export of logs, or a key of its JSON objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExportColumn {
    pub heading: String,
    pub content: ColumnContent,
}

/// What a column is taken to hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnContent {
    /// A part of the log, or of where it stands, such as its address or its block.
    Field,
    /// The log's undecoded data.
    Data,
    /// The decoded argument of this name. Events that share a table may each have their own name.
    Arguments(Vec<String>),
    /// Nothing that a receipt can bear out.
    Unknown,
}

/// One row of a table that has a column for some argument.
#[derive(Clone, Debug)]
pub struct DecodedRow<'a> {
    pub file: &'a str,
    pub place: Place,
    /// As much of the log as the row's other columns give.
    pub log: Log,
    /// The heading of a column that should say where the log stands, and is empty in this row.
    pub blank_field: Option<String>,
    pub cells: Vec<DecodedCell<'a>>,
}

/// What a row gives for an argument.
#[derive(Clone, Debug)]
pub struct DecodedCell<'a> {
    pub heading: &'a str,
    /// As in [`ColumnContent::Arguments`].
    pub arguments: &'a [String],
    /// Bytes are in hex, a list is in JSON, and a null is empty.
    pub text: String,
}

/// The exports among a run's inputs, in which the rows of any block can be looked up.
pub trait Exports: Sync {
    /// Each once, in the order of the tables.
    fn columns(&self) -> Vec<&ExportColumn>;

    /// How many decoded rows there are, leaving out those known to lie outside `range`.
    fn count(&self, range: Option<BlockRange>) -> u64;

    /// The decoded rows that name this block.
    fn rows_of(&self, block: BlockId) -> Result<Vec<DecodedRow<'_>>, ReadError>;
}
