//! Whether a provider's `eth_getLogs` serves the logs that its receipts prove.
//!
//! The caller fills a [`Window`], sends what it plans, has it judge each reply, and adds it all to
//! a [`Report`].

mod ask;
mod judge;
mod plan;
mod report;
mod window;

pub use ask::{Ask, Request, Way};
pub use judge::{FaultKind, Judged};
pub use report::{Fault, MissingLog, Outcome, Report, Unanswered};
pub use window::{Expected, Window};
