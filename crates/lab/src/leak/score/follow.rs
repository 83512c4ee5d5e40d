//! Follows simulated users through a run of blocks, until there are enough of them to go by.

use std::collections::BTreeMap;
use std::ops::Range;

use filterlab_chain::{Observer, Unit};
use filterlab_experiment::Rate;
use rayon::prelude::*;

use super::{Exposure, ExposureAfter, NamingScore, NullControl};
use crate::Error;

/// The most users that a row may be given. It is our bound on time, and more than the 400 that a
/// margin of five points takes at worst.
pub const MOST_TRIALS: u64 = 1_000;
/// How far an exposure's 95% interval may reach on either side of it. Five points is our choice,
/// between a sharp figure and a short run.
const MARGIN: f64 = 0.05;
/// One null control is run for so many users. A control costs as much as a user, so we keep them to
/// a fraction of the work.
const USERS_A_CONTROL: usize = 8;
/// But there are never fewer or more controls than these.
const FEWEST_CONTROLS: usize = 2;
const MOST_CONTROLS: usize = 20;

/// One kind of user, in one world, against one attacker.
///
/// [`Schedule::follow`] drives it. It asks for `users` in batches and attacks each at the end of
/// the run, until it has enough. It then attacks the same users at earlier times, and last runs the
/// null control. `attack` runs on any thread, for several users at once. An error ends the study.
///
/// Users are numbered, and each must depend only on its number and the seed. So a run with more
/// users begins with those of a run with fewer, and the same settings give the same figures in
/// every command.
pub(in crate::leak) trait Study: Sync {
    /// A user, with all that its client has shown the server by the end.
    type User: Send + Sync;
    /// One attack on one user, marked.
    type Outcome: Send;

    /// Simulates the users with these numbers. It returns fewer if the world has no more.
    fn users(&self, numbers: Range<u64>) -> Result<Vec<Self::User>, Error>;

    /// Attacks with what the server had seen after so many blocks.
    fn attack(&self, user: &Self::User, blocks: u64) -> Self::Outcome;

    /// The part of an outcome from which exposure and precision are worked out.
    fn naming(outcome: &Self::Outcome) -> NamingScore;

    /// The null control. For each of these users, it makes up a like one whom the server cannot
    /// know, attacks that one at the end of the run, and counts what is named.
    fn named_for_strangers(&self, like: &[Self::User]) -> Result<Vec<u64>, Error>;
}

/// How many users to simulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleSize {
    Exactly(u64),
    /// At least so many, and then more until the exposure's interval is within five points on either side.
    EnoughFrom(u64),
}

impl SampleSize {
    /// This size, unless the user has chosen a number of `trials`.
    pub(crate) fn unless_chosen(self, trials: Option<u64>) -> Self {
        trials.map_or(self, Self::Exactly)
    }
}

/// When the server attacks, and how many users. Times are counted in blocks from the start of the
/// run.
pub(in crate::leak) struct Schedule {
    /// The length of the run.
    pub(in crate::leak) end: u64,
    pub(in crate::leak) blocks_a_day: u64,
    /// The times, ascending, among which the first at which half is named is sought. Any past the
    /// end is left out. If half is named only after the last of them, the time is the end of the run.
    pub(in crate::leak) steps: Vec<u64>,
    /// Times whose exposure is wanted for its own sake. Any past the end is left out.
    pub(in crate::leak) shown: Vec<u64>,
    pub(in crate::leak) users: SampleSize,
    /// Whether to run the null control.
    pub(in crate::leak) is_controlled: bool,
}

/// The users of a finished study, and what the server learnt of them.
pub(in crate::leak) struct StudyResult<S: Study> {
    pub(in crate::leak) users: Vec<S::User>,
    /// For each time at which the server attacked, one outcome for each user.
    pub(in crate::leak) outcomes: BTreeMap<u64, Vec<S::Outcome>>,
    pub(in crate::leak) exposure: Exposure,
}

impl Schedule {
    /// Runs a study on this schedule.
    pub(in crate::leak) fn follow<S: Study>(
        &self,
        study: &S,
        observer: &dyn Observer,
    ) -> Result<StudyResult<S>, Error> {
        let attack = |users: &[S::User], blocks: u64| -> Vec<S::Outcome> {
            observer.begin("Attacking", users.len() as u64, Unit::Items);
            let outcomes = users.par_iter().panic_fuse().map(|user| study.attack(user, blocks));
            outcomes.inspect(|_| observer.advance(1)).collect()
        };
        let after = |blocks, outcomes: &[S::Outcome]| {
            ExposureAfter::of(blocks, self.blocks_a_day, outcomes.iter().map(S::naming))
        };

        let (mut users, mut last) = (Vec::new(), Vec::new());
        let (SampleSize::Exactly(mut wanted) | SampleSize::EnoughFrom(mut wanted)) = self.users;
        while wanted > users.len() as u64 {
            let more = study.users(users.len() as u64..wanted)?;
            last.extend(attack(&more, self.end));
            users.extend(more);
            if matches!(self.users, SampleSize::EnoughFrom(_)) && users.len() as u64 == wanted {
                wanted = enough(wanted, after(self.end, &last).exposure);
            } else {
                break;
            }
        }

        let at_end = after(self.end, &last);
        let mut outcomes = BTreeMap::from([(self.end, last)]);
        let mut is_half_named = |blocks: u64| {
            let outcomes = outcomes.entry(blocks).or_insert_with(|| attack(&users, blocks));
            after(blocks, outcomes).exposure.is_some_and(|named| named.rate >= 0.5)
        };
        self.shown
            .iter()
            .filter(|&&blocks| blocks < self.end)
            .for_each(|&blocks| _ = is_half_named(blocks));
        let steps = &self.steps[..self.steps.partition_point(|&blocks| blocks < self.end)];
        let half = is_half_named(self.end).then(|| {
            // Every command shows the first day, so that costs nothing to try first.
            let (within_a_day, later) =
                steps.split_at(steps.partition_point(|&blocks| blocks <= self.blocks_a_day));
            match within_a_day.split_last() {
                Some((&last, earlier)) if is_half_named(last) => {
                    first_where(earlier, is_half_named).unwrap_or(last)
                }
                _ => first_where(later, is_half_named).unwrap_or(self.end),
            }
        });

        let controls =
            (users.len() / USERS_A_CONTROL).clamp(FEWEST_CONTROLS, MOST_CONTROLS).min(users.len());
        let strangers = self.is_controlled.then(|| study.named_for_strangers(&users[..controls]));
        let exposure = Exposure {
            users: users.len() as u64,
            points: outcomes.iter().map(|(&blocks, outcomes)| after(blocks, outcomes)).collect(),
            at_end,
            days_to_name_half: half.map(|blocks| blocks as f64 / self.blocks_a_day as f64),
            null_control: strangers.transpose()?.and_then(NullControl::of),
        };
        Ok(StudyResult { users, outcomes, exposure })
    }
}

/// How many users to have next, which is `users` if they are enough. An interval narrows with the
/// root of their number. But a few users say little of their spread, so the number at most doubles.
fn enough(users: u64, exposure: Option<Rate>) -> u64 {
    match exposure.map(|named| (named.high - named.rate).max(named.rate - named.low)) {
        Some(margin) if margin > MARGIN => {
            let estimate = (users as f64 * (margin / MARGIN).powi(2).min(2.0)).ceil() as u64;
            estimate.max(users + 1 + users / 20).min(MOST_TRIALS)
        }
        _ => users,
    }
}

/// The first of the `steps` at which a condition holds. It is found by bisection, since a server
/// knows more as time passes and each attack is costly.
fn first_where(mut steps: &[u64], mut holds: impl FnMut(u64) -> bool) -> Option<u64> {
    let mut first = None;
    while !steps.is_empty() {
        let middle = (steps.len() - 1) / 2;
        match holds(steps[middle]) {
            true => (first, steps) = (Some(steps[middle]), &steps[..middle]),
            false => steps = &steps[middle + 1..],
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use filterlab_chain::Silent;

    use super::*;

    /// User `n` has one item, which is named after `n % 10 + 1` blocks.
    struct Staggered {
        is_gullible: bool,
    }

    impl Study for Staggered {
        type User = u64;
        type Outcome = NamingScore;

        fn users(&self, numbers: Range<u64>) -> Result<Vec<u64>, Error> {
            Ok(numbers.collect())
        }

        fn attack(&self, user: &u64, blocks: u64) -> NamingScore {
            let named = usize::from(user % 10 < blocks);
            NamingScore::new(named, named, 1)
        }

        fn naming(outcome: &NamingScore) -> NamingScore {
            *outcome
        }

        fn named_for_strangers(&self, like: &[u64]) -> Result<Vec<u64>, Error> {
            Ok(vec![self.is_gullible.into(); like.len()])
        }
    }

    fn follow(end: u64, users: SampleSize, is_gullible: bool) -> Exposure {
        let steps = (1..20).collect();
        let schedule =
            Schedule { end, blocks_a_day: 1, steps, shown: vec![2], users, is_controlled: true };
        schedule.follow(&Staggered { is_gullible }, &Silent).unwrap().exposure
    }

    #[test]
    fn half_is_named_at_the_first_step_that_reaches_it() {
        let half = |end| follow(end, SampleSize::Exactly(100), false).days_to_name_half;
        assert_eq!([4, 5, 6, 19].map(half), [None, Some(5.0), Some(5.0), Some(5.0)]);
    }

    #[test]
    fn users_are_added_until_the_interval_is_narrow() {
        // An even split needs 1.96^2 / (4 * 0.05^2) = 384 users, and certainty 73.
        for (end, needed) in [(5, 381), (10, 73)] {
            let Exposure { users, at_end, .. } = follow(end, SampleSize::EnoughFrom(10), false);
            let named = at_end.exposure.unwrap();
            assert!(named.high - named.rate <= 0.05 && named.rate - named.low <= 0.05);
            assert!((needed..needed * 3 / 2).contains(&users), "{users}");
        }
    }

    #[test]
    fn an_attacker_that_names_strangers_fails_its_control() {
        let passed = |is_gullible| {
            follow(5, SampleSize::Exactly(3), is_gullible).null_control.unwrap().passed
        };
        assert_eq!([false, true].map(passed), [true, false]);
    }
}
