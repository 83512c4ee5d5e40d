//! Parquet tables of logs or headers, as cryo, DuckDB, Spark and pyarrow write them.

mod column;
mod export;
mod guard;
mod heights;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::Type;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, Length, SerializedFileReader};

use self::column::{Cell, Column};
pub(super) use self::export::export;
use self::guard::{GuardedFile, general};
use super::headings::ARGUMENT_OBJECTS;
use super::rows::{Advice, Columns};
use super::{Chunk, Chunks, Format, Holds, Parsed, join};
use crate::ethereum::fields::Key;
use crate::probe::{Probe, Recognition};
use crate::{Source, limits};
use filterlab_chain::{BlockRange, Cause, Place, ReadError};

const BATCH_ROWS: usize = 1_024;
/// Run-length coding can describe billions of rows in a few bytes. Real logs take dozens each.
const ROWS_PER_BYTE: u64 = 16;

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    if !probe.bytes.starts_with(b"PAR1") {
        return Recognition::Foreign;
    }
    // A damaged file is taken, so that reading reports it and a folder does not skip it.
    match contained(|| Ok(columns_of(&open(&probe.source)?.0, &probe.source))) {
        Ok(None) => {
            Recognition::Companion("a Parquet table, but not of Ethereum logs or blocks".into())
        }
        Ok(Some(Err(advice))) => advice.into(),
        Ok(Some(Ok(columns))) if columns.are_of_logs() => {
            Recognition::Reads(Format::Parquet(Holds::Logs))
        }
        Ok(Some(Ok(_))) => Recognition::Reads(Format::Parquet(Holds::Blocks)),
        Err(_) => Recognition::Reads(Format::Parquet(Holds::Anything)),
    }
}

/// The decoder indexes with numbers from the file, so a damaged one can make it panic.
fn contained<T>(decode: impl FnOnce() -> Result<T>) -> std::result::Result<T, Cause> {
    let why = match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(decoded)) => return Ok(decoded),
        Ok(Err(ParquetError::General(why))) => why,
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its data cannot be decoded".into(),
    };
    Err(Cause::Malformed(format!("unreadable Parquet, damaged or cut short: {why}")))
}

/// The file and its size.
fn open(source: &Source) -> Result<(SerializedFileReader<GuardedFile>, u64)> {
    let file = GuardedFile::open(source)?;
    let size = file.len();
    Ok((SerializedFileReader::new(file)?, size))
}

/// Of nested columns only a plain list is read, as topics or an argument, and a struct of arguments.
fn columns_of(
    file: &impl FileReader,
    source: &Source,
) -> Option<std::result::Result<Columns, Advice>> {
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let headings = leaves.iter().map(|leaf| match (leaf.path().parts(), leaf.max_rep_level()) {
        // Spark's timestamps, which no check needs.
        _ if leaf.physical_type() == Type::INT96 => String::new(),
        ([name], _) | ([name, _] | [name, _, _], 1) => name.clone(),
        ([outer, _], 0) if ARGUMENT_OBJECTS.contains(&&**outer) => leaf.path().string(),
        _ => String::new(),
    });
    let headings = Vec::from_iter(headings);
    let mut columns = Columns::of(headings.iter().map(String::as_str), source.renames())?;
    if let Ok(columns) = &mut columns {
        columns.read.retain(|(at, key, _)| *key == Key::Topics || leaves[*at].max_rep_level() == 0);
    }
    Some(columns)
}

pub(super) fn chunks(
    source: &Source,
    wanted: Option<BlockRange>,
) -> std::result::Result<Chunks, ReadError> {
    let opened = contained(|| {
        let (file, size) = open(source)?;
        let columns = columns_of(&file, source).and_then(|columns| columns.ok());
        let columns = columns.ok_or_else(|| general("no columns of logs or blocks"))?;
        Ok(Table { wanted, ..Table::new(file, size, columns) })
    });
    let mut table = opened.map_err(|cause| source.error(Place::WholeFile, cause))?;
    if table.columns.are_of_logs() && table.is_empty() {
        return Ok(Box::new([Ok(Chunk::empty_list())].into_iter()));
    }
    let source = source.clone();
    Ok(Box::new(std::iter::from_fn(move || {
        let passed = contained(|| table.pass_groups());
        let first = table.done.saturating_add(1);
        match passed {
            Ok(None) => {}
            Ok(Some(heights)) => return Some(Ok(Chunk::passed(heights))),
            Err(cause) => return Some(Err(source.error(Place::Row(first), cause))),
        }
        let batch = contained(|| table.next_batch()).transpose()?;
        let chunk = batch.and_then(|batch| {
            let bytes = batch.iter().flatten().flatten().map(Cell::bytes).sum();
            if bytes > limits::RECORD_BYTES {
                return Err(limits::RECORD_TOO_LARGE);
            }
            let (columns, source) = (table.columns.clone(), source.clone());
            Ok(Chunk::new(bytes, move || parse(&batch, first, &columns, &source)))
        });
        Some(chunk.map_err(|cause| source.error(Place::Row(first), cause)))
    })))
}

/// Some rows, column by column.
type Batch = Vec<Vec<Option<Cell>>>;

fn parse(batch: &Batch, first: u64, columns: &Columns, source: &Source) -> Parsed {
    let piece = |row: usize| {
        let values = batch.iter().map(|column| column[row].as_ref().map(Cell::value));
        let fault =
            |problem| source.error(Place::Row(first + row as u64), Cause::Malformed(problem));
        columns.piece(values).map_err(fault).transpose()
    };
    let mut pieces = Vec::new();
    for piece in (0..batch.first().map_or(0, Vec::len)).filter_map(piece) {
        join(&mut pieces, piece?);
    }
    Ok(pieces)
}

struct Table {
    file: SerializedFileReader<GuardedFile>,
    columns: Arc<Columns>,
    wanted: Option<BlockRange>,
    /// The positions of columns that hold arguments, which a batch has after the others.
    arguments: Vec<usize>,
    next_group: usize,
    readers: Vec<Column>,
    /// Rows left in the open row group.
    left: usize,
    done: u64,
    most_rows: u64,
}

impl Table {
    fn new(file: SerializedFileReader<GuardedFile>, size: u64, columns: Columns) -> Self {
        Self {
            file,
            columns: Arc::new(columns),
            wanted: None,
            arguments: Vec::new(),
            next_group: 0,
            readers: Vec::new(),
            left: 0,
            done: 0,
            most_rows: size.saturating_mul(ROWS_PER_BYTE),
        }
    }

    fn is_empty(&self) -> bool {
        let metadata = self.file.metadata();
        let mut chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
        metadata.file_metadata().num_rows() == 0 && chunks.all(|chunk| chunk.num_values() == 0)
    }

    /// Between two row groups, passes over those that have no wanted row, and gives their heights.
    fn pass_groups(&mut self) -> Result<Option<BlockRange>> {
        let mut passed = None;
        while self.left == 0
            && let Some(group) = self.file.metadata().row_groups().get(self.next_group)
            && let Some(heights) = heights::of(group, &self.columns)
            && BlockRange::excludes_all(self.wanted, heights)
        {
            self.done = self.done.saturating_add(group.num_rows().try_into()?);
            self.next_group += 1;
            passed = Some(heights.spanning(passed.unwrap_or(heights)));
        }
        Ok(passed)
    }

    fn next_batch(&mut self) -> Result<Option<Batch>> {
        while self.left == 0 {
            self.readers.drain(..).try_for_each(Column::finish)?;
            if self.next_group == self.file.num_row_groups() {
                let (stated, done) = (self.file.metadata().file_metadata().num_rows(), self.done);
                let wrong = || general(format!("it states {stated} rows, and holds {done}"));
                return u64::try_from(stated)
                    .is_ok_and(|all| all == done)
                    .then_some(None)
                    .ok_or_else(wrong);
            }
            self.open_group()?;
        }
        let rows = self.left.min(BATCH_ROWS);
        (self.left, self.done) = (self.left - rows, self.done.saturating_add(rows as u64));
        if self.done > self.most_rows {
            return Err(general(format!("over the limit of {ROWS_PER_BYTE} rows for each byte")));
        }
        self.readers.iter_mut().map(|column| column.read(rows)).collect::<Result<_>>().map(Some)
    }

    fn open_group(&mut self) -> Result<()> {
        let group = self.file.get_row_group(self.next_group)?;
        self.next_group += 1;
        self.left = group.metadata().num_rows().try_into()?;
        let open = |at: &usize, name: &str| {
            let chunk = group
                .metadata()
                .columns()
                .get(*at)
                .ok_or_else(|| general("a column is missing"))?;
            let leaf = chunk.column_descr_ptr();
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            if start < 0 || chunk.compressed_size() < 0 || leaf.max_rep_level() > 1 {
                return Err(general(format!("column {name} is not laid out as one value a row")));
            }
            Ok(Column::new(leaf, group.get_column_page_reader(*at)?))
        };
        let fields = self.columns.read.iter().map(|(at, _, name)| open(at, name));
        let argument = |at| open(at, &self.columns.of_export[*at].heading).map(Column::of_argument);
        self.readers = fields.chain(self.arguments.iter().map(argument)).collect::<Result<_>>()?;
        Ok(())
    }
}
