//! Scores all scripts jointly: which few of them would explain the fetches?
//!
//! Scripts that are in the very same fetches cannot be told apart, so they make one cause. How
//! likely a script is to be the wallet's, before any evidence, is learnt from the fetches too, and
//! apart for scripts that are in few blocks and in many.

use std::collections::BTreeMap;

use filterlab_bip158::Params;

use super::{Scores, ServerView};
use crate::leak::attacker::LIKELY;
use crate::leak::attacker::noisy_or::{Network, ROUNDS};
use crate::leak::world::ScriptId;

/// Scripts in 1, 2, 3-4, 5-8, 9-16 and more blocks.
const CLASSES: usize = 6;
/// The fewest unused scripts that a wallet watches: a gap limit of 20 on two branches.
const UNUSED_SCRIPTS: f64 = 40.0;

type ByClass = [f64; CLASSES];

fn class_of(blocks: u32) -> usize {
    (blocks.next_power_of_two().ilog2() as usize).min(CLASSES - 1)
}

/// The scripts that are in one set of fetches.
#[derive(Default)]
struct Group {
    /// Their number, less what their unseen blocks say against them.
    weights: ByClass,
    /// For each class, the script of most weight.
    leaders: [(f32, ScriptId); CLASSES],
}

impl Group {
    fn add(&mut self, view: &ServerView, script: ScriptId) {
        let (seen, unseen) = view.counts(script);
        let (class, weight) = (class_of(seen + unseen), view.unseen_weight().powi(unseen as i32));
        self.weights[class] += weight;
        if weight as f32 > self.leaders[class].0 {
            self.leaders[class] = (weight as f32, script);
        }
    }
}

pub(super) fn scores(view: &ServerView) -> Scores {
    let (fetches, groups): (Vec<_>, Vec<_>) = groups(view).into_iter().unzip();
    let prior = Prior::new(view);
    // For each group, how many of the wallet's scripts it is thought to hold.
    let mut held = vec![[0.0; CLASSES]; groups.len()];
    let mut network = Network::new(view.fetches, noise(view));
    for (fetches, group) in fetches.iter().zip(&groups) {
        network.add_cause(fetches, -(-prior.base * group.weights.iter().sum::<f64>()).exp_m1());
    }
    let mut chances = vec![[prior.base; CLASSES]; groups.len()];
    let mut beliefs = vec![0.0; groups.len()];
    let expected = |group: &Group, chances: &ByClass| -> ByClass {
        std::array::from_fn(|class| group.weights[class] * chances[class])
    };
    let mut odds = vec![0.0; groups.len()];
    for round in 0..ROUNDS {
        let in_all: ByClass = std::array::from_fn(|class| held.iter().map(|one| one[class]).sum());
        for (at, group) in groups.iter().enumerate() {
            if round > 0 {
                // Leaving the group itself out keeps it from vouching for itself.
                chances[at] = std::array::from_fn(|c| prior.chance(c, in_all[c] - held[at][c]));
            }
            odds[at] = expected(group, &chances[at]).iter().sum::<f64>().exp_m1();
        }
        network.round(&odds, &mut beliefs);
        for (at, group) in groups.iter().enumerate() {
            held[at] = expected(group, &chances[at]).map(|mean| mean * lift(beliefs[at], odds[at]));
        }
    }
    let mut scores = Scores::new();
    for (at, group) in groups.iter().enumerate() {
        for (&(weight, script), chance) in group.leaders.iter().zip(chances[at]) {
            let score = -(-f64::from(weight) * chance).exp_m1() * lift(beliefs[at], odds[at]);
            scores.extend((score >= LIKELY).then_some((script, score.min(1.0))));
        }
    }
    scores
}

/// A belief over its prior. A script in a thousand unseen blocks has odds too small to divide by.
fn lift(belief: f64, prior_odds: f64) -> f64 {
    if prior_odds.is_normal() { belief * (1.0 + 1.0 / prior_odds) } else { 0.0 }
}

fn groups(view: &ServerView) -> BTreeMap<Vec<u32>, Group> {
    let mut alone: Vec<Group> = (0..view.fetches).map(|_| Group::default()).collect();
    let mut repeated = Vec::new();
    for (&block, fetch) in view.blocks.iter().filter_map(|at| Some((at, view.fetch_of[*at]?))) {
        for &script in &view.window.graph.blocks[block].scripts {
            match view.counts(script).0 {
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

/// The chance that a script is the wallet's, before its own fetches are looked at.
struct Prior {
    /// As if each needed fetch had one appearance of one script behind it.
    base: f64,
    /// The scripts of each class that the server would have noticed.
    noticed: ByClass,
}

impl Prior {
    fn new(view: &ServerView) -> Self {
        let (mut noticed, mut appearances) = ([0.0; CLASSES], 0.0);
        for (blocks, &scripts) in (0..).zip(&view.window.scripts.by_appearances) {
            appearances += scripts as f64 * f64::from(blocks);
            let missed = (1.0 - view.own_chance()).powi(blocks as i32);
            noticed[class_of(blocks)] += scripts as f64 * (1.0 - missed);
        }
        Self { base: (view.needed_fetches() / appearances).min(1.0), noticed }
    }

    /// Given how many others of its class are thought to be the wallet's.
    fn chance(&self, class: usize, others: f64) -> f64 {
        (1.0 + others.max(0.0)) / (self.noticed[class] + 1.0 / self.base)
    }
}

#[test]
fn no_number_of_unseen_blocks_makes_a_lift_infinite() {
    let odds = (0..2_000).map(|unseen| 1e-6 * 0.5f64.powi(unseen));
    assert!(odds.map(|odds| lift(odds, odds)).all(|lift| (0.0..=1.001).contains(&lift)));
}
