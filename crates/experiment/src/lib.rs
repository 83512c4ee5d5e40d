//! What every experiment and check shares: its shape, the driver that feeds it, and statistics.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

mod driver;
mod fold;
mod mean;
mod quantile;
mod rate;
mod rationed;
mod seed;

pub use driver::{FlatMapRows, Rows, run, run_listing};
pub use fold::Experiment;
pub use mean::{Mean, RunningMean};
pub use quantile::{Histogram, quantile};
pub use rate::{Confidence, Rate, RunningRate, Tally};
pub use rationed::{Probing, Ration, Rationed, RationedTotals};
pub use seed::{Generator, Seed, random_bytes};
