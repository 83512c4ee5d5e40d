//! A formula with its numbers filled in.

use serde::Serialize;

/// One step of a calculation, which a reader can repeat on a calculator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// What the step finds, such as `m`.
    pub quantity: &'static str,
    pub formula: &'static str,
    /// The formula with numbers in place of its letters.
    pub filled_in: String,
    pub value: Value,
}

/// The result of a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Whole(u64),
    /// A rate or an error, from 0 to 1.
    Share(f64),
}

impl Step {
    pub(super) fn whole(
        quantity: &'static str,
        formula: &'static str,
        filled_in: String,
        value: impl Into<u64>,
    ) -> Self {
        Self { quantity, formula, filled_in, value: Value::Whole(value.into()) }
    }

    pub(super) fn share(
        quantity: &'static str,
        formula: &'static str,
        filled_in: String,
        value: f64,
    ) -> Self {
        Self { quantity, formula, filled_in, value: Value::Share(value) }
    }
}
