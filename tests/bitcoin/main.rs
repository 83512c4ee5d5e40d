//! The `bip158` commands, `bip37 build` and `match`, and the Bitcoin formats, end to end.

#[path = "../support/mod.rs"]
mod support;

mod bip37;
mod build;
mod corpus;
mod debugging;
mod derived;
mod downloads;
mod formats;
mod made;
mod node_folder;
mod samples;
mod scan;
mod stored;
mod sweep;
mod verify;
mod wallets;
