//! The sentences and tables of `size binary-fuse`.

use filterlab_lab::size::binary_fuse::BinaryFuseSize;

use super::{exact_set_advice, missed_target, parameters};
use crate::calculator::{fine_cell, fine_percent, memory};
use crate::document::{Document, Present};
use crate::words::counted;

const STATIC: &str = "It is built once from all of its items, and none can be added or removed. \
    Libraries mostly offer fingerprints of 8, 16 and 32 bits, so you may have to choose one of those.";

impl Present for BinaryFuseSize {
    fn document(&self) -> Document {
        let table = parameters(self, "binary_fuse", "Binary fuse filter")
            .column("fingerprint_bits", "Fingerprint bits (f)", |s| u64::from(s.fingerprint_bits))
            .column("slots", "Slots", |size| size.slots)
            .column("segment_length", "Slots per segment (L)", |size| size.segment_length)
            .column("items", "Items (n)", |size| size.items)
            .column("target_fp", "Target rate (p)", |size| size.target_fp.map(fine_cell))
            .column("predicted_fp", "Predicted rate", |size| fine_cell(size.predicted_fp));
        let against_bloom = format!(
            "For {} at {}, it takes {} packed, and a Bloom filter {}.",
            counted(self.items, "item"),
            fine_percent(self.predicted_fp),
            memory(self.memory.packed_bytes as f64),
            memory(self.bloom_bytes as f64),
        );
        let sentences = missed_target(self.predicted_fp, self.target_fp)
            .into_iter()
            .chain([against_bloom, STATIC.into()]);
        let mut document = super::document(table, &self.memory, "fingerprint", &self.working);
        document.list(sentences.chain(exact_set_advice(&self.memory)));
        document
    }
}
