//! Which columns and rows of the exports were compared.

use filterlab_chain::{BlockRange, ColumnContent, ExportColumn, Gap, GapKind};
use serde::Serialize;

use super::Decoding;

/// How the decoded rows fared against their blocks' receipts. Each row is counted once.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct RowCounts {
    /// Every cell that was compared equals its log's argument.
    pub right: u64,
    /// A value differs, or the row names no log of the event.
    pub wrong: u64,
    /// The declaration does not fit the log or the row.
    pub undecoded: u64,
}

impl std::ops::AddAssign for RowCounts {
    fn add_assign(&mut self, more: Self) {
        self.right += more.right;
        self.wrong += more.wrong;
        self.undecoded += more.undecoded;
    }
}

/// How far the exports were compared.
#[derive(Debug, Serialize)]
pub struct ExportSummary {
    pub columns: Vec<ColumnVerdict>,
    /// Arguments of the events that no column holds, decoded or not.
    pub arguments_without_column: Vec<String>,
    /// Whether the exports lack the logs' data, and no event was declared by which to decode any.
    #[serde(skip)]
    pub lacks_declaration: bool,
    /// The rows within the chosen heights, of the tables that have a column for an argument.
    pub decoded_rows: u64,
    #[serde(flatten)]
    pub rows: RowCounts,
    /// Decoded rows outside the chosen heights, which were not looked at.
    pub outside_range: u64,
}

/// One column of the exports.
#[derive(Debug, Serialize)]
pub struct ColumnVerdict {
    pub heading: String,
    /// Whether it was held against receipts or a second source.
    pub compared: bool,
    /// The arguments that it holds.
    pub arguments: Vec<String>,
}

impl Decoding {
    /// `None` if no table of logs was given. `meets_logs` says whether the exports' logs had
    /// receipts or a second source to be compared with.
    pub fn summary(
        &self,
        rows: RowCounts,
        range: Option<BlockRange>,
        meets_logs: bool,
    ) -> Option<ExportSummary> {
        let (given, decoded_rows) = (self.exports.columns(), self.exports.count(range));
        let meets_values = rows.right + rows.wrong > 0 || (meets_logs && decoded_rows == 0);
        let verdict = |column: &&ExportColumn| {
            let (compared, arguments) = match &column.content {
                ColumnContent::Field | ColumnContent::Data => (meets_logs, Vec::new()),
                ColumnContent::Arguments(names) => (meets_values, names.clone()),
                ColumnContent::Unknown => (false, Vec::new()),
            };
            ColumnVerdict { heading: column.heading.clone(), compared, arguments }
        };
        let columns = Vec::from_iter(given.iter().map(verdict));
        let has_data = given.iter().any(|column| column.content == ColumnContent::Data);
        let mut arguments_without_column = Vec::new();
        for input in self.events.iter().flat_map(|event| &event.inputs).filter(|_| !has_data) {
            let lists = columns.iter().map(|column| &column.arguments);
            if !lists.chain([&arguments_without_column]).any(|list| list.contains(&input.name)) {
                arguments_without_column.push(input.name.clone());
            }
        }
        (!columns.is_empty()).then(|| ExportSummary {
            columns,
            arguments_without_column,
            lacks_declaration: !has_data && self.events.is_empty(),
            decoded_rows,
            rows,
            outside_range: self.exports.count(None) - decoded_rows,
        })
    }
}

impl ExportSummary {
    /// The decoded rows that met no receipts.
    pub fn unmet(&self) -> u64 {
        self.decoded_rows.saturating_sub(self.rows.right + self.rows.wrong + self.rows.undecoded)
    }

    /// The gap for the decoded rows that met no receipts, if there are any.
    pub fn gap(&self) -> Option<Gap> {
        let (unmet, all) = (self.unmet(), self.decoded_rows);
        let what = format!(
            "In {unmet} of the export's {all} rows the decoded values were not compared, as the \
             receipts of their blocks are not in the input."
        );
        let remedy = "Add those receipts as a PATH, or fetch them with --rpc-url.";
        (unmet > 0).then(|| Gap::new(GapKind::MissingLogs, what, remedy))
    }

    /// Whether a column that was not compared may hold an argument under another name.
    pub fn may_hide_an_argument(&self) -> bool {
        (self.lacks_declaration || !self.arguments_without_column.is_empty())
            && self.columns.iter().any(|column| !column.compared)
    }
}
