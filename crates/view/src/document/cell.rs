//! One value of a table: rounded for people, exact for CSV.

use filterlab_experiment::{Mean, Rate};

use serde::Serialize;

use crate::words;

/// One value of a table, of a kind that says how it is written.
#[derive(Clone)]
pub enum Cell {
    /// The input cannot tell.
    Missing,
    Text(String),
    /// One of a fixed set of snake_case values, which reads as words.
    Name(String),
    /// A quantity, with thousands separators.
    Count(u64),
    /// A height or an index, without them.
    Id(u64),
    /// To three significant digits.
    Number(f64),
    /// To this many decimal places.
    Fixed(f64, usize),
    /// A derived probability or a share, from 0 to 1.
    Percent(f64),
    Bytes(f64),
    /// A measured rate with its interval. CSV spreads it over five columns.
    Rate(Box<Rate>),
    /// A mean with its interval, written by the function. CSV spreads it over four columns.
    Mean(Box<Mean>, fn(f64) -> String),
    /// Reads as the text, and exports as the inner cell.
    Worded(String, Box<Cell>),
}

impl Cell {
    pub fn mean(mean: Mean, unit: fn(f64) -> String) -> Self {
        Self::Mean(Box::new(mean), unit)
    }

    /// A [`Cell::Name`], spelled as in JSON.
    pub fn name(value: impl Serialize) -> Self {
        match serde_json::to_value(value) {
            Ok(serde_json::Value::String(name)) => Self::Name(name),
            _ => Self::Missing,
        }
    }

    /// Changes how the cell reads, but not its value in CSV.
    pub fn worded(self, text: impl Into<String>) -> Self {
        Self::Worded(text.into(), Box::new(self))
    }

    /// The value under any wording.
    pub fn value(&self) -> &Self {
        match self {
            Self::Worded(_, value) => value.value(),
            value => value,
        }
    }

    /// The cell as people read it.
    pub fn display(&self) -> String {
        match self {
            Self::Missing => "-".into(),
            Self::Text(text) | Self::Worded(text, _) => words::printable(text).into(),
            Self::Name(name) => name.replace('_', " "),
            Self::Count(count) => words::count(*count),
            Self::Id(id) => id.to_string(),
            Self::Number(value) => words::number(*value),
            Self::Fixed(value, places) => format!("{value:.places$}"),
            Self::Percent(share) => words::percent(*share),
            Self::Bytes(size) => words::bytes(*size),
            Self::Rate(rate) => words::rate_with_interval(rate),
            Self::Mean(mean, unit) => words::mean_with_interval(mean, *unit),
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<bool> for Cell {
    fn from(answer: bool) -> Self {
        Self::from(answer.to_string()).worded(if answer { "yes" } else { "no" })
    }
}

impl From<Rate> for Cell {
    fn from(rate: Rate) -> Self {
        Self::Rate(Box::new(rate))
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}
