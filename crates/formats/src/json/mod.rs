//! JSON as nodes and people save it: bare, in envelopes, in batches, concatenated or as lines.

mod decorated;
mod frames;
mod record;
mod split;

pub use decorated::{is_decoration, opens_json};
pub use frames::FramedRecords;
pub use record::{Item, Record};
pub use split::{Records, opening_of_list};
