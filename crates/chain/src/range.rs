//! A choice of blocks by height.

use std::fmt;

/// Heights from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct BlockRange {
    first: u64,
    last: u64,
}

impl BlockRange {
    /// `None` if the range runs backwards.
    pub fn new(first: u64, last: u64) -> Option<Self> {
        (first <= last).then_some(Self { first, last })
    }

    /// The range of one height.
    pub fn only(height: u64) -> Self {
        Self { first: height, last: height }
    }

    pub fn first(self) -> u64 {
        self.first
    }

    pub fn last(self) -> u64 {
        self.last
    }

    /// Whether it was given without an end, as in `100:`.
    pub fn is_open(self) -> bool {
        self.last == u64::MAX
    }

    /// With one more height at each end.
    pub fn widened(self) -> Self {
        Self { first: self.first.saturating_sub(1), last: self.last.saturating_add(1) }
    }

    /// With one more height at the start.
    pub fn with_parent(self) -> Self {
        Self { first: self.first.saturating_sub(1), ..self }
    }

    /// The least range that holds both.
    pub fn spanning(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Whether no height of `heights` lies in a range that was chosen.
    pub fn excludes_all(range: Option<Self>, heights: Self) -> bool {
        range.is_some_and(|range| heights.last < range.first || range.last < heights.first)
    }

    /// Whether `height` is known to lie outside a range that was chosen.
    pub fn excludes(range: Option<Self>, height: Option<u64>) -> bool {
        range.zip(height).is_some_and(|(range, height)| !range.contains(height))
    }

    pub fn contains(self, height: u64) -> bool {
        (self.first..=self.last).contains(&height)
    }
}

impl fmt::Display for BlockRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            u64::MAX => write!(f, "{}:", self.first),
            last => write!(f, "{}:{last}", self.first),
        }
    }
}
