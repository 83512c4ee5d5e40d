//! A filter's decoded values, and looking up others among them.

use filterlab_lanes::rice::Table;

/// Values in ascending order: first those that the lanes decoded, if any, and then the rest.
#[derive(Clone, Default)]
pub(crate) struct Values {
    pub(super) table: Table,
    pub(super) rest: Vec<u64>,
}

impl Values {
    pub(crate) fn from_sorted(values: Vec<u64>) -> Self {
        Self { table: Table::default(), rest: values }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.count() + self.rest.len()
    }

    pub(crate) fn to_vec(&self) -> Vec<u64> {
        let mut values = Vec::with_capacity(self.len() + 1);
        self.table.list(&mut values);
        values.extend(&self.rest);
        values
    }

    pub(crate) fn contains(&self, value: u64) -> bool {
        self.table.contains(value)
            || (value >= self.table.sum() && self.rest.binary_search(&value).is_ok())
    }

    /// The index of each of `wanted` that is among the values, in ascending order.
    pub(crate) fn find(&self, wanted: &[u64]) -> Vec<usize> {
        let present = |index: &usize| self.contains(wanted[*index]);
        // A search takes about as long as marking sixteen values.
        if 16 * wanted.len() < self.len() {
            return (0..wanted.len()).filter(present).collect();
        }
        let marks = Marks::of(self);
        (0..wanted.len()).filter(|&index| marks.may_hold(wanted[index])).filter(present).collect()
    }
}

/// A bit for each value of the low bits, which rules out most absent values in one load.
struct Marks(Vec<u64>);

impl Marks {
    fn of(values: &Values) -> Self {
        let mut words = vec![0; values.len().div_ceil(4).next_power_of_two()];
        let mask = words.len() - 1;
        let mut mark = |value: u64| words[(value / 64) as usize & mask] |= 1 << (value % 64);
        values.table.visit_superset(&mut mark);
        values.rest.iter().copied().for_each(mark);
        Self(words)
    }

    fn may_hold(&self, value: u64) -> bool {
        self.0[(value / 64) as usize & (self.0.len() - 1)] >> (value % 64) & 1 == 1
    }
}
