//! Summaries of a quantity across blocks or wallets.

use serde::Serialize;

use crate::Confidence;

/// A mean of a quantity that cannot be negative, with Student's 95% interval across the samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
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
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let margin = (values.len() > 1).then(|| {
            let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
            Confidence::REPORTED.student(count - 1.0) * (squares / (count - 1.0) / count).sqrt()
        });
        (!values.is_empty()).then(|| Self {
            mean,
            samples: values.len() as u64,
            low: margin.map(|margin| (mean - margin).max(0.0)),
            high: margin.map(|margin| mean + margin),
        })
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

    /// Whether `predicted` lies within the 99.9% interval. One sample can agree with nothing.
    pub fn agrees_with(&self, predicted: f64) -> bool {
        let freedom = self.samples as f64 - 1.0;
        let widening =
            Confidence::AGREEMENT.student(freedom) / Confidence::REPORTED.student(freedom);
        self.high.is_some_and(|high| (predicted - self.mean).abs() <= (high - self.mean) * widening)
    }
}

/// The value at `share` (0.5 is the median) of the way through the sorted values, interpolated
/// between neighbours. `None` if there are no values.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let position = sorted.len().checked_sub(1)? as f64 * share.clamp(0.0, 1.0);
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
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

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile([4.0, 1.0, 3.0, 2.0], 0.5), Some(2.5));
        assert_eq!(quantile([4.0, 1.0], 1.0), Some(4.0));
        assert_eq!(quantile([], 0.5), None);
    }
}
