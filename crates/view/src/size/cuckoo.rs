//! The sentences and tables of `size cuckoo`.

use super::{Sizing, false_positives, missed_target, packed, parameters};
use crate::calculator::{Notation, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{counted, number};
use filterlab_lab::size::cuckoo::{CuckooSize, Smaller};

const FINGERPRINTS: &str = "Each slot holds a fingerprint, which is a short hash of one item, and a \
    bucket is a group of four slots. The number of buckets must be a power of two, which can leave many slots empty.";
const LAYOUTS: &str = "A semi-sorted bucket keeps its fingerprints in order, which saves one bit of \
    each. A fingerprint is a whole number of bits, so between the two rates on the right, the two \
    filters take turns at being the smaller.";

impl Present for CuckooSize {
    fn document(&self) -> Document {
        let notation = Notation::of(self.target_fp.into_iter().chain([self.predicted_fp]));
        let rate = |rate| notation.cell(rate);
        let table = parameters(self, "cuckoo", "Cuckoo filter")
            .column("fingerprint_bits", "Fingerprint bits (f)", |s| u64::from(s.fingerprint_bits))
            .column("buckets", "Buckets (B) of 4 slots (b)", |size| size.buckets)
            .column("capacity", "Capacity, in items", |size| size.capacity)
            .column("items", "Items (n)", |size| size.items)
            .column("load", "Share of slots in use", |size| notation.share(size.load))
            .column("target_fp", "Target rate (p)", |size| size.target_fp.map(rate))
            .column("predicted_fp", "Predicted rate", |size| rate(size.predicted_fp))
            .column("predicted_fp_at_capacity", "Predicted rate at capacity", |size| {
                rate(size.predicted_fp_at_capacity)
            });
        let answer = format!(
            "A cuckoo filter of {} with {}-bit fingerprints ({}) holds {}. {}{}",
            counted(self.buckets, "bucket"),
            self.fingerprint_bits,
            packed(&self.memory),
            counted(self.items, "item"),
            false_positives(self.predicted_fp, notation),
            missed_target(self.predicted_fp, self.target_fp, notation),
        );
        let mut document = Sizing {
            answer,
            parameters: table.into(),
            notes: vec![against_bloom(self, notation), FINGERPRINTS.into()],
            memory: &self.memory,
            cell: "fingerprint",
            steps: &self.working,
            notation,
        }
        .document();
        document.details("the rates at which a cuckoo filter beats a Bloom filter", |details| {
            details.table(layouts(self, notation));
            if !self.layouts.is_empty() {
                details.paragraph(LAYOUTS);
            }
        });
        document
    }
}

fn against_bloom(size: &CuckooSize, notation: Notation) -> String {
    format!(
        "A Bloom filter sized for a rate of {} would be {}, at {}.",
        notation.rate(size.compared_at),
        match size.smaller {
            Smaller::Bloom if size.bloom_bytes == size.memory.packed_bytes => "the same size",
            Smaller::Bloom => "smaller",
            Smaller::Cuckoo => "larger",
        },
        memory(size.bloom_bytes as f64),
    )
}

fn layouts(size: &CuckooSize, notation: Notation) -> Table {
    let title = format!(
        "A cuckoo filter that is filled to its capacity, against a Bloom filter, which needs {} \
         bits per item for a rate of {}.",
        number(size.bloom_bits_per_item),
        notation.rate(size.compared_at),
    );
    Table::of("layouts", title, &size.layouts)
        .column("layout", "Buckets", |layout| Cell::name(layout.layout))
        .column("bits_per_item", "Bits per item", |layout| Cell::Fixed(layout.bits_per_item, 2))
        .column("smaller", "Smaller filter", |layout| match layout.smaller {
            Smaller::Bloom => Cell::name(layout.smaller).worded("Bloom"),
            Smaller::Cuckoo => Cell::name(layout.smaller),
        })
        .column("first_wins_below", "Cuckoo can win below", |layout| {
            notation.share(layout.first_wins_below)
        })
        .column("always_wins_below", "Cuckoo always wins below", |layout| {
            notation.share(layout.always_wins_below)
        })
        .into()
}
