//! Why a structure cannot be sized, built or changed.

/// Why a structure cannot be sized, built or changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is outside the range that has a meaning.
    #[error("{name} must be {allowed}")]
    #[non_exhaustive]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// Its range, in words.
        allowed: &'static str,
    },
    /// The size that was asked for cannot be counted in 64 bits.
    #[error("the structure would need 2^64 bits or more")]
    TooLarge,
    /// The allocator refused the structure's memory.
    #[error("there is not enough memory for the structure")]
    OutOfMemory,
    /// Only structures of one shape can be merged.
    #[error("the structures differ in shape")]
    ShapeMismatch,
    /// The filter has no room for the item.
    #[error("the filter is full")]
    Full,
    /// The item to remove is certainly not in the filter.
    #[error("the item is not in the filter")]
    Absent,
}

pub(crate) fn require(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, allowed }) }
}

pub(crate) fn require_count(count: u64, name: &'static str) -> Result<(), Error> {
    require(count > 0, name, "at least 1")
}

pub(crate) fn require_rate(rate: f64, name: &'static str) -> Result<(), Error> {
    require(rate > 0.0 && rate < 1.0, name, "above 0 and below 1")
}
