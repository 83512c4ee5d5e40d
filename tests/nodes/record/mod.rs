//! `record ethereum` and `record bitcoin`.

mod bitcoin;
mod choosing_blocks;
mod connection;
pub mod flaky_servers;
mod growing;
mod heights;
mod hosted_providers;
mod knots;
pub mod receipts;
mod resuming;
mod seeking;
