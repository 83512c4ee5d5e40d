//! The formats that hold Ethereum blocks.
//!
//! Every format yields pieces of blocks (a header, some receipts, some logs), and `pairing` puts
//! the pieces together.

mod fields;
mod formats;
mod linked;
mod merge;
mod pairing;
mod value;

pub use formats::{ExportIndex, parse_line, parse_logs, parse_receipts, parse_renames};
pub(crate) use formats::{Format, recognise};
pub(crate) use pairing::{map_counterparts, stream};
pub(crate) use value::digits as hex_digits;
