//! The known ways to get each filter wrong, in one list for each filter.
//!
//! `conform` makes these mistakes on purpose to explain a library's reply, and `verify` and
//! `bip158 verify` make them to explain a served filter. Where both build a filter, the code that
//! builds it wrongly is here too, so that a mistake added to a list is known to both.
//!
//! This crate is internal to the `filterlab` program and has no stable interface. The mistakes'
//! names are part of the program's JSON output.
#![doc(hidden)]

pub mod bip158;
pub mod bip37;
pub mod log_index;
pub mod logs_bloom;

mod catalogue;

pub use catalogue::Label;
