//! One column of a row group, a cell for each row.

use alloy_primitives::I256;
use filterlab_chain::ethereum::hex;
use parquet::basic::{ConvertedType, Type};
use parquet::column::page::PageReader;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::guard::{GuardedPages, general};
use crate::ethereum::value::{Radix, Value};
use crate::limits;

/// Prefix coding can repeat a long value in each row, so sizes are added up this often.
const STEP_ROWS: usize = 64;

/// One row's value in a column.
pub(super) enum Cell {
    Number(u64),
    Text(ByteArray),
    Bytes(ByteArray),
}

impl Cell {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Number(_) => 8,
            Self::Text(bytes) | Self::Bytes(bytes) => bytes.len(),
        }
    }

    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text.as_utf8().unwrap_or("?"), Radix::Decimal),
            Self::Bytes(bytes) => Value::Bytes(bytes.data()),
        }
    }
}

/// A reader of one column, which gives a [`Cell`] for each row.
pub(super) struct Column {
    leaf: ColumnDescPtr,
    reader: ColumnReader,
    /// Whether each cell is given as text that keeps its sign and its scale.
    is_argument: bool,
}

impl Column {
    pub(super) fn new(leaf: ColumnDescPtr, pages: Box<dyn PageReader>) -> Self {
        let pages = GuardedPages::new(pages, &leaf);
        Self { reader: get_column_reader(leaf.clone(), Box::new(pages)), leaf, is_argument: false }
    }

    pub(super) fn of_argument(self) -> Self {
        Self { is_argument: true, ..self }
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<Vec<Option<Cell>>> {
        let (mut cells, mut bytes) = (Vec::new(), 0);
        while cells.len() < rows {
            let more = self.up_to(STEP_ROWS.min(rows - cells.len()))?;
            bytes += more.iter().flatten().map(Cell::bytes).sum::<usize>();
            if more.is_empty() {
                return Err(self.fault("ends early"));
            } else if bytes > limits::RECORD_BYTES {
                return Err(general(limits::RECORD_TOO_LARGE.to_string()));
            }
            cells.extend(more);
        }
        Ok(cells)
    }

    /// A row group's count of rows is only a claim.
    pub(super) fn finish(mut self) -> Result<()> {
        match self.up_to(1)?.is_empty() {
            true => Ok(()),
            false => Err(self.fault("has more rows than its row group states")),
        }
    }

    fn fault(&self, what: &str) -> parquet::errors::ParquetError {
        general(format!("column {} {what}", self.leaf.path().string()))
    }

    fn up_to(&mut self, rows: usize) -> Result<Vec<Option<Cell>>> {
        let (leaf, is_argument) = (&*self.leaf, self.is_argument);
        let bytes =
            if leaf.converted_type() == ConvertedType::UTF8 { Cell::Text } else { Cell::Bytes };
        let layout = Layout { leaf, is_argument };
        let float = |number: f64| Cell::Text(format!("{number:e}").as_str().into());
        match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => {
                cells(reader, rows, layout, |flag| Cell::Number(flag.into()))
            }
            // cryo's numbers are unsigned, which Parquet stores in signed types.
            ColumnReader::Int32ColumnReader(reader) => {
                cells(reader, rows, layout, |number| Cell::Number(number.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                cells(reader, rows, layout, |number| Cell::Number(number.cast_unsigned()))
            }
            ColumnReader::ByteArrayColumnReader(reader) => cells(reader, rows, layout, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                cells(reader, rows, layout, |fixed| Cell::Bytes(fixed.into()))
            }
            ColumnReader::DoubleColumnReader(reader) if is_argument => {
                cells(reader, rows, layout, float)
            }
            ColumnReader::FloatColumnReader(reader) if is_argument => {
                cells(reader, rows, layout, |number| float(number.into()))
            }
            _ => Err(self.fault("holds neither integers nor bytes")),
        }
    }
}

/// How a column's values become cells.
#[derive(Clone, Copy)]
struct Layout<'a> {
    leaf: &'a ColumnDescriptor,
    is_argument: bool,
}

/// The value that the column's type gives a cell. A `DECIMAL` is a signed integer and a scale.
fn spelled(cell: &Cell, leaf: &ColumnDescriptor) -> String {
    use ConvertedType::{DECIMAL, UINT_8, UINT_16, UINT_32, UINT_64};
    let is_decimal = leaf.converted_type() == DECIMAL;
    let scale = if is_decimal { leaf.type_scale() } else { 0 };
    let integer = match cell {
        Cell::Text(text) => return String::from_utf8_lossy(text.data()).into(),
        Cell::Bytes(bytes) if is_decimal && (1..=32).contains(&bytes.len()) => {
            let mut word = [if bytes.data()[0] < 0x80 { 0 } else { 0xff }; 32];
            word[32 - bytes.len()..].copy_from_slice(bytes.data());
            I256::from_be_bytes(word).to_string()
        }
        Cell::Bytes(bytes) => return hex(bytes.data()),
        Cell::Number(number) => match (leaf.converted_type(), leaf.physical_type()) {
            (UINT_8 | UINT_16 | UINT_32 | UINT_64, _) => number.to_string(),
            (_, Type::INT32) => (*number as u32).cast_signed().to_string(),
            _ => number.cast_signed().to_string(),
        },
    };
    if scale > 0 { format!("{integer}e-{scale}") } else { integer }
}

fn cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    Layout { leaf, is_argument }: Layout,
    cell: impl Fn(T::T) -> Cell,
) -> Result<Vec<Option<Cell>>> {
    let (mut levels, mut repeats, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (is_nullable, is_list) = (leaf.max_def_level() > 0, leaf.max_rep_level() > 0);
    reader.read_records(
        rows,
        is_nullable.then_some(&mut levels),
        is_list.then_some(&mut repeats),
        &mut values,
    )?;
    let mut values = values.into_iter().map(cell).map(|cell| match is_argument {
        true if is_list => {
            Cell::Text(serde_json::json!(spelled(&cell, leaf)).to_string().as_str().into())
        }
        true => Cell::Text(spelled(&cell, leaf).as_str().into()),
        false => cell,
    });
    if !is_nullable {
        return Ok(values.map(Some).collect());
    }
    let cells = levels
        .into_iter()
        .map(|level| if level == leaf.max_def_level() { values.next() } else { None });
    Ok(if is_list { lists(cells, repeats, is_argument) } else { cells.collect() })
}

/// Each row's elements in one text, as CSV has them, or as a JSON list. A row starts at repetition
/// level 0.
fn lists(
    elements: impl Iterator<Item = Option<Cell>>,
    repeats: Vec<i16>,
    as_json: bool,
) -> Vec<Option<Cell>> {
    let mut rows: Vec<Vec<u8>> = Vec::new();
    for (element, repeat) in elements.zip(repeats) {
        rows.extend((repeat == 0).then(Vec::new));
        let Some((row, element)) = rows.last_mut().zip(element) else { continue };
        match element {
            Cell::Text(text) => row.extend(text.data()),
            Cell::Bytes(bytes) => row.extend(hex(bytes.data()).bytes()),
            Cell::Number(number) => row.extend(number.to_string().bytes()),
        }
        row.push(b',');
    }
    for row in rows.iter_mut().filter(|_| as_json) {
        *row = [b"[", row.strip_suffix(b",").unwrap_or_default(), b"]"].concat();
    }
    rows.into_iter().map(|text| Some(Cell::Text(text.into()))).collect()
}
