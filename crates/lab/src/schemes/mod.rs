//! Ways to summarise one block's items, and what each could have done with the same ones.
//!
//! A [`Scheme`] is a design of filter, such as a Bloom filter or a Golomb-coded set. Given a
//! block's items and a goal, which is a size or a rate, it builds a filter that can be tested.

mod binary_fuse;
mod bloom;
mod fixed_bloom;
mod golomb_set;
mod one_type;
mod same_items;
mod scheme;
mod wide_bloom;

pub use same_items::{ItemsFrom, SchemePoint, SchemeSummary};
pub(crate) use same_items::{SameItems, sweep};
pub use scheme::Scheme;
pub use wide_bloom::WideBloom;

pub(crate) use binary_fuse::{BinaryFuse, PackedFuse};
pub(crate) use fixed_bloom::FixedBloom;
pub(crate) use golomb_set::GolombSet;
pub(crate) use one_type::OneType;
pub(crate) use scheme::{BuiltFilter, Goal, Items, Probes};

/// Every scheme listed here is in the same-items table, the sweep over items, and their charts.
static SCHEMES: &[&dyn Scheme] = &[&FixedBloom, &bloom::RightSizedBloom, &GolombSet, &BinaryFuse];
