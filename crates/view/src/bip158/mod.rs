//! Results of `bip158`.

mod addresses;
mod build;
mod chains;
mod decode;
mod holdings;
mod phrases;
mod restore;
mod scan;
mod sweep;
mod verify;
mod watched;

pub use scan::wrong_filters;
pub use verify::explanation;
