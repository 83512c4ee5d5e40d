//! A server that sees which blocks a BIP158 wallet fetches.
//!
//! # The model
//!
//! The wallet fetches every block that holds one of its scripts, and a few others by false matches
//! or as decoys. The server knows the chain and the wallet's defence. If it is asked for a share
//! `q` of all blocks, and for a share `a` of those that the wallet needs, then
//!
//! ```text
//! w = a / q               a seen block is so much likelier if the wallet needs it
//! v = (1 - a) / (1 - q)   and an unseen one so much. With one peer, this is 0.
//! ```
//!
//! [`ServerView`] holds those two weights. Two methods of our own build on them:
//!
//! - [`reuse`] scores the scripts that best explain the fetches, which are mostly those that are in
//!   several of them. The output calls this method `joint`.
//! - [`change`] follows a chain of spends that all lie in fetched blocks. The output calls it `graph`.
//!
//! Either may find someone who deals with the wallet instead, and [`counterparty`] lowers the
//! scores for that. A script gets the higher of its two scores. They are not calibrated
//! probabilities.

mod ages;
mod change;
mod counterparty;
mod noisy_or;
mod prior;
mod reuse;
mod trails;
mod view;

use std::collections::BTreeMap;

pub(in crate::leak) use view::ServerView;

use super::LIKELY;
use crate::leak::world::ScriptId;

/// A reused script that scores this high is taken to be the wallet's when change is followed. It is
/// our choice, and equals the precision that an attacker aims at.
const SURE_SCORE: f64 = 0.9;

/// How strongly the server suspects each script of being the wallet's, from 0 to 1.
pub(in crate::leak) type Scores = BTreeMap<ScriptId, f64>;

/// The scripts that each method suspects.
#[derive(Default)]
pub(in crate::leak) struct Suspects {
    pub(in crate::leak) by_reuse: Scores,
    pub(in crate::leak) by_change: Scores,
    /// Scripts that a method found, but that are likelier a counterparty's. Each has the score that it had.
    pub(in crate::leak) either_side: Scores,
}

impl Suspects {
    /// Runs the whole attack.
    pub(in crate::leak) fn of(view: &ServerView) -> Self {
        // A client that fetches every block shows no preference among them.
        if view.blocks.is_empty()
            || view.defence.implies_every_block(view.blocks.len() as u64, view.window.blocks as u64)
        {
            return Self::default();
        }
        let mut either_side = Scores::new();
        let by_reuse = on_own_side(view, reuse::scores(view), &mut either_side);
        let sure = by_reuse.iter().filter(|(_, score)| **score >= SURE_SCORE);
        let by_change = change::scores(view, &sure.map(|(&id, &score)| (id, score)).collect());
        let by_change = on_own_side(view, by_change, &mut either_side);
        either_side.retain(|id, _| !by_reuse.contains_key(id) && !by_change.contains_key(id));
        Self { by_reuse, by_change, either_side }
    }

    /// Each script with the higher of its scores.
    pub(in crate::leak) fn together(&self) -> Scores {
        let mut scores = self.by_reuse.clone();
        self.by_change.iter().for_each(|(&script, &score)| raise(&mut scores, script, score));
        scores
    }
}

/// Lowers each score by the chance that the script is a counterparty's, and sets aside those that are no longer likely.
fn on_own_side(view: &ServerView, found: Scores, either_side: &mut Scores) -> Scores {
    let mut kept = Scores::new();
    for (script, chance) in counterparty::chances_of_own_side(view, &found) {
        match found[&script] {
            score if score * chance >= LIKELY => raise(&mut kept, script, score * chance),
            score => raise(either_side, script, score),
        }
    }
    kept
}

/// Gives a script this score, unless it has a higher one.
fn raise(scores: &mut Scores, script: ScriptId, score: f64) {
    let kept = scores.entry(script).or_default();
    *kept = kept.max(score);
}
