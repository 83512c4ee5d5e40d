//! `filterlab measure lsm`

use filterlab_lab::measure::lsm::{self, Lsm, Settings};

use super::{ItemArgs, agreement, origin};
use crate::commands::sizing::flags;
use crate::commands::sizing::wording::{hashes, memory};
use crate::context::Context;
use crate::document::{Document, Present, Table};
use crate::numbers;
use crate::words::{self, count, counted, percent};

/// Look up keys in many immutable tables, and count the reads that their Bloom filters save
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure lsm -n 200k --tables 20 --bits-per-item 10")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// Tables to spread the keys over [default: 20]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    tables: Option<u64>,
    /// The size of each table's filter
    #[arg(long, value_name = "BITS", default_value_t = Settings::default().bits_per_item)]
    #[arg(value_parser = flags::positive::<256>, allow_hyphen_values = true)]
    bits_per_item: f64,
    /// Hashes [default: the best number]
    #[arg(short = 'k', value_parser = flags::small_count, allow_hyphen_values = true)]
    hashes: Option<u32>,
    /// Lookups, half for stored keys and half for absent ones
    #[arg(long, value_name = "N", default_value_t = Settings::default().lookups)]
    #[arg(value_parser = numbers::count, allow_hyphen_values = true)]
    lookups: u64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { tables, bits_per_item, hashes, lookups, .. } = self;
        let items = self.items.open(context)?;
        let settings = Settings { items, tables, bits_per_item, hashes, lookups };
        context.emit(&lsm::run(&settings, context.seed(), &*context.observer())?)
    }
}

impl Present for Lsm {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Built: {} of {}, rewrites of older keys included. Each has a filter of {} with {}, \
             at {} bits a key.",
            origin(&self.item_source, self.keys, self.keys),
            counted(self.tables, "table"),
            counted(self.items, "key"),
            memory(self.bytes as f64),
            hashes(self.hashes),
            words::number(self.bits_per_item),
        ));
        let table = Table::of("lookups", "", &self.lookups)
            .column("kind", "Keys", |row| row.kind)
            .column("lookups", "Lookups", |row| row.lookups)
            .column("reads_without_filters", "Reads unfiltered", |row| row.reads_without_filters)
            .column("reads", "Reads filtered", |row| row.reads)
            .column("reads_avoided", "Avoided", |row| row.reads_avoided)
            .column("reads_wasted", "Wasted", |row| row.reads_wasted)
            .column("wrong_answers", "Wrong answers", |row| row.wrong_answers);
        document.table(table).list(findings(self));
        document
    }
}

fn findings(lsm: &Lsm) -> impl Iterator<Item = String> {
    let [all, ..] = &lsm.lookups;
    let reads = format!(
        "Searching from the newest table back, the filters avoided {} of {}. Against an exact map \
         of the same writes there were {}: a false positive only wastes a read.",
        count(all.reads_avoided),
        counted(all.reads_without_filters, "table read"),
        counted(all.wrong_answers, "wrong answer"),
    );
    let rate = lsm.fp_measured.map(|measured| {
        format!(
            "A table without the key was read {} of the time, {} the formula's {}.",
            words::rate_with_interval(&measured),
            agreement(measured.agrees_with(lsm.predicted_fp)),
            percent(lsm.predicted_fp),
        )
    });
    [reads].into_iter().chain(rate)
}
