//! Values as people type them, in a flag or in a field of the page. An error leaves it to the
//! caller to say which.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

pub mod items;
pub mod numbers;
pub mod sizes;

mod abi;
mod signature;
