//! What an axis shows. `plotters` chooses its ticks.

use std::ops::Range;

/// One axis of a chart: its label, its scale, and how its numbers are written.
#[derive(Clone, Copy)]
pub struct Axis {
    pub label: &'static str,
    pub logarithmic: bool,
    tick: fn(f64) -> String,
    from_zero: bool,
}

impl Axis {
    pub fn linear(label: &'static str, tick: fn(f64) -> String) -> Self {
        Self { label, tick, logarithmic: false, from_zero: true }
    }

    pub fn log(label: &'static str, tick: fn(f64) -> String) -> Self {
        Self { logarithmic: true, from_zero: false, ..Self::linear(label, tick) }
    }

    /// A linear axis that need not start at zero.
    pub fn zoomed(self) -> Self {
        Self { from_zero: false, ..self }
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }

    /// A range with room for all of `values`.
    pub fn spanning(&self, values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
        let values = values.chain(self.from_zero.then_some(0.0));
        let [low, high] = [f64::min, f64::max].map(|end| values.clone().reduce(end).unwrap_or(1.0));
        if self.logarithmic {
            let first = low.log10().floor();
            return 10f64.powf(first)..10f64.powf(high.log10().ceil().max(first + 1.0));
        }
        let room = if high > low { (high - low) / 25.0 } else { 1.0 };
        (low - room).max(0.0)..high + room
    }

    pub fn tick(&self, value: f64) -> String {
        without_trailing_zeros(&(self.tick)(value))
    }
}

/// Ticks are round, so `20.0%` reads better as `20%`.
fn without_trailing_zeros(label: &str) -> String {
    let digits =
        label.find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(label.len());
    let (number, unit) = label.split_at(digits);
    let number = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    format!("{number}{unit}")
}
