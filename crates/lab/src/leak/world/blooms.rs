//! One pass over real Ethereum blocks: their blooms, what those are like, and their prices.

use filterlab_chain::Origin;
use filterlab_chain::ethereum::{Block, Chain};
use filterlab_experiment::{Experiment, Seed};
use filterlab_logs_bloom::Bloom;

use super::bloom_model::{BloomCounts, BloomModel};
use super::{BloomPlanes, DAYS_SIMULATED, ETHEREUM_BLOCKS_A_DAY};
use crate::Error;
use crate::leak::price::EthereumPrices;

/// The blocks of a week. A run is at most this long, but prices and the generator still take after
/// the whole input.
const WEEK: usize = (DAYS_SIMULATED * ETHEREUM_BLOCKS_A_DAY) as usize;

/// All that the lab keeps of the input's Ethereum blocks, of which at least one has a bloom or logs.
#[derive(Default)]
pub struct RecordedBlooms {
    pub origin: Origin,
    first_week: Vec<Bloom>,
    counts: BloomCounts,
    pub(crate) prices: EthereumPrices,
}

impl RecordedBlooms {
    pub fn blocks(&self) -> u64 {
        self.counts.blocks()
    }

    pub(crate) fn add(&mut self, bloom: Bloom) {
        self.first_week.extend((self.first_week.len() < WEEK).then_some(bloom));
        self.counts.add(&bloom);
    }

    /// The real blooms, taken as one run, or a `generated` week of blooms like them.
    pub(in crate::leak) fn planes(&self, generated: bool, seed: Seed) -> BloomPlanes {
        match generated {
            true => BloomModel::fit(&self.counts).generate(WEEK, seed),
            false => BloomPlanes::of(self.first_week.iter()),
        }
    }
}

/// The experiment that makes [`RecordedBlooms`], which others may share a pass with.
pub(crate) struct ReadBlooms {
    pub(crate) origin: Origin,
    /// The lengths of watch list that the blocks are priced for.
    pub(crate) list_lengths: Vec<u64>,
}

/// What [`ReadBlooms`] takes from one block.
#[derive(Clone, Copy)]
pub(crate) struct BlockBloom {
    bloom: Bloom,
    /// The size of the block's logs, if they are known.
    log_bytes: Option<u64>,
}

impl Experiment for ReadBlooms {
    type Block = Block;
    /// `None` if the block has neither a bloom nor logs.
    type Row = Option<BlockBloom>;
    type Totals = RecordedBlooms;
    /// `None` if no block has a bloom or logs.
    type Summary = Option<RecordedBlooms>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let block = Chain::of(block, None).committed(block);
        Ok(block.bloom().map(|(bloom, _)| BlockBloom { bloom, log_bytes: block.download_bytes() }))
    }

    fn add(&self, all: &mut RecordedBlooms, row: &mut Self::Row) -> Result<(), Error> {
        let Some(BlockBloom { bloom, log_bytes }) = *row else { return Ok(()) };
        all.add(bloom);
        log_bytes.inspect(|&bytes| all.prices.add(&bloom, bytes, &self.list_lengths));
        Ok(())
    }

    fn finish(self, all: RecordedBlooms) -> Result<Self::Summary, Error> {
        Ok((all.blocks() > 0).then_some(RecordedBlooms { origin: self.origin, ..all }))
    }
}
