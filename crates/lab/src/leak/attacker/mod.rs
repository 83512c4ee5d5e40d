//! The server's side: one attacker for each kind of evidence.
//!
//! | Module | What the server has seen | What it tries to name |
//! |---|---|---|
//! | `bip37` | A wallet's Bloom filters | The wallet's addresses |
//! | `bip158` | The blocks that a wallet fetched | The wallet's scripts |
//! | `logs_bloom` | The blocks whose logs a client fetched | The contracts or address that it watches |
//! | `query_bloom` | A bloom of a client's query | The address in the query |
//!
//! An attacker is given what the server saw, the public chain and the client's settings, such as its
//! defence or the length of its list. It is never given what the user owns. It gives each
//! candidate a score from 0 to 1, and `named` turns those scores into its answer.

pub(super) mod bip158;
pub(super) mod bip37;
pub(super) mod logs_bloom;
pub(super) mod query_bloom;

pub use bip37::{ConfirmedBy, ScriptList, Universe, UniverseSize};
pub use logs_bloom::Watching;

/// A candidate with this score is taken to be as likely the user's as not.
pub const LIKELY: f64 = 0.5;
/// The share of its answers that an attacker tries to get right. Without such a goal, naming every
/// candidate would "expose" everything. Nine in ten is our choice, and is the same for all
/// attackers so that their exposures can be compared.
const PRECISION_GOAL: f64 = 0.9;

/// Picks an attacker's answer from its own scores, without the truth.
///
/// It takes the items from the highest score down, for as long as their mean score is at least
/// [`PRECISION_GOAL`], and none that scores under [`LIKELY`]. Items of one score are taken or left
/// together.
pub(super) fn named<Item>(scored: impl IntoIterator<Item = (Item, f64)>) -> Vec<(Item, f64)> {
    let mut scored: Vec<_> = scored.into_iter().filter(|(_, score)| *score >= LIKELY).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (mut margin, mut count) = (0.0, 0);
    for tied in scored.chunk_by(|a, b| a.1 == b.1) {
        margin += (tied[0].1 - PRECISION_GOAL) * tied.len() as f64;
        count += if margin >= 0.0 { tied.len() } else { 0 };
    }
    scored.truncate(count);
    scored
}

#[test]
fn sure_items_carry_less_sure_ones_as_far_as_the_mean_allows() {
    let count = |scores: &[f64]| named(scores.iter().map(|&score| ((), score))).len();
    assert_eq!(count(&[0.75, 1.0, 1.0]), 3);
    assert_eq!(count(&[0.75, 0.75, 1.0, 1.0]), 2);
    assert_eq!(count(&[0.89]), 0);
    assert_eq!(count(&[&[1.0; 50][..], &[0.49]].concat()), 50);
}
