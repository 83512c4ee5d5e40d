//! Saved filters as the checks take them: one that was saved twice counts once.

use filterlab_chain::bitcoin::{SavedFilter, SavedFilters};
use filterlab_chain::{BlockRange, ReadError};

/// The filters that were saved for one block.
#[derive(Default)]
pub(super) struct SavedCopies {
    /// The filters without their repeats. There are several only if peers disagree.
    pub(super) distinct: Vec<SavedFilter>,
    /// The number of every copy, which is its position among all the saved filters.
    pub(super) numbers: Vec<usize>,
}

impl SavedCopies {
    pub(super) fn of(saved: Vec<SavedFilter>) -> Self {
        let mut copies = Self::default();
        for copy in saved {
            copies.numbers.push(copy.number);
            let is_same = |earlier: &&mut SavedFilter| {
                earlier.filter == copy.filter
                    && earlier.header.zip(copy.header).is_none_or(|(a, b)| a == b)
            };
            match copies.distinct.iter_mut().find(is_same) {
                Some(earlier) => {
                    (earlier.header, earlier.height) =
                        (earlier.header.or(copy.header), earlier.height.or(copy.height))
                }
                None => copies.distinct.push(copy),
            }
        }
        copies
    }
}

/// Which saved filters have been dealt with, by number.
#[derive(Default)]
pub(super) struct HandledFilters(Vec<bool>);

impl HandledFilters {
    pub(super) fn add(&mut self, numbers: &[usize]) {
        for &number in numbers {
            self.0.resize(self.0.len().max(number + 1), false);
            self.0[number] = true;
        }
    }

    /// Shows `visit` the filters that were not dealt with and may lie within `range`. Each call has
    /// those of one block.
    pub(super) fn each_other(
        self,
        saved: &dyn SavedFilters,
        range: Option<BlockRange>,
        mut visit: impl FnMut(Vec<SavedFilter>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if self.0.iter().filter(|&&done| done).count() == saved.count() {
            return Ok(());
        }
        saved.each(range, &mut |copies| {
            let SavedCopies { mut distinct, numbers } = SavedCopies::of(copies);
            if numbers.iter().any(|&number| self.0.get(number) == Some(&true)) {
                return Ok(());
            }
            distinct.retain(|copy| !BlockRange::excludes(range, copy.height));
            visit(distinct)
        })
    }
}
