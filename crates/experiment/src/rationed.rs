//! Shares a fixed number of probes among blocks whose number is known only at the end.
//!
//! A *probe* is a lookup of an item that a filter does not hold, made to count false positives.

use filterlab_chain::Needs;
use rayon::prelude::*;

use crate::Experiment;

/// Once there are so many blocks that each is sure to get the fewest probes, rows are probed in
/// batches of this size. It is our choice, to keep the cores busy while few rows are held.
const BATCH: usize = 256;

/// How many probes an experiment may make. Every block gets as many as the next, so that none
/// weighs more in a pooled rate.
#[derive(Clone, Copy)]
pub struct Ration {
    /// The probes to share among all blocks.
    pub in_all: u64,
    /// The fewest for one block. With very many blocks, this overrides `in_all`.
    pub least: u64,
    /// The most for one block.
    pub most: u64,
}

impl Ration {
    /// The probes for each block, if there are so many blocks.
    pub fn each(self, blocks: u64) -> u64 {
        (self.in_all / blocks.max(1)).clamp(self.least, self.most)
    }
}

/// An experiment whose rows can be probed after they are measured.
pub trait Probing: Experiment {
    /// The probes that it may make.
    const RATION: Ration;

    /// Whether a row has anything to probe. One that has not is dropped.
    fn takes_a_share(_: &Self::Row) -> bool {
        true
    }

    /// Makes so many probes, and records the outcome in the row. This runs on any thread, after
    /// `measure` and before `add`.
    fn probe(&self, row: &mut Self::Row, probes: u64) -> Result<(), Self::Error>;
}

/// Runs a [`Probing`] experiment within its [`Ration`].
///
/// It holds rows back until the end, or until there are so many that each gets the fewest probes
/// anyway. They count toward the summary, but never reach the caller's rows.
pub struct Rationed<E>(pub E);

/// The totals of a [`Rationed`] experiment.
pub struct RationedTotals<E: Experiment> {
    /// The rows so far that take a share of the probes.
    sharing: u64,
    /// Those of them that have yet to be probed.
    held: Vec<E::Row>,
    /// The inner experiment's totals, of the rows that have been probed.
    inner: E::Totals,
}

impl<E: Experiment> Default for RationedTotals<E> {
    fn default() -> Self {
        Self { sharing: 0, held: Vec::new(), inner: E::Totals::default() }
    }
}

impl<E: Probing> Rationed<E> {
    /// Probes the rows that are held, and adds them to the inner experiment.
    fn release(
        &self,
        RationedTotals { sharing, held, inner }: &mut RationedTotals<E>,
    ) -> Result<(), E::Error> {
        let probes = E::RATION.each(*sharing);
        held.par_iter_mut().try_for_each(|row| self.0.probe(row, probes))?;
        std::mem::take(held).iter_mut().try_for_each(|row| self.0.add(inner, row))
    }
}

impl<E: Probing> Experiment for Rationed<E> {
    type Block = E::Block;
    type Row = Option<E::Row>;
    type Totals = RationedTotals<E>;
    type Summary = E::Summary;
    type Error = E::Error;

    const NEEDS: Needs = E::NEEDS;

    fn measure(&self, block: &E::Block) -> Result<Self::Row, E::Error> {
        Ok(Some(self.0.measure(block)?).filter(E::takes_a_share))
    }

    fn add(&self, totals: &mut Self::Totals, row: &mut Self::Row) -> Result<(), E::Error> {
        let RationedTotals { sharing, held, .. } = totals;
        *sharing += u64::from(row.is_some());
        held.extend(row.take());
        let settled = E::RATION.each(*sharing) == E::RATION.least;
        if settled && held.len() >= BATCH { self.release(totals) } else { Ok(()) }
    }

    fn finish(self, mut totals: Self::Totals) -> Result<E::Summary, E::Error> {
        self.release(&mut totals)?;
        self.0.finish(totals.inner)
    }
}
