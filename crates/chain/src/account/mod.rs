//! One account of what a run was asked about and did not see.
//!
//! A script reads the exit status and nothing else, so a note is no remedy for a loss. The model:
//!
//! 1. A reader or a check that cannot see something describes it as a [`Gap`], hands that to
//!    [`Observer::gap`](crate::Observer::gap), and goes on with the rest. It does not judge whether
//!    the gap matters, and it prints nothing.
//! 2. The program keeps every gap in one [`Account`].
//! 3. The result's closing lines, JSON's `incomplete[]` and exit status 2 all come from that
//!    account, so they cannot disagree.
//!
//! A gap must be reported before the result is written. Reporting it twice does no harm, as a
//! second pass over the input will. One that holds a count is reported only when a pass has ended,
//! since a pass may be cut short and begun again.
//!
//! Three things are not gaps. What is shown to be *wrong* is a failed check. A check that the
//! input's format cannot support is *unchecked*. And heights between scattered blocks are not
//! missing unless a range was asked for.

mod block_set;
mod gap;
mod links;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

pub use block_set::BlockSet;
pub use gap::{Gap, GapKind};
pub use links::Links;

use crate::Observer;

/// The distinct gaps of one run. As an observer, it ignores everything else.
#[derive(Debug, Default)]
pub struct Account(Mutex<BTreeSet<Gap>>);

impl Account {
    /// By kind and then by file, whichever thread reported them.
    pub fn gaps(&self) -> Vec<Gap> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl Observer for Account {
    fn gap(&self, gap: Gap) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(gap);
    }
}
