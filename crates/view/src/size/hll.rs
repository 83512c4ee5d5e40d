//! The sentences and tables of `size hll`.

use super::{Sizing, packed, parameters};
use crate::calculator::Notation;
use crate::document::{Document, Present};
use crate::words::counted;
use filterlab_lab::size::hll::HllSize;

const TYPICAL: &str = "The standard error is the typical error, not the largest. About one estimate \
    in three is further out, and one in twenty is twice as far.";

impl Present for HllSize {
    fn document(&self) -> Document {
        let notation = Notation::of(self.target_error.into_iter().chain([self.standard_error]));
        let rate = |rate| notation.cell(rate);
        let table = parameters(self, "hll", "HyperLogLog")
            .column("precision", "Precision (log2 m)", |size| u64::from(size.precision))
            .column("registers", "6-bit registers (m)", |size| size.registers)
            .column("target_error", "Target standard error", |size| size.target_error.map(rate))
            .column("standard_error", "Standard error", |size| rate(size.standard_error));
        let answer = format!(
            "A HyperLogLog sketch of {} ({}) estimates how many distinct items it has seen, with a \
             standard error of {}.",
            counted(self.registers, "register"),
            packed(&self.memory),
            notation.rate(self.standard_error),
        );
        Sizing {
            answer,
            parameters: table.into(),
            notes: vec![TYPICAL.into()],
            memory: &self.memory,
            cell: "register",
            steps: &self.working,
            notation,
        }
        .document()
    }
}
