//! The formats that hold Bitcoin blocks and served filters.
//!
//! `format` recognises a source and `reader` cuts it into blocks. `stream` parses them in
//! parallel, and calls on `index` for the order, heights and spent scripts that they lack.

pub mod payload;

mod blk;
mod block_dn;
mod copies;
mod filter_files;
mod filter_headers;
mod filter_store;
mod fltr;
mod format;
mod getblock;
mod heights;
mod index;
mod links;
mod raw;
mod reader;
mod recording;
mod stream;
mod whole;

pub use blk::files_read_with;
pub(crate) use blk::{absent_block_files, blank_block_files};
pub use filter_headers::{read_cfcheckpt, read_cfheaders, read_header_list};
pub use filter_store::{FilterStore, UnpairedFilters};
pub use fltr::{NodeFilters, index_files};
pub(crate) use format::{Format, recognise};
pub use getblock::from_getblock;
pub use heights::Heights;
pub(crate) use index::Index;
pub use recording::{read_line, write_line};
pub(crate) use stream::stream;
