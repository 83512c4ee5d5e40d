//! The chain that a scan keeps to, whatever the node's becomes meanwhile.

use std::ops::RangeInclusive;

use bitcoin::BlockHash;
use bitcoin::block::Header;
use bitcoin::consensus::deserialize;
use bitcoin::constants::genesis_block;
use filterlab_chain::bitcoin::NodeError;
use filterlab_chain::{BlockRange, Observer, Unit};
use serde_json::json;

use super::bytes_of;
use crate::bitcoin::Bitcoin;
use crate::fault::Fault;

/// Headers that are asked for together, in a reply of 200 kB.
const RUN: u64 = 1_000;
/// What `getblockhash` says of a height past the tip.
const PAST_TIP: &str = "out of range";

/// The hashes of an unbroken line of headers, each with its proof of work.
pub(super) struct Headers {
    heights: BlockRange,
    hashes: Vec<BlockHash>,
    /// Of the first.
    parent: BlockHash,
}

impl Headers {
    pub(super) fn fetch(
        node: &Bitcoin,
        heights: BlockRange,
        observer: &dyn Observer,
    ) -> Result<Self, NodeError> {
        observer.begin("Fetching headers", heights.last() - heights.first() + 1, Unit::Items);
        let genesis = genesis_block(node.network).block_hash();
        let mut chain = Self { heights, hashes: Vec::new(), parent: genesis };
        let mut next = heights.first();
        while next <= heights.last() {
            // The node states its tip, so nothing is sized by it before the headers bear it out.
            let run = next..=heights.last().min(next.saturating_add(RUN - 1));
            for header in checked_headers(node, run)? {
                let hash = header.block_hash();
                match chain.hashes.last() {
                    Some(&before) if before != header.prev_blockhash => return Err(changed(next)),
                    Some(_) => {}
                    None if next == 0 && hash != genesis => {
                        let network = node.network;
                        return Err(wrong(0, &format!("is not the genesis block of {network}")));
                    }
                    None => chain.parent = header.prev_blockhash,
                }
                chain.hashes.push(hash);
                next += 1;
                observer.advance(1);
            }
        }
        Ok(chain)
    }

    pub(super) fn heights(&self) -> BlockRange {
        self.heights
    }

    /// Of one of its heights, or of the one before the first.
    pub(super) fn hash_at(&self, height: u64) -> BlockHash {
        height.checked_sub(self.heights.first()).map_or(self.parent, |at| self.hashes[at as usize])
    }

    /// The heights at which the node's chain is now another, found by bisection.
    pub(super) fn replaced(&self, node: &Bitcoin) -> Result<Option<BlockRange>, Fault> {
        let is_kept = |height| match hashes(node, height..=height) {
            Ok(now) => Ok(now == [self.hash_at(height)]),
            Err(fault) if fault.says(&[PAST_TIP]) => Ok(false),
            Err(fault) => Err(fault),
        };
        let (mut low, mut high) = (self.heights.first(), self.heights.last());
        if is_kept(high)? {
            return Ok(None);
        }
        while low < high {
            let middle = low.midpoint(high);
            if is_kept(middle)? { low = middle + 1 } else { high = middle }
        }
        Ok(BlockRange::new(low, self.heights.last()))
    }
}

fn hashes(node: &Bitcoin, heights: RangeInclusive<u64>) -> Result<Vec<BlockHash>, Fault> {
    let (client, method) = (&node.client, "getblockhash");
    let params = Vec::from_iter(heights.map(|height| json!([height])));
    let results = client.settled(|| client.call_each(method, &params))?;
    results.iter().map(|result| client.parse(method, result)).collect()
}

/// The node's headers of these heights, each of which has the hash asked for and meets its target.
fn checked_headers(node: &Bitcoin, heights: RangeInclusive<u64>) -> Result<Vec<Header>, NodeError> {
    let (client, method) = (&node.client, "getblockheader");
    let hashes = hashes(node, heights.clone()).map_err(|fault| match fault.says(&[PAST_TIP]) {
        true => changed(*heights.end()),
        false => fault.into(),
    })?;
    let params = Vec::from_iter(hashes.iter().map(|hash| json!([hash, false])));
    let results = client.settled(|| client.call_each(method, &params))?;
    let easiest = node.network.params().max_attainable_target;
    let mut headers = Vec::new();
    for ((height, hash), result) in heights.zip(hashes).zip(results) {
        let header = deserialize::<Header>(&bytes_of(method, client.parse(method, &result)?)?).ok();
        let header = header.filter(|header| header.block_hash() == hash);
        let header = header.ok_or_else(|| wrong(height, "does not have that block's hash"))?;
        if header.target() > easiest || !header.target().is_met_by(hash) {
            return Err(wrong(height, "fails its proof of work"));
        }
        headers.push(header);
    }
    Ok(headers)
}

fn wrong(height: u64, fault: &str) -> NodeError {
    NodeError::Wrong(format!("the node's header of block {height} {fault}"))
}

pub(super) fn changed(height: u64) -> NodeError {
    NodeError::Unavailable(format!(
        "the node's chain breaks at block {height}, as it does when a reorg comes while the headers \
         are read; scan again"
    ))
}
