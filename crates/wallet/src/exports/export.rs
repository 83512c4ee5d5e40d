//! What every export comes to.

use crate::unwatched::Unwatched;

/// A wallet's export in a known format, reduced to what a plain list would say.
#[derive(Default)]
pub(crate) struct Export {
    /// Descriptors, keys and addresses, as a plain wallet file would list them.
    pub(crate) lines: Vec<String>,
    /// Addresses that the file says open a branch.
    pub(crate) first_addresses: Vec<String>,
    /// Addresses that are mostly the wallet's, though some may be its payees'.
    pub(crate) likely_addresses: Vec<String>,
    /// What of the wallet the file leaves out.
    pub(crate) unwatched: Option<Unwatched>,
    /// What was assumed in reading it, at no risk of a loss.
    pub(crate) note: Option<&'static str>,
}

impl From<String> for Export {
    fn from(descriptor: String) -> Self {
        Self { lines: vec![descriptor], ..Self::default() }
    }
}
