//! Which blocks something holds for, and which of a range it does not.

use std::collections::BTreeMap;
use std::fmt;

use crate::BlockRange;

/// A sentence names this many runs of heights.
const RUNS_NAMED: usize = 5;

/// Blocks by height. Consecutive heights are kept as one run, so an unbroken chain takes no space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockSet {
    /// The last height of each run, by its first. No two runs touch.
    runs: BTreeMap<u64, u64>,
    of_unknown_height: u64,
}

impl BlockSet {
    pub fn add(&mut self, height: Option<u64>) {
        match height {
            Some(height) => self.add_run(height, height),
            None => self.of_unknown_height += 1,
        }
    }

    pub fn add_if(&mut self, applies: bool, height: Option<u64>) {
        if applies {
            self.add(height);
        }
    }

    fn add_run(&mut self, mut first: u64, mut last: u64) {
        // Blocks nearly always come in order, and then only lengthen the last run.
        if let Some(mut run) = self.runs.last_entry()
            && run.get().checked_add(1) == Some(first)
        {
            run.insert(last);
            return;
        }
        while let Some((&from, &to)) = self.runs.range(..=last.saturating_add(1)).next_back()
            && to.saturating_add(1) >= first
        {
            self.runs.remove(&from);
            (first, last) = (first.min(from), last.max(to));
        }
        self.runs.insert(first, last);
    }

    pub fn contains(&self, height: u64) -> bool {
        self.runs.range(..=height).next_back().is_some_and(|(_, &last)| height <= last)
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.of_unknown_height == 0
    }

    /// Two blocks of one height count as one.
    pub fn count(&self) -> u64 {
        let lengths = self.runs.iter().map(|(first, last)| (last - first).saturating_add(1));
        lengths.fold(self.of_unknown_height, u64::saturating_add)
    }

    pub fn of_unknown_height(&self) -> u64 {
        self.of_unknown_height
    }

    pub fn runs(&self) -> impl Iterator<Item = BlockRange> {
        self.runs.iter().filter_map(|(&first, &last)| BlockRange::new(first, last))
    }

    /// From the lowest height to the highest.
    pub fn span(&self) -> Option<BlockRange> {
        BlockRange::new(*self.runs.first_key_value()?.0, *self.runs.last_key_value()?.1)
    }

    /// The heights of `range` that are not here. An open range ends at the highest that is.
    pub fn missing_from(&self, range: BlockRange) -> Self {
        let highest = self.span().map_or(0, BlockRange::last).max(range.first());
        let end = if range.is_open() { highest } else { range.last() };
        let (mut missing, mut next) = (Self::default(), Some(range.first()));
        for (&first, &last) in self.runs.range(..=end) {
            if let Some(from) = next.filter(|&from| from < first) {
                missing.add_run(from, first - 1);
            }
            next = last.checked_add(1).map(|after| after.max(range.first()));
        }
        if let Some(from) = next.filter(|&from| from <= end) {
            missing.add_run(from, end);
        }
        missing
    }
}

impl FromIterator<BlockRange> for BlockSet {
    fn from_iter<Runs: IntoIterator<Item = BlockRange>>(runs: Runs) -> Self {
        let mut set = Self::default();
        runs.into_iter().for_each(|run| set.add_run(run.first(), run.last()));
        set
    }
}

/// `block 5`, or `4 blocks (5 to 7, 9)`.
impl fmt::Display for BlockSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |(first, last): (&u64, &u64)| match last - first {
            0 => first.to_string(),
            1 => format!("{first}, {last}"),
            _ => format!("{first} to {last}"),
        };
        let mut names: Vec<_> = self.runs.iter().take(RUNS_NAMED).map(name).collect();
        let has_more = self.runs.len() > RUNS_NAMED || self.of_unknown_height > 0;
        match (self.count(), &names[..]) {
            (1, [only]) => write!(f, "block {only}"),
            (1, _) => write!(f, "a block of unknown height"),
            (count, []) => write!(f, "{count} blocks of unknown height"),
            (count, _) => {
                names.extend(has_more.then(|| "and others".into()));
                write!(f, "{count} blocks ({})", names.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn set_of(heights: impl IntoIterator<Item = u64>) -> BlockSet {
        let mut set = BlockSet::default();
        heights.into_iter().for_each(|height| set.add(Some(height)));
        set
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn the_missing_heights_are_those_of_the_range_that_were_not_added(
            added in prop::collection::vec(0..40u64, 0..40),
            first in 0..45u64,
            length in 0..45u64,
        ) {
            let range = BlockRange::new(first, first + length).unwrap();
            let missing = set_of(added.clone()).missing_from(range);
            let listed = missing.runs().flat_map(|run| run.first()..=run.last());
            let absent = (first..=first + length).filter(|height| !added.contains(height));
            prop_assert_eq!(Vec::from_iter(listed), Vec::from_iter(absent));
        }
    }

    #[test]
    fn an_open_range_ends_at_the_highest_block() {
        let from = |first| BlockRange::new(first, u64::MAX).unwrap();
        assert_eq!(set_of([5, 8]).missing_from(from(4)), set_of([4, 6, 7]));
        assert_eq!(set_of([5, 8]).missing_from(from(9)), set_of([9]));
        assert!(set_of([u64::MAX]).missing_from(from(u64::MAX)).is_empty());
    }

    #[test]
    fn a_sentence_names_the_first_runs() {
        assert_eq!(set_of([7]).to_string(), "block 7");
        assert_eq!(set_of([9, 5, 7, 6, 11, 12]).to_string(), "6 blocks (5 to 7, 9, 11, 12)");
        assert_eq!(set_of((0..12).step_by(2)).to_string(), "6 blocks (0, 2, 4, 6, 8, and others)");
    }
}
