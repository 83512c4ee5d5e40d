//! A pass over the exports alone, for what their logs do not carry: the columns of each, the heights
//! that they span, and their decoded arguments.
//!
//! Decoded rows wait in a temporary file. Memory holds one entry for each run of rows of a block.

mod json;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_chain::ethereum::{BlockId, Hash, Log, agree};
use filterlab_chain::{
    BlockRange, BlockSet, ColumnContent, DecodedCell, DecodedRow, ExportColumn, Exports, Place,
    ReadError,
};

use super::{Format, Holds, Piece, csv, parquet};
use crate::Source;
use crate::ethereum::fields::Key;
use crate::parallel::map_in_order;
use crate::rename::Role;
use crate::sources::Sources;
use crate::spool::{Spool, pack, unpack};

/// JSON has no headings. Unless its rows are needed, the keys of the first logs stand for them: this
/// many of a list, in this many records.
const JSON_LOGS_FOR_KEYS: usize = 30;

/// Consecutive rows that have the same columns.
pub(super) struct Rows {
    pub(super) columns: Arc<[ExportColumn]>,
    pub(super) rows: Vec<Row>,
}

/// One log as an export gives it.
pub(super) struct Row {
    block: BlockKey,
    place: Place,
    log: Log,
    blank_field: Option<String>,
    /// One for each column of an argument.
    cells: Vec<String>,
}

impl Row {
    /// `None` unless the piece is a log that no reorg has removed. It was read from the `fields`
    /// under these headings.
    pub(super) fn of<'a>(
        piece: Option<Piece>,
        mut fields: impl Iterator<Item = (Key, &'a str)>,
        place: Place,
        cells: Vec<String>,
    ) -> Option<Self> {
        let Some(Piece::Part(mut piece)) = piece else { return None };
        let block = BlockKey { number: piece.number(), hash: piece.hash() };
        let log = piece.loose_logs.as_mut()?.pop()?;
        let blank_field = fields.find(|(key, _)| match key {
            Key::BlockNumber => block.number.is_none(),
            Key::BlockHash => block.hash.is_none(),
            Key::LogIndex | Key::Index => log.index.is_none(),
            Key::TransactionHash => log.transaction_hash.is_none(),
            Key::TransactionIndex => log.transaction_index.is_none(),
            _ => false,
        });
        let blank_field = blank_field.map(|(_, heading)| heading.into());
        Some(Self { block, place, log, blank_field, cells })
    }
}

/// A stretch of an export that is read and not yet parsed.
pub(super) struct Stretch {
    pub(super) bytes: usize,
    pub(super) parse: Box<dyn FnOnce() -> Result<Vec<Rows>, ReadError> + Send>,
}

/// A table's rows in the file's order, a stretch at a time.
pub(super) type Stretches = Box<dyn Iterator<Item = Result<Stretch, ReadError>> + Send>;

/// A table of logs, opened at its first row.
pub(super) struct Table {
    pub(super) columns: Arc<[ExportColumn]>,
    pub(super) stretches: Stretches,
}

/// The positions of the columns that hold arguments.
pub(super) fn of_arguments(columns: &[ExportColumn]) -> impl Iterator<Item = usize> {
    (0..columns.len()).filter(|&at| matches!(columns[at].content, ColumnContent::Arguments(_)))
}

/// The block that a row names, as far as it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BlockKey {
    number: Option<u64>,
    hash: Option<Hash>,
}

/// Rows of one block and one file, which stand together in the temporary file.
struct Run {
    file: usize,
    start: u64,
    rows: u64,
}

#[derive(BorshSerialize, BorshDeserialize)]
struct StoredRow {
    place: Place,
    log: Log,
    blank_field: Option<String>,
    /// Each with the number of its column.
    cells: Vec<(usize, String)>,
}

struct File {
    name: String,
    /// The numbers of its columns that hold arguments.
    arguments: BTreeSet<usize>,
}

/// What the exports among some inputs hold.
#[derive(Default)]
pub struct ExportIndex {
    columns: Vec<ExportColumn>,
    column_numbers: BTreeMap<ExportColumn, usize>,
    files: Vec<File>,
    runs: BTreeMap<BlockKey, Vec<Run>>,
    spool: Spool,
    heights: Option<BlockSet>,
    has_empty_list: bool,
}

impl ExportIndex {
    /// One that also learns the heights of all rows, for which it reads every export to its end.
    pub fn with_heights() -> Self {
        Self { heights: Some(BlockSet::default()), ..Self::default() }
    }

    /// The blocks that have rows, if it was made to learn them.
    pub fn heights(&self) -> Option<&BlockSet> {
        self.heights.as_ref()
    }

    /// The blocks after `height` that have rows, if it was made to learn them.
    pub fn heights_after(&self, height: u64) -> BlockSet {
        let runs = self.heights.iter().flat_map(BlockSet::runs);
        runs.filter_map(|run| BlockRange::new(run.first().max(height.checked_add(1)?), run.last()))
            .collect()
    }

    /// Whether any export was found, even one without rows.
    pub fn has_any(&self) -> bool {
        self.has_empty_list || !self.columns.is_empty()
    }

    pub(crate) fn add(&mut self, sources: &Sources<Format>) -> Result<(), ReadError> {
        sources.begin_pass("Reading the export's columns");
        sources.all.iter().try_for_each(|(source, format)| self.add_source(source, format))
    }

    fn add_source(&mut self, source: &Source, format: &Format) -> Result<(), ReadError> {
        let needs_heights = self.heights.is_some();
        self.has_empty_list |= matches!(format, Format::EmptyList);
        let needs_rows =
            needs_heights || source.renames().iter().any(|one| one.role == Role::Declared);
        let of_json = |radix, most| {
            let stretches = json::stretches(source, radix, most)?;
            Ok::<_, ReadError>(Some(Table { columns: Arc::new([]), stretches }))
        };
        let table = match format {
            Format::Csv(layout) => csv::export(source, layout.clone())?,
            Format::Parquet(Holds::Logs | Holds::Anything) => parquet::export(source)?,
            Format::Json { radix, .. } if needs_rows => of_json(*radix, usize::MAX)?,
            Format::Json { radix, opens_with_logs: true } => of_json(*radix, JSON_LOGS_FOR_KEYS)?,
            // Rows may follow the lines of a recording, as after `cat`.
            Format::Recording(radix) if needs_rows => of_json(*radix, usize::MAX)?,
            _ => None,
        };
        let Some(Table { columns, stretches }) = table else { return Ok(()) };
        self.files.push(File { name: source.name().into(), arguments: BTreeSet::new() });
        let has_arguments = !self.number_columns(&columns).is_empty();
        if !(needs_heights || has_arguments || columns.is_empty()) {
            return Ok(());
        }
        map_in_order(
            stretches,
            |stretch| stretch.bytes,
            |stretch| (stretch.parse)(),
            |all| all.into_iter().try_for_each(|rows| self.add_rows(rows)),
        )
    }

    /// Returns the numbers of those that hold arguments, which it notes for the latest file.
    fn number_columns(&mut self, columns: &[ExportColumn]) -> Vec<usize> {
        for column in columns {
            if !self.column_numbers.contains_key(column) {
                self.column_numbers.insert(column.clone(), self.columns.len());
                self.columns.push(column.clone());
            }
        }
        let numbers = of_arguments(columns).map(|at| self.column_numbers[&columns[at]]);
        let numbers = Vec::from_iter(numbers);
        self.files.last_mut().into_iter().for_each(|file| file.arguments.extend(&numbers));
        numbers
    }

    fn add_rows(&mut self, Rows { columns, rows }: Rows) -> Result<(), ReadError> {
        let numbers = self.number_columns(&columns);
        // A JSON object may lack arguments that later ones have, unless it is an undecoded log.
        let is_raw = columns.iter().any(|column| column.content == ColumnContent::Data);
        let mut rows = rows.into_iter().peekable();
        while let Some(block) = rows.peek().map(|row| row.block) {
            self.heights.iter_mut().for_each(|heights| heights.add(block.number));
            let stored = |Row { place, log, blank_field, cells, .. }| StoredRow {
                blank_field,
                place,
                log,
                cells: numbers.iter().copied().zip(cells).collect(),
            };
            let run = std::iter::from_fn(|| rows.next_if(|row| row.block == block));
            let run = Vec::from_iter(run.map(stored));
            if !(numbers.is_empty() && is_raw) {
                let (file, start) = (self.files.len() - 1, self.spool.put(&pack(&run)?)?);
                let runs = self.runs.entry(block).or_insert_with(|| Vec::with_capacity(1));
                runs.push(Run { file, start, rows: run.len() as u64 });
            }
        }
        Ok(())
    }

    fn is_decoded(&self, run: &Run) -> bool {
        !self.files[run.file].arguments.is_empty()
    }

    /// An argument that other rows of the file have, and this one lacks, is given as empty.
    fn row<'a>(&'a self, file: &'a File, stored: StoredRow) -> DecodedRow<'a> {
        let cell = |number: usize, text| {
            let ExportColumn { heading, content } = &self.columns[number];
            let arguments =
                if let ColumnContent::Arguments(names) = content { &names[..] } else { &[] };
            DecodedCell { heading, arguments, text }
        };
        let mut cells = Vec::from_iter(stored.cells.into_iter().map(|(at, text)| cell(at, text)));
        for lacked in file.arguments.iter().map(|&number| cell(number, String::new())) {
            if cells.iter().all(|given| given.arguments != lacked.arguments) {
                cells.push(lacked);
            }
        }
        let StoredRow { place, log, blank_field, .. } = stored;
        DecodedRow { file: &file.name, place, log, blank_field, cells }
    }
}

impl Exports for ExportIndex {
    fn columns(&self) -> Vec<&ExportColumn> {
        self.columns.iter().filter(|column| !column.heading.is_empty()).collect()
    }

    fn count(&self, range: Option<BlockRange>) -> u64 {
        let within = self.runs.iter().filter(|(key, _)| !BlockRange::excludes(range, key.number));
        within
            .flat_map(|(_, runs)| runs)
            .filter(|run| self.is_decoded(run))
            .map(|run| run.rows)
            .sum()
    }

    fn rows_of(&self, block: BlockId) -> Result<Vec<DecodedRow<'_>>, ReadError> {
        let (number, hash) = (block.number, block.hash.map(|hash| hash.0));
        let of_height = self.runs.range(BlockKey { number, hash: None }..);
        let of_height = of_height
            .take_while(|(key, _)| number.is_some() && key.number == number)
            .filter(|(key, _)| agree(&key.hash, &hash));
        let by_hash = hash.and_then(|_| self.runs.get(&BlockKey { number: None, hash }));
        let mut rows = Vec::new();
        for run in of_height.map(|(_, runs)| runs).chain(by_hash).flatten() {
            if self.is_decoded(run) {
                let stored: Vec<StoredRow> = unpack(&self.spool.get(run.start)?)?;
                rows.extend(stored.into_iter().map(|row| self.row(&self.files[run.file], row)));
            }
        }
        Ok(rows)
    }
}
