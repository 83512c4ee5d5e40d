//! The sentences and table of `measure bloom --sweep`.

use filterlab_lab::measure::Point;
use filterlab_lab::measure::sweep::{Axis, BloomSweep};

use super::origin;
use crate::calculator::{hashes, reading_only};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, counted, percent};

/// The longest bar, less one. It is what a page of 100 columns has room for.
const BAR_WIDTH: f64 = 17.0;

const BALANCE: &str = "Each hash is one more test for an absent item to pass, but it also sets more \
    bits. The two balance when half of the bits are set.";
const NO_FAILURE: &str = "Nothing fails as a filter fills. It only stops answering \"no\".";

impl Present for BloomSweep {
    fn document(&self) -> Document {
        let most_items = self.points.iter().map(|point| point.items).max().unwrap_or(0);
        let mut document = Document::default();
        let (answer, reason) = match self.axis {
            Axis::Hashes => (best_hashes(self), BALANCE),
            Axis::Items => (filling(self), NO_FAILURE),
        };
        document.paragraph(answer).paragraph(origin(&self.item_source, most_items));
        let repeats = (self.filters > 1).then(|| {
            let times = words::count(self.filters);
            format!(
                "Each row is the mean of {times} builds of the filter, with other hashes in each."
            )
        });
        let key = words::brackets(self.points.iter().map(|point| point.fp_measured));
        document.table(points(self)).list([reason.into()].into_iter().chain(repeats).chain([key]));
        if self.points.iter().any(|point| point.fp_measured.hits == 0) {
            document.hint("Raise `--probes` to test more absent items.");
        }
        document
    }
}

fn points(sweep: &BloomSweep) -> Table {
    let (heading, scale): (_, fn(f64) -> f64) = match sweep.axis {
        Axis::Hashes => ("Rate, log scale", f64::ln),
        Axis::Items => ("Rate, to scale", |rate| rate),
    };
    let heights =
        sweep.points.iter().map(|point| point.fp_measured.rate).filter(|&rate| rate > 0.0);
    let low = scale(heights.clone().fold(1.0, f64::min));
    let high = scale(heights.fold(0.0, f64::max));
    let bar = |point: &Point| {
        let length = (scale(point.fp_measured.rate) - low) / (high - low) * BAR_WIDTH;
        if point.fp_measured.hits == 0 { String::new() } else { "#".repeat(1 + length as usize) }
    };
    let table = Table::of("points", "", &sweep.points)
        .column("items", "Items", |point| point.items)
        .column("bits", "", |point| point.bits)
        .column("hashes", "Hashes", |point| u64::from(point.hashes))
        .column("bits_per_item", "Bits per item", |point| Cell::Number(point.bits_per_item))
        .column("fill", "Bits set", |point| Cell::Percent(point.fill))
        .column("predicted_fp", "Rate by formula", |point| Cell::Percent(point.predicted_fp))
        .rate("fp_measured", "Rate measured", |point| Some(point.fp_measured))
        .column("bar", heading, bar);
    reading_only(table, "bar")
}

fn best_hashes(sweep: &BloomSweep) -> String {
    let filter = format!(
        "a Bloom filter of {} that holds {}",
        counted(sweep.bits, "bit"),
        counted(sweep.items, "item")
    );
    let measured = sweep.lowest(|point| point.fp_measured.rate).map(|point| match point.fp_measured.hits {
        0 => format!("With some numbers of hashes, {filter} erred too rarely to count."),
        _ => format!(
            "With {}, {filter} erred least: it wrongly answered \"maybe\" for {} of absent items.",
            hashes(point.hashes),
            words::rate(&point.fp_measured),
        ),
    });
    let predicted = sweep.lowest(|point| point.predicted_fp).map(|point| {
        let (best, rate) = (hashes(point.hashes), percent(point.predicted_fp));
        format!("The formula puts the best at {best}, with a rate of {rate}.")
    });
    Vec::from_iter(measured.into_iter().chain(predicted)).join(" ")
}

fn filling(sweep: &BloomSweep) -> String {
    let start = sweep.start().map(|point| {
        format!(
            "A Bloom filter of {} with {}, holding the intended {}, wrongly answered \"maybe\" for \
             {} of absent items.",
            counted(sweep.bits, "bit"),
            hashes(sweep.hashes),
            counted(point.items, "item"),
            words::rate(&point.fp_measured),
        )
    });
    let end = sweep.points.last().map(|point| {
        let (items, rate) = (counted(point.items, "item"), words::rate(&point.fp_measured));
        format!("Holding {items}, it did so for {rate}.")
    });
    Vec::from_iter(start.into_iter().chain(end)).join(" ")
}
