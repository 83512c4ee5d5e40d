//! The formats that hold Ethereum blocks.
//!
//! Every format yields pieces of blocks (a header, some receipts, some logs), and `pairing` puts
//! the pieces together.

mod fields;
mod formats;
mod merge;
mod pairing;
mod value;

pub(crate) use formats::{Format, recognise};
pub use formats::{parse_line, parse_logs, parse_receipts, parse_rename};
pub(crate) use pairing::{map_counterparts, stream};
pub(crate) use value::digits as hex_digits;
