//! Which side of a transaction is the wallet on?
//!
//! Fetches single out transactions, and a transaction has a payer and a payee. Someone who pays the
//! wallet again and again, each time from the last payment's change, leaves a trail through the fetched
//! blocks just as the wallet does. What tells the two apart is the other outputs. Call an output *open* if
//! its script is in no unseen block. The wallet's payees soon spend in blocks that it does not fetch, but
//! each transaction of a regular payer has an open output beside its change: the payment.
//!
//! So a suspect may be a counterparty's as long as the *run* of spends around it has such a second open
//! output at every link. For a run of `n` links, the odds of that are `r g^n`, where `r` is the chance of a
//! regular counterparty and `g` is [`PAYMENTS_A_SPEND`]. They divide the suspect's score by `1 + r g^n`.

use std::collections::{BTreeMap, BTreeSet};

use super::trails::SPENDS_A_FETCH;
use super::{Scores, ServerView};
use crate::leak::world::{Output, ScriptId, TransactionId};

/// The chance that someone who has dealt with the wallet goes on to deal with nobody else. This is
/// our assumption, as blocks do not say who dealt with whom. The `r` above is this, plus the
/// wallet's share of all payments on the chain.
const REGULAR_COUNTERPARTY: f64 = 0.01;
/// The `g` above, which is 2: how many payments a wallet gets for each spend that it makes. Each
/// link of a run makes one more of the wallet's transactions a payment to it, and not a spend of
/// its own.
const PAYMENTS_A_SPEND: f64 = (1.0 - SPENDS_A_FETCH) / SPENDS_A_FETCH;
/// A run is followed no further than this. By then `r g^n` is over 40, which leaves no score worth
/// having.
const LONGEST_RUN: usize = 12;

/// For each of `suspects`, the chance that it is the wallet's if its transactions are.
pub(super) fn chances_of_own_side(view: &ServerView, suspects: &Scores) -> Scores {
    let (runs, graph) = (Runs { view }, view.window.graph);
    let mut uses: BTreeMap<ScriptId, Uses> =
        suspects.keys().map(|&script| (script, Uses::default())).collect();
    let blocks = view.blocks.iter().filter(|_| !suspects.is_empty());
    for transaction in blocks.flat_map(|&block| graph.transactions(block)) {
        for script in graph.inputs(transaction).iter().filter_map(|input| input.script.get()) {
            uses.entry(script).and_modify(|uses| uses.spends.push(transaction));
        }
        for output in graph.outputs(transaction) {
            uses.entry(output.script).and_modify(|uses| uses.payments.push(transaction));
        }
    }
    // On a quiet chain, a payment goes to the wallet for want of anyone else. Each block has one coinbase.
    let payments =
        (f64::from(view.window.transaction_count()) - view.window.blocks as f64).max(1.0);
    let regular = REGULAR_COUNTERPARTY + (view.needed_fetches() / payments).min(1.0);
    let chance = |uses: &Uses| {
        let odds = |links: usize| regular * PAYMENTS_A_SPEND.powi(links.min(LONGEST_RUN) as i32);
        // Both methods already allow for a payment that stands alone.
        1.0 / (1.0 + runs.links_around(uses).filter(|&links| links > 0).map_or(0.0, odds))
    };
    uses.iter().map(|(&script, uses)| (script, chance(uses))).collect()
}

/// The transactions of the seen blocks that hold one script.
#[derive(Default)]
struct Uses {
    payments: Vec<TransactionId>,
    spends: Vec<TransactionId>,
}

/// Measures runs of transactions that could be a counterparty's.
struct Runs<'a> {
    view: &'a ServerView<'a>,
}

impl Runs<'_> {
    /// The links of the run that would make a script a counterparty's. `None` if there is no such run.
    fn links_around(&self, uses: &Uses) -> Option<usize> {
        if uses.spends.is_empty() {
            return self.links_of_payee(&uses.payments);
        }
        uses.spends.iter().map(|&spend| self.links_of_payer(spend)).min().flatten()
    }

    /// A script that is only paid is a regular payee's if the wallet could have made those payments. The
    /// first is excused, as a trail begins with a coin that the wallet was paid.
    fn links_of_payee(&self, payments: &[TransactionId]) -> Option<usize> {
        let later = payments.get(1..).filter(|later| !later.is_empty())?;
        let is_linked = |&spend: &TransactionId| self.seen_parents(spend).next().is_some();
        later
            .iter()
            .all(|spend| is_linked(spend) && self.could_be_own(*spend))
            .then_some(later.len())
    }

    /// The links of the run around `spend`, if that could be a regular payer's. It must then pay
    /// the wallet, and something else must explain each fetch behind it.
    fn links_of_payer(&self, spend: TransactionId) -> Option<usize> {
        self.open_outputs(spend).next()?;
        let mut run = BTreeSet::from([spend]);
        let mut behind = vec![spend];
        while let Some(child) = behind.pop().filter(|_| run.len() <= LONGEST_RUN) {
            for parent in self.seen_parents(child) {
                if self.has_second_output(parent, child) {
                    behind.extend(run.insert(parent).then_some(parent));
                } else if self.could_be_own(child) {
                    // The parent's only open outputs are the wallet's, so the wallet is who spent them.
                    return None;
                }
            }
        }
        let mut ahead = vec![spend];
        while let Some(parent) = ahead.pop().filter(|_| run.len() <= LONGEST_RUN) {
            for child in self.open_outputs(parent).filter_map(|one| self.view.window.spender(one)) {
                let pays = self.open_outputs(child).next().is_some();
                if pays && self.has_second_output(parent, child) && run.insert(child) {
                    ahead.push(child);
                }
            }
        }
        Some(run.len() - 1)
    }

    fn is_open(&self, script: ScriptId) -> bool {
        self.view.counts(script).unseen == 0
    }

    fn could_be_own(&self, spend: TransactionId) -> bool {
        let inputs = self.view.window.graph.inputs(spend).iter();
        inputs.filter_map(|input| input.script.get()).all(|script| self.is_open(script))
    }

    fn open_outputs(&self, transaction: TransactionId) -> impl Iterator<Item = &Output> {
        self.view.window.graph.outputs(transaction).iter().filter(|one| self.is_open(one.script))
    }

    /// Whether `parent` has an open output that `child` does not spend.
    fn has_second_output(&self, parent: TransactionId, child: TransactionId) -> bool {
        self.open_outputs(parent).any(|output| self.view.window.spender(output) != Some(child))
    }

    fn seen_parents(&self, spend: TransactionId) -> impl Iterator<Item = TransactionId> {
        let graph = self.view.window.graph;
        let parents = graph.inputs(spend).iter().filter_map(|input| input.parent.get());
        parents.filter(|&parent| self.view.fetch_of[graph.block_of(parent)].is_some())
    }
}
