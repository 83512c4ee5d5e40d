//! `size`: the parameters and memory of a structure, from formulas alone.
//!
//! Each module has a `solve`, which finds whichever parameters were left out, and records each
//! formula that it used as a [`Step`].

pub mod binary_fuse;
pub mod bloom;
pub mod count_min;
pub mod counting;
pub mod cuckoo;
pub mod hll;

mod memory;
mod working;

pub use filterlab_sketch::sizing::{BloomShape, CountMinShape, CuckooShape, HllShape};
pub use memory::Memory;
pub use working::{Step, Value};

/// The default width of a key in the exact set that each structure is compared with. It is our choice,
/// and as wide as a UUID.
pub const KEY_BYTES: u32 = 16;

/// The items that each `Settings::default()` sizes for. Our choice of example.
const EXAMPLE_ITEMS: u64 = 1_000_000;

/// Why no size can be given. Each message names the flags to change.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("give at least two of -n (items), -p (false-positive rate) and -m (size)")]
    TooFewGiven,
    #[error("-m is too small: even one item would give a rate above -p")]
    HoldsNothing,
    #[error("give {0}")]
    Missing(&'static str),
    #[error("{0}")]
    Conflict(String),
    #[error("{flags}: {cause}")]
    Impossible { flags: &'static str, cause: filterlab_sketch::Error },
}

impl Error {
    pub(crate) fn blaming(flags: &'static str) -> impl Fn(filterlab_sketch::Error) -> Self + Copy {
        move |cause| Self::Impossible { flags, cause }
    }
}
