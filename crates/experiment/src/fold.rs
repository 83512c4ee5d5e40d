//! An experiment is a fold over blocks.

use filterlab_chain::{Needs, ReadError, Streamed};

/// A piece of work that goes through blocks once and sums them up, and that does no input or
/// output of its own.
///
/// # Who calls what
///
/// You implement three methods, and hand the experiment to [`run`](crate::run) or
/// [`run_listing`](crate::run_listing). That driver reads the blocks and calls:
///
/// 1. [`measure`](Self::measure) for each block. These calls run in parallel, on any thread and in
///    any order. Put the costly work here.
/// 2. [`add`](Self::add) for each row that `measure` made. These calls come one at a time and in
///    the blocks' order, though not always on the same thread. Later blocks may be measured
///    meanwhile.
/// 3. [`finish`](Self::finish) once, on the caller's thread, after the last `add`.
///
/// # A pass may start again
///
/// A reader takes its input to be in order until it finds otherwise, which may be at the very last
/// block. It then begins again from the first. The driver resets the totals to their default and
/// clears the caller's rows, and `measure` and `add` see the same blocks anew. This can happen more
/// than once, and the experiment is not told.
///
/// So keep all state in the totals, and have no other effect in `measure` or `add`. A counter in
/// the experiment itself, or a line that it printed, would count some blocks twice. For the same
/// reason, take randomness from [`Seed::derive`](crate::Seed::derive) with something that names the
/// block, and never from a generator that the blocks share.
///
/// # What an error does
///
/// The first error in the blocks' order ends the pass, whether it comes from `measure`, from `add`
/// or from the reader. No later row is added, `finish` is not called, and the driver returns the
/// error. The caller's rows still hold those that came before it.
///
/// # Sharing a pass
///
/// A pair of experiments is an experiment too, and so is an optional one. So one pass can feed any
/// number of them, and an error in one ends it for all.
pub trait Experiment: Sync + Sized {
    /// The kind of block that it works on, Bitcoin's or Ethereum's.
    type Block: Streamed;
    /// What one block comes to. `measure` makes it, and `add` may complete it.
    type Row: Send;
    /// What is kept of the rows so far. Each pass begins with the default value. It should not grow
    /// with the number of blocks, unless the experiment's purpose is to gather them.
    type Totals: Default + Send;
    /// The experiment's result.
    type Summary;
    /// What can go wrong, which includes a failure to read the blocks.
    type Error: From<ReadError> + Send;

    /// What the experiment needs of the blocks. Without a need, Ethereum's come by height, and
    /// Bitcoin's in the order of the input. An experiment that follows coins asks for
    /// `Needs::ChainOrder`, and one whose answer a broken chain would spoil for `Needs::OneChain`.
    const NEEDS: Needs = Needs::Nothing;

    /// Makes the row of one block.
    ///
    /// This runs on any thread, for several blocks at once, and perhaps more than once for a block.
    /// So the row must depend only on the block and the experiment's settings.
    fn measure(&self, block: &Self::Block) -> Result<Self::Row, Self::Error>;

    /// Takes one row into the totals.
    ///
    /// This is called for one row at a time, in the blocks' order. It may complete the row with
    /// what only the earlier blocks can tell. The row then goes to the caller's
    /// [`Rows`](crate::Rows).
    fn add(&self, totals: &mut Self::Totals, row: &mut Self::Row) -> Result<(), Self::Error>;

    /// Turns the totals into the result. This is called once, after the last block, and also if
    /// there was no block at all.
    fn finish(self, totals: Self::Totals) -> Result<Self::Summary, Self::Error>;
}

impl<A: Experiment, B: Experiment<Block = A::Block, Error = A::Error>> Experiment for (A, B) {
    type Block = A::Block;
    type Row = (A::Row, B::Row);
    type Totals = (A::Totals, B::Totals);
    type Summary = (A::Summary, B::Summary);
    type Error = A::Error;

    // This fails when the pair is compiled, and never at run time.
    const NEEDS: Needs = A::NEEDS.and(B::NEEDS).expect("these experiments cannot share a pass");

    fn measure(&self, block: &A::Block) -> Result<Self::Row, A::Error> {
        Ok((self.0.measure(block)?, self.1.measure(block)?))
    }

    fn add(&self, totals: &mut Self::Totals, row: &mut Self::Row) -> Result<(), A::Error> {
        self.0.add(&mut totals.0, &mut row.0)?;
        self.1.add(&mut totals.1, &mut row.1)
    }

    fn finish(self, totals: Self::Totals) -> Result<Self::Summary, A::Error> {
        Ok((self.0.finish(totals.0)?, self.1.finish(totals.1)?))
    }
}

impl<E: Experiment> Experiment for Option<E> {
    type Block = E::Block;
    type Row = Option<E::Row>;
    type Totals = E::Totals;
    type Summary = Option<E::Summary>;
    type Error = E::Error;

    const NEEDS: Needs = E::NEEDS;

    fn measure(&self, block: &E::Block) -> Result<Self::Row, E::Error> {
        self.as_ref().map(|inner| inner.measure(block)).transpose()
    }

    fn add(&self, totals: &mut E::Totals, row: &mut Self::Row) -> Result<(), E::Error> {
        self.iter().zip(row).try_for_each(|(inner, row)| inner.add(totals, row))
    }

    fn finish(self, totals: E::Totals) -> Result<Self::Summary, E::Error> {
        self.map(|inner| inner.finish(totals)).transpose()
    }
}
