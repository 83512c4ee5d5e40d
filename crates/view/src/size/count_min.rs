//! The sentences and tables of `size count-min`.

use super::{Sizing, packed, parameters};
use crate::calculator::Notation;
use crate::document::{Document, Present};
use crate::words::counted;
use filterlab_lab::size::count_min::CountMinSize;

const MARGIN: &str = "That margin is the same for every item, so it can swamp a rare item's count.";

impl Present for CountMinSize {
    fn document(&self) -> Document {
        let targets = self.target_epsilon.into_iter().chain(self.target_delta);
        let notation = Notation::of(targets.chain([self.epsilon, self.delta]));
        let rate = |rate| notation.cell(rate);
        let table = parameters(self, "count_min", "Count-Min sketch")
            .column("width", "32-bit counters per row (w)", |size| size.width)
            .column("depth", "Rows (d)", |size| u64::from(size.depth))
            .column("target_epsilon", "Target margin", |size| size.target_epsilon.map(rate))
            .column("epsilon", "Margin (epsilon)", |size| rate(size.epsilon))
            .column("target_delta", "Target chance", |size| size.target_delta.map(rate))
            .column("delta", "Chance of a worse error (delta)", |size| rate(size.delta));
        let answer = format!(
            "A Count-Min sketch of {} of {} ({}) estimates how often each item occurred, and is \
             never too low. The chance that an estimate is too high by more than {} of all events \
             is at most {}.",
            counted(self.depth.into(), "row"),
            counted(self.width, "counter"),
            packed(&self.memory),
            notation.rate(self.epsilon),
            notation.rate(self.delta),
        );
        Sizing {
            answer,
            parameters: table.into(),
            notes: vec![MARGIN.into()],
            memory: &self.memory,
            cell: "counter",
            steps: &self.working,
            notation,
        }
        .document()
    }
}
