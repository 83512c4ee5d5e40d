//! Exit status 0 means that nothing was left out.

#[path = "../support/mod.rs"]
mod support;

mod account;
mod inputs;
mod removals;
