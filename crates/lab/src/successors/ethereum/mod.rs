//! Six indexes of the same logs, and what each costs a client that searches for one address.
//!
//! A filter for each block is read whole, and a match fetches that block's receipts. Maps and
//! tables are read in part, and a match fetches one log. No row counts headers.

mod block;
mod counts;
mod maps;
mod naming;
mod result;
mod subjects;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::{Experiment, Seed};

pub use maps::MapErrors;
pub use naming::{NamingMethod, NamingTime};
pub use result::{Absence, Index, IndexRow, Learns, Search, SubjectRow, Successors};
pub use subjects::Subject;

use super::coverage::{Coverage, Covered};
use crate::Error;
use crate::leak::world::RecordedBlooms;
use crate::schemes::WideBloom;
use block::IndexedBlock;
use counts::Counts;

/// The addresses to search for are chosen in so many blocks, which are held until then. It is the
/// fewest that can show an address that appears in one block of a hundred.
const CHOOSING_BLOCKS: usize = 100;

/// The shapes of the proposed filters in `successors ethereum`.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The bloom to show beside today's.
    pub other_bloom: WideBloom,
    /// The Golomb-coded set and the fuse filter err once in so many times.
    pub one_in: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { other_bloom: WideBloom::default(), one_in: 256 }
    }
}

pub fn run(blocks: &dyn Blocks, settings: Settings, seed: Seed) -> Result<Successors, Error> {
    let experiment = CompareIndexes::new(settings, blocks.origin(), seed)?;
    filterlab_experiment::run(blocks, experiment)?.ok_or(Error::NoLogs)
}

/// The experiment behind `successors ethereum`.
pub(crate) struct CompareIndexes {
    settings: Settings,
    origin: Origin,
    seed: Seed,
}

impl CompareIndexes {
    pub(crate) fn new(settings: Settings, origin: Origin, seed: Seed) -> Result<Self, Error> {
        settings.other_bloom.check_limits()?;
        if settings.one_in < 2 || settings.one_in > 1 << 30 || !settings.one_in.is_power_of_two() {
            return Err(Error::FuseOdds(settings.one_in));
        }
        Ok(Self { settings, origin, seed })
    }

    /// Counts the blocks that are held. The first call chooses the addresses to search for from
    /// them.
    fn release(&self, totals: &mut Totals) -> Result<(), Error> {
        let counts = match &mut totals.counts {
            Some(counts) => counts,
            none => none.insert(Counts::new(subjects::choose(&totals.held, self.seed), self.seed)?),
        };
        totals.held.drain(..).try_for_each(|block| counts.add(&block))
    }
}

/// What [`CompareIndexes`] keeps of the blocks so far.
#[derive(Default)]
pub(crate) struct Totals {
    coverage: Coverage,
    blooms: RecordedBlooms,
    /// Blocks that wait until the addresses have been chosen.
    held: Vec<IndexedBlock>,
    /// `None` until the addresses have been chosen.
    counts: Option<Counts>,
}

impl Experiment for CompareIndexes {
    type Block = Block;
    type Row = Covered<IndexedBlock>;
    type Totals = Totals;
    /// `None` if no block has its logs.
    type Summary = Option<Successors>;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let of_size = |bytes| IndexedBlock::of(block, bytes, self.settings, self.seed);
        let logs = block.download_bytes().map(of_size).transpose()?;
        Ok(Covered { coverage: Coverage::of(block), logs })
    }

    fn add(&self, totals: &mut Totals, block: &mut Self::Row) -> Result<(), Error> {
        totals.coverage.add(&block.coverage);
        block.logs.iter().for_each(|block| totals.blooms.add(block.bloom));
        totals.held.extend(block.logs.take());
        let is_choosing = totals.counts.is_none() && totals.held.len() < CHOOSING_BLOCKS;
        if is_choosing { Ok(()) } else { self.release(totals) }
    }

    fn finish(self, mut totals: Totals) -> Result<Self::Summary, Error> {
        self.release(&mut totals)?;
        let counts = totals.counts.filter(|_| totals.coverage.block_count > 0);
        Ok(counts.map(|counts| {
            counts.finish(self.settings, self.origin, totals.coverage, &totals.blooms)
        }))
    }
}
