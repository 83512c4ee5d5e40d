//! `verify` on files. `tests/nodes/verify_export.rs` has it at a node.

mod against;
mod answer;
mod chains;
mod corpus;
mod decoded;
mod doubts;
mod explanations;
mod exports;
mod ranges;
