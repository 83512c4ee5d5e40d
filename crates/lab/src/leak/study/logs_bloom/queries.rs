//! Clients with one query, each followed until the server names it.
//!
//! The query is taken to be among the candidates, so the last one left is always right, and there is no precision to
//! measure. A list of one contract faces the same attack, and has the null control for clients that are not among them.

use filterlab_chain::{Observer, Unit};
use filterlab_experiment::{Rate, Seed, Tally};
use rayon::prelude::*;
use serde::Serialize;

use crate::leak::attacker::logs_bloom::{GeneratedCandidates, Rivals};
use crate::leak::client::{Query, WatchList};
use crate::leak::score::{ExposureAfter, NamingScore, TimeToName};
use crate::leak::world::{BlockSet, BloomPlanes, ETHEREUM_BLOCKS_A_DAY, count};

/// The clients of a row, unless the user chooses. We chose it for an interval of five points to
/// either side, and to leave 20 clients beyond the 95th percentile.
pub(crate) const CLIENTS: u64 = 400;

/// One kind of query, among so many candidates of its kind.
#[derive(Clone, Copy)]
pub struct QuerySettings {
    pub query: Query,
    pub candidates: u64,
}

/// What the server learns of clients with one kind of query. It matches no log, so every fetch is a false one.
#[derive(Debug, Serialize)]
pub struct QueryRow {
    pub query: Query,
    pub candidates: u64,
    pub clients: u64,
    pub fetched_share: Option<Rate>,
    #[serde(flatten)]
    pub time_to_name: TimeToName,
    /// The last is at the end of the run.
    pub exposure: Vec<ExposureAfter>,
    /// The most that false fetches could ever give away: the clients for whom no other candidate has the same bits.
    pub without_twin: Option<Rate>,
}

/// One client, followed to the end.
struct FollowedClient {
    fetches: u64,
    /// The blocks after which no other candidate fits. `None` if one fits to the end.
    named_after: Option<u64>,
    /// Whether another candidate has the same bits and the same event.
    has_twin: bool,
}

impl QueryRow {
    /// `spans` are the numbers of blocks after which the exposure is wanted.
    pub(in crate::leak) fn of(
        planes: &BloomPlanes,
        QuerySettings { query, candidates }: QuerySettings,
        clients: u64,
        spans: &[u64],
        seed: Seed,
        observer: &dyn Observer,
    ) -> Self {
        let (events, blocks) = (query.blocks_admitting_each_event(planes, seed), planes.blocks());
        let items = GeneratedCandidates::new(candidates.saturating_sub(1), seed);
        let rivals = Rivals { planes, items, events: &events };
        let follow = |number: u64| {
            let item =
                WatchList::plain(1).draw(&mut super::client_seed(seed, number).generator())[0];
            let event = number as usize % events.len();
            let fetched: BlockSet =
                planes.maybes(item).zip(&events[event]).map(|(a, b)| a & b).collect();
            let named_after = rivals.blocks_until_none_fits(&fetched);
            let has_twin = named_after.is_none() && rivals.has_twin_of(item, event);
            observer.advance(1);
            FollowedClient { fetches: count(fetched.into_iter()), named_after, has_twin }
        };
        observer.begin("Attacking", clients, Unit::Items);
        let all: Vec<_> = (0..clients).into_par_iter().panic_fuse().map(follow).collect();

        let after = |blocks: u64| {
            let naming = |client: &FollowedClient| {
                let named = u64::from(client.named_after.is_some_and(|after| after <= blocks));
                NamingScore { exposure: Tally::new(named, 1), precision: Tally::default() }
            };
            ExposureAfter::of(blocks, ETHEREUM_BLOCKS_A_DAY, all.iter().map(naming))
        };
        let spans = spans.iter().copied().filter(|&span| span < blocks as u64);
        Self {
            query,
            candidates,
            clients,
            fetched_share: Rate::across(
                all.iter().map(|one| Tally::new(one.fetches, blocks as u64)),
            ),
            time_to_name: TimeToName::of(all.iter().map(|client| client.named_after)),
            exposure: spans.chain([blocks as u64]).map(after).collect(),
            without_twin: all.iter().map(|client| !client.has_twin).collect::<Tally>().rate(),
        }
    }
}
