//! The Bloom formula, over blocks of unequal load.

use std::collections::BTreeMap;

use crate::schemes::WideBloom;

/// The most hashes that the search for the smallest bloom tries. A rate of 1 in 10^9, the lowest
/// target allowed, is best met with about 30.
const MOST_HASHES: u64 = 30;

/// How many blocks had each number of distinct items, to within 1%.
#[derive(Default)]
pub(super) struct Loads(BTreeMap<u64, u64>);

/// The shape of the smallest bloom that meets a target. Shapes sort by their bytes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SmallestBloom {
    pub(super) bytes: u64,
    pub(super) hashes: u64,
}

/// The false-positive rate of today's bloom at one multiple of the input's traffic.
#[derive(Clone, Copy)]
pub(super) struct RateAt {
    pub(super) traffic: f64,
    pub(super) rate: f64,
}

impl Loads {
    pub(super) fn add(&mut self, items: u64) {
        // Counts are rounded to their seven leading bits, or within 1%, so that few are distinct.
        let step = 1 << items.checked_ilog2().unwrap_or(0).saturating_sub(6);
        *self.0.entry((items + step / 2) / step * step).or_default() += 1;
    }

    /// The same blocks, each with `by` times its items.
    pub(super) fn scaled(&self, by: f64) -> Self {
        let mut scaled = BTreeMap::new();
        for (&items, blocks) in &self.0 {
            *scaled.entry((items as f64 * by).round() as u64).or_default() += blocks;
        }
        Self(scaled)
    }

    /// The mean of `(1 - e^(-kn/m))^k` over the blocks. The busiest ones raise it above the rate of
    /// the mean block.
    pub(super) fn rate(&self, WideBloom { bits, hashes }: WideBloom) -> f64 {
        let fill = |items: u64| -(-((hashes * items) as f64) / bits as f64).exp_m1();
        let rates = self.0.iter().map(|(&items, &n)| n as f64 * fill(items).powi(hashes as i32));
        rates.sum::<f64>() / self.0.values().sum::<u64>() as f64
    }

    /// The fewest bytes whose mean rate meets the target with so many hashes, found by bisection.
    pub(super) fn bytes_for(&self, target: f64, hashes: u64) -> u64 {
        // The search starts far above any real bloom, at a size whose bits still fit 64.
        let (mut too_few, mut enough) = (0, 1 << 59);
        while enough - too_few > 1 {
            let bytes = too_few + (enough - too_few) / 2;
            match self.rate(WideBloom { bits: 8 * bytes, hashes }) <= target {
                true => enough = bytes,
                false => too_few = bytes,
            }
        }
        enough
    }

    /// The smallest bloom whose mean rate meets the target, with any number of hashes.
    pub(super) fn smallest(&self, target: f64) -> SmallestBloom {
        let each = (1..=MOST_HASHES)
            .map(|hashes| SmallestBloom { bytes: self.bytes_for(target, hashes), hashes });
        each.min().unwrap_or_default()
    }
}

/// The traffic at which today's bloom errs half the time, from its rates at ascending traffic.
/// `None` if no rate is that high.
///
/// A rate `p` implies the load `-ln(1 - p^(1/3))`. Between the two points on either side of one
/// half, that load is taken to grow as a power of the traffic.
pub(super) fn traffic_at_half(rates: &[RateAt]) -> Option<f64> {
    let above = rates.iter().position(|point| point.rate >= 0.5)?;
    let (high, low) = (rates[above], rates[above.saturating_sub(1)]);
    let log_load = |rate: f64| (-(-rate.clamp(1e-12, 1.0 - 1e-12).cbrt()).ln_1p()).ln();
    let way = if above == 0 {
        0.0
    } else {
        (log_load(0.5) - log_load(low.rate)) / (log_load(high.rate) - log_load(low.rate))
    };
    Some(low.traffic * (high.traffic / low.traffic).powf(way))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_blocks_need_the_textbook_size() {
        // 1% takes 9.593 bits per item with seven hashes.
        let mut loads = Loads::default();
        loads.add(8_192);
        let SmallestBloom { bytes, hashes } = loads.smallest(0.01);
        assert!(hashes == 7 && bytes.abs_diff(9_823) <= 1, "{bytes} {hashes}");
    }

    #[test]
    fn half_is_reached_at_1078_items() {
        // -2048 / 3 x ln(1 - 0.5^(1/3)), if 400 items grow in step with the traffic.
        let rate = |traffic: f64| RateAt {
            traffic,
            rate: (1.0 - (-3.0 * 400.0 * traffic / 2_048.0).exp()).powi(3),
        };
        let traffic = traffic_at_half(&[1.0, 2.0, 4.0].map(rate)).unwrap();
        assert!((400.0 * traffic - 1_077.5).abs() < 0.5, "{traffic}");
        assert_eq!(traffic_at_half(&[RateAt { traffic: 1.0, rate: 0.6 }]), Some(1.0));
        assert_eq!(traffic_at_half(&[RateAt { traffic: 1.0, rate: 0.4 }]), None);
    }
}
