//! Follows a wallet's change through the fetched blocks.
//!
//! A wallet's spend, the transactions that funded it and the one that spends its change all lie in
//! fetched blocks, which by chance is rare. The trail with the best odds is named first, and its
//! fetches are then no evidence for the next.

use std::collections::BTreeSet;

use super::trails::{HEAVIEST, Trail, Weights};
use super::{Scores, ServerView, raise};
use crate::leak::attacker::LIKELY;

/// `known` are scripts that are already taken for the wallet's.
pub(super) fn scores(view: &ServerView, known: &Scores) -> Scores {
    let holds_known = |&block: &usize| {
        let scripts = &view.window.graph.blocks[block].scripts;
        known.keys().any(|script| scripts.binary_search(script).is_ok())
    };
    let blocks = view.blocks.iter().filter(|block| holds_known(block));
    let mut explained: BTreeSet<u32> = blocks.filter_map(|&block| view.fetch_of[block]).collect();
    let weights = Weights::of(view, &explained);
    let mut scores = Scores::new();
    let mut name = |trail: &Trail, score: f64| {
        for (&spend, link) in trail.spends.iter().filter(|(_, link)| score * **link >= LIKELY) {
            let inputs = view.window.graph.inputs(spend).iter();
            inputs
                .filter_map(|input| input.script.get())
                .for_each(|script| raise(&mut scores, script, score * link));
        }
    };

    for spend in
        weights.transactions().filter(|&spend| !known.is_empty() && weights.behind(spend) > 0.0)
    {
        let scripts = view.window.graph.inputs(spend).iter().filter_map(|input| input.script.get());
        if let Some(&score) = scripts.filter_map(|script| known.get(&script)).next() {
            let trail = weights.trace(spend);
            name(&trail, score);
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
            .min(HEAVIEST)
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
        name(&best, best_odds / (1.0 + best_odds + rivals));
        explained = after;
    }
}
