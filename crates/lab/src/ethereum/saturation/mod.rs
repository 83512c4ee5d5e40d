//! How full each logsBloom is, and how often it answers "maybe" for what is not there.

mod realistic;
mod summary;
pub mod sweep;

use filterlab_blocks::ethereum::{Block, Chain, map_blocks};
use filterlab_blocks::{Input, ReadError};
use filterlab_logs_bloom::{Address, Bloom, ItemBits};
use filterlab_sketch::sizing;
use rand::RngExt;
use serde::Serialize;

pub use self::realistic::{QueryKind, QueryRate};
use self::realistic::{Sampler, Witness};
pub use self::summary::{Spread, Summary, Year};
use super::BlockId;
pub use super::BloomSource;
use super::hashed::HashedLogs;
use crate::{Generator, Origin, Rate, Seed, Tally};

const BITS: u64 = Bloom::BITS as u64;
const HASHES: u32 = Bloom::HASHES as u32;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Random addresses to test against each bloom.
    pub probes: u32,
    /// Overrides the rules that a block's chain id selects.
    pub chain: Option<Chain>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { probes: 10_000, chain: None }
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Saturation {
    pub origin: Origin,
    pub seed: Seed,
    pub blocks: Vec<BlockSaturation>,
    /// `None` if no block has a bloom or logs.
    pub summary: Option<Summary>,
    pub years: Vec<Year>,
    pub queries: Vec<QueryRate>,
}

/// Counts of logs are `None` for a header alone, and figures of the bloom where there is none.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BlockSaturation {
    #[serde(flatten)]
    pub id: BlockId,
    pub year: Option<u64>,
    pub logs: Option<u64>,
    pub items: Option<u64>,
    pub distinct_items: Option<u64>,
    pub contracts: Option<u64>,
    pub logs_hidden_by_bloom: Option<u64>,
    /// See [`Block::download_bytes`].
    pub download_bytes: Option<u64>,
    pub bloom_source: Option<BloomSource>,
    /// Whether the logs make exactly the header's bloom, where both were given.
    pub logs_match_header: Option<bool>,
    pub bits_set: Option<u64>,
    pub fill: Option<f64>,
    /// From the fill alone. `None` when every bit is set.
    pub estimated_items: Option<f64>,
    pub fp_from_fill: Option<f64>,
    pub fp_from_distinct: Option<f64>,
    /// The formula as it is often misapplied, with repeats counted.
    pub fp_from_items: Option<f64>,
    pub fp_measured: Option<Rate>,
}

/// `blocks` is empty if the input has no Ethereum blocks.
pub fn run(input: &Input, settings: &Settings, seed: Seed) -> Result<Saturation, ReadError> {
    let sampler = Sampler::new(seed.derive("contract sample", 0));
    let rows =
        map_blocks(input, "Measuring blooms", |block| measure(block, settings, &sampler, seed))?;
    let (blocks, witnesses): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    Ok(Saturation {
        origin: Origin::of(input),
        seed,
        summary: Summary::of(&blocks),
        years: Year::each_of(&blocks),
        queries: sampler.rates(&witnesses.into_iter().flatten().collect::<Vec<_>>(), seed),
        blocks,
    })
}

fn measure(
    block: &Block,
    settings: &Settings,
    sampler: &Sampler,
    seed: Seed,
) -> (BlockSaturation, Option<Witness>) {
    let block = &*block.chain(settings.chain).committed(block);
    let year = block.timestamp().and_then(summary::year_of);
    let mut row = BlockSaturation { id: BlockId::of(block), year, ..BlockSaturation::default() };
    let mut contracts: Vec<Address> = block.logs().map(|log| log.address).collect();
    contracts.sort_unstable();
    contracts.dedup();
    let of_logs = block.has_logs().then(|| row.count_logs(block, contracts.len()));
    let stated = block.header.bloom();
    let Some(bloom) = stated.or(of_logs) else { return (row, None) };
    row.bloom_source = Some(if stated.is_some() { BloomSource::Header } else { BloomSource::Logs });
    row.logs_match_header = stated.zip(of_logs).map(|(stated, of_logs)| stated == of_logs);
    row.describe_bloom(&bloom);

    let name = row.id.hash.map(|hash| hash.to_string()).unwrap_or_default();
    let mut generator = seed.derive(&name, row.id.number.unwrap_or_default()).generator();
    row.fp_measured = probe(&bloom, &contracts, settings.probes, &mut generator).rate();
    // Whether a "maybe" is false can be told only from all of a block's logs.
    let witness = (of_logs == Some(bloom)).then(|| sampler.observe(block, bloom));
    (row, witness)
}

impl BlockSaturation {
    /// Returns the bloom of the logs.
    fn count_logs(&mut self, block: &Block, contracts: usize) -> Bloom {
        let hashed = HashedLogs::of(block.logs());
        let distinct = block.distinct_items().len() as u64;
        self.logs = Some(hashed.logs());
        self.items = Some(hashed.items());
        self.distinct_items = Some(distinct);
        self.contracts = Some(contracts as u64);
        self.logs_hidden_by_bloom = Some(hashed.hidden());
        self.download_bytes = block.download_bytes();
        self.fp_from_distinct = Some(sizing::predicted_fp(distinct, BITS, HASHES));
        self.fp_from_items = Some(sizing::predicted_fp(hashed.items(), BITS, HASHES));
        hashed.bloom()
    }

    fn describe_bloom(&mut self, bloom: &Bloom) {
        self.bits_set = Some(bloom.bits_set().into());
        self.fill = Some(bloom.fill());
        self.estimated_items = sizing::items_from_fill(bloom.fill(), BITS, HASHES);
        self.fp_from_fill = Some(sizing::fp_from_fill(bloom.fill(), HASHES));
    }
}

/// Hashes and tests random addresses that are not among the sorted `members`.
fn probe(bloom: &Bloom, members: &[Address], probes: u32, generator: &mut Generator) -> Tally {
    const BATCH: u32 = 4_096;
    let batch = |done: u32| {
        let drawn = std::iter::repeat_with(|| random_address(generator));
        let absent = drawn.filter(|address| members.binary_search(address).is_err());
        let bits = ItemBits::of_each(absent.take(BATCH.min(probes - done) as usize));
        bits.into_iter().map(|bits| bloom.contains_bits(bits)).collect::<Tally>()
    };
    (0..probes).step_by(BATCH as usize).map(batch).sum()
}

fn random_address(generator: &mut Generator) -> Address {
    let mut address = [0; 20];
    generator.fill(&mut address);
    address
}
