//! `record` and `verify-provider`, and agreement with real nodes. Tests that start one are ignored by default.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

#[path = "../support/mod.rs"]
mod support;

mod rig;

mod bip158;
mod bip37_match;
mod ethereum_nodes;
mod light_clients;
mod record;
mod verify_export;
mod verify_provider;
