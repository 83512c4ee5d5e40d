//! Names scripts by following a wallet's change through the fetched blocks. The output calls this
//! method `graph`.
//!
//! A wallet's spend, the transactions that funded it and the one that spends its change all lie in
//! fetched blocks, which by chance is rare. [`trails`](super::trails) finds such runs of spends,
//! and gives each its odds of being the wallet's. This module takes the trail with the best odds,
//! and scores it
//!
//! ```text
//! odds / (1 + odds + the odds of other trails that would explain the same fetches)
//! ```
//!
//! Its fetches are then no evidence for the next trail. That goes on until no trail has even odds.
//! A trail gives away the scripts that it spends, and its last change too once the other outputs
//! are ruled out.

use std::collections::BTreeSet;

use super::trails::{MAX_WEIGHT, Trail, TrailWeights};
use super::{Scores, ServerView, raise};
use crate::leak::attacker::LIKELY;
use crate::leak::world::ScriptId;

/// Scores the scripts that trails give away. `known` are scripts that are already taken for the
/// wallet's, and the trails that spend them are followed first.
pub(super) fn scores(view: &ServerView, known: &Scores) -> Scores {
    let holds_known = |&block: &usize| {
        let scripts = &view.window.graph.blocks[block].scripts;
        known.keys().any(|script| scripts.binary_search(script).is_ok())
    };
    let blocks = view.blocks.iter().filter(|block| holds_known(block));
    let mut explained: BTreeSet<u32> = blocks.filter_map(|&block| view.fetch_of[block]).collect();
    let weights = TrailWeights::of(view, &explained);
    let mut scores = Scores::new();
    let mut name = |found: &mut dyn Iterator<Item = (ScriptId, f64)>, score: f64| {
        let scored = found.map(|(script, chance)| (script, score * chance));
        scored.filter(|one| one.1 >= LIKELY).for_each(|one| raise(&mut scores, one.0, one.1));
    };

    for spend in
        weights.transactions().filter(|&spend| !known.is_empty() && weights.behind(spend) > 0.0)
    {
        let scripts = view.window.graph.inputs(spend).iter().filter_map(|input| input.script.get());
        if let Some(&score) = scripts.filter_map(|script| known.get(&script)).next() {
            let trail = weights.trace(spend);
            name(&mut weights.spent_scripts(&trail), score);
            explained.extend(trail.fetches);
        }
    }
    let mut trails = weights.best_trails();
    loop {
        let odds = |trail: &Trail, explained: &BTreeSet<u32>| {
            let fresh = trail.fetches.difference(explained).count();
            let taken = explained.len()..explained.len() + fresh;
            (trail.odds_without_fetches
                * taken.map(|taken| view.seen_weight(taken)).product::<f64>())
            .min(MAX_WEIGHT)
        };
        let all = trails.iter().map(|trail| odds(trail, &explained)).enumerate();
        let Some((at, best_odds)) =
            all.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 >= 1.0)
        else {
            return scores;
        };
        let best = trails.swap_remove(at);
        let after = &explained | &best.fetches;
        // Strangers' trails through the same fetches would explain them as well.
        let rivals =
            trails.iter().filter(|other| other.is_apart_from(&best) && odds(other, &after) < 1.0);
        let rivals: f64 = rivals.map(|other| odds(other, &explained) - odds(other, &after)).sum();
        // A wallet that reuses a known script may send its change there, so only these trails show change.
        let mut found = weights.spent_scripts(&best).chain(weights.unspent_change(&best));
        name(&mut found, best_odds / (1.0 + best_odds + rivals));
        explained = after;
    }
}
