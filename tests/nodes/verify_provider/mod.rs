//! `verify-provider`.

mod faults;
mod state;
