//! BIP158's Golomb-coded set, with the M and P that suit the goal.

use filterlab_bip158::{Filter, Key, Params};

use super::scheme::{BuiltFilter, Goal, Items, Probes, Scheme};
use crate::Error;

/// The scheme of BIP158, with any M and P.
pub(crate) struct GolombSet;

/// A Golomb-coded set, with the key that its items were hashed with.
struct KeyedSet {
    filter: Filter,
    key: Key,
}

impl Scheme for GolombSet {
    fn key(&self) -> &'static str {
        "golomb_set"
    }

    fn name(&self) -> &'static str {
        "Golomb-coded set"
    }

    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let build = |code| {
            let filter = Filter::build(code, &items.key, items.all).ok()?;
            Some(KeyedSet { filter, key: items.key })
        };
        let set = match goal {
            Goal::OneIn(odds) => tightest_code(odds).and_then(build),
            // The largest M that fits, tried in steps of an eighth of a bit.
            Goal::Bytes(bytes) => {
                let allowed = (bytes * 8) as f64 / items.all.len() as f64;
                let codes = (0..31 * 8)
                    .rev()
                    .filter_map(|step| tightest_code((f64::from(step) / 8.0).exp2() as u64));
                let promising = codes.filter(|code| code.expected_bits_per_element() <= allowed);
                promising.filter_map(build).find(|set| set.bytes() <= bytes)
            }
        };
        Ok(set.map(|set| Box::new(set) as _))
    }
}

impl BuiltFilter for KeyedSet {
    fn bytes(&self) -> u64 {
        self.filter.as_bytes().len() as u64
    }

    fn matching(&self, probes: &Probes) -> Vec<usize> {
        self.filter.matching(&self.key, probes.query())
    }

    fn matching_as_received(&self, probes: &Probes) -> Vec<usize> {
        let decoded = Filter::decode(self.filter.params(), self.filter.as_bytes());
        decoded.map_or_else(
            |_| self.matching(probes),
            |filter| Self { filter, key: self.key }.matching(probes),
        )
    }
}

/// The P that codes a set with this M in the fewest bits.
fn tightest_code(m: u64) -> Option<Params> {
    let codes = (0..=32).filter_map(|p| Params::new(p, m).ok());
    codes.min_by(|a, b| a.expected_bits_per_element().total_cmp(&b.expected_bits_per_element()))
}
