//! A binary fuse filter's size, by Graf and Lemire's rule for three slots a key.

use filterlab_sketch::sizing::BloomShape;
use serde::Serialize;

use super::{Error, Memory, Step};

/// The libraries count slots in 32 bits, and a large filter has 1.125 slots an item. This is 2^32 /
/// 1.125, rounded down.
const MOST_ITEMS: u64 = 3_800_000_000;
/// The cap that `xorf` puts on a segment.
const LONGEST_SEGMENT: u64 = 1 << 18;

/// What is known of a binary fuse filter. Its fingerprint is as given, or else fills the memory, or
/// else meets the rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub items: u64,
    pub fp_rate: Option<f64>,
    /// The most memory that the filter may take, packed.
    pub bits: Option<u64>,
    pub fingerprint_bits: Option<u32>,
    pub key_bytes: u32,
}

/// What decides a binary fuse filter. Its slots follow from its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuseShape {
    pub items: u64,
    pub fingerprint_bits: u32,
}

impl FuseShape {
    /// The false-positive rate, `2^-fingerprint_bits`.
    pub fn predicted_fp(self) -> f64 {
        (-f64::from(self.fingerprint_bits)).exp2()
    }
}

/// The result of sizing a binary fuse filter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BinaryFuseSize {
    #[serde(skip)]
    pub shape: FuseShape,
    pub items: u64,
    pub target_fp: Option<f64>,
    pub meets_target: Option<bool>,
    pub fingerprint_bits: u32,
    pub segment_length: u64,
    pub slots: u64,
    pub predicted_fp: f64,
    pub memory: Memory,
    /// The size of the textbook Bloom filter for the same items and the predicted rate.
    pub bloom_bytes: u64,
    pub working: Vec<Step>,
}

pub fn solve(settings: &Settings) -> Result<BinaryFuseSize, Error> {
    let Settings { items, fp_rate, key_bytes, .. } = *settings;
    if !(1..=MOST_ITEMS).contains(&items) {
        return Err(Error::Conflict(
            "-n: one binary fuse filter holds 1 to 3.8 billion items".into(),
        ));
    }
    let mut working = Vec::new();
    let (segment_length, slots) = slots(items, &mut working);
    let f = settings.fingerprint(slots, &mut working)?;
    let shape = FuseShape { items, fingerprint_bits: f };
    let predicted_fp = shape.predicted_fp();
    working.push(Step::share("rate", "2^-f", format!("2^-{f}"), predicted_fp));
    let (whole, packed) = (slots * u64::from(f.div_ceil(8)), (slots * u64::from(f)).div_ceil(8));
    Ok(BinaryFuseSize {
        shape,
        items,
        target_fp: fp_rate,
        meets_target: fp_rate.map(|target| predicted_fp <= target),
        fingerprint_bits: f,
        segment_length,
        slots,
        predicted_fp,
        memory: Memory::new(whole, packed, Some(items), key_bytes),
        bloom_bytes: BloomShape::textbook(items, predicted_fp)
            .map_err(Error::blaming("-n"))?
            .bytes(),
        working,
    })
}

/// The length of a segment, and the slots of all the segments. The constants are those of Graf and
/// Lemire's rule, and a test holds the result to filters that `xorf` builds.
fn slots(n: u64, working: &mut Vec<Step>) -> (u64, u64) {
    let ln = (n as f64).ln();
    let length = LONGEST_SEGMENT.min(1 << (ln / 3.33f64.ln() + 2.25) as u32);
    let factor = (0.875 + 0.25 * 1e6f64.ln() / ln).max(1.125);
    // The factor has no value at one item, which the least of three segments holds anyway.
    let needed = if n > 1 { (n as f64 * factor).round() as u64 } else { 1 };
    let slots = needed.div_ceil(length).max(3) * length;
    let formula = "min(2^18, 2^floor(ln n / ln 3.33 + 2.25))";
    working.push(Step::whole("L", formula, formula.replace(" n ", &format!(" {n} ")), length));
    if n > 1 {
        let filled_in = format!("round({n} * max(1.125, 0.875 + 3.453878 / ln {n}))");
        working.push(Step::whole(
            "c",
            "round(n max(1.125, 0.875 + ln 1e6 / (4 ln n)))",
            filled_in,
            needed,
        ));
    }
    let filled_in = format!("{length} * max(3, ceil({needed} / {length}))");
    working.push(Step::whole("slots", "L max(3, ceil(c / L))", filled_in, slots));
    (length, slots)
}

impl Settings {
    fn fingerprint(&self, slots: u64, working: &mut Vec<Step>) -> Result<u32, Error> {
        let (f, step) = match (self.fingerprint_bits, self.bits, self.fp_rate) {
            (Some(f), ..) => (f, None),
            (_, Some(m), _) => {
                let filled_in = format!("min(64, floor({m} / {slots}))");
                ((m / slots).clamp(1, 64) as u32, Some(("min(64, floor(m / slots))", filled_in)))
            }
            (.., Some(p)) => {
                ((-p.log2()).ceil() as u32, Some(("ceil(-log2 p)", format!("ceil(-log2 {p:?})"))))
            }
            _ => return Err(Error::Missing("one of -p, -f and -m")),
        };
        if !(1..=64).contains(&f) {
            return Err(Error::Conflict("-p, -f: a fingerprint has 1 to 64 bits".into()));
        }
        if self.bits.is_some_and(|m| slots * u64::from(f) > m) {
            return Err(Error::Conflict("-m is too small for this filter".into()));
        }
        working.extend(step.map(|(formula, filled_in)| Step::whole("f", formula, filled_in, f)));
        Ok(f)
    }
}

#[cfg(test)]
mod tests {
    use xorf::{BinaryFuse8, Filter};

    use super::*;

    #[test]
    fn the_slots_are_those_of_a_real_filter() {
        for items in (1..40).chain([100, 999, 3_000, 11_500, 70_000, 1_100_000]) {
            let built = BinaryFuse8::try_from(&Vec::from_iter(0..items)).unwrap();
            assert_eq!(slots(items, &mut Vec::new()).1, built.len() as u64, "{items}");
        }
    }
}
