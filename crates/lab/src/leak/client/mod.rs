//! One model of each kind of client: what it shows the server as the blocks pass.

pub(super) mod bip158;
pub(super) mod bip37;
pub(super) mod logs_bloom;
pub(super) mod query_bloom;

mod defence;
mod programs;

pub use bip37::ResendReason;
pub use defence::Defence;
pub use logs_bloom::{Query, WatchList};
pub use programs::FetchPolicy;
