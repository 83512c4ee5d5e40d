//! CSV of headers or logs, from ethereum-etl, cryo or a spreadsheet.

use std::sync::Arc;

use filterlab_chain::ethereum::Field;
use filterlab_chain::{Cause, Place, ReadError};

use super::export::{self, Rows, Stretch, Table, of_arguments};
use super::rows::Columns;
use super::{Chunk, Chunks, Format, Parsed, Piece, join, radix_that};
use crate::csv::{self, DELIMITERS, Row, TITLE_LINES, cells, next_rows};
use crate::ethereum::fields::Key;
use crate::ethereum::value::{Problem, Radix, Value};
use crate::probe::{Probe, Recognition};
use crate::{Lines, Source};

/// How to read the rows of one CSV file, as its start shows.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    delimiter: u8,
    headings: Row,
    columns: Columns,
    radix: Radix,
}

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    if probe.text.starts_with(['{', '[']) && probe.items().next().is_some() {
        return Recognition::Foreign;
    }
    let lines: Vec<&str> = probe.text.split(['\n', '\r']).filter(|line| !line.is_empty()).collect();
    for (at, line) in lines.iter().enumerate().take(TITLE_LINES) {
        // A reader is dear to build, and every file of a folder comes here, binary ones too.
        let possible = |&delimiter: &u8| {
            !line.contains('\0') && (delimiter == b',' || line.as_bytes().contains(&delimiter))
        };
        for delimiter in DELIMITERS.into_iter().filter(possible) {
            let headings = cells(line.as_bytes(), delimiter);
            let columns = match Columns::of(headings.iter(), probe.source.renames()) {
                // Pretty or broken JSON can have such words between its commas.
                _ if line.contains(['{', ':']) && line.contains("\":") => continue,
                None => continue,
                Some(Err(advice)) => return advice.into(),
                Some(Ok(columns)) => columns,
            };
            let layout = |radix| Layout {
                delimiter,
                headings: headings.clone(),
                columns: columns.clone(),
                radix,
            };
            // The last line may be cut where the probe ends, unless it is the only row.
            let rows = &lines[at + 1..];
            let rows = &rows[..rows.len().saturating_sub(1).max(rows.len().min(1))];
            let radix = radix_that(|radix| {
                let layout = layout(radix);
                rows.iter().all(|row| layout.piece(&cells(row.as_bytes(), delimiter)).is_ok())
            });
            return Recognition::Reads(Format::Csv(layout(radix)));
        }
    }
    Recognition::Foreign
}

impl Layout {
    fn is_headings(&self, row: &Row) -> bool {
        let plain = |cell| str::trim_matches(cell, [' ', '"', '\u{feff}']);
        row.iter().map(plain).eq(self.headings.iter().map(plain))
    }

    fn piece(&self, row: &Row) -> Result<Option<Piece>, Problem> {
        // Joining exports with `cat` repeats the headings.
        if row.iter().all(|cell| cell.trim().is_empty()) || self.is_headings(row) {
            return Ok(None);
        }
        let width = self.headings.len();
        let needed = self.columns.read.last().map_or(0, |(at, ..)| at + 1);
        if row.len() < needed || row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!("{} cells stand under {width} headings", row.len()));
        }
        self.columns.piece(self.columns.read.iter().map(|(at, key, _)| {
            let cell = row[*at].trim();
            let may_be_empty =
                matches!(key, Key::Topics | Key::Data | Key::Header(Field::ExtraData));
            let null = ["null", "none", "nan", "na", "n/a", "\\N"];
            let null = null.iter().any(|word| cell.eq_ignore_ascii_case(word));
            match (null || cell.is_empty(), may_be_empty) {
                (false, _) => Some(Value::Text(cell, self.radix)),
                (true, true) => Some(Value::Text("", self.radix)),
                (true, false) => None,
            }
        }))
    }
}

fn below_headings(source: &Source, layout: &Layout) -> Result<Lines, ReadError> {
    let mut lines = source.lines()?;
    for line in lines.by_ref() {
        if layout.is_headings(&cells(line?.1.trim_ascii_start(), layout.delimiter)) {
            return Ok(lines);
        }
    }
    Err(source.error(Place::WholeFile, Cause::Foreign))
}

pub(super) fn chunks(source: &Source, layout: Layout) -> Result<Chunks, ReadError> {
    let mut lines = below_headings(source, &layout)?;
    let (source, layout) = (source.clone(), Arc::new(layout));
    let mut is_empty_export = layout.columns.are_of_logs();
    Ok(Box::new(std::iter::from_fn(move || {
        let Some(rows) = next_rows(&mut lines, &source).transpose() else {
            return std::mem::take(&mut is_empty_export).then(|| Ok(Chunk::empty_list()));
        };
        is_empty_export &= rows.as_ref().is_ok_and(|(_, text)| text.trim_ascii().is_empty());
        let (source, layout) = (source.clone(), layout.clone());
        Some(rows.map(|(first, text)| {
            Chunk::new(text.len(), move || parse(&text, first, &layout, &source))
        }))
    })))
}

/// `None` for a table of headers.
pub(super) fn export(source: &Source, layout: Layout) -> Result<Option<Table>, ReadError> {
    if !layout.columns.are_of_logs() {
        return Ok(None);
    }
    let (mut lines, columns) = (below_headings(source, &layout)?, layout.columns.of_export.clone());
    let (source, layout) = (source.clone(), Arc::new(layout));
    let stretches = std::iter::from_fn(move || {
        let rows = next_rows(&mut lines, &source).transpose()?;
        let (source, layout) = (source.clone(), layout.clone());
        Some(rows.map(|(first, text)| Stretch {
            bytes: text.len(),
            parse: Box::new(move || export_rows(&text, first, &layout, &source)),
        }))
    });
    Ok(Some(Table { columns, stretches: Box::new(stretches) }))
}

fn export_rows(
    text: &[u8],
    first_line: u64,
    layout: &Layout,
    source: &Source,
) -> Result<Vec<Rows>, ReadError> {
    let (columns, mut rows) = (layout.columns.of_export.clone(), Vec::new());
    for (line, row) in csv::rows(text, first_line, layout.delimiter) {
        let fault = |problem| source.error(Place::Line(line), Cause::Malformed(problem));
        let cells = of_arguments(&columns).map(|at| row.get(at).unwrap_or_default().into());
        let piece = layout.piece(&row).map_err(fault)?;
        rows.extend(export::Row::of(
            piece,
            layout.columns.fields(),
            Place::Line(line),
            cells.collect(),
        ));
    }
    Ok(vec![Rows { columns, rows }])
}

fn parse(text: &[u8], first_line: u64, layout: &Layout, source: &Source) -> Parsed {
    let mut pieces = Vec::new();
    for (line, row) in csv::rows(text, first_line, layout.delimiter) {
        let fault = |problem| source.error(Place::Line(line), Cause::Malformed(problem));
        layout.piece(&row).map_err(fault)?.into_iter().for_each(|piece| join(&mut pieces, piece));
    }
    Ok(pieces)
}
