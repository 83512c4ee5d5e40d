//! Where lines go. Until the last one is written, neither kind of output reads as a recording.

mod compression;
mod contents;
mod finished;
mod partial;
mod resume;
mod scan;
mod stream;

pub(crate) use compression::Compression;
pub(crate) use finished::{Finished, examine};
pub(crate) use partial::PartialFile;
pub(crate) use resume::resume;
pub(crate) use scan::Scanner;
pub(crate) use stream::Stream;
