//! Whether a provider's `eth_getLogs` serves the logs that its receipts prove.
//!
//! The caller fills a [`Window`], sends what it plans, has it judge each reply, and adds it all to
//! a [`Report`].

mod ask;
mod judge;
mod plan;
mod report;
mod state;
mod window;

pub use ask::{Ask, Request, Way};
pub use judge::{FaultKind, Judged};
pub use report::{Fault, MissingLog, Outcome, Progress, Report, Unanswered};
pub use state::{PassedBlock, State, StateError};
pub use window::{Expected, Window};
