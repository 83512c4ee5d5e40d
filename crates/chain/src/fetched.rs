//! How a client's log names a block that it fetched.

use std::fmt;

/// A block that a client fetched, as its log names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FetchedBlock {
    Height(u64),
    /// In the order in which its chain displays it.
    Hash([u8; 32]),
}

impl FetchedBlock {
    /// A clause for a message about a list of which nothing was found. A hash that names no block
    /// may be a private key, so it is not repeated.
    pub fn as_example(&self) -> String {
        match self {
            Self::Height(height) => format!(", such as {height}"),
            Self::Hash(_) => String::new(),
        }
    }
}

impl fmt::Display for FetchedBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Height(height) => height.fmt(f),
            Self::Hash(hash) => hash.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}
