//! The chance that a script is the wallet's, before its own fetches are looked at.
//!
//! Most of a chain's scripts are in one or two blocks. If the wallet's were just like them, one that is in five fetched
//! blocks would still be a coincidence more often than not. But some wallets reuse all of their addresses, and then
//! more scripts lie wholly within the fetches than chance explains. So the server weighs several *habits*, each of
//! which gives a script in so many blocks a chance `p`, by how well they foretell that excess:
//!
//! ```text
//! ln evidence = sum over groups of ln(1 + P * w^fetches)  -  sum of p over reused scripts that it would have noticed
//! ```
//!
//! A group is all reused scripts that are in just the same fetches. `P` is the sum of their `p`, each weighted for its
//! unseen blocks as in [`reuse`](super::reuse). `w` is how much likelier a fetch is if the wallet needs it. The prior is the mean of the habits' chances,
//! weighted by their evidence, which is Bayesian model averaging.

use std::ops::Range;

use super::ServerView;

/// Scripts are put into classes by the number of blocks that hold them, and each class begins at
/// one of these. The first is for scripts that are paid once and spent once. The rest are our
/// choice, and double at every second step.
const FEWEST_BLOCKS: [u32; CLASSES] = [1, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/// The number of classes.
pub(super) const CLASSES: usize = 11;
/// A habit of reuse spans so many classes, so that its scripts are in `n` to under `2n` blocks, or
/// to under `4n`. This and [`SHARES`] are our choice of a coarse grid of habits, among which the
/// evidence decides.
const SPANS: [usize; 2] = [2, 4];
/// The share of the wallet's fetches that a habit accounts for: nearly all, or some.
const SHARES: [f64; 2] = [0.9, 0.3];

/// One number for each class of script.
pub(super) type ByClass = [f64; CLASSES];

/// The class of a script that is in so many blocks.
pub(super) fn class_of(blocks: u32) -> usize {
    FEWEST_BLOCKS.iter().skip(1).take_while(|&&fewest| fewest <= blocks).count()
}

/// The chance for a script of each class. Each of `groups` is a number of fetches, and the weight of the scripts that
/// are in just those.
pub(super) fn chances<'a>(
    view: &ServerView,
    groups: impl Iterator<Item = (usize, &'a ByClass)>,
) -> ByClass {
    let (mut noticed, mut appearances) = ([0.0; CLASSES], [0.0; CLASSES]);
    for (blocks, &scripts) in (0..).zip(&view.window.scripts.by_appearances) {
        appearances[class_of(blocks)] += scripts as f64 * f64::from(blocks);
        let missed = (1.0 - view.own_chance()).powi(blocks as i32);
        noticed[class_of(blocks)] += scripts as f64 * (1.0 - missed);
    }
    // As if each needed fetch had one appearance of one script of these classes behind it.
    let evenly = |classes: Range<usize>| {
        view.needed_fetches() / appearances[classes].iter().sum::<f64>().max(view.needed_fetches())
    };
    let like_anyone = [evenly(0..CLASSES); CLASSES];
    let mut habits = vec![like_anyone];
    for (span, share) in SPANS.into_iter().flat_map(|span| SHARES.map(|share| (span, share))) {
        habits.extend((1..=CLASSES - span).map(|first| {
            let mut chances = like_anyone.map(|chance| (1.0 - share) * chance);
            let reused = share * evenly(first..first + span);
            chances[first..first + span].iter_mut().for_each(|chance| *chance += reused);
            chances
        }));
    }

    let among_reused = |a: &ByClass, b: &ByClass| (1..CLASSES).map(|at| a[at] * b[at]).sum::<f64>();
    let mut evidence = Vec::from_iter(habits.iter().map(|habit| -among_reused(habit, &noticed)));
    // To be like anyone is as likely as all the habits of reuse together.
    evidence[0] += (habits.len() as f64 - 1.0).ln();
    for (fetches, weights) in groups.filter(|group| group.1[1..].iter().any(|&one| one > 0.0)) {
        let ratio = view.seen_weight(0).powi(fetches as i32).min(1e100);
        for (evidence, habit) in evidence.iter_mut().zip(&habits) {
            *evidence += (among_reused(habit, weights) * ratio).ln_1p();
        }
    }
    let most = evidence.iter().copied().fold(f64::MIN, f64::max);
    let weights = Vec::from_iter(evidence.iter().map(|evidence| (evidence - most).exp()));
    std::array::from_fn(|class| {
        let weighted = habits.iter().zip(&weights).map(|(habit, weight)| habit[class] * weight);
        weighted.sum::<f64>() / weights.iter().sum::<f64>()
    })
}
