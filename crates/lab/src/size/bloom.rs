//! A Bloom filter's items, rate, bits and hashes, solved for whichever are left out.
//!
//! A filter of `m` bits with `k` hashes, holding `n` items, has the false-positive rate
//! `p = (1 - e^(-kn/m))^k`. The *textbook* size for a target `p` is `m = ceil(-n ln p / (ln 2)^2)`
//! with `k = round(m/n ln 2)`. As `k` is rounded, that size usually just misses its target.

use filterlab_sketch::sizing::{self, BloomShape};
use serde::Serialize;

use super::{EXAMPLE_ITEMS, Error, KEY_BYTES, Memory, Step};

/// What is known of a Bloom filter. Any two of `items`, `fp_rate` and `bits` are enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub items: Option<u64>,
    pub fp_rate: Option<f64>,
    /// The bits, or the counters of a counting filter.
    pub bits: Option<u64>,
    pub hashes: Option<u32>,
    pub key_bytes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let (items, fp_rate) = (Some(EXAMPLE_ITEMS), Some(0.01));
        Self { items, fp_rate, bits: None, hashes: None, key_bytes: KEY_BYTES }
    }
}

/// The result of `size bloom`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BloomSize {
    /// The size that was given. Without one, it is the textbook size, or the smallest size for the
    /// hashes if those were given.
    pub bits: u64,
    /// The smallest size that meets the target. `None` unless both the items and the target were
    /// given.
    pub bits_to_meet_target: Option<u64>,
    #[serde(flatten)]
    pub solution: Solution,
    pub memory: Memory,
}

/// The solved parameters that a plain and a counting filter have in common.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Solution {
    #[serde(skip)]
    pub shape: BloomShape,
    pub items: u64,
    pub hashes: u32,
    pub expected_fill: f64,
    pub predicted_fp: f64,
    /// The true mean rate, without the formula's assumption that bits are independent. It is
    /// computed only for a small filter.
    pub exact_fp: Option<f64>,
    pub target_fp: Option<f64>,
    pub meets_target: Option<bool>,
    /// The hashes of the smallest filter that meets the target.
    pub hashes_to_meet_target: Option<u32>,
    pub working: Vec<Step>,
    /// Whether both the bits and the hashes came from the textbook rule.
    #[serde(skip)]
    pub is_textbook: bool,
}

pub fn solve(settings: &Settings) -> Result<BloomSize, Error> {
    let (solution, smallest) = Solution::of(settings)?;
    let shape = solution.shape;
    Ok(BloomSize {
        bits: shape.bits(),
        bits_to_meet_target: smallest.map(BloomShape::bits),
        memory: Memory::new(shape.bytes(), shape.bytes(), Some(solution.items), settings.key_bytes),
        solution,
    })
}

impl Solution {
    /// Solves the settings. It also returns the smallest shape that meets the target, if items and
    /// a target were given.
    pub(super) fn of(settings: &Settings) -> Result<(Self, Option<BloomShape>), Error> {
        let (items, shape) = settings.load()?;
        let target = settings.items.zip(settings.fp_rate);
        let smallest = target.map(|(items, rate)| smallest(items, rate, settings.hashes));
        let smallest = smallest.transpose()?;
        let predicted_fp = shape.predicted_fp(items);
        let solution = Self {
            shape,
            items,
            hashes: shape.hashes(),
            expected_fill: sizing::expected_fill(items, shape.bits(), shape.hashes()),
            predicted_fp,
            exact_fp: sizing::exact_fp(items, shape.bits(), shape.hashes()),
            target_fp: settings.fp_rate,
            meets_target: settings.fp_rate.map(|target| predicted_fp <= target),
            hashes_to_meet_target: smallest.map(BloomShape::hashes),
            working: working(settings, items, shape, smallest),
            is_textbook: settings.bits.is_none() && settings.hashes.is_none(),
        };
        Ok((solution, smallest))
    }
}

impl Settings {
    /// The items and the filter that holds them.
    pub(crate) fn load(&self) -> Result<(u64, BloomShape), Error> {
        let given = |bits, hashes| BloomShape::new(bits, hashes).map_err(Error::blaming("-m, -k"));
        match (self.items, self.fp_rate, self.bits, self.hashes) {
            (Some(items), _, Some(bits), Some(hashes)) => Ok((items, given(bits, hashes)?)),
            (Some(items), _, Some(bits), None) => {
                Ok((items, BloomShape::for_bits(items, bits).map_err(Error::blaming("-n, -m"))?))
            }
            (Some(items), Some(rate), None, None) => {
                Ok((items, BloomShape::textbook(items, rate).map_err(Error::blaming("-n, -p"))?))
            }
            (Some(items), Some(rate), None, hashes) => Ok((items, smallest(items, rate, hashes)?)),
            (None, Some(rate), Some(bits), hashes) => {
                let blame = Error::blaming("-m, -p");
                let shape = match hashes {
                    Some(hashes) => given(bits, hashes)?,
                    None => BloomShape::roomiest(bits, rate).map_err(blame)?,
                };
                match shape.capacity(rate).map_err(blame)? {
                    0 => Err(Error::HoldsNothing),
                    items => Ok((items, shape)),
                }
            }
            _ => Err(Error::TooFewGiven),
        }
    }
}

fn smallest(items: u64, rate: f64, hashes: Option<u32>) -> Result<BloomShape, Error> {
    match hashes {
        Some(hashes) => BloomShape::smallest_with_hashes(items, rate, hashes)
            .map_err(Error::blaming("-n, -p, -k")),
        None => BloomShape::smallest(items, rate).map_err(Error::blaming("-n, -p")),
    }
}

fn working(given: &Settings, n: u64, shape: BloomShape, smallest: Option<BloomShape>) -> Vec<Step> {
    let (m, k) = (shape.bits(), shape.hashes());
    let mut steps = Vec::new();
    match (given.items, given.fp_rate, given.bits, given.hashes) {
        (None, Some(p), _, hashes) => {
            if hashes.is_none() {
                steps.push(Step::whole("k", "-log2 p, up or down", format!("-log2 {p:?}"), k));
            }
            let filled_in = format!("floor(-{m} / {k} * ln(1 - {p:?}^(1/{k})))");
            steps.push(Step::whole("n", "floor(-m/k ln(1 - p^(1/k)))", filled_in, n));
        }
        (_, Some(p), None, Some(_)) => steps.push(least_size("m", n, p, shape)),
        (_, Some(p), None, None) => {
            let filled_in = format!("ceil(-{n} * ln {p:?} / (ln 2)^2)");
            steps.push(Step::whole("m", "ceil(-n ln p / (ln 2)^2)", filled_in, m));
        }
        _ => {}
    }
    if given.items.is_some() && given.hashes.is_none() {
        let filled_in = format!("max(1, round({m} / {n} * ln 2))");
        steps.push(Step::whole("k", "max(1, round(m/n ln 2))", filled_in, k));
    }
    let filled_in = format!("(1 - e^(-{k} * {n} / {m}))^{k}");
    steps.push(Step::share("rate", "(1 - e^(-kn/m))^k", filled_in, shape.predicted_fp(n)));
    if let Some((p, smallest)) = given.fp_rate.zip(smallest.filter(|&smallest| smallest != shape)) {
        steps.push(least_size("least m", n, p, smallest));
    }
    steps
}

fn least_size(quantity: &'static str, n: u64, p: f64, shape: BloomShape) -> Step {
    let filled_in = format!("ceil(-{k} * {n} / ln(1 - {p:?}^(1/{k})))", k = shape.hashes());
    Step::whole(quantity, "ceil(-kn / ln(1 - p^(1/k)))", filled_in, shape.bits())
}
