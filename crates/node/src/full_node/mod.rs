//! A Bitcoin node as a scan uses it: one chain of headers, its filters, and chosen blocks.

mod blocks;
mod filters;
mod headers;

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bitcoin::{BlockHash, Network};
use filterlab_chain::bitcoin::{
    Block, Fetched, FullNode, NodeError, Replies, SavedFilters, Stretch,
};
use filterlab_chain::{BlockRange, BlockSet, Gap, GapKind, Observer, Unit};

use self::headers::Headers;
use crate::bitcoin::Bitcoin;
use crate::chain::Chain;
use crate::fault::{Fault, FaultKind};
use crate::rpc::RpcClient;
use crate::{Endpoint, Limits, RecordError, Selection, Span, workers};

/// Filters on disk, which are quicker to read than to ask for.
pub type LocalFilters = Arc<dyn SavedFilters + Send>;

/// A Bitcoin full node that serves a scan its filters and blocks, along one fixed chain of headers.
pub struct BitcoinNode {
    shared: Arc<Shared>,
    threads: usize,
    observer: Arc<dyn Observer>,
}

/// What the threads that ask the node all need.
struct Shared {
    node: Bitcoin,
    headers: Headers,
    local: Option<LocalFilters>,
}

impl BitcoinNode {
    /// Fixes the chain, by fetching the headers of `span`.
    pub fn connect(
        endpoint: Endpoint,
        limits: &Limits,
        span: Span,
        local: Option<LocalFilters>,
        observer: Arc<dyn Observer>,
    ) -> Result<Self, NodeError> {
        let node = Bitcoin::connect(RpcClient::new(endpoint, limits, observer.clone()))?;
        let chosen = Selection { span, every: NonZeroU64::MIN }.heights(&node, None)?;
        let heights = chosen.get(0).zip(chosen.get(chosen.count - 1));
        let heights = heights.and_then(|(first, last)| BlockRange::new(first, last));
        let heights = heights.expect("a selection has a height");
        // The headers of mainnet take a minute, so a missing index is found out before them.
        filters::require_index(&node, heights.last())?;
        let headers = Headers::fetch(&node, heights, &*observer)?;
        let (shared, threads) =
            (Arc::new(Shared { node, headers, local }), limits.concurrency.get());
        Ok(Self { shared, threads, observer })
    }

    /// A reorg between the first reply and the headers leaves a sound chain, whose last block was never the node's best.
    fn tip_replaced(&self) -> Option<Gap> {
        let scanned = self.shared.hash_at(self.tip()).to_string();
        let replaced = self.shared.node.tip_hash.as_ref().is_some_and(|hash| *hash != scanned);
        let what = "A reorg during the scan replaced the node's last block, so the chain may go on past it.";
        replaced.then(|| Gap::new(GapKind::InDoubt, what, "Scan again."))
    }

    fn still_syncing(&self) -> Option<Gap> {
        let Bitcoin { network, best_header, is_catching_up, .. } = self.shared.node;
        let (tip, remedy) = (self.tip(), "Let the node catch up, and scan again.");
        let lacking = BlockSet::from_iter(BlockRange::new(tip + 1, best_header));
        let what = |blocks: &str| format!("The node is still syncing, and lacks {blocks}.");
        // Nobody mines on regtest unasked, so an old tip means nothing there.
        let is_old = is_catching_up && network != Network::Regtest;
        Gap::of_blocks(GapKind::MissingBlocks, &lacking, what, remedy).or(is_old.then(|| {
            let what = format!("The node says that it is still syncing. It has reached {tip}.");
            Gap::new(GapKind::MissingBlocks, what, remedy)
        }))
    }
}

impl FullNode for BitcoinNode {
    fn network(&self) -> Network {
        self.shared.node.network
    }

    fn heights(&self) -> BlockRange {
        self.shared.headers.heights()
    }

    fn tip(&self) -> u64 {
        self.shared.node.tip()
    }

    fn filters(&self) -> Replies<'_, Stretch> {
        filters::all(&self.shared, self.threads, &*self.observer)
    }

    fn blocks(&self, heights: Vec<u64>) -> Replies<'_, Option<Fetched>> {
        let (shared, count) = (self.shared.clone(), heights.len() as u64);
        self.observer.begin("Fetching matching blocks", count, Unit::Items);
        let fetch = move |task: u64| {
            let height = heights[task as usize];
            let Some(block) = blocks::bare(&shared, height)? else { return Ok(None) };
            Ok(Some(Fetched { block, filter: filters::one(&shared, height)? }))
        };
        Box::new(
            workers::in_order(count, self.threads, fetch).inspect(|_| self.observer.advance(1)),
        )
    }

    fn block_with_spent_scripts(&self, height: u64) -> Result<Option<Block>, NodeError> {
        blocks::with_spent_scripts(&self.shared, height)
    }

    fn gaps(&self) -> Result<Vec<Gap>, NodeError> {
        let replaced = self.shared.headers.replaced(&self.shared.node)?;
        let reorg = Gap::of_blocks(
            GapKind::InDoubt,
            &BlockSet::from_iter(replaced),
            |blocks| format!("A reorg during the scan undid {blocks}, which the result includes."),
            "Scan again.",
        );
        let is_up_to_tip = self.heights().last() == self.tip();
        let at_tip = is_up_to_tip.then(|| [self.still_syncing(), self.tip_replaced()]);
        Ok(at_tip.into_iter().flatten().flatten().chain(reorg).collect())
    }
}

impl Shared {
    fn hash_at(&self, height: u64) -> BlockHash {
        self.headers.hash_at(height)
    }
}

impl From<Fault> for NodeError {
    fn from(fault: Fault) -> Self {
        Self::Unavailable(fault.to_string())
    }
}

impl From<RecordError> for NodeError {
    fn from(error: RecordError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// `heights` in runs of `length`, of which the last may be shorter.
fn runs_of(heights: BlockRange, length: u64) -> Vec<RangeInclusive<u64>> {
    let firsts = (heights.first()..=heights.last()).step_by(length as usize);
    firsts.map(|first| first..=heights.last().min(first + length - 1)).collect()
}

/// The bytes of a result that is in hex.
fn bytes_of(method: &str, hex: &str) -> Result<Vec<u8>, Fault> {
    const_hex::decode(hex)
        .map_err(|_| Fault::new(FaultKind::Permanent, format!("{method}: the result is not hex")))
}
