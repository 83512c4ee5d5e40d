//! The sentences and tables of `measure cuckoo`.

use super::{against_formula, origin, wrongly_answered};
use crate::calculator::{exact_rate, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{brackets, count, counted, percent};
use filterlab_lab::measure::cuckoo::{Cuckoo, FilledTo};

impl Present for Cuckoo {
    fn document(&self) -> Document {
        let [requested, _, full] = &self.stages;
        let mut document = Document::default();
        document.paragraph(format!(
            "A cuckoo filter of {}, holding {}, {}. {}",
            memory(self.bytes as f64),
            counted(requested.items, "item"),
            wrongly_answered(&requested.fp_measured),
            against_formula(&requested.fp_measured, requested.predicted_fp),
        ));
        let target = self.target_fp.map(|rate| {
            format!(" The filter was sized for a false-positive rate of {}.", exact_rate(rate))
        });
        document.paragraph(origin(&self.item_source, full.items) + &target.unwrap_or_default());
        document.paragraph(format!(
            "The filter keeps a fingerprint of each item, which is a hash of {} bits. Its table has {} \
             of four slots, and each fingerprint goes into one of two buckets that its item chooses.",
            self.fingerprint_bits,
            counted(self.buckets, "bucket"),
        ));
        let table =
            Table::of("stages", "The false-positive rate as the filter fills.", &self.stages)
                .column("stage", "Filled", |stage| {
                    Cell::name(stage.stage).worded(match stage.stage {
                        FilledTo::Requested => "as asked",
                        FilledTo::Capacity => "to capacity",
                        FilledTo::Full => "until full",
                    })
                })
                .column("items", "Items", |stage| stage.items)
                .column("load", "Slots used", |stage| Cell::Percent(stage.load))
                .column("stashed", "", |stage| stage.stashed)
                .column("bits_per_item", "Bits per item", |stage| Cell::Number(stage.bits_per_item))
                .column("predicted_fp", "Rate by formula", |stage| {
                    Cell::Percent(stage.predicted_fp)
                })
                .rate("fp_measured", "Rate measured", |stage| Some(stage.fp_measured))
                .column("false_negatives", "Items lost", |stage| stage.false_negatives);
        document.table(table).list(findings(self));
        document
    }
}

fn findings(cuckoo: &Cuckoo) -> impl Iterator<Item = String> {
    let [.., full] = &cuckoo.stages;
    let load = format!(
        "Its stated capacity is {}. It took {} before it refused one, with {} of the slots in \
         use. The refusal lost {} of the items that it already held.",
        counted(cuckoo.capacity, "item"),
        count(full.items),
        percent(full.load),
        count(full.false_negatives),
    );
    let stash = (full.stashed > 0).then(|| {
        format!(
            "Below that capacity, {} found no slot and went to a side table, whose memory is not \
             counted above. Small filters and short fingerprints need one.",
            counted(full.stashed, "item")
        )
    });
    let key = brackets(cuckoo.stages.iter().map(|stage| stage.fp_measured));
    [load].into_iter().chain(stash).chain([key])
}
