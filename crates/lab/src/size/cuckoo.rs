//! A cuckoo filter's size, and whether a Bloom filter would be smaller.
//!
//! With `b = 4` slots in a bucket, a target rate `p` needs fingerprints of `f = ceil(log2(2b / p))`
//! bits. `n` items need `n / (0.95 b)` buckets, rounded up to a power of two.

use filterlab_sketch::sizing::{BloomShape, CuckooLayout, CuckooShape};
use serde::Serialize;

use super::{EXAMPLE_ITEMS, Error, KEY_BYTES, Memory, Step};

/// No Bloom filter can be sized for a rate of 1, so we compare at no more than this.
const HIGHEST_COMPARED: f64 = 0.99;

/// What is known of a cuckoo filter. Two things are needed: the buckets or the items, and the
/// fingerprint or the rate. The memory can stand in for either.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub items: Option<u64>,
    pub fp_rate: Option<f64>,
    /// The most memory that the filter may take, packed.
    pub bits: Option<u64>,
    pub buckets: Option<u64>,
    pub fingerprint_bits: Option<u32>,
    pub key_bytes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let (items, fp_rate, key_bytes) = (Some(EXAMPLE_ITEMS), Some(0.01), KEY_BYTES);
        Self { items, fp_rate, bits: None, buckets: None, fingerprint_bits: None, key_bytes }
    }
}

/// The result of `size cuckoo`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CuckooSize {
    #[serde(skip)]
    pub shape: CuckooShape,
    /// The number that was given, or else the capacity.
    pub items: u64,
    pub target_fp: Option<f64>,
    pub meets_target: Option<bool>,
    pub fingerprint_bits: u32,
    pub buckets: u64,
    pub slots: u64,
    pub capacity: u64,
    /// The share of the slots that `items` fill.
    pub load: f64,
    pub predicted_fp: f64,
    pub predicted_fp_at_capacity: f64,
    pub memory: Memory,
    /// The rate at which it is compared with a Bloom filter. That is the target if the target sized
    /// the fingerprints, and else the predicted rate.
    #[serde(skip)]
    pub compared_at: f64,
    /// The size of the textbook Bloom filter for the same items and that rate.
    pub bloom_bytes: u64,
    pub bloom_bits_per_item: f64,
    /// Which is smaller: this filter when packed, or that Bloom filter.
    pub smaller: Smaller,
    /// Empty unless the target sized the fingerprints.
    pub layouts: Vec<Layout>,
    pub working: Vec<Step>,
}

/// One way to store the buckets, compared with a Bloom filter. It is taken at 95% load, as if the
/// number of buckets need not be a power of two.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Layout {
    pub layout: Buckets,
    pub bits_per_item: f64,
    pub smaller: Smaller,
    /// The highest false-positive rate at which it is the smaller.
    pub first_wins_below: f64,
    /// The rate below which it is always the smaller.
    pub always_wins_below: f64,
}

/// How a bucket stores its four fingerprints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Buckets {
    Plain,
    /// In sorted order, which saves one bit of each.
    SemiSorted,
}

/// Which of the two filters takes less memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Smaller {
    Bloom,
    Cuckoo,
}

impl Smaller {
    fn of<Size: PartialOrd>(cuckoo: Size, bloom: Size) -> Self {
        if cuckoo < bloom { Self::Cuckoo } else { Self::Bloom }
    }
}

pub fn solve(settings: &Settings) -> Result<CuckooSize, Error> {
    let (blame, mut working) = (Error::blaming("-n, -p"), Vec::new());
    let shape = settings.shape(&mut working)?;
    let items = settings.items.unwrap_or(shape.capacity());
    if items > shape.capacity() {
        return Err(Error::Conflict(format!(
            "--buckets: their capacity is {}, and -n is more",
            shape.capacity()
        )));
    }
    working.extend(outcome(items, shape));
    let predicted_fp = shape.predicted_fp(items);
    let fp_rate = settings.sizing_rate().unwrap_or(predicted_fp.min(HIGHEST_COMPARED));
    let bloom = BloomShape::textbook(items, fp_rate).map_err(blame)?;
    let bloom_bits_per_item = bloom.bits() as f64 / items as f64;
    let layout = |(name, layout): (Buckets, CuckooLayout)| {
        let bits_per_item = layout.bits_per_item(fp_rate).map_err(blame)?;
        Ok(Layout {
            layout: name,
            bits_per_item,
            smaller: Smaller::of(bits_per_item, bloom_bits_per_item),
            first_wins_below: layout.first_wins_below(),
            always_wins_below: layout.always_wins_below(),
        })
    };
    let layouts =
        [(Buckets::Plain, CuckooLayout::Plain), (Buckets::SemiSorted, CuckooLayout::SemiSorted)];
    let whole_bytes = shape.slots() * u64::from(shape.fingerprint_bits().div_ceil(8));
    Ok(CuckooSize {
        shape,
        items,
        target_fp: settings.fp_rate,
        meets_target: settings.fp_rate.map(|target| predicted_fp <= target),
        fingerprint_bits: shape.fingerprint_bits(),
        buckets: shape.buckets(),
        slots: shape.slots(),
        capacity: shape.capacity(),
        load: items as f64 / shape.slots() as f64,
        predicted_fp,
        predicted_fp_at_capacity: shape.predicted_fp(shape.capacity()),
        memory: Memory::new(whole_bytes, shape.bytes(), Some(items), settings.key_bytes),
        compared_at: fp_rate,
        bloom_bytes: bloom.bytes(),
        bloom_bits_per_item,
        smaller: Smaller::of(shape.bytes(), bloom.bytes()),
        layouts: layouts
            .into_iter()
            .filter(|_| settings.sizing_rate().is_some())
            .map(layout)
            .collect::<Result<_, Error>>()?,
        working,
    })
}

impl Settings {
    /// The target, unless something else decides the fingerprint.
    fn sizing_rate(&self) -> Option<f64> {
        let fills_memory = self.bits.is_some() && self.items.or(self.buckets).is_some();
        self.fp_rate.filter(|_| self.fingerprint_bits.is_none() && !fills_memory)
    }

    fn shape(&self, working: &mut Vec<Step>) -> Result<CuckooShape, Error> {
        let (b, blame) = (CuckooShape::BUCKET_SLOTS, Error::blaming("-n, -p"));
        let (mut f, mut buckets) = (self.fingerprint_bits, self.buckets);
        if let Some(p) = self.sizing_rate() {
            let bits = CuckooShape::for_rate(1, p).map_err(blame)?.fingerprint_bits();
            let filled_in = format!("ceil(log2(2 * {b} / {p:?}))");
            working.push(Step::whole("f", "ceil(log2(2b / p))", filled_in, *f.insert(bits)));
        }
        if let (Some(n), None) = (self.items, buckets) {
            let count = CuckooShape::for_rate(n, 0.5).map_err(blame)?.buckets();
            let formula = "next power of 2 of n / (0.95 b)";
            let filled_in = format!("next power of 2 of {n} / (0.95 * {b})");
            working.push(Step::whole("B", formula, filled_in, *buckets.insert(count)));
        }
        let too_small = || Error::Conflict("-m is too small for this filter".into());
        let (buckets, f) = match (buckets, f, self.bits) {
            (Some(buckets), Some(f), _) => (buckets, f),
            (Some(buckets), None, Some(m)) => {
                let f = (m / b / buckets.max(1)).min(64) as u32;
                let filled_in = format!("min(64, floor({m} / ({b} * {buckets})))");
                working.push(Step::whole("f", "min(64, floor(m / (b B)))", filled_in, f));
                (buckets, Some(f).filter(|&f| f > 0).ok_or_else(too_small)?)
            }
            (None, Some(f), Some(m)) => {
                let buckets =
                    1 << (m / b / u64::from(f.max(1))).checked_ilog2().ok_or_else(too_small)?;
                let filled_in = format!("last power of 2 up to {m} / ({b} * {f})");
                working.push(Step::whole(
                    "B",
                    "last power of 2 up to m / (b f)",
                    filled_in,
                    buckets,
                ));
                (buckets, f)
            }
            _ => {
                return Err(Error::Missing(
                    "the items and an error rate, as in `-n 1M -p 1%`. --buckets can replace -n, -f can replace -p, and -m can replace either",
                ));
            }
        };
        let flags = match (self.buckets, self.fingerprint_bits) {
            (_, Some(65..)) | (None, Some(_)) => "-f",
            (Some(_), _) => "--buckets",
            (None, None) => "-n, -p",
        };
        let shape = CuckooShape::new(buckets, f).map_err(Error::blaming(flags))?;
        self.bits
            .is_none_or(|m| shape.slots() * u64::from(f) <= m)
            .then_some(shape)
            .ok_or_else(too_small)
    }
}

fn outcome(n: u64, shape: CuckooShape) -> [Step; 2] {
    let (b, f, buckets) = (CuckooShape::BUCKET_SLOTS, shape.fingerprint_bits(), shape.buckets());
    [
        Step::whole(
            "capacity",
            "floor(0.95 b B)",
            format!("floor(0.95 * {b} * {buckets})"),
            shape.capacity(),
        ),
        Step::share(
            "rate",
            "1 - (1 - 1 / ceil(B/2) / (2^f - 1))^n",
            format!("1 - (1 - 1 / {} / (2^{f} - 1))^{n}", buckets.div_ceil(2)),
            shape.predicted_fp(n),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn backwards_undoes_forwards(items in 1..1u64 << 40, digits in 0.1..15.0f64) {
            let (items, fp_rate) = (Some(items), Some(10f64.powf(-digits)));
            let sized = solve(&Settings { items, fp_rate, ..Settings::default() }).unwrap();
            let bits = Some(sized.slots * u64::from(sized.fingerprint_bits));
            let nothing = Settings { items: None, fp_rate: None, ..Settings::default() };
            let (buckets, fingerprint_bits) = (Some(sized.buckets), Some(sized.fingerprint_bits));
            for given in [
                Settings { buckets, fingerprint_bits, ..nothing },
                Settings { items, bits, ..nothing },
                Settings { fp_rate, bits, ..nothing },
            ] {
                let found = solve(&given).unwrap();
                prop_assert_eq!((Some(found.buckets), Some(found.fingerprint_bits)), (buckets, fingerprint_bits));
                prop_assert!(Some(found.predicted_fp) <= fp_rate);
            }
        }
    }
}
