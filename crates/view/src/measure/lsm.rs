//! The sentences and tables of `measure lsm`.

use super::{agreement, origin};
use crate::calculator::{hashes, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, percent};
use filterlab_lab::measure::lsm::Lsm;

impl Present for Lsm {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Built: {} of {}, rewrites of older keys included. Each has a filter of {} with {}, \
             at {} bits a key.",
            origin(&self.item_source, self.keys, self.keys),
            counted(self.tables, "table"),
            counted(self.items, "key"),
            memory(self.bytes as f64),
            hashes(self.hashes),
            words::number(self.bits_per_item),
        ));
        let table = Table::of("lookups", "", &self.lookups)
            .column("kind", "Keys", |row| Cell::name(row.kind))
            .column("lookups", "Lookups", |row| row.lookups)
            .column("reads_without_filters", "Reads unfiltered", |row| row.reads_without_filters)
            .column("reads", "Reads filtered", |row| row.reads)
            .column("reads_avoided", "Avoided", |row| row.reads_avoided)
            .column("reads_wasted", "Wasted", |row| row.reads_wasted)
            .column("wrong_answers", "Wrong answers", |row| row.wrong_answers);
        document.table(table).list(findings(self));
        document
    }
}

fn findings(lsm: &Lsm) -> impl Iterator<Item = String> {
    let [all, ..] = &lsm.lookups;
    let reads = format!(
        "Searching from the newest table back, the filters avoided {} of {}. Against an exact map \
         of the same writes there were {}: a false positive only wastes a read.",
        count(all.reads_avoided),
        counted(all.reads_without_filters, "table read"),
        counted(all.wrong_answers, "wrong answer"),
    );
    let rate = lsm.fp_measured.map(|measured| {
        format!(
            "A table without the key was read {} of the time, {} the formula's {}.",
            words::rate_with_interval(&measured),
            agreement(&measured, lsm.predicted_fp),
            percent(lsm.predicted_fp),
        )
    });
    [reads].into_iter().chain(rate)
}
