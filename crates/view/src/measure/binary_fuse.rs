//! The sentences of a binary fuse filter that was built and counted.

use filterlab_lab::measure::binary_fuse::BinaryFuse;

use super::agreement;
use crate::calculator::memory;
use crate::document::{Document, Present};
use crate::words::{count, counted, percent, rate_with_interval};

impl Present for BinaryFuse {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "Generated from the seed: {}. Built: {} of {} ({}).",
            counted(self.items, "item"),
            counted(self.slots, "slot"),
            counted(self.fingerprint_bits.into(), "bit"),
            memory(self.bytes as f64),
        ));
        document.list([
            format!(
                "{} of {} passed: {}, {} the formula's {}.",
                count(self.fp_measured.hits),
                counted(self.fp_measured.trials, "absent item"),
                rate_with_interval(&self.fp_measured),
                agreement(&self.fp_measured, self.predicted_fp),
                percent(self.predicted_fp),
            ),
            format!(
                "Looking up its own items gave {}.",
                counted(self.false_negatives, "false negative")
            ),
        ]);
        document
    }
}
