//! Feeds an experiment from one pass over some blocks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use filterlab_chain::{Blocks, Delivery, Halt, Streamed, Visitor};

use crate::Experiment;

/// Where rows go, one at a time and in order.
pub trait Rows<Row>: Send {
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

/// Passes on what the function picks out of each row.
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

/// The summary of an experiment whose rows are not wanted.
pub fn run<E: Experiment>(blocks: &dyn Blocks, experiment: E) -> Result<E::Summary, E::Error> {
    run_listing(blocks, experiment, &mut ())
}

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

struct Pass<'a, E: Experiment> {
    experiment: E,
    /// Never contended, as deliveries come one at a time.
    state: Mutex<State<'a, E>>,
}

struct State<'a, E: Experiment> {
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
