//! The sentences and tables of `measure hll`.

use super::origin;
use crate::calculator::{fine_percent, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted, percent};
use filterlab_lab::measure::hll::CountErrors;

impl Present for CountErrors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Each sketch has {} ({}), so the standard error is 1.04 / sqrt({}) = {}.",
            origin(&self.item_source, self.items, self.items),
            counted(self.registers, "register"),
            memory(self.registers as f64),
            self.registers,
            fine_percent(self.standard_error),
        ));
        let table = Table::of("points", "", &self.points)
            .column("items", "Items", |point| point.items)
            .column("sketches", "Sketches", |point| point.sketches)
            .column("bias", "Bias", |point| Cell::Percent(point.bias).worded(error(point.bias)))
            .mean("rms_error", "RMS error (95% interval)", error, |point| Some(point.rms_error))
            .column("max_error", "Worst", |p| Cell::Percent(p.max_error).worded(error(p.max_error)))
            .rate("beyond_standard_error", "Beyond the standard error", |point| {
                Some(point.beyond_standard_error)
            })
            .brief();
        document.table(table).list(findings(self));
        document
    }
}

/// Fixed places, so that a column of errors lines up.
fn error(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn findings(errors: &CountErrors) -> impl Iterator<Item = String> {
    let last = errors.points.last().map(|point| {
        format!(
            "At {} the RMS error is {}, against the formula's {}. The first sketch estimates {}.",
            counted(point.items, "item"),
            percent(point.rms_error.mean),
            fine_percent(errors.standard_error),
            count(errors.estimate.round() as u64),
        )
    });
    let worst = errors.points.iter().map(|point| point.max_error).fold(0.0, f64::max);
    let worst = format!(
        "The standard error is not a maximum: the worst estimate here is {} off. While many \
         registers are still empty, the typical error is below the formula's.",
        percent(worst),
    );
    last.into_iter().chain([worst])
}
