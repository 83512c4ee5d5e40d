//! The sentences and tables of `measure deletion`.

use super::origin;
use crate::calculator::{exact_rate, hashes, memory_cell};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted, percent};
use filterlab_lab::measure::deletion::{Deletion, FirstRemoval, Structure, StuckCounter};

const REMEDIES: &str = "A counting filter keeps a counter in place of each bit, and a cuckoo filter \
    keeps a short hash of each item. Both can take one item out, and both need more memory.";

impl Present for Deletion {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(format!(
            "{} Each filter was sized for a false-positive rate of {}.",
            origin(&self.item_source, self.items),
            exact_rate(self.target_fp),
        ));
        document
            .table(structures(self))
            .list([first_removal(&self.first_removal), REMEDIES.into()]);
        document.details("what happens when a counter overflows", |details| {
            details.paragraph(format!(
                "The counting filter has {} of four bits, and {}. The plain filter has as many bits.",
                counted(self.bits, "counter"),
                hashes(self.hashes),
            ));
            details.table(counter(&self.saturation)).paragraph(saturation(&self.saturation));
        });
        document
    }
}

fn answer(deletion: &Deletion) -> String {
    let [plain, counting, cuckoo] = deletion.structures.each_ref().map(|o| o.fn_measured);
    format!(
        "After {} of its {} {} removed, a plain Bloom filter had also lost {} of the other {}: it \
         wrongly answers \"no\" for them. A counting filter lost {}, and a cuckoo filter lost {}.",
        count(deletion.removals),
        counted(deletion.items, "item"),
        if deletion.removals == 1 { "was" } else { "were" },
        count(plain.hits),
        count(plain.trials),
        count(counting.hits),
        count(cuckoo.hits),
    )
}

fn structures(deletion: &Deletion) -> Table {
    // Every item is looked up, so a share with no hits is zero, and not an upper bound.
    let share = |rate: filterlab_experiment::Rate| Some(percent(rate.rate));
    Table::of("structures", "", &deletion.structures)
        .column("structure", "Filter", |outcome| {
            Cell::name(outcome.structure).worded(match outcome.structure {
                Structure::Bloom => "plain",
                Structure::Counting => "counting",
                Structure::Cuckoo => "cuckoo",
            })
        })
        .column("bytes", "Memory", |outcome| memory_cell(outcome.bytes))
        .column("bits_per_item", "Bits per item", |outcome| Cell::Number(outcome.bits_per_item))
        .column("false_negatives", "Other items lost", |outcome| outcome.fn_measured.hits)
        .column("predicted_fn", "Share lost, by formula", |o| Cell::Percent(o.predicted_fn))
        .rate("fn_measured", "Share lost, measured", |outcome| Some(outcome.fn_measured))
        .worded(|outcome| share(outcome.fn_measured))
        .rate("still_present", "Removed, but still \"maybe\"", |o| Some(o.still_present))
        .worded(|outcome| share(outcome.still_present))
        .into()
}

fn counter(saturation: &StuckCounter) -> Table {
    let StuckCounter { item, counter, steps, .. } = saturation;
    let title = format!(
        "Its counter number {counter}, as {item} is inserted many times and then removed as often."
    );
    Table::of("counter", title, steps)
        .column("inserts", "Inserts", |step| step.inserts)
        .column("removals", "Removals", |step| step.removals)
        .column("value", "Counter's value", |step| u64::from(step.value))
        .column("present", "Answer for the item", |step| {
            Cell::from(step.present).worded(if step.present { "maybe" } else { "no" })
        })
        .into()
}

fn first_removal(first: &FirstRemoval) -> String {
    let examples = match first.examples.len() as u64 {
        0 => String::new(),
        named if named == first.false_negatives => format!(": {}", first.examples.join(", ")),
        _ => format!(", such as {}", first.examples.join(", ")),
    };
    format!(
        "Items share bits, and removing one from a plain filter clears all of its bits. Clearing \
         the {} of {} alone lost {}{examples}.",
        counted(first.bits_cleared, "bit"),
        first.item,
        counted(first.false_negatives, "other item"),
    )
}

fn saturation(saturation: &StuckCounter) -> String {
    format!(
        "A counter that reaches 15 has lost count, so it is never lowered again. The filter now \
         answers \"maybe\" for {} for good, and has lost {} of the other items.",
        saturation.item,
        count(saturation.false_negatives),
    )
}
