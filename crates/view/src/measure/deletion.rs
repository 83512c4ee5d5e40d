//! The sentences and tables of `measure deletion`.

use super::origin;
use crate::calculator::{fine_percent, hashes, memory_cell};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted};
use filterlab_lab::measure::deletion::{Deletion, FirstRemoval, StuckCounter};

impl Present for Deletion {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Each filter is sized for {}; the Bloom filters have {} and {}.",
            origin(&self.item_source, self.items, self.items),
            fine_percent(self.target_fp),
            counted(self.bits, "cell"),
            hashes(self.hashes),
        ));
        document.table(structures(self)).table(counter(&self.saturation));
        document.list([
            first_removal(&self.first_removal),
            all_removals(self),
            saturation(&self.saturation),
        ]);
        document
    }
}

fn structures(deletion: &Deletion) -> Table {
    let title = format!("After removing {}", counted(deletion.removals, "item"));
    Table::of("structures", title, &deletion.structures)
        .column("structure", "Filter", |outcome| Cell::name(outcome.structure))
        .column("bytes", "Memory", |outcome| memory_cell(outcome.bytes))
        .column("bits_per_item", "Bits per item", |outcome| Cell::Number(outcome.bits_per_item))
        .column("false_negatives", "Kept items lost", |outcome| outcome.fn_measured.hits)
        .column("predicted_fn", "Predicted", |outcome| Cell::Percent(outcome.predicted_fn))
        .rate("fn_measured", "Measured", |outcome| Some(outcome.fn_measured))
        .brief()
        .rate("still_present", "Removed yet present", |outcome| Some(outcome.still_present))
        .brief()
        .into()
}

fn counter(saturation: &StuckCounter) -> Table {
    let StuckCounter { item, counter, steps, .. } = saturation;
    let title =
        format!("Counter {counter} of the counting filter, as {item} is put back and removed");
    Table::of("counter", title, steps)
        .column("inserts", "Inserts", |step| step.inserts)
        .column("removals", "Removals", |step| step.removals)
        .column("value", "Counter", |step| u64::from(step.value))
        .column("present", "Present", |step| step.present)
        .into()
}

fn first_removal(first: &FirstRemoval) -> String {
    let examples = match first.examples.len() as u64 {
        0 => String::new(),
        named if named == first.false_negatives => format!(": {}", first.examples.join(", ")),
        _ => format!(", such as {}", first.examples.join(", ")),
    };
    format!(
        "Clearing the {} of {} alone made the plain filter deny {}{examples}.",
        counted(first.bits_cleared, "bit"),
        first.item,
        counted(first.false_negatives, "other member"),
    )
}

fn all_removals(deletion: &Deletion) -> String {
    let [plain, counting, cuckoo] = deletion.structures.each_ref().map(|o| o.fn_measured);
    format!(
        "After all the removals, the plain filter denies {} of the {} kept. The counting filter \
         denies {}, and the cuckoo filter {}.",
        count(plain.hits),
        counted(plain.trials, "item"),
        count(counting.hits),
        count(cuckoo.hits),
    )
}

fn saturation(saturation: &StuckCounter) -> String {
    format!(
        "A saturated counter has lost count, so it stays where it is. That keeps {} present for \
         good, and caused {}.",
        saturation.item,
        counted(saturation.false_negatives, "false negative"),
    )
}
