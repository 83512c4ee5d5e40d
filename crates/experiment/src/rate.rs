//! A counted rate and its uncertainty.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The share of repeated experiments whose interval should hold the true value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence(f64);

impl Confidence {
    /// 95%, for every interval that is printed.
    pub const REPORTED: Self = Self(0.95);
    /// 99.9%, for deciding whether a measurement agrees with a prediction.
    pub const AGREEMENT: Self = Self(0.999);

    /// How many standard deviations of a normal distribution the interval reaches to either side.
    fn normal(self) -> f64 {
        Normal::standard().inverse_cdf(0.5 + self.0 / 2.0)
    }

    /// The same for Student's distribution with so many degrees of freedom.
    pub(crate) fn student(self, freedom: f64) -> f64 {
        match StudentsT::new(0.0, 1.0, freedom) {
            // Further out, t equals the normal quantile to three places and is slow to invert.
            Ok(student) if freedom < 10_000.0 => student.inverse_cdf(0.5 + self.0 / 2.0),
            _ => self.normal(),
        }
    }
}

/// Hits among trials, still being counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub hits: u64,
    pub trials: u64,
}

impl Tally {
    pub fn new(hits: u64, trials: u64) -> Self {
        Self { hits, trials }
    }

    /// The rate of independent trials. `None` if there were none.
    pub fn rate(self) -> Option<Rate> {
        Rate::with_effective_trials(self, self.trials as f64, None)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.hits + other.hits, self.trials + other.trials)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

impl FromIterator<bool> for Tally {
    fn from_iter<I: IntoIterator<Item = bool>>(outcomes: I) -> Self {
        outcomes.into_iter().map(|hit| Self::new(hit.into(), 1)).sum()
    }
}

/// A measured rate with its 95% Wilson interval: the one shape of every rate in the output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub rate: f64,
    pub hits: u64,
    pub trials: u64,
    pub low: f64,
    pub high: f64,
    /// How many independent trials the count is worth. See [`Rate::across`].
    #[serde(skip)]
    effective_trials: f64,
    /// The degrees of freedom of that estimate, if it came from the spread between groups.
    #[serde(skip)]
    freedom: Option<f64>,
}

impl Rate {
    /// The pooled rate of several blocks or wallets, with an interval taken across them.
    ///
    /// Trials within a group are alike, so the spread between groups decides how many independent
    /// trials the total is worth (Korn and Graubard's effective sample size), never more than were
    /// made. One group, or groups that do not differ, leave only the pooled interval.
    pub fn across(groups: impl IntoIterator<Item = Tally>) -> Option<Self> {
        let mut running = RunningRate::default();
        running.extend(groups);
        running.rate()
    }

    fn with_effective_trials(
        Tally { hits, trials }: Tally,
        effective_trials: f64,
        freedom: Option<f64>,
    ) -> Option<Self> {
        (trials > 0).then(|| {
            let rate = hits as f64 / trials as f64;
            let open = Self { rate, hits, trials, low: 0.0, high: 1.0, effective_trials, freedom };
            let (low, high) = open.interval(Confidence::REPORTED);
            Self { low, high, ..open }
        })
    }

    pub fn tally(&self) -> Tally {
        Tally::new(self.hits, self.trials)
    }

    /// The lower and upper end of Wilson's interval at this confidence.
    ///
    /// For the rate `p`, the normal quantile `z` and `n` effective trials, let `d = z^2 / n`. The
    /// ends are then `(p + d / 2 +- sqrt(d p (1 - p) + d^2 / 4)) / (1 + d)`.
    pub fn interval(&self, confidence: Confidence) -> (f64, f64) {
        let z = confidence.normal();
        // A spread estimated from few groups is itself uncertain.
        let discount = self.freedom.map_or(1.0, |f| (z / confidence.student(f)).powi(2));
        let n = (self.effective_trials * discount).min(self.trials as f64);
        let (p, pull) = (self.rate, z * z / n);
        let centre = (p + pull / 2.0) / (1.0 + pull);
        let margin = (pull * p * (1.0 - p) + pull * pull / 4.0).sqrt() / (1.0 + pull);
        let low = if self.hits == 0 { 0.0 } else { (centre - margin).max(0.0) };
        let high = if self.hits == self.trials { 1.0 } else { (centre + margin).min(1.0) };
        (low, high)
    }

    /// Whether `predicted` lies within the 99.9% interval.
    pub fn agrees_with(&self, predicted: f64) -> bool {
        let (low, high) = self.interval(Confidence::AGREEMENT);
        (low..=high).contains(&predicted)
    }
}

/// Works out [`Rate::across`] one group at a time, in constant space.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningRate {
    groups: u64,
    total: Tally,
    /// Excess hits are counted over this group's rate, so that like groups sum to exactly zero.
    first: Tally,
    excess_squares: f64,
    excess_by_trials: f64,
    trial_squares: f64,
}

impl Extend<Tally> for RunningRate {
    fn extend<I: IntoIterator<Item = Tally>>(&mut self, groups: I) {
        for group in groups.into_iter().filter(|group| group.trials > 0) {
            if self.groups == 0 {
                self.first = group;
            }
            let (excess, trials) = (self.excess(group), group.trials as f64);
            (self.groups, self.total) = (self.groups + 1, self.total + group);
            self.excess_squares += excess * excess;
            self.excess_by_trials += excess * trials;
            self.trial_squares += trials * trials;
        }
    }
}

impl RunningRate {
    fn excess(&self, group: Tally) -> f64 {
        let cross = |a: Tally, b: Tally| i128::from(a.hits) * i128::from(b.trials);
        (cross(group, self.first) - cross(self.first, group)) as f64 / self.first.trials as f64
    }

    /// `None` if there were no trials.
    pub fn rate(&self) -> Option<Rate> {
        let (count, trials) = (self.groups as f64, self.total.trials as f64);
        let (rate, shift) = (self.total.hits as f64 / trials, self.excess(self.total) / trials);
        let squares = self.excess_squares - 2.0 * shift * self.excess_by_trials
            + shift * shift * self.trial_squares;
        if self.groups < 2 || squares <= 0.0 {
            return self.total.rate();
        }
        let variance = squares * count / (count - 1.0) / (trials * trials);
        Rate::with_effective_trials(self.total, rate * (1.0 - rate) / variance, Some(count - 1.0))
    }

    /// As [`rate`](Self::rate), where each group drew its trials from one shared pool of `pool`
    /// items.
    ///
    /// The pool's own luck moves the groups together, so their spread does not show it. Its
    /// variance is added at its largest, which it has when the groups are all alike.
    pub fn rate_sharing(&self, pool: u64) -> Option<Rate> {
        let apart = self.rate()?;
        let shared = (1.0 - 1.0 / self.groups as f64) / pool as f64;
        let worth = apart.effective_trials.min(apart.trials as f64);
        Rate::with_effective_trials(self.total, worth / (1.0 + worth * shared), apart.freedom)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    #[test]
    fn intervals_equal_newcombes_worked_examples() {
        // Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
        for (hits, trials, low, high) in
            [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611), (1, 29, 0.0061, 0.1718)]
        {
            let rate = Tally::new(hits, trials).rate().unwrap();
            assert!((rate.low - low).abs() < 5e-5 && (rate.high - high).abs() < 5e-5, "{rate:?}");
        }
        assert_eq!(Tally::default().rate(), None);
    }

    #[test]
    fn an_interval_across_unlike_groups_covers_their_true_mean() {
        let mut generator = Seed::DEFAULT.generator();
        let (mut across, mut pooled) = (Tally::default(), Tally::default());
        for _ in 0..1_000 {
            let groups: Vec<_> =
                (0..12).map(|_| Tally::new(generator.random_range(0..=4_000), 10_000)).collect();
            let covers = |rate: Rate| Tally::new((rate.low..=rate.high).contains(&0.2).into(), 1);
            across += covers(Rate::across(groups.clone()).unwrap());
            pooled += covers(groups.into_iter().sum::<Tally>().rate().unwrap());
        }
        assert!(across.rate().unwrap().agrees_with(0.95), "{across:?}");
        assert!(pooled.hits < 200, "{pooled:?}");
    }
}
