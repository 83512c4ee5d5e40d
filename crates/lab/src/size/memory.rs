//! What a structure occupies, beside an exact set of the same items.

use serde::Serialize;

/// The memory of a structure's cells, and of an exact set of the same items. Neither includes any
/// overhead of an allocator or a header.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Memory {
    /// The size with each counter, fingerprint or register in whole bytes of its own.
    pub whole_bytes: u64,
    /// The size with the cells laid end to end.
    pub packed_bytes: u64,
    /// The width of one key in the exact set.
    pub key_bytes: u32,
    /// This and the rest are `None` if the number of items is unknown.
    pub exact_set_bytes: Option<f64>,
    pub exact_set_bits_per_item: Option<f64>,
    pub whole_bits_per_item: Option<f64>,
    pub packed_bits_per_item: Option<f64>,
    /// The exact set's size over the structure's.
    pub whole_times_smaller: Option<f64>,
    pub packed_times_smaller: Option<f64>,
}

impl Memory {
    pub(super) fn new(
        whole_bytes: u64,
        packed_bytes: u64,
        items: Option<u64>,
        key_bytes: u32,
    ) -> Self {
        let exact_set_bytes = items.map(|items| items as f64 * f64::from(key_bytes));
        let per_item = |bytes: u64| items.map(|items| bytes as f64 * 8.0 / items as f64);
        let times_smaller = |bytes: u64| exact_set_bytes.map(|exact| exact / bytes as f64);
        Self {
            whole_bytes,
            packed_bytes,
            key_bytes,
            exact_set_bytes,
            exact_set_bits_per_item: items.map(|_| f64::from(key_bytes) * 8.0),
            whole_bits_per_item: per_item(whole_bytes),
            packed_bits_per_item: per_item(packed_bytes),
            whole_times_smaller: times_smaller(whole_bytes),
            packed_times_smaller: times_smaller(packed_bytes),
        }
    }
}
