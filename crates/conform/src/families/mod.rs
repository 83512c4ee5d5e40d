//! The filters. Each has its kinds of case, its fixed and random cases, and its known mistakes.

mod bip158;
mod bip37;
mod log_index;
mod logs;
mod logs_bloom;
mod samples;

use crate::vectors::Family;

/// Every filter that `vectors` and `conform` know.
pub const FAMILIES: &[Family] =
    &[logs_bloom::FAMILY, bip37::FAMILY, bip158::FAMILY, log_index::FAMILY];
