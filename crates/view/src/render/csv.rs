//! CSV: a document's first table, with exact values.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use crate::document::{Cell, Document, Table};
use crate::words::printable;

pub fn csv(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let Some(&table) = document.tables().first() else { return Ok(()) };

    let headings = table.columns.iter().flat_map(|column| {
        column.suffixes.iter().map(move |suffix| format!("{}{suffix}", column.key))
    });
    writeln!(out, "{}", headings.collect::<Vec<_>>().join(","))?;
    csv_rows(table, out)?;
    table.spool.iter().try_for_each(|later| later.read(|rows| io::copy(rows, out).map(drop)))
}

pub fn csv_rows(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let (mut writer, mut record) = (csv::Writer::from_writer(out), csv::ByteRecord::new());
    let mut number = String::new();
    for row in 0..table.held_rows() {
        record.clear();
        for column in &table.columns {
            for at in 0..column.suffixes.len() {
                Field::of(&column.cells[row], at).push(&mut record, &mut number)?;
            }
        }
        writer.write_byte_record(&record).map_err(into_io)?;
    }
    writer.flush()
}

#[derive(Clone, Copy)]
enum Field<'a> {
    Text(&'a str),
    Whole(u64),
    Float(f64),
}

impl<'a> Field<'a> {
    const EMPTY: Self = Self::Text("");

    /// One of those that a cell spreads over.
    fn of(cell: &'a Cell, at: usize) -> Self {
        use Field::{Float, Text, Whole};
        let optional = |value: Option<f64>| value.map_or(Self::EMPTY, Float);
        let fields: &[Self] = match cell.value() {
            Cell::Missing | Cell::Worded(..) => &[],
            Cell::Text(text) | Cell::Name(text) => &[Text(text)],
            Cell::Count(value) | Cell::Id(value) => &[Whole(*value)],
            Cell::Number(value)
            | Cell::Fixed(value, _)
            | Cell::Percent(value)
            | Cell::Bytes(value) => &[Float(*value)],
            Cell::Rate(rate) => &[
                Float(rate.rate),
                Whole(rate.hits),
                Whole(rate.trials),
                Float(rate.low),
                Float(rate.high),
            ],
            Cell::Mean(mean, _) => {
                &[Float(mean.mean), Whole(mean.samples), optional(mean.low), optional(mean.high)]
            }
        };
        fields.get(at).copied().unwrap_or(Self::EMPTY)
    }

    /// `number` is room to spell one in.
    fn push(self, record: &mut csv::ByteRecord, number: &mut String) -> io::Result<()> {
        number.clear();
        let spelled = match self {
            Self::Text(text) => {
                record.push_field(defused(text).as_bytes());
                return Ok(());
            }
            Self::Whole(value) => write!(number, "{value}"),
            Self::Float(value) if value != 0.0 && value.abs() < 1e-6 => write!(number, "{value:e}"),
            Self::Float(value) => write!(number, "{value}"),
        };
        spelled.map(|()| record.push_field(number.as_bytes())).map_err(io::Error::other)
    }
}

/// A spreadsheet would run such text as a formula.
fn defused(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if matches!(text.trim_start().as_bytes(), [b'=' | b'+' | b'-' | b'@', ..]) {
        format!("'{text}").into()
    } else {
        text
    }
}

/// Keeps the kind of an I/O error, so that a closed pipe is still seen as one.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}
