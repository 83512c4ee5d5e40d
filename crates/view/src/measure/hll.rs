//! The sentences and tables of `measure hll`.

use super::origin;
use crate::calculator::{exact_rate, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted, percent};
use filterlab_lab::measure::hll::CountErrors;

impl Present for CountErrors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(origin(&self.item_source, self.items));
        let title =
            "The errors of many sketches, each with other hashes, as a share of the true count.";
        let table = Table::of("points", title, &self.points)
            .column("items", "True count", |point| point.items)
            .column("sketches", "Sketches", |point| point.sketches)
            .column("bias", "Mean error", |p| Cell::Percent(p.bias).worded(error(p.bias)))
            .mean("rms_error", "Typical error", error, |point| Some(point.rms_error))
            .column("max_error", "Worst error", |p| {
                Cell::Percent(p.max_error).worded(error(p.max_error))
            })
            .rate("beyond_standard_error", "Sketches past the standard error", |point| {
                Some(point.beyond_standard_error)
            })
            .worded(|point| Some(percent(point.beyond_standard_error.rate)));
        document.table(table).list(notes(self));
        document
    }
}

fn answer(errors: &CountErrors) -> String {
    let typical = errors.points.last().map(|point| {
        format!(
            " Over {}, the typical error was {}, where the formula predicts a standard error of {}.",
            counted(point.sketches, "such sketch"),
            percent(point.rms_error.mean),
            exact_rate(errors.standard_error),
        )
    });
    format!(
        "A HyperLogLog sketch of {} ({}) was given {}, and estimated their number as {}.{}",
        counted(errors.registers, "register"),
        memory(errors.registers as f64),
        counted(errors.items, "distinct item"),
        count(errors.estimate.round() as u64),
        typical.unwrap_or_default(),
    )
}

/// Fixed places, so that a column of errors lines up.
fn error(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn notes(errors: &CountErrors) -> [String; 2] {
    let worst = errors.points.iter().map(|point| point.max_error).fold(0.0, f64::max);
    [
        format!(
            "The typical error is the root of the mean squared error. Brackets give the range in \
             which it probably lies (95% confidence). The formula for it is 1.04 / sqrt({}), which \
             is too high while many registers are still empty.",
            errors.registers
        ),
        format!(
            "The standard error is not a maximum: the worst estimate here is {} off.",
            percent(worst)
        ),
    ]
}
