//! The sentences and tables of `measure cuckoo`.

use super::{agreement, origin};
use crate::calculator::{fine_percent, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, percent};
use filterlab_lab::measure::cuckoo::Cuckoo;

impl Present for Cuckoo {
    fn document(&self) -> Document {
        let [.., full] = &self.stages;
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Built{}: {} of four {}-bit fingerprints ({}).",
            origin(&self.item_source, full.items, full.items),
            self.target_fp.map(|rate| format!(" for {}", fine_percent(rate))).unwrap_or_default(),
            counted(self.buckets, "bucket"),
            self.fingerprint_bits,
            memory(self.bytes as f64),
        ));
        let table = Table::of("stages", "", &self.stages)
            .column("stage", "Stage", |stage| Cell::name(stage.stage))
            .column("items", "Items", |stage| stage.items)
            .column("load", "Load", |stage| Cell::Percent(stage.load))
            .column("stashed", "", |stage| stage.stashed)
            .column("bits_per_item", "Bits per item", |stage| Cell::Number(stage.bits_per_item))
            .column("predicted_fp", "Formula", |stage| Cell::Percent(stage.predicted_fp))
            .rate("fp_measured", "Measured (95% interval)", |stage| Some(stage.fp_measured))
            .column("false_negatives", "Items lost", |stage| stage.false_negatives);
        document.table(table).list(findings(self));
        document
    }
}

fn findings(cuckoo: &Cuckoo) -> impl Iterator<Item = String> {
    let [requested, _, full] = &cuckoo.stages;
    let rate = format!(
        "With {} it passes {} of absent ones, {} the formula's {}.",
        counted(requested.items, "item"),
        words::rate(&requested.fp_measured),
        agreement(&requested.fp_measured, requested.predicted_fp),
        percent(requested.predicted_fp),
    );
    let load = format!(
        "Its stated capacity is {}. It took {} before it refused one, with {} of the slots in \
         use, and the refusal lost {}.",
        count(cuckoo.capacity),
        count(full.items),
        percent(full.load),
        counted(full.false_negatives, "item"),
    );
    let stash = (full.stashed > 0).then(|| {
        format!(
            "Below that capacity {} found no slot and went to a side table, whose memory is not \
             counted above. Small filters and short fingerprints need one.",
            counted(full.stashed, "item")
        )
    });
    [rate, load].into_iter().chain(stash)
}
