//! Sizes and rates as a calculator writes them: with a digit more than a measurement deserves.

use crate::document::{Cell, Table};
use crate::words;

/// Below this, a percentage has more zeros than a reader can count at a glance. Our choice.
const SMALLEST_PERCENTAGE: f64 = 1e-6;

/// How one result writes all of its rates, so that no exponent stands beside a percentage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// `1.004%`
    Percent,
    /// `0.01004` and `4.337e-13`, for a result with a rate too small for a percentage.
    Probability,
}

impl Notation {
    /// The notation that can state every one of these rates.
    pub fn of(rates: impl IntoIterator<Item = f64>) -> Self {
        let has_tiny = rates.into_iter().any(|rate| rate < SMALLEST_PERCENTAGE);
        if has_tiny { Self::Probability } else { Self::Percent }
    }

    /// A rate to four significant digits at most, so that 1.004% is told from 1%.
    pub fn rate(self, rate: f64) -> String {
        match (self, rate) {
            (_, 0.0) => "< 1e-300".into(),
            (Self::Percent, 0.9995..) => words::percent(rate),
            (Self::Percent, _) => format!("{}%", four_digits(rate * 100.0)),
            (Self::Probability, 1e-3..) => four_digits(rate),
            (Self::Probability, _) => format!("{rate:.3e}").replace(".000e", "e"),
        }
    }

    pub(crate) fn cell(self, rate: f64) -> Cell {
        Cell::Percent(rate).worded(self.rate(rate))
    }

    /// A share that needs only three digits, such as a fill.
    pub(crate) fn share(self, share: f64) -> Cell {
        match self {
            Self::Percent => Cell::Percent(share),
            Self::Probability => Cell::Percent(share).worded(words::number(share)),
        }
    }
}

fn four_digits(value: f64) -> String {
    let places = (3.0 - value.log10().floor()) as usize;
    format!("{value:.places$}").trim_end_matches('0').trim_end_matches('.').into()
}

/// A rate that stands alone, in whichever notation states it exactly.
pub fn exact_rate(rate: f64) -> String {
    Notation::of([rate]).rate(rate)
}

/// Memory in binary units: `640 B`, `1.14 MiB`.
pub fn memory(bytes: f64) -> String {
    let units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let scales = std::iter::successors(Some(1024.0), |scale| Some(scale * 1024.0));
    match units.iter().zip(scales).take_while(|&(_, scale)| bytes >= scale).last() {
        Some((unit, scale)) => format!("{:.2} {unit}", bytes / scale),
        None => format!("{bytes} B"),
    }
}

pub fn memory_cell(bytes: u64) -> Cell {
    Cell::Count(bytes).worded(memory(bytes as f64))
}

pub fn hashes(count: u32) -> String {
    words::counted(count.into(), "hash")
}

/// Leaves out of CSV a column that only restates another for the eye.
pub fn reading_only(table: impl Into<Table>, key: &str) -> Table {
    let mut table = table.into();
    table.columns.iter_mut().filter(|column| column.key == key).for_each(|c| c.suffixes = &[]);
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calculators_figures() {
        assert_eq!(
            [0.01, 0.0100392, 0.01625, 0.5, 0.0001, 1e-6, 1.2344e-9, 0.99999].map(exact_rate),
            ["1%", "1.004%", "1.625%", "50%", "0.01%", "0.0001%", "1.234e-9", ">99.9%"]
        );
        assert_eq!([640.0, 4_096.0, 16e6].map(memory), ["640 B", "4.00 KiB", "15.26 MiB"]);
    }

    #[test]
    fn one_tiny_rate_takes_the_percent_sign_from_all() {
        let rates = [0.01, 1.0, 2.5e-4, 1e-12];
        let notation = Notation::of(rates);
        assert_eq!(rates.map(|rate| notation.rate(rate)), ["0.01", "1", "2.500e-4", "1e-12"]);
    }
}
