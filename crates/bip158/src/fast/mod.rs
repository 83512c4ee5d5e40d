//! Faster forms of the steps in [`crate::plain`], each tested against it.

mod golomb;
mod sort;
mod values;

pub(crate) use golomb::{decode, encode};
pub(crate) use sort::sorted_hashes;
pub(crate) use values::Values;
