//! Exit status 0 means that nothing was left out.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

#[path = "../support/mod.rs"]
mod support;

mod account;
mod inputs;
mod removals;
mod zeros;
