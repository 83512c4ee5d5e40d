//! How long clients last before they are named.

use serde::Serialize;

/// The quantile of the standard normal distribution that gives a 95% interval.
const Z: f64 = 1.96;

/// The blocks until half of the clients are named, and until 95% are.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TimeToName {
    pub median_blocks: Percentile,
    pub p95_blocks: Percentile,
}

/// A number of blocks with its 95% interval. Each is `None` if it lies beyond the end of the run, or if the clients are
/// too few to bound it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Percentile {
    pub value: Option<u64>,
    pub low: Option<u64>,
    pub high: Option<u64>,
}

impl TimeToName {
    /// Sums up the clients' `times`. Each is the blocks until one client was named, or `None` if it
    /// never was.
    pub(crate) fn of(times: impl Iterator<Item = Option<u64>>) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort_by_key(|time| time.unwrap_or(u64::MAX));
        Self {
            median_blocks: Percentile::of(&times, 0.5),
            p95_blocks: Percentile::of(&times, 0.95),
        }
    }
}

impl Percentile {
    /// The number of `n` times that lie below the true percentile is binomial, so the interval reaches
    /// `Z * sqrt(n * share * (1 - share))` places to either side.
    fn of(sorted: &[Option<u64>], share: f64) -> Self {
        let rank = sorted.len() as f64 * share;
        let reach = Z * (rank * (1.0 - share)).sqrt();
        let at = |rank: f64| match (rank as usize).checked_sub(1) {
            Some(place) => sorted.get(place).copied().flatten(),
            None => Some(0),
        };
        Self {
            value: at(rank.ceil()),
            low: at((rank - reach).floor()),
            high: at((rank + reach).ceil() + 1.0),
        }
    }
}

#[test]
fn the_interval_of_a_median_is_that_of_the_tables() {
    // Of 100 values, tables of the binomial distribution give the 40th and the 61st.
    let times = TimeToName::of((1..=100).map(|time| (time <= 90).then_some(time)));
    assert_eq!(times.median_blocks, Percentile { value: Some(50), low: Some(40), high: Some(61) });
    assert_eq!(times.p95_blocks.value, None);
}
