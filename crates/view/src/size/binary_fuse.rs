//! The sentences and tables of `size binary-fuse`.

use filterlab_lab::size::binary_fuse::BinaryFuseSize;

use super::{Sizing, false_positives, missed_target, packed, parameters};
use crate::calculator::{Notation, memory};
use crate::document::{Document, Present};
use crate::words::counted;

const STATIC: &str = "It is built once from all of its items, and none can be added or removed.";
const WIDTHS: &str = "A fingerprint is a short hash of an item. Libraries mostly offer fingerprints \
    of 8, 16 and 32 bits, so you may have to choose one of those.";

impl Present for BinaryFuseSize {
    fn document(&self) -> Document {
        let notation = Notation::of(self.target_fp.into_iter().chain([self.predicted_fp]));
        let table = parameters(self, "binary_fuse", "Binary fuse filter")
            .column("fingerprint_bits", "Fingerprint bits (f)", |s| u64::from(s.fingerprint_bits))
            .column("slots", "Slots", |size| size.slots)
            .column("segment_length", "Slots per segment (L)", |size| size.segment_length)
            .column("items", "Items (n)", |size| size.items)
            .column("target_fp", "Target rate (p)", |size| size.target_fp.map(|p| notation.cell(p)))
            .column("predicted_fp", "Predicted rate", |size| notation.cell(size.predicted_fp));
        let answer = format!(
            "A binary fuse filter of {} of {} ({}) holds {}. {}{}",
            counted(self.slots, "slot"),
            counted(self.fingerprint_bits.into(), "bit"),
            packed(&self.memory),
            counted(self.items, "item"),
            false_positives(self.predicted_fp, notation),
            missed_target(self.predicted_fp, self.target_fp, notation),
        );
        let against_bloom = format!(
            "A Bloom filter with the same rate would take {}.",
            memory(self.bloom_bytes as f64)
        );
        Sizing {
            answer,
            parameters: table.into(),
            notes: vec![against_bloom, STATIC.into(), WIDTHS.into()],
            memory: &self.memory,
            cell: "fingerprint",
            steps: &self.working,
            notation,
        }
        .document()
    }
}
