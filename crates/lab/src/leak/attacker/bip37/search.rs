//! Tests every candidate against the filters of several wallets at once.

use std::collections::BTreeMap;
use std::ops::Range;

use filterlab_bip37::attacker::{Candidate, Census};
use filterlab_bip37::{Filter, Scanner};
use filterlab_chain::Observer;
use filterlab_experiment::Seed;
use rayon::prelude::*;

use super::decoys::{AlikeDecoys, Decoys};
use super::pattern::Pattern;
use super::{FilterSet, Server, Universe, UniverseSize, listed};
use crate::Error;
use crate::leak::world::{AddressId, Addresses, GENERATED};

/// The candidates that one thread takes at a time. Each chunk of decoys has a seed of its own, so
/// another value would give other decoys.
pub(super) const CHUNK: u32 = 1 << 16;

/// One wallet's filters, and how the server will go through them.
pub(in crate::leak) struct ReceivedFilters {
    pub(in crate::leak) filters: Vec<Filter>,
    /// The searches to make beside the main one, which looks for every candidate that is in all the
    /// filters.
    pub(in crate::leak) further_searches: Vec<Search>,
}

/// A look for candidates that are in all of some filters.
#[derive(Clone)]
pub(in crate::leak) struct Search {
    pub(in crate::leak) filters: FilterSet,
    /// The chain's addresses that it tries. If those start at the first, it tries the list and decoys too.
    pub(in crate::leak) addresses: Range<AddressId>,
}

/// The candidates that one search has found in the earliest of its filters.
#[derive(Default)]
pub(super) struct Matches {
    /// Addresses of the blocks, ascending.
    pub(super) on_chain: Vec<AddressId>,
    /// Addresses of the list, by their hash.
    pub(super) listed: BTreeMap<Box<[u8]>, Candidate>,
    /// How many further addresses of the list have each pattern.
    pub(super) unkept: BTreeMap<Pattern, u64>,
    pub(super) decoys: BTreeMap<Pattern, AlikeDecoys>,
    /// How many listed and generated candidates were tested.
    pub(super) tested_off_chain: Census,
}

/// A search under way.
pub(super) struct RunningSearch<'a> {
    /// All of the wallet's filters.
    pub(super) filters: &'a [Filter],
    /// The one of them that every candidate is tested against.
    pub(super) scanned: &'a Filter,
    pub(super) scanner: Scanner,
    pub(super) matches: Matches,
    addresses: Range<AddressId>,
}

/// All that a server knows before any wallet connects.
pub(in crate::leak) struct Searcher<'a> {
    /// `None` if it has no chain, and tests decoys alone.
    pub(in crate::leak) public: Option<Addresses<'a>>,
    pub(in crate::leak) universe: &'a Universe,
    /// More candidates, which it cannot tell from the list's.
    pub(in crate::leak) also_listed: &'a [Candidate],
    pub(in crate::leak) seed: Seed,
    pub(in crate::leak) observer: &'a dyn Observer,
}

impl Search {
    pub(in crate::leak) fn of_everything(filters: FilterSet) -> Self {
        Self { filters, addresses: 0..AddressId::MAX }
    }
}

impl Searcher<'_> {
    /// One server for each wallet, and the candidates that each has tested.
    pub(in crate::leak) fn search(
        &self,
        wallets: Vec<ReceivedFilters>,
    ) -> Result<(Vec<Server>, UniverseSize), Error> {
        let searches = |wallet: &ReceivedFilters| {
            [&[Search::of_everything(FilterSet::ALL)][..], &wallet.further_searches].concat()
        };
        let mut running = Vec::new();
        for wallet in &wallets {
            running.extend(
                searches(wallet)
                    .into_iter()
                    .map(|search| RunningSearch::new(&wallet.filters, search)),
            );
        }
        self.public.inspect(|&public| scan_chain(public, &mut running));
        let mut off_chain =
            Vec::from_iter(running.iter_mut().filter(|one| one.addresses.start == 0));
        let names = self.public.and_then(|public| public.graph.names.as_ref());
        let list = listed::examine(
            names,
            self.also_listed,
            self.universe.list.as_deref(),
            &mut off_chain,
        )?;
        let from_blocks = self.public.map_or(0, |public| public.count.into());
        let decoys = Decoys::filling(self.universe, from_blocks + list.new_candidates, self.seed);
        decoys.examine(&mut off_chain, self.observer);

        let mut matches = Vec::from_iter(running.into_iter().map(|one| one.matches)).into_iter();
        let server = |wallet: ReceivedFilters| Server {
            searches: searches(&wallet).into_iter().zip(&mut matches).collect(),
            filters: wallet.filters,
            learnt_keys: list.learnt_keys.clone(),
        };
        let servers = wallets.into_iter().map(server).collect();
        Ok((servers, UniverseSize::new(from_blocks, list.new_candidates, &decoys)))
    }
}

impl<'a> RunningSearch<'a> {
    fn new(filters: &'a [Filter], search: Search) -> Self {
        let scanned = &filters[search.filters.first().unwrap_or(0)];
        let (scanner, matches) = (Scanner::new(scanned), Matches::default());
        Self { filters, scanned, scanner, matches, addresses: search.addresses }
    }
}

/// Tests the addresses of the blocks in each of the searches.
fn scan_chain(public: Addresses, searches: &mut [RunningSearch]) {
    let scan_chunk = |chunk: u32| -> Vec<Vec<AddressId>> {
        let chunk = chunk * CHUNK..public.count.min((chunk + 1) * CHUNK);
        let scan = |search: &RunningSearch| {
            let start = search.addresses.start.clamp(chunk.start, chunk.end);
            let end = search.addresses.end.clamp(start, chunk.end);
            if public.graph.names.is_none() {
                return search.scanner.scan_numbered(GENERATED, start..end);
            }
            let holds_key = |id| public.key(id).is_some_and(|key| search.scanned.contains(&key));
            let matches = |&id: &AddressId| {
                search.scanned.contains(&public.hash(id))
                    || (public.is_bare_key(id) && holds_key(id))
            };
            (start..end).filter(matches).collect()
        };
        searches.iter().map(scan).collect()
    };
    let chunks: Vec<_> =
        (0..public.count.div_ceil(CHUNK)).into_par_iter().map(scan_chunk).collect();
    for chunk in chunks {
        searches
            .iter_mut()
            .zip(chunk)
            .for_each(|(search, found)| search.matches.on_chain.extend(found));
    }
}
