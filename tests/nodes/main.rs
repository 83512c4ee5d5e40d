//! `record` and `verify-provider`, and agreement with real nodes. Tests that start one are ignored by default.
#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

#[path = "../support/mod.rs"]
mod support;

mod rig;

mod bitcoin_faults;
mod coins;
mod coins_faults;
mod connection;
mod ethereum_nodes;
mod exports;
mod faults;
mod files;
mod filter_index;
mod growing;
mod heights;
mod knots;
mod light_clients;
mod provider;
mod provider_state;
mod receipts;
mod recording_faults;
mod seeking;
mod usage;
