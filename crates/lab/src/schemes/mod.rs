//! Ways to summarise one block's items, and what each could have done with the same ones.

mod binary_fuse;
mod bloom;
mod fixed_bloom;
mod golomb_set;
mod one_type;
mod same_items;
mod scheme;
mod wide_bloom;

pub(crate) use same_items::{SameItems, sweep};
pub use same_items::{SchemePoint, SchemeSummary};
pub use scheme::Scheme;
pub use wide_bloom::WideBloom;

pub(crate) use binary_fuse::{BinaryFuse, Packed as PackedFuse};
pub(crate) use fixed_bloom::FixedBloom;
pub(crate) use golomb_set::GolombSet;
pub(crate) use one_type::OneType;
pub(crate) use scheme::{BuiltFilter, Goal, Items, Probes};

/// Every scheme listed here is in the same-items table, the sweep over items, and their charts.
static SCHEMES: &[&dyn Scheme] = &[&FixedBloom, &bloom::RightSizedBloom, &GolombSet, &BinaryFuse];
