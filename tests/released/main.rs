//! What releases have made public must stay. `README.md` says how to add a release.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

#[path = "../support/mod.rs"]
mod support;

mod api;
mod changelog;
mod commands;
mod json_shape;
mod outputs;
mod program;
mod recordings;
mod snapshot;
