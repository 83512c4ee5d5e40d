//! The model of each chain, and the stream in which its blocks arrive.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

pub mod bitcoin;
pub mod ethereum;

mod account;
mod error;
mod export;
mod fetched;
mod observer;
mod range;
mod stream;

pub use account::{Account, BlockSet, Gap, GapKind, Links};
pub use error::{Cause, Place, ReadError};
pub use export::{ColumnContent, DecodedCell, DecodedRow, ExportColumn, Exports};
pub use fetched::FetchedBlock;
pub use observer::{Observer, Silent, Unit};
pub use range::BlockRange;
pub use stream::{Blocks, Delivery, Halt, Needs, Origin, Streamed, Visitor};
