//! What a server would recover from a developer's own filters.

use filterlab_bip37::Filter;
use filterlab_bip37::attacker::{Evidence, Link};
use filterlab_chain::bitcoin::Wallet as Supplied;
use filterlab_chain::{Origin, Silent};
use filterlab_experiment::{Rate, Seed, Tally};
use serde::Serialize;

use super::Outlook;
use crate::Error;
use crate::bip37::Description;
use crate::leak::attacker::bip37::{
    FilterSet, MatchSource, PRIOR, ReceivedFilters, Search, Searcher, Suspect,
};
use crate::leak::attacker::{LIKELY, Universe, UniverseSize};
use crate::leak::score::bip37::{Marks, Truth};
use crate::leak::score::{Attack, Recovered};
use crate::leak::world::{RecordedChain, Wallet};

/// Our limit on the filters in one audit. Each costs a search of its own, and a `FilterSet` has
/// room for 32.
const MAX_FILTERS: u64 = 20;

/// The result of `bip37 audit`.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub origin: Origin,
    pub block_count: u64,
    /// The candidates that were tested, all of them real. The verdict stands in for the rest of the
    /// chain.
    pub tested: UniverseSize,
    pub filters: Vec<Description>,
    /// Each later filter against the first.
    pub links: Vec<FilterLink>,
    #[serde(flatten)]
    pub outlook: Outlook,
    /// The candidates that are in every filter.
    pub match_count: u64,
    /// The candidates that are at least as likely the wallet's as not.
    pub likely: u64,
    /// What the attacker assumed before it saw the matches, in words.
    pub prior: &'static str,
    pub recovered: Vec<Recovered>,
    /// `None` without a wallet to mark against.
    pub score: Option<Score>,
}

/// Whether a later filter is of the same wallet as the first.
#[derive(Debug, Serialize)]
pub struct FilterLink {
    /// Counted from 1, in the order given.
    pub filter_number: u64,
    pub same_wallet: bool,
    /// The candidates that match both filters.
    pub shared: u64,
    /// How many would match both if the filters were unrelated.
    pub expected_by_chance: f64,
    /// An upper bound on the chance that unrelated filters have so much in common.
    pub chance: f64,
}

/// How well the likely matches agree with the user's wallet.
#[derive(Debug, Serialize)]
pub struct Score {
    /// The share of the likely matches that are the wallet's.
    pub precision: Option<Rate>,
    /// The share of the wallet's addresses that are likely matches. It counts those that are in the
    /// blocks, or that were found through the list.
    pub recall: Option<Rate>,
}

/// Attacks a wallet's `filters`. The `wallet` only marks the answer.
pub fn run(
    chain: &RecordedChain,
    filters: &[Filter],
    universe: &Universe,
    wallet: Option<&Supplied>,
) -> Result<Audit, Error> {
    Error::check_limit(filters.len() as u64, MAX_FILTERS, "filters in one audit")?;
    let (public, all) = (chain.graph.all_addresses(), FilterSet::before(filters.len()));
    filters.first().ok_or(Error::NoFilters)?;
    // Only some filters may hold a newer address, or one of another wallet whose filter was given by mistake.
    let each_alone = (0..filters.len()).filter(|_| filters.len() > 1).map(FilterSet::only);
    let received = ReceivedFilters {
        filters: filters.into(),
        further_searches: each_alone.map(Search::of_everything).collect(),
    };
    let real = &Universe { size: 0, ..universe.clone() };
    let searcher = Searcher {
        public: Some(public),
        universe: real,
        also_listed: &[],
        seed: Seed::DEFAULT,
        observer: &Silent,
    };
    let (servers, tested) = searcher.search(vec![received])?;
    let (server, suspects) = (&servers[0], servers[0].suspects(public, all));

    let truth =
        wallet.map(|wallet| Truth::new(&Wallet::supplied(&chain.graph, wallet, false), public));
    let rows = |suspect: &Suspect| {
        let truth = truth.as_ref().map(|truth| truth.about(suspect));
        Recovered::of(suspect, public, chain).into_iter().map(move |row| Recovered { truth, ..row })
    };
    let mut recovered = Vec::from_iter(suspects.iter().flat_map(rows));
    Recovered::sort(&mut recovered);
    let likely = || suspects.iter().filter(|one| one.probability >= LIKELY);
    let has = |evidence| likely().any(|one| one.evidence == evidence);
    let inserts_keys = (has(Evidence::KeyAndHash) || has(Evidence::HashButNotKey))
        .then(|| !has(Evidence::HashButNotKey));
    let outpoints_in = |filter: &Filter| {
        let on_chain =
            |one: &Suspect| if let MatchSource::OnChain(id) = one.who { Some(id) } else { None };
        let coins = likely().filter_map(on_chain).flat_map(|address| public.coins(address));
        coins.filter(|coin| filter.contains(&coin.outpoint)).count() as u64
    };
    let joint_fp = server.false_positive_rate(all);
    Ok(Audit {
        origin: chain.origin,
        block_count: chain.blocks(),
        tested,
        filters: filters.iter().map(Description::of).collect(),
        links: (1..filters.len())
            .map(|at| FilterLink::new(at as u64 + 1, server.link(public, at)))
            .collect(),
        outlook: Outlook::of(filters, joint_fp, inserts_keys, outpoints_in, universe),
        match_count: suspects
            .iter()
            .filter(|one| one.filters_matched == all)
            .map(|one| one.count)
            .sum(),
        likely: likely().map(|one| one.count).sum(),
        prior: PRIOR,
        score: truth.as_ref().map(|truth| {
            let mark = |attack| truth.mark(attack, &suspects, all.count());
            Score::of(mark(Attack::Likely), mark(Attack::Intersection))
        }),
        recovered,
    })
}

impl FilterLink {
    fn new(filter_number: u64, link: Link) -> Self {
        let (same_wallet, shared, chance) = (link.same_wallet(), link.shared(), link.chance());
        Self { filter_number, same_wallet, shared, expected_by_chance: link.expected(), chance }
    }
}

impl Score {
    fn of(likely: Marks, matching: Marks) -> Self {
        let through_list = Tally::new(
            likely.found_off_chain(),
            matching.found_off_chain().max(likely.found_off_chain()),
        );
        Self {
            precision: likely.naming().precision.rate(),
            recall: (likely.naming().exposure + through_list).rate(),
        }
    }
}
