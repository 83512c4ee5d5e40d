//! False positives for the queries that people make: real contracts and events, in blocks that lack
//! them.
//!
//! The queries are a uniform sample of those seen in any block. A seeded hash gives each query a
//! rank, and the sample is those of lowest rank. The highest rank in the sample only falls as
//! blocks arrive, so a block need remember only those of its queries that were in the sample in its
//! time. That takes one pass, and the sample does not depend on the blocks' order.
//!
//! The blocks on which the queries are tested are sampled in the same way.

use std::collections::BTreeMap;

use filterlab_chain::ethereum::{Block, Chain};
use filterlab_experiment::{Experiment, Generator, Rate, Seed, Tally};
use filterlab_logs_bloom::{Bloom, ItemBits};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::row::probe;
use crate::Error;

/// The size of the sample of each kind of query. Our choice: it bounds memory, and is enough for
/// several lists of 1,000 contracts.
const QUERIES: usize = 4_096;
/// The size of the sample of blocks. Our choice, which bounds the work at the end of a run.
const BLOCKS: usize = 1_024;

/// What a client asks a bloom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum QueryKind {
    /// Whether one contract logged anything.
    Contract,
    /// Whether one contract logged one event. Both the address and the topic must pass.
    ContractAndEvent,
    #[serde(rename = "any_of_100_contracts")]
    AnyOf100Contracts,
    #[serde(rename = "any_of_1000_contracts")]
    AnyOf1000Contracts,
}

/// How often blooms answer "maybe" to one kind of query, in blocks that have no log for it.
#[derive(Debug, Serialize)]
pub struct QueryRate {
    pub query: QueryKind,
    /// How many contracts, or pairs of contract and event, the queries were drawn from.
    pub candidates: u64,
    /// How many blocks such a query was tested on.
    pub blocks: u64,
    pub fp_measured: Option<Rate>,
}

/// The experiment that samples real queries and blocks, and at its end tests the one on the other.
pub(super) struct RealQueries {
    /// Overrides the rules that a block's chain id selects.
    pub(super) chain: Option<&'static Chain>,
    pub(super) seed: Seed,
}

/// A block's bloom, and the queries for which it has a log, in order of rank.
pub(super) struct BlockQueries {
    bloom: Bloom,
    queries: ByKind<Vec<RankedQuery>>,
}

/// One value for the queries of a contract, and one for those of a contract and an event.
#[derive(Default)]
struct ByKind<T> {
    contracts: T,
    events: T,
}

/// A query and its rank, by which it is sampled.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedQuery {
    rank: u64,
    /// The contract's address, followed by the event's topic if there is one.
    bytes: Vec<u8>,
}

/// The queries and the blocks of lowest rank so far, each under its rank.
#[derive(Default)]
pub(super) struct Samples {
    /// How many blocks have been offered to the sample.
    seen: u64,
    queries: ByKind<BTreeMap<u64, Vec<ItemBits>>>,
    blocks: BTreeMap<u64, SampledBlock>,
}

/// What is kept of a block to test the final queries against.
struct SampledBlock {
    /// Its place among the blocks that were offered, which seeds its lists of contracts.
    position: u64,
    bloom: Bloom,
    /// The sorted ranks of its own queries that may be in the final sample.
    held: ByKind<Vec<u64>>,
}

impl RealQueries {
    fn ranked(&self, queries: impl Iterator<Item = Vec<u8>>) -> Vec<RankedQuery> {
        let mut queries: Vec<_> = queries.collect();
        queries.sort_unstable();
        queries.dedup();
        let seeded = Sha256::new()
            .chain_update(self.seed.derive("contract sample", 0).value().to_le_bytes());
        let rank = |query: Vec<u8>| {
            let digest = seeded.clone().chain_update(&query).finalize();
            let rank = u64::from_le_bytes(std::array::from_fn(|at| digest[at]));
            RankedQuery { rank, bytes: query }
        };
        let mut ranked: Vec<_> = queries.into_iter().map(rank).collect();
        ranked.sort_unstable();
        ranked
    }
}

impl Experiment for RealQueries {
    type Block = Block;
    type Row = Option<BlockQueries>;
    type Totals = Samples;
    type Summary = Vec<QueryRate>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let block = &*Chain::of(block, self.chain).committed(block);
        // Whether a "maybe" is false can be told only from all of a block's logs.
        let is_whole = |bloom: &Bloom| block.header.bloom().is_none_or(|stated| stated == *bloom);
        Ok(block.has_logs().then(|| block.logs_bloom()).filter(is_whole).map(|bloom| {
            let contracts = block.logs().map(|log| log.address.into());
            let events = block
                .logs()
                .filter_map(|log| Some([&log.address[..], log.topics.first()?].concat()));
            let queries = ByKind { contracts: self.ranked(contracts), events: self.ranked(events) };
            BlockQueries { bloom, queries }
        }))
    }

    fn add(&self, samples: &mut Samples, row: &mut Self::Row) -> Result<(), Error> {
        let Some(BlockQueries { bloom, queries }) = row.take() else { return Ok(()) };
        let held = ByKind {
            contracts: offer(&mut samples.queries.contracts, &queries.contracts),
            events: offer(&mut samples.queries.events, &queries.events),
        };
        let rank = self.seed.derive("block sample", samples.seen).value();
        samples.blocks.insert(rank, SampledBlock { position: samples.seen, bloom, held });
        if samples.blocks.len() > BLOCKS {
            samples.blocks.pop_last();
        }
        samples.seen += 1;
        Ok(())
    }

    fn finish(self, Samples { queries, blocks, .. }: Samples) -> Result<Vec<QueryRate>, Error> {
        let [contracts, events] = [queries.contracts, queries.events].map(|sample| {
            Vec::from_iter(sample.into_iter().map(|(rank, items)| Candidate { rank, items }))
        });
        let test = |(_, SampledBlock { position, bloom, held }): (_, &SampledBlock)| {
            let mut generator = self.seed.derive("watch lists", *position).generator();
            let mut maybes = false_maybes(&contracts, &held.contracts, bloom);
            maybes.shuffle(&mut generator);
            let [hundred, thousand] = [100, 1_000].map(|size| match contracts.len() >= size {
                true => watch_lists(&maybes, size, bloom, &mut generator),
                false => Tally::default(),
            });
            let of_events = false_maybes(&events, &held.events, bloom);
            [maybes.into_iter().collect(), of_events.into_iter().collect(), hundred, thousand]
        };
        let tallies: Vec<[Tally; 4]> = blocks.par_iter().map(test).collect();
        let kinds = [
            (QueryKind::Contract, &contracts),
            (QueryKind::ContractAndEvent, &events),
            (QueryKind::AnyOf100Contracts, &contracts),
            (QueryKind::AnyOf1000Contracts, &contracts),
        ];
        let rate = |(at, (query, sample)): (usize, (QueryKind, &Vec<Candidate>))| QueryRate {
            query,
            candidates: sample.len() as u64,
            blocks: tallies.iter().filter(|block| block[at].trials > 0).count() as u64,
            fp_measured: Rate::across(tallies.iter().map(|block| block[at])),
        };
        Ok(kinds.into_iter().enumerate().map(rate).collect())
    }
}

/// Offers a block's queries to the sample. Returns the ranks of those that are in it for now.
fn offer(sample: &mut BTreeMap<u64, Vec<ItemBits>>, ranked: &[RankedQuery]) -> Vec<u64> {
    let mut held = Vec::new();
    for RankedQuery { rank, bytes: query } in ranked {
        if sample.len() == QUERIES && sample.last_key_value().is_some_and(|(cut, _)| rank > cut) {
            break;
        }
        let items = [&query[..20], &query[20..]].into_iter().filter(|item| !item.is_empty());
        sample.entry(*rank).or_insert_with(|| items.map(ItemBits::of).collect());
        if sample.len() > QUERIES {
            sample.pop_last();
        }
        held.push(*rank);
    }
    held
}

/// A query of the final sample.
struct Candidate {
    rank: u64,
    /// The bits of its address, and of its topic if it has one. All must be set for a "maybe".
    items: Vec<ItemBits>,
}

/// The bloom's answer to each candidate that the block lacks.
fn false_maybes(sample: &[Candidate], held: &[u64], bloom: &Bloom) -> Vec<bool> {
    let absent = sample.iter().filter(|query| held.binary_search(&query.rank).is_err());
    absent.map(|query| query.items.iter().all(|&bits| bloom.contains_bits(bits))).collect()
}

/// Lists of `size` absent contracts, which share none and so are independent trials.
///
/// A busy block may lack too few of the sample for even one list. Leaving it out would keep only
/// the emptiest blooms, so its list is topped up with random addresses.
fn watch_lists(maybes: &[bool], size: usize, bloom: &Bloom, generator: &mut Generator) -> Tally {
    if maybes.len() >= size {
        return maybes.chunks_exact(size).map(|list| list.contains(&true)).collect();
    }
    let added = probe(bloom, (size - maybes.len()) as u32, generator);
    Tally::new((maybes.contains(&true) || added.hits > 0).into(), 1)
}
