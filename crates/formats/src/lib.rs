//! Files in, an ordered stream of blocks out.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

pub mod bitcoin;
pub mod csv;
pub mod ethereum;
pub mod folder;
pub mod json;
pub mod limits;
pub mod lists;
pub mod recording;
pub mod secrets;

mod input;
mod parallel;
mod probe;
mod rename;
mod source;
mod sources;
mod spool;

pub use ethereum::ExportIndex;
pub use input::{Input, map_counterparts};
pub use rename::Rename;
pub use source::{Lines, Source};
