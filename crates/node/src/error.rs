//! Why a recording stopped. No message holds any part of the node's URL.

use std::io;
use std::path::{Path, PathBuf};

use crate::End;
use crate::fault::Fault;

/// Why a command that calls a node could not go on.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("the node's URL {0}")]
    Url(&'static str),
    /// The node failed or refused, in these words, which are free of secrets.
    #[error("{0}")]
    Node(String),
    /// A block that would make the recording unreadable. `served` is what the node sent, and
    /// `mismatch` says that it has the right form and fails a check.
    #[error("block {height} cannot be recorded as served: {cause}")]
    BadBlock { height: u64, cause: String, served: String, mismatch: bool },
    #[error("block {height} is past the node's latest block, {tip}")]
    PastTip { height: u64, tip: u64 },
    /// A span that ends before it starts. Its end is `now` at this height, if at any.
    #[error("no block lies between {first} and {end}, which is {}", place(*now))]
    NoBlocks { first: u64, end: End, now: Option<u64> },
    /// A file that is in the way, and has been left as it was.
    #[error("{}: {reason}", path.display())]
    InTheWay { path: PathBuf, reason: String },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    /// The pipe or device to which the recording goes failed.
    #[error("cannot write the recording: {0}")]
    Stream(io::Error),
}

fn place(height: Option<u64>) -> String {
    height.map_or("before the chain's first block".into(), |height| format!("block {height}"))
}

impl RecordError {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }

    pub(crate) fn in_the_way(path: &Path, reason: impl Into<String>) -> Self {
        Self::InTheWay { path: path.into(), reason: reason.into() }
    }

    /// A fault while fetching the blocks at `heights`.
    pub(crate) fn fetching(heights: &[u64], fault: Fault) -> Self {
        Self::Node(match heights {
            [first, .., last] => format!("blocks {first} to {last}: {fault}"),
            [height] => format!("block {height}: {fault}"),
            [] => fault.to_string(),
        })
    }
}

impl From<Fault> for RecordError {
    fn from(fault: Fault) -> Self {
        Self::Node(fault.to_string())
    }
}
