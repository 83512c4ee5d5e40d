//! The lab as a page in a browser, and the server behind it.
//!
//! A view is a page of panels, and a panel is some fields and the answers that depend on them. The
//! server writes each answer as HTML from the lab's results. The scripts only carry settings there
//! and answers back, so they know no view and do no arithmetic.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

mod ask;
mod field;
mod flags;
mod jobs;
mod lane;
mod page;
mod parts;
mod sample;
mod server;
mod view;
mod views;

pub use ask::Lab;
pub use sample::Sample;
pub use server::{Listening, listen};
