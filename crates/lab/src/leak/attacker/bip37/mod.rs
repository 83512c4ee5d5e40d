//! A server that holds one or more of a wallet's BIP37 filters, and knows the chain.
//!
//! # The model
//!
//! A filter matches everything that the wallet put in, and any other element with the chance `r =
//! fill ^ hashes`. A *candidate* is an address that the server can think of.
//!
//! 1. The server *searches*. It tests every candidate's hash against a filter, and each match
//!    against the other filters. Where a spend has revealed the public key, it tests that too,
//!    which is the *pair test*. A stranger passes both with the chance `r^2`.
//! 2. It *weighs* the matches. Their number is the wallet's addresses plus a Poisson number of
//!    false positives, whose mean is the number of candidates times their chance of passing. So a
//!    match is the wallet's with the probability `(expected own matches) / (matches)`.
//!    `filterlab_bip37::attacker::Beliefs` works that out apart for the matches whose key matches
//!    too, those whose key does not, and those without a known key.
//! 3. It *confirms* them by their [`history`], which raises that probability.
//!
//! The scan and the intersection of filters are those of Gervais et al. (2014), and the pair test
//! is Nick's (2015). The formulas of steps 2 and 3 are our own.

mod decoys;
mod history;
mod listed;
mod pattern;
mod search;
mod universe;

use std::collections::BTreeSet;

use filterlab_bip37::Filter;
use filterlab_bip37::attacker::{Attacker, Candidate, Census, Evidence, Link};

pub use history::ConfirmedBy;
pub use universe::{ScriptList, Universe, UniverseSize};

pub(in crate::leak) use pattern::FilterSet;
pub(in crate::leak) use search::{ReceivedFilters, Search, Searcher};

use super::LIKELY;
use crate::leak::world::{AddressId, Addresses};
use history::History;
use listed::LearntKeys;
use pattern::Pattern;
use search::Matches;

/// The prior of step 2 in words, for showing beside its probabilities.
pub(in crate::leak) const PRIOR: &str = "equally likely that none of the wallet's addresses is a candidate, \
    that some are (any order of magnitude up to what the filter holds), or, where a known profile fits, \
    that about as many are as that profile implies";

/// A server that has finished its searches for one wallet.
pub(in crate::leak) struct Server {
    filters: Vec<Filter>,
    /// Each search with what it found, the main search first.
    searches: Vec<(Search, Matches)>,
    learnt_keys: LearntKeys,
}

/// A match, or several that the server cannot tell apart, with what it makes of them.
pub(in crate::leak) struct Suspect<'a> {
    pub(in crate::leak) who: MatchSource<'a>,
    /// How many matches it stands for.
    pub(in crate::leak) count: u64,
    /// Which of its parts the filters hold.
    pub(in crate::leak) evidence: Evidence,
    pub(in crate::leak) filters_matched: FilterSet,
    /// The probability that it is the wallet's, from the filters alone.
    pub(in crate::leak) belief: f64,
    /// The same probability, once its history is counted too.
    pub(in crate::leak) probability: f64,
    pub(in crate::leak) confirmed_by: Option<ConfirmedBy>,
    pattern: Pattern,
}

/// Where a match comes from. No score depends on it, except through the history that it has.
#[derive(Clone, Copy)]
pub(in crate::leak) enum MatchSource<'a> {
    /// An address of the blocks.
    OnChain(AddressId),
    /// An address of the user's list of candidates.
    Listed(&'a Candidate),
    /// Addresses of that list which were only counted, as too many matched to keep.
    Unkept,
    /// Generated candidates, with the hashes of the first few.
    Decoys(&'a [[u8; 20]]),
}

impl Server {
    /// What the server suspects from the chain so far, and from the filters that it has `seen`,
    /// which must include the first.
    ///
    /// It returns all candidates that match every one of those, and whatever a further search makes
    /// likely. The likeliest is first.
    pub(in crate::leak) fn suspects(&self, public: Addresses, seen: FilterSet) -> Vec<Suspect<'_>> {
        let mut suspects = Vec::new();
        for (number, (search, matches)) in self.searches.iter().enumerate() {
            let together = search.filters.and(seen);
            if together.first() != search.filters.first() {
                continue;
            }
            let (mut new, tested) = self.matching(public, search, matches, together, seen);
            // What the main search has found must not vouch for the rest.
            new.retain(|one| number == 0 || one.filters_matched != seen);
            if !new.is_empty() {
                let beliefs = self.attacker(together).weigh(&with_matches(tested, &new));
                new.iter_mut().for_each(|one| one.belief = beliefs.probability(one.evidence));
            }
            suspects.append(&mut new);
        }
        History::new(public, seen.of(&self.filters), &suspects).confirm(&mut suspects, seen);
        suspects.retain(|one| one.filters_matched == seen || one.probability >= LIKELY);
        // Two searches may have found one candidate.
        let mut found = BTreeSet::new();
        suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        suspects.retain(|one| one.identity().is_none_or(|identity| found.insert(identity)));
        suspects
    }

    /// Whether the first filter and another have more in common than chance explains.
    pub(in crate::leak) fn link(&self, public: Addresses, other: usize) -> Link {
        let (both, (search, matches)) =
            (FilterSet::FIRST.or(FilterSet::only(other)), &self.searches[0]);
        let (shared, tested) = self.matching(public, search, matches, both, both);
        Link::new(&self.filters[0], &self.filters[other], &with_matches(tested, &shared))
    }

    /// The chance that an element which the wallet never inserted is in all of these filters.
    pub(in crate::leak) fn false_positive_rate(&self, filters: FilterSet) -> f64 {
        self.attacker(filters).false_positive_rate()
    }

    /// The decoys that the first filter matches, and those of them whose key it matches too.
    pub(in crate::leak) fn decoys_in_first_filter(&self) -> Census {
        let mut census = Census::default();
        for (pattern, decoys) in &self.searches[0].1.decoys {
            pattern
                .evidence(FilterSet::FIRST)
                .inspect(|&kind| census.add_matches(kind, decoys.count));
        }
        census
    }

    fn attacker(&self, filters: FilterSet) -> Attacker {
        let first = Attacker::new(&self.filters[filters.first().unwrap_or(0)]);
        filters.of(&self.filters).skip(1).fold(first, Attacker::intersect)
    }

    /// A search's matches that are in all filters of `together`, not yet weighed, and what it tested.
    fn matching<'a>(
        &'a self,
        public: Addresses,
        search: &Search,
        matches: &'a Matches,
        together: FilterSet,
        seen: FilterSet,
    ) -> (Vec<Suspect<'a>>, Census) {
        let on_chain = matches.on_chain.iter().take_while(|&&id| id < public.count).map(|&id| {
            let key = public.key(id).or_else(|| Some(self.learnt_keys.get(&id)?[..].into()));
            let pattern = Pattern::of(
                &self.filters,
                &public.hash(id),
                key.as_deref(),
                public.is_bare_key(id),
            );
            (MatchSource::OnChain(id), pattern, 1)
        });
        let listed = matches.listed.values();
        let listed = listed
            .map(|one| (MatchSource::Listed(one), Pattern::of_candidate(&self.filters, one), 1));
        let unkept =
            matches.unkept.iter().map(|(&pattern, &count)| (MatchSource::Unkept, pattern, count));
        let decoys = matches.decoys.iter();
        let decoys = decoys
            .map(|(&pattern, alike)| (MatchSource::Decoys(&alike.examples), pattern, alike.count));
        let suspect = |(who, pattern, count): (MatchSource<'a>, Pattern, u64)| {
            let (evidence, filters_matched) =
                (pattern.evidence(together)?, pattern.matched().and(seen));
            let (belief, probability, confirmed_by) = (0.0, 0.0, None);
            Some(Suspect {
                who,
                count,
                evidence,
                filters_matched,
                belief,
                probability,
                confirmed_by,
                pattern,
            })
        };
        let suspects =
            on_chain.chain(listed).chain(unkept).chain(decoys).filter_map(suspect).collect();

        let addresses =
            search.addresses.start.min(public.count)..search.addresses.end.min(public.count);
        let learnt = self.learnt_keys.range(addresses.clone()).count() as u64;
        let (mut tested, on_chain) = (matches.tested_off_chain, public.tested(addresses));
        tested.add_tested(on_chain.with_key + learnt, on_chain.alone - learnt);
        (suspects, tested)
    }
}

/// Tells one kept match from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    OnChain(AddressId),
    Listed(&'a [u8]),
}

impl<'a> Suspect<'a> {
    fn identity(&self) -> Option<Identity<'a>> {
        match self.who {
            MatchSource::OnChain(id) => Some(Identity::OnChain(id)),
            MatchSource::Listed(candidate) => Some(Identity::Listed(candidate.hash())),
            MatchSource::Unkept | MatchSource::Decoys(_) => None,
        }
    }
}

/// Adds the matches to the count of what was tested.
fn with_matches(mut tested: Census, matches: &[Suspect]) -> Census {
    matches.iter().for_each(|one| tested.add_matches(one.evidence, one.count));
    tested
}
