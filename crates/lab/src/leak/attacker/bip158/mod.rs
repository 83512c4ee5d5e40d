//! A server that sees which blocks a BIP158 wallet fetches, and knows the chain and the wallet's defence.
//!
//! It has two methods, and a script gets the higher of its two scores. Those are not calibrated probabilities.
//!
//! - [`reuse`] finds scripts that are in several fetched blocks and in no other.
//! - [`change`] follows a chain of spends that all lie in fetched blocks.

mod ages;
mod change;
mod reuse;
mod trails;
mod view;

use std::collections::BTreeMap;

pub(in crate::leak) use view::ServerView;

use crate::leak::world::ScriptId;

/// A reused script that scores this high is taken as given when change is followed.
const SURE: f64 = 0.9;

/// For each script, from 0 to 1.
pub(in crate::leak) type Scores = BTreeMap<ScriptId, f64>;

/// The scripts that each method suspects.
#[derive(Default)]
pub(in crate::leak) struct Suspects {
    pub(in crate::leak) by_reuse: Scores,
    pub(in crate::leak) by_change: Scores,
}

impl Suspects {
    pub(in crate::leak) fn of(view: &ServerView) -> Self {
        // A client that fetches every block shows no preference among them.
        if view.blocks.is_empty()
            || view.defence.implies_every_block(view.blocks.len() as u64, view.window.blocks as u64)
        {
            return Self::default();
        }
        let by_reuse = reuse::scores(view);
        let sure = by_reuse.iter().filter(|(_, score)| **score >= SURE);
        let by_change = change::scores(view, &sure.map(|(&id, &score)| (id, score)).collect());
        Self { by_reuse, by_change }
    }

    /// Each script with the higher of its scores.
    pub(in crate::leak) fn together(&self) -> Scores {
        let mut scores = self.by_reuse.clone();
        self.by_change.iter().for_each(|(&script, &score)| raise(&mut scores, script, score));
        scores
    }
}

fn raise(scores: &mut Scores, script: ScriptId, score: f64) {
    let kept = scores.entry(script).or_default();
    *kept = kept.max(score);
}
