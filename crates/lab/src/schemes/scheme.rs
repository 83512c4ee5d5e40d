//! What a per-block filter must be able to do to be compared with the others.

use std::fmt;
use std::sync::OnceLock;

use filterlab_bip158::{Key, Query};
use filterlab_lanes::Backend;
use filterlab_lanes::siphash::Batch;
use serde::{Serialize, Serializer};

use crate::Error;

/// A design of filter, which can be built from any block's items.
pub trait Scheme: Sync {
    /// Its name in JSON and CSV, which never changes.
    fn key(&self) -> &'static str;

    /// Its name for people.
    fn name(&self) -> &'static str;

    /// The filter that comes nearest to the goal, or `None` if the scheme cannot aim at it.
    /// One that is over a goal's size counts as not fitting.
    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error>;
}

/// One block's distinct items, and a key of its own to hash them with.
pub struct Items<'a> {
    pub all: &'a [&'a [u8]],
    pub key: Key,
}

impl Items<'_> {
    /// Builds the filter of a scheme that must be able to aim at the goal. If the scheme has no
    /// filter of no items, a single byte stands for one.
    pub(crate) fn summarise(
        &self,
        scheme: &dyn Scheme,
        goal: Goal,
    ) -> Result<Box<dyn BuiltFilter>, Error> {
        let nothing = || self.all.is_empty().then(|| Box::new(Nothing) as _);
        scheme.build(self, goal)?.or_else(nothing).ok_or(Error::Unbuildable(scheme.name()))
    }
}

/// What a filter is built for: a size, or a false-positive rate.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The lowest rate within this many bytes.
    Bytes(u64),
    /// The smallest size that errs once in this many times.
    OneIn(u64),
}

/// One block's filter under some [`Scheme`].
pub trait BuiltFilter: Send {
    /// The size that a client would download.
    fn bytes(&self) -> u64;

    /// The place of each probe that matches, ascending.
    fn matching(&self, probes: &Probes) -> Vec<usize>;

    /// The same answer, with all the work of a client that holds only the filter's bytes. It is
    /// what `--time` times.
    fn matching_as_received(&self, probes: &Probes) -> Vec<usize> {
        self.matching(probes)
    }
}

/// The filter of no items, which matches nothing.
struct Nothing;

impl BuiltFilter for Nothing {
    fn bytes(&self) -> u64 {
        1
    }

    fn matching(&self, _: &Probes) -> Vec<usize> {
        Vec::new()
    }
}

/// Items to test against any number of filters, laid out once for each way of hashing them.
pub struct Probes {
    pub(super) all: Vec<Box<[u8]>>,
    query: OnceLock<Query>,
    batch: OnceLock<Batch>,
}

impl Probes {
    pub fn new(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let all = items.into_iter().map(|item| item.as_ref().into()).collect();
        Self { all, query: OnceLock::new(), batch: OnceLock::new() }
    }

    pub(super) fn those(&self, matches: impl Fn(&[u8]) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|&at| matches(&self.all[at])).collect()
    }

    pub(super) fn query(&self) -> &Query {
        self.query.get_or_init(|| Query::new(&self.all))
    }

    /// [`Key::hash`] of each, by the kernel that a Golomb-coded set's query uses.
    pub(super) fn hashes(&self, key: &Key) -> Vec<u64> {
        let batch = self.batch.get_or_init(|| {
            let mut batch = Batch::default();
            batch.set(&Vec::from_iter(self.all.iter().map(|item| &**item)));
            batch
        });
        let (key, mut hashes) = (u128::from_le_bytes(*key.as_bytes()), Vec::new());
        batch.hash(Backend::selected(), [key as u64, (key >> 64) as u64], &mut hashes);
        hashes
    }
}

impl Serialize for dyn Scheme {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

impl fmt::Debug for dyn Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}
