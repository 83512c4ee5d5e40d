//! `filterlab size hll`

use filterlab_lab::size::hll::{self, HllSize, Settings};

use super::{ExactSet, exact_set_advice, parameters};
use crate::commands::sizing::wording::{fine_cell, fine_percent};
use crate::context::Context;
use crate::document::{Document, Present};
use crate::numbers;

/// Size a HyperLogLog sketch
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab size hll --error 2% -n 1M")]
pub struct Args {
    /// The standard error to meet: 0.02 or 2%
    #[arg(long, value_name = "S", value_parser = numbers::rate, allow_hyphen_values = true)]
    error: f64,
    /// Distinct items, to compare the size with an exact set
    #[arg(short = 'n', value_parser = numbers::count, allow_hyphen_values = true)]
    items: Option<u64>,
    #[command(flatten)]
    exact_set: ExactSet,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { error, items, exact_set: ExactSet { key_bytes } } = self;
        context.emit(&hll::solve(&Settings { error, items, key_bytes })?)
    }
}

impl Present for HllSize {
    fn document(&self) -> Document {
        let table = parameters(self, "hll", "HyperLogLog")
            .column("precision", "Precision", |size| u64::from(size.precision))
            .column("registers", "6-bit registers (m)", |size| size.registers)
            .column("target_error", "Target standard error", |size| fine_cell(size.target_error))
            .column("standard_error", "Delivered standard error", |s| fine_cell(s.standard_error));
        let meaning = format!(
            "{} is the typical error, not the largest: about one estimate in three is further \
             out, and one in twenty is twice as far.",
            fine_percent(self.standard_error),
        );
        let mut document = super::document(table, &self.memory, "register", &self.working);
        document.list([meaning].into_iter().chain(exact_set_advice(&self.memory)));
        document
    }
}
