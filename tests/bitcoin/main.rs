//! The `bip158` and `bip37` commands, end to end. Their audits are tested in `tests/leak`.
//!
//! A module is named for its command, without `bip158`. The others test input that several commands
//! share.

#[path = "../support/mod.rs"]
mod support;

// Helpers.
mod exports;
mod made;
mod samples;
mod steps;

mod addresses;
mod bip37_build_and_match;
mod bip37_test_and_merkleblock;
mod build;
mod corpus;
mod decode;
mod derived_scripts;
mod formats;
mod headers;
mod node_folder;
mod restore;
mod scan;
mod scan_damaged_filters;
mod scan_downloads;
mod scan_wallets;
mod sweep;
mod verify;
mod verify_coding;
