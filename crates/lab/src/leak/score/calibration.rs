//! Whether the attacker's probabilities can be believed.

use serde::Serialize;

use filterlab_experiment::{Rate, Tally};

/// The edges of the bins. They are our choice, and are finer near 0, where most matches lie.
const EDGES: [f64; 7] = [0.0, 0.001, 0.01, 0.1, 0.5, 0.9, 1.0];

/// Matches of one wallet that were given one probability, and how many were the wallet's.
#[derive(Clone, Copy)]
pub(in crate::leak) struct Forecast {
    pub(super) probability: f64,
    pub(super) outcome: Tally,
}

/// The BIP37 attacker's probabilities from the filters alone, set against the truth.
#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    /// Bins that hold no match are left out.
    pub bins: Vec<CalibrationBin>,
    /// The Brier score, which is the mean of `(probability - outcome)^2` over every match. The
    /// outcome is 1 if the match is the wallet's, and else 0.
    pub brier: Option<f64>,
    /// The same for the best constant guess, which is the share of matches that are right.
    pub brier_constant: Option<f64>,
}

/// The matches whose probability lies in one range.
#[derive(Clone, Debug, Serialize)]
pub struct CalibrationBin {
    pub from: f64,
    pub to: f64,
    pub mean_probability: f64,
    /// The share of them that are really the wallet's. It should be near their mean probability.
    pub observed: Rate,
}

impl Calibration {
    pub(in crate::leak) fn of(forecasts: &[Forecast]) -> Self {
        let total: Tally = forecasts.iter().map(|forecast| forecast.outcome).sum();
        let squared_error = |&Forecast { probability, outcome }: &Forecast| {
            let misses = (outcome.trials - outcome.hits) as f64;
            outcome.hits as f64 * (1.0 - probability).powi(2) + misses * probability.powi(2)
        };
        let overall = total.rate();
        Self {
            bins: EDGES
                .windows(2)
                .filter_map(|edges| CalibrationBin::of(edges[0], edges[1], forecasts))
                .collect(),
            brier: overall
                .map(|all| forecasts.iter().map(squared_error).sum::<f64>() / all.trials as f64),
            brier_constant: overall.map(|all| all.rate * (1.0 - all.rate)),
        }
    }
}

impl CalibrationBin {
    fn of(from: f64, to: f64, forecasts: &[Forecast]) -> Option<Self> {
        let holds =
            |one: &&Forecast| one.probability >= from && (one.probability < to || to == 1.0);
        let inside = || forecasts.iter().filter(holds);
        let observed = Rate::across(inside().map(|forecast| forecast.outcome))?;
        let expected: f64 = inside().map(|one| one.probability * one.outcome.trials as f64).sum();
        Some(Self { from, to, mean_probability: expected / observed.trials as f64, observed })
    }
}
