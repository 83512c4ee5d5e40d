//! Checks and queries on Ethereum blocks.

pub mod log_index;
pub mod prefilter;
pub mod provider;
pub mod query;
pub mod verify;

mod commitments;
mod filter;
mod numbering;
mod trust;

pub use commitments::{Checked, Checks, Rules, Unchecked};
pub use filter::Filter;
pub use trust::Distrust;
