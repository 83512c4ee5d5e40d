//! Verdicts on users' blocks and filters, and their diagnosis.
//!
//! This crate is internal to the `filterlab` program and has no stable interface. The results'
//! serialised keys are the program's JSON output, and those are stable.
#![doc(hidden)]

pub mod bip158;
pub mod bip37;
pub mod ethereum;

mod patchy;

/// How one check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// What was worked out from the input equals what the input states.
    Match,
    /// It differs.
    Mismatch,
    /// The input lacks something that the check needs.
    Unchecked,
}
