//! Testing elements against a filter.

use filterlab_lanes::Backend;
use filterlab_lanes::siphash::Batch;

use crate::{Filter, Key};

/// Elements, such as a wallet's scripts, laid out once to test against any number of filters.
///
/// ```
/// use filterlab_bip158::{Filter, Key, Params, Query};
///
/// let key = Key::from_bytes([7; 16]);
/// let filter = Filter::build(Params::BASIC, &key, ["ant", "bee"])?;
/// let wallet = Query::new(["cat", "bee"]);
/// assert!(filter.matches_any(&key, &wallet));
/// assert_eq!(filter.matching(&key, &wallet), [1]);
/// # Ok::<(), filterlab_bip158::BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Query {
    elements: Batch,
}

impl Query {
    /// A query for these elements. They keep their order and their repeats.
    pub fn new<T: AsRef<[u8]>>(elements: impl IntoIterator<Item = T>) -> Self {
        let elements: Vec<T> = elements.into_iter().collect();
        let mut batch = Batch::default();
        batch.set(&elements.iter().map(T::as_ref).collect::<Vec<_>>());
        Self { elements: batch }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements. Such a query matches nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Filter {
    /// Whether the element may be in the set. `false` is certain; `true` is wrong for one absent
    /// element in M.
    pub fn matches(&self, key: &Key, element: &[u8]) -> bool {
        let value = self.params().map_to_range(key.hash(element), self.n());
        self.values.contains(value)
    }

    /// Whether any of the query's elements [matches](Filter::matches).
    pub fn matches_any(&self, key: &Key, query: &Query) -> bool {
        !self.matching(key, query).is_empty()
    }

    /// The index of each of the query's elements that [matches](Filter::matches), ascending.
    pub fn matching(&self, key: &Key, query: &Query) -> Vec<usize> {
        let mut wanted = Vec::new();
        query.elements.hash(Backend::selected(), key.words(), &mut wanted);
        wanted.iter_mut().for_each(|hash| *hash = self.params().map_to_range(*hash, self.n()));
        self.values.find(&wanted)
    }
}
