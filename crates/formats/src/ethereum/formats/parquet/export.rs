//! A Parquet table of logs, read with the columns that hold arguments.

use std::sync::Arc;

use filterlab_chain::{Cause, ColumnContent, ExportColumn, Place, ReadError};
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescPtr;

use super::super::export::{self, Row, Rows, Stretch, of_arguments};
use super::super::rows::Columns;
use super::column::Cell;
use super::{Batch, Table, columns_of, contained, open};
use crate::Source;
use crate::ethereum::value::Value;

/// `None` for a table of headers.
pub(in super::super) fn export(source: &Source) -> Result<Option<export::Table>, ReadError> {
    let opened = contained(|| {
        let (file, size) = open(source)?;
        let columns = columns_of(&file, source).and_then(Result::ok).filter(Columns::are_of_logs);
        Ok(columns.map(|mut columns| {
            let leaves = file.metadata().file_metadata().schema_descr().columns();
            columns.of_export = as_read(&columns, leaves);
            let arguments = of_arguments(&columns.of_export).collect();
            Table { arguments, ..Table::new(file, size, columns) }
        }))
    });
    let Some(mut table) = opened.map_err(|cause| source.error(Place::WholeFile, cause))? else {
        return Ok(None);
    };
    let (columns, source) = (table.columns.of_export.clone(), source.clone());
    let stretches = std::iter::from_fn(move || {
        let first = table.done + 1;
        let batch = contained(|| table.next_batch()).transpose()?;
        let batch = batch.map_err(|cause| source.error(Place::Row(first), cause));
        let (columns, source) = (table.columns.clone(), source.clone());
        Some(batch.map(|batch| Stretch {
            bytes: batch.iter().flatten().flatten().map(Cell::bytes).sum(),
            parse: Box::new(move || parse(&batch, first, &columns, &source)),
        }))
    });
    Ok(Some(export::Table { columns, stretches: Box::new(stretches) }))
}

/// Every leaf under a name, with those that cannot be read as unknown.
fn as_read(columns: &Columns, leaves: &[ColumnDescPtr]) -> Arc<[ExportColumn]> {
    let column = |(at, (column, leaf)): (usize, (&ExportColumn, &ColumnDescPtr))| {
        let is_read = match column.content {
            ColumnContent::Arguments(_) => true,
            _ => columns.read.iter().any(|(read, ..)| *read == at),
        };
        match (column.heading.is_empty(), is_read) {
            (true, _) => {
                ExportColumn { heading: leaf.path().string(), content: ColumnContent::Unknown }
            }
            (_, false) => ExportColumn { content: ColumnContent::Unknown, ..column.clone() },
            _ => column.clone(),
        }
    };
    columns.of_export.iter().zip(leaves).enumerate().map(column).collect()
}

fn parse(
    batch: &Batch,
    first: u64,
    columns: &Columns,
    source: &Source,
) -> Result<Vec<Rows>, ReadError> {
    let ((fields, arguments), mut rows) = (batch.split_at(columns.read.len()), Vec::new());
    for at in 0..batch.first().map_or(0, Vec::len) {
        let place = Place::Row(first + at as u64);
        let piece = columns.piece(fields.iter().map(|cells| cells[at].as_ref().map(Cell::value)));
        let piece = piece.map_err(|problem| source.error(place, Cause::Malformed(problem)))?;
        let text = |cells: &Vec<Option<Cell>>| match cells[at].as_ref().map(Cell::value) {
            Some(Value::Text(text, _)) => text.to_owned(),
            _ => String::new(),
        };
        rows.extend(Row::of(piece, columns.fields(), place, arguments.iter().map(text).collect()));
    }
    Ok(vec![Rows { columns: columns.of_export.clone(), rows }])
}
