//! The sentences of a binary fuse filter that was built and counted.

use filterlab_lab::measure::binary_fuse::BinaryFuse;

use super::{against_formula, wrongly_answered};
use crate::calculator::memory;
use crate::document::{Document, Present};
use crate::words::{brackets, count, counted, rate_with_interval};

impl Present for BinaryFuse {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "A binary fuse filter of {} of {} ({}), holding {}, {}. {}",
            counted(self.slots, "slot"),
            counted(self.fingerprint_bits.into(), "bit"),
            memory(self.bytes as f64),
            counted(self.items, "generated item"),
            wrongly_answered(&self.fp_measured),
            against_formula(&self.fp_measured, self.predicted_fp),
        ));
        document.list([
            format!(
                "It answered \"maybe\" for {} of {}, which is {}. {}",
                count(self.fp_measured.hits),
                counted(self.fp_measured.trials, "absent item"),
                rate_with_interval(&self.fp_measured),
                brackets([self.fp_measured]),
            ),
            format!("It failed to find {} of its own items.", count(self.false_negatives)),
        ]);
        document
    }
}
