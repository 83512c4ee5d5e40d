//! Filling a filter, testing an element against one, and reading a `filterload`.

use bitcoin::consensus::encode::serialize;
use filterlab_bip37::{FilterloadError, SizeError, murmur3};
use filterlab_mistakes::bip37::Mistake::{self, *};
use filterlab_mistakes::bip37::{Limits, Negative, Tail};
use serde_json::{Value, json};

use crate::case::{Case, Cases, INVALID, Kind, cases};
use crate::families::samples::simpler_elements;
use crate::mistake::Planted;

/// A case: insert these elements into a filter of this size, and write its `filterload`.
#[derive(Clone)]
pub struct Filter {
    pub bytes: u32,
    pub hashes: u32,
    pub tweak: u32,
    /// BIP37's `nFlags`, which says what a node adds to the filter when an output matches.
    pub flags: u8,
    pub elements: Vec<Vec<u8>>,
}

/// A case: say whether the filter holds the element.
pub struct Query {
    pub filter: Filter,
    pub element: Vec<u8>,
}

/// A case: read these bytes as a `filterload`, or refuse them.
pub struct Invalid(pub Vec<u8>);

/// Murmur3 as it comes out where integers do not wrap by themselves. The seed's excess bits spoil
/// the first rotation alone, so a wrong seed or tail is a change to the input of the right hash.
/// The constants are MurmurHash3's own.
fn hash(seed: i64, data: &[u8], planted: Option<Mistake>) -> u32 {
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (words, tail) = data.as_chunks::<4>();
    let mut seed_used = seed as u32;
    if let Some(&first) = words.first() {
        let first = scramble(u32::from_le_bytes(first));
        let mixed = seed ^ i64::from(first);
        seed_used = ((mixed << 13 | mixed >> 19) as u32).rotate_right(13) ^ first;
    }
    let Some(Murmur3Tail(fate)) = planted else { return murmur3(seed_used, data) };
    let signed =
        |word, (at, &byte): (usize, &u8)| word ^ (i32::from(byte as i8) << (8 * at)) as u32;
    let last = match fate {
        Tail::Dropped => 0,
        Tail::Signed => tail.iter().enumerate().fold(0, signed),
        Tail::Reversed => tail.iter().fold(0, |word, &byte| word << 8 | u32::from(byte)),
    };
    let round = |hash: u32, word: &[u8; 4]| {
        let hash = (hash ^ scramble(u32::from_le_bytes(*word))).rotate_left(13);
        hash.wrapping_mul(5).wrapping_add(0xe654_6b64)
    };
    // The hash of no bytes is the final mixing of its seed.
    murmur3(words.iter().fold(seed_used, round) ^ scramble(last) ^ data.len() as u32, &[])
}

impl Filter {
    fn seeds(&self, planted: Option<Mistake>) -> impl Iterator<Item = i64> {
        let hashes = if self.bytes == 0 { 0 } else { self.hashes };
        // BIP37 seeds each hash function with nHashNum * 0xFBA4C795 + nTweak.
        let seeds = (0..hashes).map(|index| i64::from(index) * 0xfba4_c795 + i64::from(self.tweak));
        seeds.map(move |seed| match planted {
            Some(SeedNotWrapped) => seed,
            Some(SeedSigned) => (seed as i32).into(),
            _ => (seed as u32).into(),
        })
    }

    fn murmur3(&self, element: &[u8], planted: Option<Mistake>) -> impl Iterator<Item = i64> {
        self.seeds(planted).map(move |seed| match hash(seed, element, planted) {
            hash if matches!(planted, Some(HashSigned(_))) => (hash as i32).into(),
            hash => hash.into(),
        })
    }

    fn positions(&self, element: &[u8], planted: Option<Mistake>) -> impl Iterator<Item = usize> {
        self.murmur3(element, planted).map(move |hash| {
            let hash =
                if planted == Some(HashSigned(Negative::SignDropped)) { hash.abs() } else { hash };
            hash.rem_euclid(i64::from(self.bytes) * 8) as usize
        })
    }

    /// The byte and the mask of each of an element's bits.
    fn places(
        &self,
        element: &[u8],
        planted: Option<Mistake>,
    ) -> impl Iterator<Item = (usize, u8)> {
        let flip = if planted == Some(BitOrderReversed) { 7 } else { 0 };
        self.positions(element, planted).map(move |bit| (bit / 8, 1 << ((bit % 8) ^ flip)))
    }

    fn data(&self, planted: Option<Mistake>) -> Vec<u8> {
        let mut data = vec![0; self.bytes as usize];
        let places = self.elements.iter().flat_map(|element| self.places(element, planted));
        places.for_each(|(at, mask)| data[at] |= mask);
        data
    }

    pub fn filterload(&self, planted: Option<Mistake>) -> Vec<u8> {
        let data = match self.data(planted) {
            data if planted == Some(LengthInOneByte) => [vec![data.len() as u8], data].concat(),
            data => serialize(&data),
        };
        [&data[..], &self.hashes.to_le_bytes(), &self.tweak.to_le_bytes(), &[self.flags]].concat()
    }

    pub fn simpler(&self) -> impl Iterator<Item = Self> {
        let fewer = |count: u32| [1, count / 2].into_iter().filter(move |&n| 0 < n && n < count);
        simpler_elements(&self.elements)
            .map(|elements| Self { elements, ..*self })
            .chain(fewer(self.hashes).map(|hashes| Self { hashes, ..self.clone() }))
            .chain(fewer(self.bytes).map(|bytes| Self { bytes, ..self.clone() }))
            .chain((self.tweak != 0).then(|| Self { tweak: 0, ..self.clone() }))
    }
}

impl Case for Filter {
    fn kind(&self) -> &'static Kind {
        &Kind {
            name: "filter",
            steps: &["seeds", "elements[].murmur3", "elements[].positions", "filterload"],
        }
    }

    fn given(&self) -> Value {
        let elements = self.elements.iter().map(|element| json!({"element": hex::encode(element)}));
        json!({
            "bytes": self.bytes,
            "hashes": self.hashes,
            "tweak": self.tweak,
            "flags": self.flags,
            "elements": Value::from_iter(elements),
        })
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip37();
        let element = |element: &Vec<u8>| {
            json!({
                "murmur3": Value::from_iter(self.murmur3(element, planted)),
                "positions": Value::from_iter(self.positions(element, planted)),
            })
        };
        json!({
            "seeds": Value::from_iter(self.seeds(planted)),
            "elements": Value::from_iter(self.elements.iter().map(element)),
            "filterload": hex::encode(self.filterload(planted)),
        })
    }

    fn smaller(&self) -> Cases<'_> {
        cases(self.simpler())
    }
}

impl Case for Query {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "query", steps: &["matches"] }
    }

    fn given(&self) -> Value {
        let filterload = hex::encode(self.filter.filterload(None));
        json!({"filterload": filterload, "element": hex::encode(&self.element)})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip37();
        let data = self.filter.data(None);
        let is_found =
            self.filter.places(&self.element, planted).all(|(at, mask)| data[at] & mask != 0);
        json!({"matches": is_found && !(data.is_empty() && planted == Some(NoBytesMatchNothing))})
    }

    fn smaller(&self) -> Cases<'_> {
        cases(self.filter.simpler().map(|filter| Self { filter, element: self.element.clone() }))
    }
}

impl Case for Invalid {
    fn kind(&self) -> &'static Kind {
        &INVALID
    }

    fn given(&self) -> Value {
        json!({"filterload": hex::encode(&self.0)})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip37();
        let refused = match (filterlab_bip37::Filter::from_filterload(&self.0), planted) {
            (Err(FilterloadError::OverLimit(error)), Some(LimitsUnchecked(unchecked))) => {
                let is_bytes = matches!(error, SizeError::TooManyBytes(_));
                unchecked == if is_bytes { Limits::Hashes } else { Limits::Bytes }
            }
            (read, _) => read.is_err(),
        };
        json!({"refused": refused})
    }
}
