//! Feeds an experiment from one pass over some blocks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use filterlab_chain::{Blocks, Delivery, Halt, Streamed, Visitor};

use crate::Experiment;

/// Takes the rows of an experiment, one at a time and in the blocks' order.
///
/// A pass may start again, so rows must be kept where they can still be taken back, and not printed
/// as they come.
pub trait Rows<Row>: Send {
    /// Takes the next row.
    fn push(&mut self, row: Row);

    /// Forgets the rows so far, as the pass begins again.
    fn clear(&mut self);
}

impl<Row: Send> Rows<Row> for Vec<Row> {
    fn push(&mut self, row: Row) {
        self.push(row);
    }

    fn clear(&mut self) {
        self.clear();
    }
}

/// Drops the rows.
impl<Row> Rows<Row> for () {
    fn push(&mut self, _: Row) {}

    fn clear(&mut self) {}
}

/// Turns each of an experiment's rows into any number of rows of output.
///
/// The first field takes the output. The second is the function that makes it of a row.
pub struct FlatMapRows<'a, Row, Picks: IntoIterator>(
    pub &'a mut dyn Rows<Picks::Item>,
    pub fn(Row) -> Picks,
);

impl<Row, Picks: IntoIterator> Rows<Row> for FlatMapRows<'_, Row, Picks> {
    fn push(&mut self, row: Row) {
        self.1(row).into_iter().for_each(|pick| self.0.push(pick));
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// Runs an experiment over the blocks, and returns its summary. Its rows are dropped.
pub fn run<E: Experiment>(blocks: &dyn Blocks, experiment: E) -> Result<E::Summary, E::Error> {
    run_listing(blocks, experiment, &mut ())
}

/// Runs an experiment over the blocks, hands each row to `rows`, and returns the summary.
/// [`Experiment`] says what is called when.
pub fn run_listing<E: Experiment>(
    blocks: &dyn Blocks,
    experiment: E,
    rows: &mut dyn Rows<E::Row>,
) -> Result<E::Summary, E::Error> {
    let state = Mutex::new(State { totals: Ok(E::Totals::default()), rows });
    let pass = Pass { experiment, state };
    if let Err(Halt::Read(error)) = E::Block::stream(blocks, E::NEEDS, &pass) {
        return Err(error.into());
    }
    let state = pass.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    pass.experiment.finish(state.totals?)
}

/// An experiment under way, in the form in which a stream of blocks can call it.
struct Pass<'a, E: Experiment> {
    experiment: E,
    /// Never contended, as deliveries come one at a time.
    state: Mutex<State<'a, E>>,
}

/// What a pass has made so far.
struct State<'a, E: Experiment> {
    /// The first error takes the place of the totals.
    totals: Result<E::Totals, E::Error>,
    rows: &'a mut dyn Rows<E::Row>,
}

impl<'a, E: Experiment> Pass<'a, E> {
    fn state(&self) -> MutexGuard<'_, State<'a, E>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: Experiment> Visitor<E::Block> for Pass<'_, E> {
    fn visit(&self, block: &E::Block) -> Delivery<'_> {
        let row = self.experiment.measure(block);
        Box::new(move || {
            let state = &mut *self.state();
            let Ok(totals) = &mut state.totals else { return Err(Halt::Stopped) };
            match row.and_then(|mut row| self.experiment.add(totals, &mut row).map(|()| row)) {
                Ok(row) => state.rows.push(row),
                Err(error) => state.totals = Err(error),
            }
            if state.totals.is_ok() { Ok(()) } else { Err(Halt::Stopped) }
        })
    }

    fn restart(&self) {
        let mut state = self.state();
        state.totals = Ok(E::Totals::default());
        state.rows.clear();
    }
}
