//! Results of `size`.

mod binary_fuse;
mod bloom;
mod count_min;
mod cuckoo;
mod hll;

use crate::calculator::{self, Notation};
use crate::document::{Cell, Document, Table, TableBuilder};
use crate::words;
use filterlab_lab::size::{Memory, Step, Value};

/// What every structure's result says, in the order in which it is read.
struct Sizing<'a> {
    answer: String,
    parameters: Table,
    /// What else could change the user's choice.
    notes: Vec<String>,
    memory: &'a Memory,
    /// What the structure is an array of, such as "counter".
    cell: &'a str,
    steps: &'a [Step],
    notation: Notation,
}

impl Sizing<'_> {
    fn document(self) -> Document {
        let Self { answer, parameters, notes, memory, cell, steps, notation } = self;
        let on_memory = [whole_bytes(memory, cell), Some(exact_set(memory))];
        let mut document = Document::default();
        document
            .paragraph(answer)
            .table(parameters)
            .list(notes.into_iter().chain(on_memory.into_iter().flatten()))
            .details("each step of the calculation", |details| {
                details.table(memory_table(memory, cell)).table(steps_table(steps, notation));
            });
        document
    }
}

/// Starts the one-row table of a structure's parameters.
fn parameters<'a, Size>(size: &'a Size, key: &str, name: &str) -> TableBuilder<'a, Size> {
    Table::of("size", "", [size])
        .transposed()
        .column("structure", "Structure", |_| Cell::from(key).worded(name))
}

/// The size that an answer gives, which is with the cells packed.
fn packed(memory: &Memory) -> String {
    calculator::memory(memory.packed_bytes as f64)
}

/// The sentence that gives a filter's rate, and says what that is.
fn false_positives(rate: f64, notation: Notation) -> String {
    let odds = match (notation, rate) {
        (Notation::Probability, 1e-14..0.1) => format!(", or about {}", words::one_in(rate)),
        _ => String::new(),
    };
    format!(
        "By the formula, its false-positive rate is {}{odds}: that is how often it answers \
         \"maybe\" for an item that it does not hold.",
        notation.rate(rate)
    )
}

/// For a filter whose fingerprints were not sized for the target.
fn missed_target(predicted: f64, target: Option<f64>, notation: Notation) -> String {
    let missed = target.filter(|&target| predicted > target);
    missed.map_or_else(String::new, |target| {
        format!(" That misses the target of {}.", notation.rate(target))
    })
}

fn whole_bytes(memory: &Memory, cell: &str) -> Option<String> {
    (memory.whole_bytes != memory.packed_bytes).then(|| {
        format!(
            "The size is with the {cell}s packed end to end. If each {cell} has whole bytes of its \
             own, they take {}.",
            calculator::memory(memory.whole_bytes as f64)
        )
    })
}

fn exact_set(memory: &Memory) -> String {
    let Some((bytes, times)) = memory.exact_set_bytes.zip(memory.packed_times_smaller) else {
        return "Give the number of items (n) to compare the size with storing the items themselves."
            .into();
    };
    let against = match times {
        ..=1.0 => "which is no more".into(),
        _ => format!("{} times as much", words::number(times)),
    };
    format!(
        "Storing the items themselves, at {} each, would take {}, {against}.",
        words::counted(memory.key_bytes.into(), "byte"),
        calculator::memory(bytes),
    )
}

/// One way to store the items.
struct MemoryRow {
    layout: Cell,
    bytes: f64,
    bits_per_item: Option<f64>,
    times_smaller: Option<f64>,
}

fn memory_table(memory: &Memory, cell: &str) -> Table {
    let has_two_layouts = memory.whole_bytes != memory.packed_bytes;
    let packed = MemoryRow {
        layout: Cell::from("packed").worded(format!("{cell}s, packed")),
        bytes: memory.packed_bytes as f64,
        bits_per_item: memory.packed_bits_per_item,
        times_smaller: memory.packed_times_smaller,
    };
    let whole = has_two_layouts.then(|| MemoryRow {
        layout: Cell::from("whole").worded(format!("whole bytes for each {cell}")),
        bytes: memory.whole_bytes as f64,
        bits_per_item: memory.whole_bits_per_item,
        times_smaller: memory.whole_times_smaller,
    });
    let exact = memory.exact_set_bytes.map(|bytes| MemoryRow {
        layout: Cell::from("exact_set").worded("the items themselves"),
        bytes,
        bits_per_item: memory.exact_set_bits_per_item,
        times_smaller: None,
    });
    let rows = Vec::from_iter([packed].into_iter().chain(whole).chain(exact));
    let times = |times: f64| Cell::Number(times).worded(format!("{}x", words::number(times)));
    let table = Table::of("memory", "Memory, without any overhead of an allocator.", &rows)
        .column("layout", "What is stored", |row| row.layout.clone())
        .column("size", "Size", |row| Cell::Bytes(row.bytes).worded(calculator::memory(row.bytes)))
        .column("bytes", "Bytes", |&MemoryRow { bytes, .. }| {
            // Past 2^53 a float no longer holds every digit.
            if bytes < 2f64.powi(53) { Cell::Count(bytes as u64) } else { Cell::Number(bytes) }
        })
        .column("bits_per_item", "Bits per item", |row| row.bits_per_item.map(Cell::Number))
        .column("times_smaller", "Smaller than the items", |row| row.times_smaller.map(times));
    calculator::reading_only(table, "size")
}

fn steps_table(steps: &[Step], notation: Notation) -> Table {
    Table::of("working", "The calculation, which you can repeat on a calculator.", steps)
        .column("quantity", "To find", |step| step.quantity)
        .column("formula", "Formula", |step| step.formula)
        .column("filled_in", "With the numbers", |step| step.filled_in.clone())
        .column("value", "Result", |step| match step.value {
            Value::Whole(value) => Cell::Count(value),
            Value::Share(share) => notation.cell(share),
        })
        .into()
}
