//! The sentences and tables of `size cuckoo`.

use super::{exact_set_advice, missed_target, parameters};
use crate::calculator::{fine_cell, fine_percent, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{counted, number, percent};
use filterlab_lab::size::cuckoo::{CuckooSize, Smaller};

impl Present for CuckooSize {
    fn document(&self) -> Document {
        let table = parameters(self, "cuckoo", "Cuckoo filter")
            .column("fingerprint_bits", "Fingerprint bits (f)", |s| u64::from(s.fingerprint_bits))
            .column("buckets", "Buckets (B) of 4 slots (b)", |size| size.buckets)
            .column("capacity", "Capacity", |size| size.capacity)
            .column("items", "Items (n)", |size| size.items)
            .column("load", "Slots in use", |size| Cell::Percent(size.load))
            .column("target_fp", "Target rate (p)", |size| size.target_fp.map(fine_cell))
            .column("predicted_fp", "Predicted rate", |size| fine_cell(size.predicted_fp))
            .column("predicted_fp_at_capacity", "Predicted rate at capacity", |size| {
                fine_cell(size.predicted_fp_at_capacity)
            });
        let mut document = super::document(table, &self.memory, "fingerprint", &self.working);
        let staircase = self.layouts.first().map(|_| STAIRCASE.into());
        document.table(layouts(self));
        let sentences =
            [missed_target(self.predicted_fp, self.target_fp), Some(verdict(self)), staircase];
        document.list(sentences.into_iter().flatten().chain(exact_set_advice(&self.memory)));
        document
    }
}

const STAIRCASE: &str = "A fingerprint is a whole number of bits, so between the two crossings the \
                         lead changes hands several times.";

fn name(smaller: Smaller) -> &'static str {
    match smaller {
        Smaller::Bloom => "Bloom",
        Smaller::Cuckoo => "cuckoo",
    }
}

fn layouts(size: &CuckooSize) -> Table {
    let title = format!(
        "At 95% load, against a Bloom filter's {} bits per item at {}",
        number(size.bloom_bits_per_item),
        fine_percent(size.compared_at),
    );
    Table::of("layouts", title, &size.layouts)
        .column("layout", "Buckets", |layout| Cell::name(layout.layout))
        .column("bits_per_item", "Bits per item", |layout| Cell::Fixed(layout.bits_per_item, 2))
        .column("smaller", "Smaller here", |layout| {
            let name = name(layout.smaller);
            Cell::from(name.to_lowercase()).worded(name)
        })
        .column("first_wins_below", "Cuckoo first wins below", |layout| {
            Cell::Percent(layout.first_wins_below)
        })
        .column("always_wins_below", "and always below", |layout| {
            Cell::Percent(layout.always_wins_below)
        })
        .into()
}

fn verdict(size: &CuckooSize) -> String {
    format!(
        "For {} at {}, the {} filter is the smaller: cuckoo takes {} packed, and Bloom {}. The \
         buckets are a power of two, so {} of their slots are in use.",
        counted(size.items, "item"),
        fine_percent(size.compared_at),
        name(size.smaller),
        memory(size.memory.packed_bytes as f64),
        memory(size.bloom_bytes as f64),
        percent(size.load),
    )
}
