//! An attacker alone, on the user's own observation of their own client.

pub mod bip158;
pub mod bip37;
pub mod logs_bloom;
pub mod query_bloom;

mod fetched;
mod verdict;

pub use fetched::Fetches;
pub use verdict::{Outlook, Verdict};
