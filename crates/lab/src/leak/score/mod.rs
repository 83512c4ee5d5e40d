//! Marks an attacker's answers against the truth. All clients are scored on one scale.
//!
//! *Exposure* is the share of a user's addresses or contracts that the server names. *Precision* is the
//! share of the named ones that are really the user's. Intervals are taken across users.

pub(super) mod bip37;

mod calibration;
mod follow;
mod times;

use filterlab_experiment::{Rate, Tally};
use serde::Serialize;

use super::world::DAYS_SIMULATED;

pub use bip37::{Attack, AttackScore, MatchedPart, Ownership, Recovered};
pub use calibration::{Calibration, CalibrationBin};
pub use follow::{MOST_TRIALS, SampleSize};
pub use times::{Percentile, TimeToName};

pub(super) use calibration::Forecast;
pub(super) use follow::{Schedule, Study, StudyResult};

/// An attacker aims to be wrong about one answer in ten, so it may be fooled by as many controls.
const CONTROLS_THAT_MAY_FOOL: f64 = 0.1;

/// One attacker's answer, marked against one user.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NamingScore {
    /// The user's items that were named, of those that could have been.
    pub(super) exposure: Tally,
    /// The answers that were right, of all that were given.
    pub(super) precision: Tally,
}

impl NamingScore {
    /// Of `named` answers, `right` were among the user's `items`.
    pub(super) fn new(named: usize, right: usize, items: usize) -> Self {
        let of = |all: usize| Tally::new(right as u64, all as u64);
        Self { exposure: of(items), precision: of(named) }
    }
}

/// The share of several users' items that is named. A user's items tend to be named together, so where none is, the upper
/// bound counts each user as one trial, and not each item.
pub(super) fn exposure_across(users: impl Iterator<Item = Tally> + Clone) -> Option<Rate> {
    let all = Rate::across(users.clone())?;
    match users.filter(|user| user.trials > 0).count() as u64 {
        users @ 2.. if all.hits == 0 => {
            let mut bound = Tally::new(0, users).rate()?;
            bound.trials = all.trials;
            Some(bound)
        }
        _ => Some(all),
    }
}

/// The exposure and the precision of an attacker that has watched so many blocks.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ExposureAfter {
    pub blocks: u64,
    pub days: f64,
    /// `None` if no user has an item on chain yet.
    pub exposure: Option<Rate>,
    /// `None` if it named nothing.
    pub precision: Option<Rate>,
}

impl ExposureAfter {
    pub(super) fn of(
        blocks: u64,
        blocks_a_day: u64,
        users: impl Iterator<Item = NamingScore> + Clone,
    ) -> Self {
        Self {
            blocks,
            days: blocks as f64 / blocks_a_day as f64,
            exposure: exposure_across(users.clone().map(|user| user.exposure)),
            precision: Rate::across(users.map(|user| user.precision)),
        }
    }
}

/// What a server learns of one kind of user as the blocks pass.
#[derive(Clone, Debug, Serialize)]
pub struct Exposure {
    /// How many users were simulated.
    #[serde(skip)]
    pub users: u64,
    /// Each time at which the server attacked, the earliest first. The last is `at_end`.
    #[serde(rename = "exposure")]
    pub points: Vec<ExposureAfter>,
    #[serde(skip)]
    pub at_end: ExposureAfter,
    /// The first time in the schedule at which half is named. `None` if less is by the end.
    pub days_to_name_half: Option<f64>,
    pub null_control: Option<NullControl>,
}

impl Exposure {
    /// Whether an attack on fetches had enough blocks to go on. To name nothing in under a week proves nothing.
    pub fn is_telling(&self) -> bool {
        self.at_end
            .exposure
            .is_some_and(|named| named.hits > 0 || self.at_end.days >= DAYS_SIMULATED as f64)
    }
}

/// The same attack on users of whom the server knows nothing, so that whatever it names is wrong.
#[derive(Clone, Debug, Serialize)]
pub struct NullControl {
    pub users: u64,
    /// Those for whom it named anything.
    pub fooled_by: u64,
    /// False if that is surely more than one in ten, so that the attacker's answers cannot be believed.
    pub passed: bool,
    /// For each of the users, how many items it named.
    #[serde(skip)]
    pub named: Vec<u64>,
}

impl NullControl {
    pub(super) fn of(named: Vec<u64>) -> Option<Self> {
        let fooled = named.iter().map(|&count| count > 0).collect::<Tally>().rate()?;
        let passed = fooled.low <= CONTROLS_THAT_MAY_FOOL;
        Some(Self { users: fooled.trials, fooled_by: fooled.hits, passed, named })
    }
}

#[test]
fn naming_nothing_of_twenty_users_has_the_bound_of_twenty_trials() {
    // Newcombe (1998) gives 0.1611 for no hit in 20.
    let named = exposure_across([Tally::new(0, 30); 20].into_iter()).unwrap();
    assert!(named.trials == 600 && (named.high - 0.1611).abs() < 1e-4);
}
