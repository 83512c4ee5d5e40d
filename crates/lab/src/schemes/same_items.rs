//! Every scheme on the same items: what could the header's 256 bytes have bought?

use std::marker::PhantomData;

use filterlab_bip158::Key;
use filterlab_chain::{Streamed, bitcoin, ethereum};
use filterlab_experiment::{
    Experiment, Mean, Probing, Rate, Ration, RunningMean, RunningRate, Seed, Tally, random_bytes,
};
use filterlab_logs_bloom::Bloom;
use rayon::prelude::*;
use serde::Serialize;

use super::SCHEMES;
use super::scheme::{Goal, Items, Probes, Scheme};
use crate::Error;

/// The size at which the schemes' rates are compared, which is a logsBloom's.
const BUDGET_BYTES: u64 = Bloom::BYTES as u64;
/// The schemes' sizes are compared at one error in so many, which is what a fuse filter's 8-bit
/// fingerprints give.
const EQUAL_ODDS: u64 = 256;

/// Whose blocks gave the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemsFrom {
    Ethereum,
    Bitcoin,
    /// Random items, in a sweep.
    Generated,
}

/// How one scheme did, over all the blocks that have any items.
#[derive(Clone, Debug, Serialize)]
pub struct SchemeSummary {
    pub chain: ItemsFrom,
    #[serde(rename = "structure")]
    pub scheme: &'static dyn Scheme,
    pub blocks: u64,
    /// The distinct items in a block.
    pub items: Option<Mean>,
    /// Blocks whose items fit 256 bytes. One that does not must answer "maybe" to everything.
    pub blocks_fitting_256_bytes: u64,
    pub fp_at_256_bytes: Option<Rate>,
    /// Built for a rate of 1 in 256. `None` for a scheme that has no choice.
    pub bytes_at_equal_rate: Option<Mean>,
    pub fp_at_equal_rate: Option<Rate>,
}

/// How one scheme did on generated blocks of one size.
#[derive(Clone, Debug, Serialize)]
pub struct SchemePoint {
    pub distinct_items: u64,
    #[serde(flatten)]
    pub summary: SchemeSummary,
}

/// Every scheme on generated blocks of each number of items.
pub(crate) fn sweep(sizes: &[u64], seed: Seed) -> Result<Vec<SchemePoint>, Error> {
    const BLOCKS: u64 = 8;
    let at_size = |&distinct_items: &u64| {
        let (generator, mut totals) =
            (&mut seed.derive("scheme sweep", distinct_items).generator(), Totals::default());
        for _ in 0..BLOCKS {
            let items = (0..distinct_items).map(|_| random_bytes::<32>(generator).into()).collect();
            let mut row = BlockTrial { items, built: Vec::new() };
            row.try_schemes(2_000, seed)?;
            totals.add(&row);
        }
        Ok(totals
            .summaries(ItemsFrom::Generated)
            .map(|summary| SchemePoint { distinct_items, summary })
            .collect())
    };
    Ok(sizes.par_iter().map(at_size).collect::<Result<Vec<Vec<_>>, Error>>()?.concat())
}

/// A block of either chain, as a source of items for a filter.
pub(crate) trait HasItems: Streamed {
    const CHAIN: ItemsFrom;

    /// What goes into its filter, each once. `None` if the input does not say.
    fn items(&self) -> Result<Option<Vec<&[u8]>>, Error>;
}

impl HasItems for ethereum::Block {
    const CHAIN: ItemsFrom = ItemsFrom::Ethereum;

    fn items(&self) -> Result<Option<Vec<&[u8]>>, Error> {
        Ok(self.has_logs().then(|| self.distinct_items()))
    }
}

impl HasItems for bitcoin::Block {
    const CHAIN: ItemsFrom = ItemsFrom::Bitcoin;

    fn items(&self) -> Result<Option<Vec<&[u8]>>, Error> {
        Ok(Some(bitcoin::known_elements(self)?))
    }
}

/// The experiment that builds every scheme from each block's items, and tests it.
pub(crate) struct SameItems<Block> {
    seed: Seed,
    /// How many blocks will share the probes. If that is not known, the probing is left to
    /// `Rationed`.
    blocks: Option<u64>,
    chain: PhantomData<fn(Block)>,
}

impl<Block> SameItems<Block> {
    pub(crate) fn new(blocks: Option<u64>, seed: Seed) -> Self {
        Self { seed, blocks, chain: PhantomData }
    }
}

impl<Block: HasItems> Probing for SameItems<Block> {
    /// Our choice: a fixed number of probes shared among the blocks, so that a long input stays
    /// quick.
    const RATION: Ration = Ration { in_all: 200_000, least: 200, most: u64::MAX };

    fn takes_a_share(row: &Self::Row) -> bool {
        row.is_some()
    }

    fn probe(&self, row: &mut Self::Row, probes: u64) -> Result<(), Error> {
        row.iter_mut().try_for_each(|row| row.try_schemes(probes, self.seed))
    }
}

impl<Block: HasItems> Experiment for SameItems<Block> {
    type Block = Block;
    type Row = Option<BlockTrial>;
    type Totals = Totals;
    type Summary = Vec<SchemeSummary>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let owned = |items: Vec<&[u8]>| items.into_iter().map(Box::from).collect();
        let mut row =
            block.items()?.map(|items| BlockTrial { items: owned(items), built: Vec::new() });
        self.blocks.map_or(Ok(()), |blocks| self.probe(&mut row, Self::RATION.each(blocks)))?;
        Ok(row)
    }

    fn add(&self, totals: &mut Totals, row: &mut Self::Row) -> Result<(), Error> {
        row.iter().filter(|row| !row.items.is_empty()).for_each(|row| totals.add(row));
        Ok(())
    }

    fn finish(self, totals: Totals) -> Result<Self::Summary, Error> {
        Ok(totals.summaries(Block::CHAIN).collect())
    }
}

/// One block's items, and how each scheme did on them.
pub(crate) struct BlockTrial {
    items: Vec<Box<[u8]>>,
    /// One for each scheme.
    built: Vec<SchemeTrial>,
}

/// How one scheme did on one block.
struct SchemeTrial {
    /// Whether it could hold the items in [`BUDGET_BYTES`].
    fits: bool,
    /// Its false positives at that size.
    in_budget: Tally,
    /// Its size when built for [`EQUAL_ODDS`], if it can aim at a rate.
    bytes_at_equal_rate: Option<u64>,
    /// Its false positives at that size.
    at_equal_rate: Option<Tally>,
}

impl BlockTrial {
    fn try_schemes(&mut self, probes: u64, seed: Seed) -> Result<(), Error> {
        let all: Vec<&[u8]> = self.items.iter().map(|item| &**item).collect();
        // The items name the block, so that its probes do not depend on the input's order.
        let name = all.iter().fold(0, |name, item| name ^ Key::from_bytes([0; 16]).hash(item));
        let generator = &mut seed.derive("structures", name).generator();
        let absent = Probes::new((0..probes).map(|_| random_bytes::<20>(generator)));
        let items = Items { all: &all, key: Key::from_bytes(random_bytes(generator)) };
        for scheme in SCHEMES.iter().filter(|_| !all.is_empty()) {
            let small = scheme
                .build(&items, Goal::Bytes(BUDGET_BYTES))?
                .filter(|filter| filter.bytes() <= BUDGET_BYTES);
            let equal = scheme.build(&items, Goal::OneIn(EQUAL_ODDS))?;
            let tally = |hits: usize| Tally::new(hits as u64, probes);
            self.built.push(SchemeTrial {
                fits: small.is_some(),
                in_budget: tally(
                    small.map_or(probes as usize, |filter| filter.matching(&absent).len()),
                ),
                bytes_at_equal_rate: equal.as_ref().map(|filter| filter.bytes()),
                at_equal_rate: equal.map(|filter| tally(filter.matching(&absent).len())),
            });
        }
        Ok(())
    }
}

/// The sums over the blocks so far, with one entry for each scheme.
#[derive(Default)]
pub(crate) struct Totals {
    items: RunningMean,
    schemes: Vec<SchemeTotals>,
}

#[derive(Clone, Default)]
struct SchemeTotals {
    fitting: u64,
    in_budget: RunningRate,
    bytes: RunningMean,
    at_equal_rate: RunningRate,
}

impl Totals {
    fn add(&mut self, block: &BlockTrial) {
        self.items.add_count(block.items.len() as u64);
        self.schemes.resize(SCHEMES.len(), SchemeTotals::default());
        for (totals, trial) in self.schemes.iter_mut().zip(&block.built) {
            totals.fitting += u64::from(trial.fits);
            totals.in_budget.extend([trial.in_budget]);
            totals.bytes.add_count(trial.bytes_at_equal_rate);
            totals.at_equal_rate.extend(trial.at_equal_rate);
        }
    }

    fn summaries(self, chain: ItemsFrom) -> impl Iterator<Item = SchemeSummary> {
        SCHEMES.iter().zip(self.schemes).map(move |(&scheme, totals)| SchemeSummary {
            chain,
            scheme,
            blocks: self.items.samples(),
            items: self.items.mean(),
            blocks_fitting_256_bytes: totals.fitting,
            fp_at_256_bytes: totals.in_budget.rate(),
            bytes_at_equal_rate: totals.bytes.mean(),
            fp_at_equal_rate: totals.at_equal_rate.rate(),
        })
    }
}
