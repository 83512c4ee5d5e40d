//! Scores all scripts jointly: which few of them would explain the fetches? The output calls this
//! method `joint`.
//!
//! Before its fetches are looked at, a script is the wallet's with a chance `p`. That is what
//! [`prior`] gives it, times the weight `v` for each unseen block that holds it. Scripts that are
//! in the very same fetches cannot be told apart, so they make one *group*, which is one cause of a
//! [noisy OR](super::noisy_or). That gives each group a belief, and then
//!
//! ```text
//! prior odds of a group = exp(sum of p over its scripts) - 1
//! score of a script     = (1 - exp(-p)) * belief in its group / prior chance of its group
//! ```

use std::collections::BTreeMap;

use filterlab_bip158::Params;

use super::noisy_or::NoisyOr;
use super::prior::{self, ByClass, CLASSES, class_of};
use super::view::BlockCounts;
use super::{Scores, ServerView};
use crate::leak::attacker::LIKELY;
use crate::leak::world::ScriptId;

/// The fewest unused scripts that a wallet is assumed to watch: the usual gap limit of 20, on each
/// of two branches. They set the chance of a false match.
const UNUSED_SCRIPTS: f64 = 40.0;

/// The scripts that are in just the same fetches.
#[derive(Default)]
struct Group {
    /// For each class, the number of these scripts. One that is in `u` unseen blocks counts as
    /// `v^u`.
    weights: ByClass,
    /// For each class, the greatest weight of one script, and that script. No other is scored.
    leaders: [(f32, ScriptId); CLASSES],
}

impl Group {
    fn add(&mut self, view: &ServerView, script: ScriptId) {
        let BlockCounts { seen, unseen } = view.counts(script);
        let (class, weight) = (class_of(seen + unseen), view.unseen_weight().powi(unseen as i32));
        self.weights[class] += weight;
        if weight as f32 > self.leaders[class].0 {
            self.leaders[class] = (weight as f32, script);
        }
    }
}

/// The scripts that this method finds at least as likely the wallet's as not.
pub(super) fn scores(view: &ServerView) -> Scores {
    let (fetches, groups): (Vec<_>, Vec<_>) = groups(view).into_iter().unzip();
    let weighed =
        fetches.iter().zip(&groups).map(|(fetches, group)| (fetches.len(), &group.weights));
    let chances = prior::chances(view, weighed);
    let expected =
        |group: &Group| group.weights.iter().zip(chances).map(|(a, b)| a * b).sum::<f64>();
    // A group that is all but sure to hold one of the wallet's scripts must still have finite odds.
    let odds = Vec::from_iter(groups.iter().map(|group| expected(group).exp_m1().min(1e100)));
    let mut network = NoisyOr::new(view.fetches, noise(view));
    fetches.iter().zip(&odds).for_each(|(fetches, &odds)| network.add_cause(fetches, odds));
    let beliefs = network.beliefs();
    let mut scores = Scores::new();
    for (at, group) in groups.iter().enumerate() {
        for (&(weight, script), chance) in group.leaders.iter().zip(chances) {
            let score = -(-f64::from(weight) * chance).exp_m1() * lift(beliefs[at], odds[at]);
            scores.extend((score >= LIKELY).then_some((script, score.min(1.0))));
        }
    }
    scores
}

/// How many times likelier a group has become: its belief over its prior chance. A script in a
/// thousand unseen blocks has odds too small to divide by, and gets 0.
fn lift(belief: f64, prior_odds: f64) -> f64 {
    if prior_odds.is_normal() { belief * (1.0 + 1.0 / prior_odds) } else { 0.0 }
}

/// Groups the scripts that are not ruled out by the numbers of the fetches that hold them.
fn groups(view: &ServerView) -> BTreeMap<Vec<u32>, Group> {
    let mut alone: Vec<Group> = (0..view.fetches).map(|_| Group::default()).collect();
    let mut repeated = Vec::new();
    for (&block, fetch) in view.blocks.iter().filter_map(|at| Some((at, view.fetch_of[*at]?))) {
        for &script in &view.window.graph.blocks[block].scripts {
            match view.counts(script).seen {
                _ if view.rules_out(script) => {}
                1 => alone[fetch as usize].add(view, script),
                _ => repeated.push((script, fetch)),
            }
        }
    }
    repeated.sort_unstable();
    repeated.dedup();
    let mut groups: BTreeMap<_, _> = (0..).map(|fetch| vec![fetch]).zip(alone).collect();
    for script in repeated.chunk_by(|a, b| a.0 == b.0) {
        let fetches = script.iter().map(|&(_, fetch)| fetch).collect();
        groups.entry(fetches).or_default().add(view, script[0].0);
    }
    groups
}

/// The chance that a block which the wallet does not need is fetched: as a decoy, or by a false match.
fn noise(view: &ServerView) -> f64 {
    let fetched = (view.share() / view.own_chance()).min(1.0);
    let needed = fetched / (1.0 + view.defence.decoy_fetches as f64);
    let decoys = (fetched - needed) / (1.0 - needed).max(f64::EPSILON);
    let scripts = UNUSED_SCRIPTS * view.defence.range_blocks as f64;
    (decoys + scripts * Params::BASIC.false_positive_rate()).min(1.0)
}

#[test]
fn no_number_of_unseen_blocks_makes_a_lift_infinite() {
    let odds = (0..2_000).map(|unseen| 1e-6 * 0.5f64.powi(unseen));
    assert!(odds.map(|odds| lift(odds, odds)).all(|lift| (0.0..=1.001).contains(&lift)));
}
