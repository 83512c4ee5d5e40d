//! Finds *trails*: runs of spends, each from the last one's change, that could be one wallet's.
//!
//! Each transaction `t` of a seen block is weighed by how much likelier the fetches are if the
//! wallet made it. Let `c(t)` be the chance that a given output of `t` is its change, and let a
//! block weigh `w` if it was seen and `v` if not (see [`ServerView`]). Then
//!
//! ```text
//! behind(t) = age(t) * product over the parents p that fund t of
//!                 weight of p's block * (1 - c(p) + c(p) * behind(p))
//! ahead(t)  = 1 - c(t) * outputs + c(t) * sum over the outputs of
//!                 0                            if its script is ruled out
//!                 1                            if it is unspent
//!                 v                            if it is spent in an unseen block
//!                 w * behind(s) * ahead(s)     if s spends it in a seen block
//! odds(t)   = prior * w * behind(t) * ahead(t)
//! ```
//!
//! `age` is the weight of [`ages`](super::ages). `behind(t)` is 0 if `t` spends a script that is
//! ruled out, and the `behind(s)` in the fourth case leaves out the parent `t`. The prior is the
//! wallet's expected number of spends over the number of all transactions.
//!
//! These sums may count a fetch twice. So they only say where to start: from each transaction with
//! good odds, the likely links are traced, and the trail's fetches are listed apart, each once.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::ServerView;
use super::ages::AgeWeights;
use crate::leak::world::{Output, ScriptId, TransactionId};

/// The chance, as the server guesses it, that a spend with several outputs has change among them.
///
/// The generated chain gives change to 0.85 of its spends (`world/economy.rs`). The two differ for
/// two reasons. That figure is of all spends, and those with one output have no change, so at
/// mainnet's 2.66 outputs a spend it comes to about 0.93 of those with several. And an attacker
/// must not be told how the world was made, since a real server would not know. So this is a round
/// guess of our own, and was not measured.
const CHANGE_AMONG_SEVERAL_OUTPUTS: f64 = 0.9;
/// The chance that a spend with one output pays its own wallet, as when coins are swept together.
/// This is our guess too. The generated chain has no such sweeps.
const CHANGE_AS_ONLY_OUTPUT: f64 = 0.1;
/// A transaction has one payer and about two payees, so a third of a wallet's fetches are spends.
pub(super) const SPENDS_A_FETCH: f64 = 1.0 / 3.0;
/// A trail with lower odds is neither named nor counted as a rival. This and [`MOST_TRAILS`] are
/// our choice, to bound the time that an attack takes.
const LEAST_ODDS: f64 = 0.01;
/// No more trails than this are traced, the likeliest first.
const MOST_TRAILS: usize = 2_000;
/// Products are cut off here, so that they stay finite. It is far above what any decision needs.
pub(super) const MAX_WEIGHT: f64 = 1e100;

/// A run of spends that could all be one wallet's.
pub(super) struct Trail {
    /// Each spend, with the chance that it is the wallet's if the trail's first is.
    pub(super) spends: BTreeMap<TransactionId, f64>,
    /// The numbers of the fetches that the trail would explain.
    pub(super) fetches: BTreeSet<u32>,
    /// The odds that the trail is the wallet's, before those fetches are counted for it.
    pub(super) odds_without_fetches: f64,
}

/// A step by which a trail could go on: to a spend that funded this one, or that spends its change.
struct Link {
    /// The spend that it leads to, if there is one in a seen block.
    next: Option<TransactionId>,
    /// The weight of taking this step.
    weight: f64,
    /// The weight of all the choices here, this one included.
    total: f64,
    /// The chance of this step before any evidence.
    prior: f64,
}

impl Trail {
    /// Whether the two have no spend in common.
    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        self.spends.keys().all(|spend| !other.spends.contains_key(spend))
    }
}

/// The weights `behind` and `ahead` of every transaction in the seen blocks.
pub(super) struct TrailWeights<'a> {
    view: &'a ServerView<'a>,
    /// How much likelier a seen block is if the wallet needs it.
    seen: f64,
    /// The same for each fetch, or 1 for one that is already explained.
    of_fetch: Vec<f64>,
    ages: AgeWeights,
    /// The chance, before any evidence, that a transaction is a spend of the wallet.
    prior: f64,
    /// Where each seen block's transactions begin in `behind` and `ahead`.
    offsets: Vec<Option<usize>>,
    behind: Vec<f64>,
    ahead: Vec<f64>,
}

impl<'a> TrailWeights<'a> {
    /// Weighs every transaction. The `explained` fetches count for none of them.
    pub(super) fn of(view: &'a ServerView, explained: &BTreeSet<u32>) -> Self {
        let (mut offsets, mut count) = (vec![None; view.window.blocks], 0);
        for &block in view.blocks {
            offsets[block] = Some(count);
            count += view.window.graph.transactions(block).len();
        }
        let seen = view.seen_weight(0);
        let of_fetch =
            (0..view.fetches as u32).map(|at| if explained.contains(&at) { 1.0 } else { seen });
        let mut weights = Self {
            view,
            seen,
            of_fetch: of_fetch.collect(),
            ages: AgeWeights::of(view),
            prior: SPENDS_A_FETCH * view.needed_fetches()
                / f64::from(view.window.transaction_count()),
            offsets,
            behind: vec![0.0; count],
            ahead: vec![0.0; count],
        };
        let all: Vec<_> = weights.transactions().collect();
        for (at, &spend) in all.iter().enumerate() {
            weights.behind[at] = weights.funding(spend, None);
        }
        for (at, &spend) in all.iter().enumerate().rev() {
            if weights.behind[at] > 0.0 {
                let changes: f64 = weights.changes(spend).map(|(_, weight)| weight).sum();
                let outputs = view.window.graph.outputs(spend).len() as f64;
                weights.ahead[at] =
                    (1.0 - weights.change_chance(spend) * outputs + changes).min(MAX_WEIGHT);
            }
        }
        weights
    }

    /// The transactions of the seen blocks, in order.
    pub(super) fn transactions(&self) -> impl Iterator<Item = TransactionId> {
        self.view.blocks.iter().flat_map(|&block| self.view.window.graph.transactions(block))
    }

    /// A transaction's place in `behind` and `ahead`. `None` if its block is unseen, and so is not
    /// looked into.
    fn position(&self, transaction: TransactionId) -> Option<usize> {
        let graph = self.view.window.graph;
        let block = graph.block_of(transaction);
        Some(self.offsets[block]? + (transaction - graph.transactions(block).start) as usize)
    }

    pub(super) fn behind(&self, transaction: TransactionId) -> f64 {
        self.position(transaction).map_or(1.0, |at| self.behind[at])
    }

    fn ahead(&self, transaction: TransactionId) -> f64 {
        self.position(transaction).map_or(1.0, |at| self.ahead[at])
    }

    fn fetch_of(&self, transaction: TransactionId) -> Option<u32> {
        self.view.fetch_of[self.view.window.graph.block_of(transaction)]
    }

    /// The chance, before any evidence, that one output of a transaction is its change.
    fn change_chance(&self, transaction: TransactionId) -> f64 {
        match self.view.window.graph.outputs(transaction).len() {
            0 | 1 => CHANGE_AS_ONLY_OUTPUT,
            outputs => CHANGE_AMONG_SEVERAL_OUTPUTS / outputs as f64,
        }
    }

    /// The transactions of the run that fund `spend`, each once.
    fn parents(&self, spend: TransactionId) -> Vec<TransactionId> {
        let inputs = self.view.window.graph.inputs(spend).iter();
        let mut parents: Vec<_> = inputs.filter_map(|input| input.parent.get()).collect();
        parents.sort_unstable();
        parents.dedup();
        parents
    }

    /// The weight of the ages of a spend's coins. They tend to be about as old as each other, so
    /// only the lowest weight counts.
    fn of_ages(&self, spend: TransactionId, parents: &[TransactionId]) -> f64 {
        let graph = self.view.window.graph;
        let weights = parents
            .iter()
            .map(|&parent| self.ages.weight(graph.block_of(spend) - graph.block_of(parent)));
        weights.reduce(f64::min).unwrap_or(1.0)
    }

    /// The weight of what funds `spend`, apart from the parent that it was `reached_from`.
    fn funding(&self, spend: TransactionId, reached_from: Option<TransactionId>) -> f64 {
        let inputs = self.view.window.graph.inputs(spend);
        let mut scripts = inputs.iter().filter_map(|input| input.script.get());
        let mut parents = inputs.iter().filter_map(|input| input.parent.get());
        let is_cut_off =
            self.view.defence.peers == 1 && parents.any(|one| self.fetch_of(one).is_none());
        if inputs.is_empty() || is_cut_off || scripts.any(|script| self.view.rules_out(script)) {
            return 0.0;
        }
        let counted = [self.fetch_of(spend), reached_from.and_then(|parent| self.fetch_of(parent))];
        let parents = self.parents(spend);
        let (mut weight, mut last) = (self.of_ages(spend, &parents), None);
        for parent in parents.into_iter().filter(|&one| Some(one) != reached_from) {
            let (fetch, change) = (self.fetch_of(parent), self.change_chance(parent));
            let of_block = match fetch {
                None => self.view.unseen_weight(),
                _ if counted.contains(&fetch) || fetch == last => 1.0,
                Some(fetch) => self.of_fetch[fetch as usize],
            };
            last = fetch;
            weight =
                (weight * of_block * (1.0 - change + change * self.behind(parent))).min(MAX_WEIGHT);
        }
        weight
    }

    /// For each output: its spender in a seen block, and the weight of its being the change.
    fn changes(&self, spend: TransactionId) -> impl Iterator<Item = (Option<TransactionId>, f64)> {
        let weigh = move |output: &Output| match self.view.window.spender(output) {
            _ if self.view.rules_out(output.script) => (None, 0.0),
            None => (None, 1.0),
            Some(next) => match self.fetch_of(next) {
                None => (None, self.view.unseen_weight()),
                Some(fetch) => {
                    let is_counted = Some(fetch) == self.fetch_of(spend);
                    let of_block = if is_counted { 1.0 } else { self.of_fetch[fetch as usize] };
                    (Some(next), of_block * self.funding(next, Some(spend)) * self.ahead(next))
                }
            },
        };
        let outputs = self.view.window.graph.outputs(spend).iter();
        outputs.map(weigh).map(move |(next, weight)| (next, weight * self.change_chance(spend)))
    }

    /// The scripts that a trail spends, each with the chance that it is the wallet's if the trail is.
    pub(super) fn spent_scripts(&self, trail: &Trail) -> impl Iterator<Item = (ScriptId, f64)> {
        trail.spends.iter().flat_map(|(&spend, &link)| {
            let inputs = self.view.window.graph.inputs(spend).iter();
            inputs.filter_map(move |input| Some((input.script.get()?, link)))
        })
    }

    /// The same for its outputs that are still unspent, any of which may be change.
    pub(super) fn unspent_change(&self, trail: &Trail) -> impl Iterator<Item = (ScriptId, f64)> {
        trail.spends.iter().flat_map(move |(&spend, &link)| {
            let outputs = self.view.window.graph.outputs(spend).iter().zip(self.changes(spend));
            let unspent = outputs.filter(|(output, _)| self.view.window.spender(output).is_none());
            unspent.map(move |(output, (_, weight))| {
                (output.script, link * weight / self.ahead(spend))
            })
        })
    }

    /// Traces a trail from each transaction that has good odds and is not yet on one, the likeliest
    /// first.
    pub(super) fn best_trails(&self) -> Vec<Trail> {
        let odds = self.behind.iter().zip(&self.ahead).map(|(a, b)| self.prior * self.seen * a * b);
        let mut starts: Vec<_> =
            odds.zip(self.transactions()).filter(|start| start.0 >= LEAST_ODDS).collect();
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut traced = HashSet::new();
        let trace = |(_, start)| {
            let trail = (!traced.contains(&start)).then(|| self.trace(start))?;
            traced.extend(trail.spends.keys().copied());
            Some(trail)
        };
        starts.into_iter().filter_map(trace).take(MOST_TRAILS).collect()
    }

    /// Follows every link from `start` that is likelier than not.
    pub(super) fn trace(&self, start: TransactionId) -> Trail {
        let mut trail = Trail {
            spends: BTreeMap::from([(start, 1.0)]),
            fetches: BTreeSet::new(),
            odds_without_fetches: self.prior,
        };
        // A spend that was reached through its change has no other to look ahead for.
        let mut waiting = vec![(start, true)];
        while let Some((spend, looks_ahead)) = waiting.pop() {
            trail.fetches.extend(self.fetch_of(spend));
            trail.odds_without_fetches *= self.of_ages(spend, &self.parents(spend));
            let mut links = Vec::new();
            for parent in
                self.parents(spend).into_iter().filter(|one| !trail.spends.contains_key(one))
            {
                let (fetch, change) = (self.fetch_of(parent), self.change_chance(parent));
                trail.fetches.extend(fetch);
                trail.odds_without_fetches *= fetch.map_or(self.view.unseen_weight(), |_| 1.0);
                let weight = change * self.behind(parent);
                links.push(Link {
                    next: fetch.and(Some(parent)),
                    weight,
                    total: 1.0 - change + weight,
                    prior: change,
                });
            }
            if let Some((next, weight)) =
                self.changes(spend).filter(|_| looks_ahead).max_by(|a, b| a.1.total_cmp(&b.1))
            {
                links.push(Link {
                    next,
                    weight,
                    total: self.ahead(spend),
                    prior: self.change_chance(spend),
                });
            }
            for Link { next, weight, total, prior } in links {
                let chance = (weight / total).min(1.0);
                match next.filter(|next| chance > 0.5 && !trail.spends.contains_key(next)) {
                    Some(next) => {
                        trail.odds_without_fetches *= (prior / chance).min(1.0);
                        trail.spends.insert(next, trail.spends[&spend] * chance);
                        waiting.push((next, next > spend));
                    }
                    None => trail.odds_without_fetches *= total.min(1.0),
                }
            }
        }
        trail
    }
}
