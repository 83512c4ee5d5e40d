//! Tests that a match's history allows. A false match fails them, but for the filter's own rate.
//!
//! Each coin of an address gives two tests: whether a filter holds its outpoint, and whether all the
//! addresses that were spent with it match too. A false match with `c` coins passes one of them with a
//! chance of at most `q = 2 c r`, where `r` is the sum of the filters' rates. If it passes, Bayes' rule
//! raises its probability from `p` to `p s / (p s + (1 - p) q)`, where `s` is [`OWN_PASSES`].

use std::collections::BTreeSet;

use filterlab_bip37::Filter;
use serde::Serialize;

use super::{FilterSet, MatchSource, Suspect};
use crate::leak::world::{AddressId, Addresses, TransactionId};

/// The chance that a wallet's own address passes one of the tests. The server does not know which
/// coins a wallet inserts, so we assume even odds.
const OWN_PASSES: f64 = 0.5;

/// The test that a match's history passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ConfirmedBy {
    /// A filter holds one of the address's coins.
    Outpoint,
    /// It was spent together with other addresses, all of which match.
    CoSpend,
}

/// The public chain, set against one wallet's filters and their matches.
pub(super) struct History<'a> {
    public: Addresses<'a>,
    filters: Vec<&'a Filter>,
    matching: BTreeSet<AddressId>,
}

impl<'a> History<'a> {
    pub(super) fn new(
        public: Addresses<'a>,
        filters: impl Iterator<Item = &'a Filter>,
        suspects: &[Suspect],
    ) -> Self {
        let on_chain =
            |one: &Suspect| if let MatchSource::OnChain(id) = one.who { Some(id) } else { None };
        Self {
            public,
            filters: filters.collect(),
            matching: suspects.iter().filter_map(on_chain).collect(),
        }
    }

    /// Gives each suspect its probability.
    pub(super) fn confirm(&self, suspects: &mut [Suspect], seen: FilterSet) {
        let rate: f64 = self.filters.iter().map(|filter| filter.false_positive_rate()).sum();
        for suspect in suspects {
            let coins;
            (suspect.confirmed_by, coins) = match suspect.who {
                MatchSource::OnChain(id) => self.test(id),
                _ => (suspect.pattern.coin_in.and(seen).first().map(|_| ConfirmedBy::Outpoint), 1),
            };
            let (own, chance) = (suspect.belief * OWN_PASSES, (2.0 * coins as f64 * rate).min(1.0));
            let raised =
                suspect.confirmed_by.map(|_| own / (own + (1.0 - suspect.belief) * chance));
            suspect.probability = suspect.belief.max(raised.unwrap_or(0.0));
        }
    }

    /// The test that an address passes, and how many coins it had to try with.
    fn test(&self, address: AddressId) -> (Option<ConfirmedBy>, usize) {
        let coins = Vec::from_iter(self.public.coins(address));
        // A coin may be in any one of the filters, as a wallet's coins come and go.
        let is_held = |outpoint: &[u8]| self.filters.iter().any(|filter| filter.contains(outpoint));
        if coins.iter().any(|coin| is_held(&coin.outpoint)) {
            return (Some(ConfirmedBy::Outpoint), coins.len());
        }
        let spends = coins.iter().filter_map(|coin| coin.spender);
        let spends = BTreeSet::from_iter(spends.filter(|&spend| self.public.has_happened(spend)));
        let passes = spends.into_iter().any(|spend| self.joins_only_matches(spend, address));
        (passes.then_some(ConfirmedBy::CoSpend), coins.len())
    }

    fn joins_only_matches(&self, spend: TransactionId, address: AddressId) -> bool {
        let graph = self.public.graph;
        let inputs =
            graph.inputs(spend).iter().filter_map(|input| graph.address_of(input.script.get()?));
        let mut others = inputs.filter(|&other| other != address).peekable();
        others.peek().is_some() && others.all(|other| self.matching.contains(&other))
    }
}
