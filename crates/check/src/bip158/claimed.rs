//! Which of a filter's values the scripts of its block account for.

use filterlab_bip158::{Filter, Key};

/// A filter's values, each marked once a script of the block has been found to hash to it.
pub(super) struct ClaimedValues<'a> {
    filter: &'a Filter,
    key: Key,
    /// In ascending order. Two scripts may give one value, and the filter then holds it twice.
    values: Vec<u64>,
    accounted: Vec<bool>,
}

impl<'a> ClaimedValues<'a> {
    pub(super) fn new(filter: &'a Filter, key: Key) -> Self {
        let values = filter.values();
        Self { filter, key, accounted: vec![false; values.len()], values }
    }

    /// Returns the script's value if the filter holds it, and marks one copy of that value.
    pub(super) fn claim(&mut self, script: &[u8]) -> Option<u64> {
        let value = self.filter.params().map_to_range(self.key.hash(script), self.filter.n());
        let equal = self.values.partition_point(|&v| v < value)
            ..self.values.partition_point(|&v| v <= value);
        if let Some(slot) = self.accounted[equal.clone()].iter_mut().find(|slot| !**slot) {
            *slot = true;
        }
        (!equal.is_empty()).then_some(value)
    }

    /// The values that no script has claimed.
    pub(super) fn extra(&self) -> impl Iterator<Item = u64> {
        self.values
            .iter()
            .zip(&self.accounted)
            .filter(|(_, accounted)| !**accounted)
            .map(|(&value, _)| value)
    }
}
