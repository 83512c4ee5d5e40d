//! `measure`: each structure is built and its errors are counted, beside what its formula predicts.
//!
//! A *stranger*, or a *probe*, is an item that was certainly never inserted. The share of strangers
//! that a filter passes is its false-positive rate.

pub mod binary_fuse;
pub mod bloom;
pub mod count_min;
pub mod cuckoo;
pub mod deletion;
pub mod hll;
pub mod limits;
pub mod lsm;
pub mod sweep;

mod items;
mod list;
mod probes;
mod trial;
mod warnings;

pub use items::{ItemSource, Items};
pub use list::List;
pub(crate) use trial::ProbedFilter;
pub use trial::{Point, Setup};

/// The structure to build: the smallest that meets a target error, or one of a given shape.
#[derive(Clone, Copy, Debug)]
pub enum Sizing<Target, Shape> {
    For(Target),
    Exactly(Shape),
}

impl<Target, Shape> Sizing<Target, Shape> {
    fn target(self) -> Option<Target> {
        match self {
            Self::For(target) => Some(target),
            Self::Exactly(_) => None,
        }
    }
}

/// Why an experiment cannot run. Each message names the flags to change.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Size(#[from] crate::size::Error),
    #[error(
        "{flags}: this would take {mib} MiB, over the limit of {limit} MiB for a structure to \
         build; `filterlab size` has no such limit",
        mib = bytes.div_ceil(1 << 20),
        limit = limits::MEMORY_BYTES >> 20,
    )]
    TooLarge { flags: &'static str, bytes: u64 },
    #[error("{flags}: {given} {of} is over the limit of {limit}")]
    OverLimit { flags: &'static str, given: u64, of: &'static str, limit: u64 },
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Structure(#[from] filterlab_sketch::Error),
}
