//! Results of `size`.

mod binary_fuse;
mod bloom;
mod count_min;
mod cuckoo;
mod hll;

use crate::calculator;
use crate::document::{Cell, Document, Table, TableBuilder};
use crate::words;
use filterlab_lab::size::{Memory, Step, Value};

/// Starts the one-row table of a structure's parameters.
fn parameters<'a, Size>(size: &'a Size, key: &str, name: &str) -> TableBuilder<'a, Size> {
    Table::of("size", "", [size])
        .transposed()
        .column("structure", "Structure", |_| Cell::from(key).worded(name))
}

/// Lays out the tables that every size has. `cell` names what a packed layout packs.
fn document<Size>(
    parameters: TableBuilder<Size>,
    memory: &Memory,
    cell: &str,
    working: &[Step],
) -> Document {
    let mut document = Document::default();
    document.table(parameters).table(memory_table(memory, cell)).table(working_table(working));
    document
}

fn memory_table(memory: &Memory, cell: &str) -> Table {
    let Memory { whole_bytes, packed_bytes, key_bytes, .. } = *memory;
    let packed = (packed_bytes as f64, memory.packed_bits_per_item, memory.packed_times_smaller);
    let whole = (whole_bytes as f64, memory.whole_bits_per_item, memory.whole_times_smaller);
    let mut rows = if whole_bytes == packed_bytes {
        vec![(Cell::from("packed").worded("as sized"), packed)]
    } else {
        vec![
            ("packed".into(), packed),
            (Cell::from("whole").worded(format!("whole bytes for each {cell}")), whole),
        ]
    };
    rows.extend(memory.exact_set_bytes.map(|bytes| {
        (
            Cell::from("exact_set").worded(format!("exact set of {key_bytes}-byte keys")),
            (bytes, memory.exact_set_bits_per_item, None),
        )
    }));
    let times = |times: f64| Cell::Number(times).worded(format!("{}x", words::number(times)));
    let table = Table::of("memory", "", &rows)
        .column("layout", "Memory", |row| row.0.clone())
        .column("size", "Size", |&(_, (bytes, ..))| {
            Cell::Bytes(bytes).worded(calculator::memory(bytes))
        })
        .column("bytes", "Bytes", |&(_, (bytes, ..))| {
            // Past 2^53 a float no longer holds every digit.
            if bytes < 2f64.powi(53) { Cell::Count(bytes as u64) } else { Cell::Number(bytes) }
        })
        .column("bits_per_item", "Bits per item", |(_, (_, bits, _))| bits.map(Cell::Number))
        .column("times_smaller", "Smaller than the exact set", |(_, (.., by))| by.map(times));
    calculator::reading_only(table, "size")
}

fn working_table(steps: &[Step]) -> Table {
    Table::of("working", "", steps)
        .column("quantity", "Working", |step| step.quantity)
        .column("formula", "Formula", |step| step.formula)
        .column("filled_in", "With the numbers", |step| step.filled_in.clone())
        .column("value", "Gives", |step| match step.value {
            Value::Whole(value) => Cell::Count(value),
            Value::Share(share) => calculator::fine_cell(share),
        })
        .into()
}

/// What to say when there is no exact set to compare with, or when it would be the smaller.
fn exact_set_advice(memory: &Memory) -> Option<String> {
    match memory.packed_times_smaller {
        None => Some(
            "Give the number of items (n) to compare the size with an exact set of that many keys."
                .into(),
        ),
        Some(..=1.0) => Some("An exact set of these keys would be no larger.".into()),
        Some(_) => None,
    }
}

/// For a filter whose fingerprints were not sized for the target.
fn missed_target(predicted: f64, target: Option<f64>) -> Option<String> {
    let [predicted, target] =
        [predicted, target.filter(|&target| predicted > target)?].map(calculator::fine_percent);
    Some(format!("Its rate of {predicted} misses the target of {target}."))
}
