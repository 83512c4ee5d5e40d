//! The public items of the filter crates, one file for each release. Compiling is the test.
#![allow(dead_code, deprecated, unused_imports, clippy::all, reason = "generated, and never run")]

#[rustfmt::skip]
mod v0_1_0;
#[rustfmt::skip]
mod bb05a93;
