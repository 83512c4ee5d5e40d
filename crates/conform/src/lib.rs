//! Seeded test vectors with their intermediate values, and a run of any implementation against
//! them.
//!
//! Each filter is a [`Family`] of cases. A case knows what to ask, and computes its own answer,
//! either rightly or with a known mistake planted in it. [`run()`] asks an [`Implementation`] every
//! case, and compares the replies with the right answers. It explains a wrong reply by finding a
//! planted mistake that gives the same one.
//!
//! This crate is internal to the `filterlab` program and has no stable interface. The results'
//! serialised keys are the program's JSON output, and those are stable.
#![doc(hidden)]

mod case;
mod compare;
mod families;
mod findings;
mod mistake;
#[cfg(test)]
mod planted;
mod process;
mod reply;
mod run;
mod vectors;

pub use compare::Difference;
pub use families::FAMILIES;
pub use findings::Finding;
pub use process::Process;
pub use reply::{Fault, Implementation, abridged};
pub use run::{Conformance, Counts, Settings, run};
pub use vectors::{Family, Vectors};
