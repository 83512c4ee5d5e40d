//! `verify`, `saturation` and `logs-bloom`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod archives;
mod chains;
mod corpus;
mod decoded;
mod doubts;
mod explanations;
mod exports;
mod formats;
mod log_index;
mod logs_bloom;
mod pairing;
mod ranges;
mod samples;
mod saturation;
mod tools;
mod trust;
