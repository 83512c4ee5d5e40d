//! Every filter of the chain, from the user's files where they have it and else from the node.
//!
//! A node's files have no checksum. But BIP157's filter header covers every filter up to its own,
//! so one header from the node vouches for a whole run of filters from disk.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, FilterHash, FilterHeader};
use filterlab_chain::bitcoin::{NodeError, Replies, SavedFilter, Stretch};
use filterlab_chain::{Observer, Place, Unit};
use serde::Deserialize;
use serde_json::json;

use super::{Shared, bytes_of, headers, runs_of};
use crate::bitcoin::Bitcoin;
use crate::chain::Chain;
use crate::fault::Fault;
use crate::workers;

const METHOD: &str = "getblockfilter";
/// Filters that are read together. A reply with so many of mainnet's has 5 MB.
const RUN: u64 = 100;

/// A filter, with its hash worked out on the thread that read it.
struct Hashed {
    saved: SavedFilter,
    hash: FilterHash,
}

/// Fails with advice unless the node's index has reached `height`.
pub(super) fn require_index(node: &Bitcoin, height: u64) -> Result<(), NodeError> {
    let hash = node.hash_at(height)?.parse().map_err(|_| headers::changed(height))?;
    let Err(fault) = served(node, &[(height, hash)]) else { return Ok(()) };
    Err(NodeError::Unavailable(if fault.says(&["not enabled"]) {
        "the node has no index of BIP158 filters; start it with -blockfilterindex=1, and let it \
         build one"
            .into()
    } else if fault.says(&["being indexed"]) {
        format!(
            "the node is still building its index of filters, which has not reached block \
             {height}; scan again when `bitcoin-cli getindexinfo` says that it is synced"
        )
    } else {
        fault.to_string()
    }))
}

pub(super) fn all<'a>(
    shared: &'a Arc<Shared>,
    threads: usize,
    observer: &'a dyn Observer,
) -> Replies<'a, Stretch> {
    let heights = shared.headers.heights();
    observer.begin("Reading filters", heights.last() - heights.first() + 1, Unit::Items);
    let (runs, for_workers) = (runs_of(heights, RUN), shared.clone());
    let read_runs = workers::in_order(runs.len() as u64, threads, {
        let runs = runs.clone();
        move |task| read(&for_workers, runs[task as usize].clone())
    });
    let mut last_header = None;
    Box::new(runs.into_iter().zip(read_runs).map(move |(run, filters)| {
        let before = last_header.map_or_else(|| header_before(shared, *run.start()), Ok)?;
        let stretch = vouched_for(shared, run, filters?, before, observer)?;
        last_header = stretch.filters.last().and_then(|filter| filter.header);
        observer.advance(stretch.filters.len() as u64);
        Ok(stretch)
    }))
}

pub(super) fn one(shared: &Shared, height: u64) -> Result<SavedFilter, Fault> {
    Ok(served(&shared.node, &[(height, shared.hash_at(height))])?.remove(0).saved)
}

fn header_before(shared: &Shared, height: u64) -> Result<FilterHeader, Fault> {
    let before = height.checked_sub(1).map(|height| one(shared, height)).transpose()?;
    Ok(before.and_then(|filter| filter.header).unwrap_or(FilterHeader::all_zeros()))
}

/// The filters of a run. Only those from the node have a header, and the last is always one of them.
fn read(shared: &Shared, run: RangeInclusive<u64>) -> Result<Vec<Hashed>, NodeError> {
    let (mut filters, mut lacking) = (Vec::new(), Vec::new());
    for height in run.clone() {
        let block = shared.hash_at(height);
        let local = shared.local.as_ref().filter(|_| height != *run.end());
        let copies = local.map(|local| local.of(block)).transpose();
        let copies = copies.map_err(|error| NodeError::Unavailable(error.to_string()))?;
        match copies.and_then(|mut copies| copies.pop()) {
            Some(saved) => {
                filters.push(hashed(SavedFilter { height: Some(height), header: None, ..saved }))
            }
            None => lacking.push((height, block)),
        }
    }
    filters.extend(served(&shared.node, &lacking)?);
    filters.sort_by_key(|filter| filter.saved.height);
    Ok(filters)
}

/// `filters` if they lead to the node's headers, and else the node's own for the whole run.
fn vouched_for(
    shared: &Shared,
    run: RangeInclusive<u64>,
    filters: Vec<Hashed>,
    before: FilterHeader,
    observer: &dyn Observer,
) -> Result<Stretch, NodeError> {
    let stretch = |filters: Vec<Hashed>, disputed| Stretch {
        filters: filters.into_iter().map(|filter| filter.saved).collect(),
        disputed,
    };
    if first_break(&filters, before).is_none() {
        return Ok(stretch(filters, Vec::new()));
    }
    let blocks = Vec::from_iter(run.map(|height| (height, shared.hash_at(height))));
    let own = served(&shared.node, &blocks)?;
    if let Some(height) = first_break(&own, before) {
        return Err(NodeError::Wrong(format!(
            "the node served a wrong filter for block {height}: it does not lead to the node's own \
             filter header; stop the node and delete indexes/blockfilter, which it then rebuilds"
        )));
    }
    let differing = filters.iter().zip(&own).filter(|(read, own)| read.hash != own.hash);
    let differing = Vec::from_iter(differing.map(|(read, _)| &read.saved));
    if let Some(SavedFilter { file, .. }) = differing.first() {
        observer.note(&format!(
            "{file}: a filter differs from the node's, so its block is fetched whether it matches \
             or not"
        ));
    }
    Ok(stretch(own, differing.iter().filter_map(|filter| filter.height).collect()))
}

/// The first height whose header is not the one that the filters give.
fn first_break(filters: &[Hashed], mut header: FilterHeader) -> Option<u64> {
    filters.iter().find_map(|Hashed { saved, hash }| {
        header = hash.filter_header(&header);
        saved.height.filter(|_| saved.header.is_some_and(|stated| stated != header))
    })
}

fn hashed(saved: SavedFilter) -> Hashed {
    Hashed { hash: FilterHash::hash(&saved.filter), saved }
}

/// The node's filter of each block, which is given with its height.
fn served(node: &Bitcoin, blocks: &[(u64, BlockHash)]) -> Result<Vec<Hashed>, Fault> {
    #[derive(Deserialize)]
    struct Reply<'a> {
        filter: &'a str,
        header: FilterHeader,
    }
    let client = &node.client;
    let params = Vec::from_iter(blocks.iter().map(|(_, hash)| json!([hash])));
    let results = client.settled(|| client.call_each(METHOD, &params))?;
    let mut filters = Vec::new();
    for (&(height, block), result) in blocks.iter().zip(results) {
        let Reply { filter, header } = client.parse(METHOD, &result)?;
        filters.push(hashed(SavedFilter {
            number: 0,
            block,
            height: Some(height),
            header: Some(header),
            filter: bytes_of(METHOD, filter)?,
            file: format!("the node's filter of block {height}"),
            place: Place::WholeFile,
        }));
    }
    Ok(filters)
}
