//! Builds and tests each filter of a block, and of a range of blocks.

use std::hint::black_box;
use std::time::Instant;

use bitcoin::BlockHash;
use filterlab_bip158::Key;
use filterlab_chain::bitcoin::Block;
use filterlab_experiment::{RunningRate, Seed, Tally, random_bytes};

use super::Filter;
use crate::Error;
use crate::leak::world::ShapeCounts;
use crate::schemes::{Goal, Items, Probes};

/// The random scripts that each filter is tested with. Each filter has its own key, so the same
/// scripts serve for all. The number is our choice, and keeps a block quick to test.
const ABSENT: u64 = 100_000;
/// Each query is timed this often, and the shortest time counts, as noise only adds time. Our
/// choice.
const TIMINGS: usize = 5;
/// A range holds eight bytes of hash in place of each script, to save memory. This is the key of
/// that hash, and any key would do.
const SHORTENING: Key = Key::from_bytes([0; 16]);

/// Builds filters, and tests each with the same absent scripts.
pub(super) struct Tester {
    absent: Probes,
    /// One for each size of wallet, if queries are timed.
    wallets: Vec<Probes>,
    range_one_in: u64,
}

/// One filter that was built and tested.
struct TestedFilter {
    bytes: u64,
    /// Its false positives.
    wrong: Tally,
    is_empty: bool,
    /// The time of a query for each size of wallet, if queries are timed.
    seconds: Vec<f64>,
}

/// One block under every filter of single blocks, and what a range needs of it.
pub(crate) struct BlockCounts {
    hash: BlockHash,
    parent: BlockHash,
    bytes: u64,
    /// Whether some scripts that it spends are unknown.
    approximate: bool,
    /// Its scripts, each shortened to a hash.
    scripts: Vec<[u8; 8]>,
    shape: ShapeCounts,
    /// `None` for a filter of a script type that began after the block.
    filters: Vec<Option<TestedFilter>>,
}

impl Tester {
    pub(super) fn new(timed_wallets: &[u64], range_one_in: u64, seed: Seed) -> Self {
        let generator = &mut seed.derive("absent scripts", 0).generator();
        let mut p2wpkh = |&count: &u64| {
            Probes::new((0..count).map(|_| [&[0, 20], &random_bytes::<20>(generator)[..]].concat()))
        };
        let absent = p2wpkh(&ABSENT);
        Self { absent, wallets: timed_wallets.iter().map(p2wpkh).collect(), range_one_in }
    }

    pub(super) fn count(&self, block: &Block, items: &Items) -> Result<BlockCounts, Error> {
        let filters = Filter::OF_BLOCKS.iter().map(|&filter| {
            filter
                .is_measurable_at(block.block.header.time)
                .then(|| self.test(filter, items))
                .transpose()
        });
        Ok(BlockCounts {
            hash: block.hash,
            parent: block.block.header.prev_blockhash,
            bytes: block.size as u64,
            approximate: block.prevouts.unknown() > 0,
            scripts: items.all.iter().map(|script| SHORTENING.hash(script).to_le_bytes()).collect(),
            shape: ShapeCounts::of(block),
            filters: filters.collect::<Result<_, _>>()?,
        })
    }

    fn test(&self, filter: Filter, items: &Items) -> Result<TestedFilter, Error> {
        let design = filter.design(self.range_one_in);
        let built = items.summarise(design.scheme, Goal::OneIn(design.one_in))?;
        // An empty filter is its count alone, and matches nothing.
        let is_empty = built.bytes() <= 1;
        let wrong = match is_empty {
            true => Tally::default(),
            false => Tally::new(built.matching(&self.absent).len() as u64, ABSENT),
        };
        let time = |wallet| {
            let once = |_| {
                let start = Instant::now();
                black_box(built.matching_as_received(black_box(wallet)));
                start.elapsed().as_secs_f64()
            };
            (0..TIMINGS).map(once).fold(f64::INFINITY, f64::min)
        };
        let seconds = self.wallets.iter().map(time).collect();
        Ok(TestedFilter { bytes: built.bytes(), wrong, is_empty, seconds })
    }
}

/// The sums over the blocks and ranges so far.
#[derive(Default)]
pub(crate) struct Totals {
    pub(super) blocks: u64,
    /// Blocks some of whose spent scripts are unknown.
    pub(super) approximate: u64,
    pub(super) block_bytes: u64,
    /// One for each [`Filter`], in the order of its variants.
    pub(super) filters: [FilterTotals; Filter::OF_BLOCKS.len() + Filter::OF_RANGES.len()],
    /// For each filter of blocks, the basic filters of the blocks that it was measured on.
    basic_beside: [FilterTotals; Filter::OF_BLOCKS.len()],
    pub(super) shape: ShapeCounts,
    pub(super) ranges: u64,
    pub(super) longest_range: u64,
    /// Its hits count a script once in each range that holds it, and its trials once in each block.
    pub(super) scripts: Tally,
    range: Range,
}

/// The sums for one [`Filter`].
#[derive(Default)]
pub(super) struct FilterTotals {
    pub(super) blocks: u64,
    pub(super) bytes: u64,
    /// How many of its filters hold no script.
    pub(super) empty: u64,
    /// The bytes of the blocks whose filter is not empty, and so can match.
    pub(super) matchable_bytes: u64,
    /// Its false positives.
    pub(super) wrong: RunningRate,
    /// For each size of wallet, if queries are timed.
    pub(super) seconds: Vec<f64>,
}

/// The blocks of the range that is not finished.
#[derive(Default)]
struct Range {
    last: Option<BlockHash>,
    blocks: u64,
    bytes: u64,
    scripts: Vec<[u8; 8]>,
}

impl FilterTotals {
    fn add(&mut self, tested: &TestedFilter, blocks: u64, block_bytes: u64) {
        self.blocks += blocks;
        self.bytes += tested.bytes;
        self.empty += u64::from(tested.is_empty);
        self.matchable_bytes += if tested.is_empty { 0 } else { block_bytes };
        self.wrong.extend([tested.wrong]);
        self.seconds.resize(tested.seconds.len(), 0.0);
        self.seconds.iter_mut().zip(&tested.seconds).for_each(|(sum, seconds)| *sum += seconds);
    }
}

impl Totals {
    pub(super) fn add(
        &mut self,
        block: &BlockCounts,
        longest: u64,
        tester: &Tester,
    ) -> Result<(), Error> {
        if self.range.last != Some(block.parent) || self.range.blocks == longest {
            self.end_range(tester)?;
        }
        self.range.last = Some(block.hash);
        self.range.blocks += 1;
        self.range.bytes += block.bytes;
        self.range.scripts.extend(&block.scripts);
        self.blocks += 1;
        self.approximate += u64::from(block.approximate);
        self.block_bytes += block.bytes;
        self.shape.merge(block.shape);
        for ((totals, beside), tested) in
            self.filters.iter_mut().zip(&mut self.basic_beside).zip(&block.filters)
        {
            if let Some((tested, basic)) = tested.as_ref().zip(block.filters[0].as_ref()) {
                totals.add(tested, 1, block.bytes);
                beside.add(basic, 1, block.bytes);
            }
        }
        Ok(())
    }

    /// The basic filters of the blocks that a filter was measured on.
    pub(super) fn basic_beside(&self, filter: Filter) -> &FilterTotals {
        self.basic_beside.get(filter as usize).unwrap_or(&self.filters[0])
    }

    pub(super) fn end_range(&mut self, tester: &Tester) -> Result<(), Error> {
        let Range { last, blocks, bytes, mut scripts } = std::mem::take(&mut self.range);
        let Some(last) = last else { return Ok(()) };
        let in_blocks = scripts.len() as u64;
        scripts.sort_unstable();
        scripts.dedup();
        let all: Vec<&[u8]> = scripts.iter().map(|script| &script[..]).collect();
        let items = Items { all: &all, key: Key::from_block_hash(last) };
        for filter in Filter::OF_RANGES {
            self.filters[filter as usize].add(&tester.test(filter, &items)?, blocks, bytes);
        }
        self.ranges += 1;
        self.longest_range = self.longest_range.max(blocks);
        self.scripts += Tally::new(all.len() as u64, in_blocks);
        Ok(())
    }
}
