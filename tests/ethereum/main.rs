//! `verify`, `saturation`, `logs-bloom` and `log-index`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod input;
mod log_index;
mod logs_bloom;
mod samples;
mod saturation;
mod verify;
