//! The sentences and tables of `measure lsm`.

use super::{against_formula, origin};
use crate::calculator::{hashes, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, percent};
use filterlab_lab::measure::lsm::Lsm;

impl Present for Lsm {
    fn document(&self) -> Document {
        let [all, ..] = &self.lookups;
        let mut document = Document::default();
        document.paragraph(format!(
            "In a store of {}, a Bloom filter on each table saved {} of the table reads: {} took \
             {} in place of {}. They gave {}, since a false \"maybe\" only wastes a read.",
            counted(self.tables, "table"),
            percent(all.reads_avoided as f64 / all.reads_without_filters as f64),
            counted(all.lookups, "lookup"),
            counted(all.reads, "read"),
            count(all.reads_without_filters),
            counted(all.wrong_answers, "wrong answer"),
        ));
        document.paragraph(origin(&self.item_source, self.keys));
        let table = Table::of("lookups", "", &self.lookups)
            .column("kind", "Keys", |row| Cell::name(row.kind))
            .column("lookups", "Lookups", |row| row.lookups)
            .column("reads_without_filters", "Reads without filters", |r| r.reads_without_filters)
            .column("reads", "Reads with filters", |row| row.reads)
            .column("reads_avoided", "Reads saved", |row| row.reads_avoided)
            .column("reads_wasted", "Reads wasted", |row| row.reads_wasted)
            .column("wrong_answers", "Wrong answers", |row| row.wrong_answers);
        document.table(table).list(notes(self));
        document
    }
}

fn notes(lsm: &Lsm) -> impl Iterator<Item = String> {
    let method = "A lookup tries the newest table first, and reads a table only if its filter \
        answers \"maybe\". The read is wasted if the table lacks the key.";
    let store = format!(
        "The store has {}. Each table has {}, with rewrites of older keys, and a filter of {} with \
         {}, which is {} bits a key.",
        counted(lsm.keys, "distinct key"),
        count(lsm.items),
        memory(lsm.bytes as f64),
        hashes(lsm.hashes),
        words::number(lsm.bits_per_item),
    );
    let rate = lsm.fp_measured.map(|measured| {
        format!(
            "A table without the key was read {} of the time. {} {}",
            words::rate_with_interval(&measured),
            against_formula(&measured, lsm.predicted_fp),
            words::brackets([measured]),
        )
    });
    [method.into(), store].into_iter().chain(rate)
}
