//! The mean of a quantity across blocks or wallets.

use serde::Serialize;

use crate::Confidence;

/// A mean of a quantity that cannot be negative, with Student's 95% interval across the samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mean {
    pub mean: f64,
    pub samples: u64,
    /// `None` for a single sample.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Mean {
    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut running = RunningMean::default();
        running.extend(values);
        running.mean()
    }

    /// Cuts the interval off at the least value that the quantity can take.
    pub fn at_least(self, least: f64) -> Self {
        Self { low: self.low.map(|low| low.max(least)), ..self }
    }

    /// The mean of the same samples, with `constant` added to each.
    pub fn plus(self, constant: f64) -> Self {
        let [low, high] = [self.low, self.high].map(|end| end.map(|end| end + constant));
        Self { mean: self.mean + constant, low, high, ..self }
    }

    /// The mean of the same samples, each multiplied by a positive `factor`.
    pub fn times(self, factor: f64) -> Self {
        let [low, high] = [self.low, self.high].map(|end| end.map(|end| end * factor));
        Self { mean: self.mean * factor, low, high, ..self }
    }

    /// Whether `predicted` lies within the 99.9% interval. One sample can agree with nothing.
    pub fn agrees_with(&self, predicted: f64) -> bool {
        let freedom = self.samples as f64 - 1.0;
        let widening =
            Confidence::AGREEMENT.student(freedom) / Confidence::REPORTED.student(freedom);
        self.high.is_some_and(|high| (predicted - self.mean).abs() <= (high - self.mean) * widening)
    }
}

/// Works out a [`Mean`] one value at a time, in constant space, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningMean {
    samples: u64,
    sum: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

impl Extend<f64> for RunningMean {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        for value in values {
            let before = if self.samples == 0 { value } else { self.sum / self.samples as f64 };
            (self.samples, self.sum) = (self.samples + 1, self.sum + value);
            self.squares += ((value - before) * (value - self.sum / self.samples as f64)).max(0.0);
        }
    }
}

impl RunningMean {
    /// Adds a whole number as one value. `None` adds nothing.
    pub fn add_count(&mut self, count: impl Into<Option<u64>>) {
        self.extend(count.into().map(|count| count as f64));
    }

    pub fn samples(&self) -> u64 {
        self.samples
    }

    pub fn sum(&self) -> f64 {
        self.sum
    }

    /// The mean of the `n` values so far, or `None` if there were none.
    ///
    /// Its interval is `mean +- t * s / sqrt(n)`, where `s` is their standard deviation and `t` is
    /// Student's quantile for `n - 1` degrees of freedom.
    pub fn mean(&self) -> Option<Mean> {
        let (samples, count) = (self.samples, self.samples as f64);
        let mean = self.sum / count;
        let margin = (samples > 1).then(|| {
            Confidence::REPORTED.student(count - 1.0)
                * (self.squares / (count - 1.0) / count).sqrt()
        });
        let low = margin.map(|margin| (mean - margin).max(0.0));
        (samples > 0).then(|| Mean { mean, samples, low, high: margin.map(|margin| mean + margin) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_mean_is_students() {
        // Standard error sqrt(2.5 / 5), and t = 2.776 at four degrees of freedom.
        let mean = Mean::of([1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert_eq!(mean.mean, 3.0);
        assert!((mean.high.unwrap() - (3.0 + 2.776 * 0.5f64.sqrt())).abs() < 1e-3);
        assert_eq!(Mean::of([7.0]).unwrap().low, None);
        assert_eq!(Mean::of([]), None);
    }
}
