//! Results as sentences, tables and charts, and a writer for each output format.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

pub mod bip158;
pub mod report;
pub mod successors;
pub mod words;

mod bip37;
mod calculator;
mod compare;
mod conform;
mod document;
mod error;
mod ethereum;
mod incomplete;
mod leak;
mod listing;
mod measure;
mod render;
mod request;
mod size;
mod vectors;

/// Every result says which version made it.
pub const PROGRAM_VERSION: &str = env!("CARGO_PKG_VERSION");

pub use calculator::{exact_rate, memory};
pub use compare::answer::client_name;
pub use compare::tables::named_in_the_week;
pub use compare::{COMPARISON_TABLES, saturation_of};
pub use document::{Cell, Document, Present, Table};
pub use error::Error;
pub use ethereum::log_index::index_warnings;
pub use ethereum::verify::shortfall;
pub use incomplete::gap_points;
pub use leak::bip158_tables::defence_name;
pub use listing::{Listed, Listing, PresentRows};
pub use render::html;
pub use request::{Format, Output, Request};
