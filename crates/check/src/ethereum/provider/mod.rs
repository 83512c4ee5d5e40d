//! `verify-provider`: whether a provider's `eth_getLogs` returns every log of its own receipts.
//!
//! A header's receipts root commits to every log of the block, so receipts that match it are the
//! truth against which the replies are measured. The caller, which talks to the node, takes these
//! steps for each stretch of blocks:
//!
//! 1. It fills a [`Window`] with an [`ExpectedBlock`] for each height.
//! 2. It sends each [`LogQuery`] that the window plans.
//! 3. It has the window judge each reply, which gives a [`JudgedReply`].
//! 4. It adds those to the [`Report`], and advances the [`State`] if all passed.

mod ask;
mod judge;
mod plan;
mod report;
mod state;
mod window;

pub use ask::{LogQuery, RpcCall, Way};
pub use judge::{FaultKind, JudgedReply};
pub use report::{Fault, MissingLog, Outcome, Progress, Report, Unanswered};
pub use state::{PassedBlock, State, StateError};
pub use window::{ExpectedBlock, Window};
