//! How `compare` reads.
//!
//! The page opens with its answer, and says what it was made from and what the filters are. Two
//! sections follow, each with its findings, a table and a key to that table. The first is on how
//! full the filters are, and the second on what clients download and give away.

pub(crate) mod answer;
pub(crate) mod basis;
pub(crate) mod details;
pub(crate) mod tables;

mod key;

use filterlab_lab::compare::{BuiltBy, Comparison};

use crate::document::{Document, Present};

/// What `compare --table` can ask for, so that a wrong name is refused before the work.
pub const COMPARISON_TABLES: &[&str] =
    &["deployments", "exposure", "attacks", "commands", "structures"];

impl Present for Comparison {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document
            .paragraph(answer::headline(self))
            .list(basis::failed_controls(self))
            .paragraph(basis::input_and_what_it_lacks(self))
            .paragraph(key::FILTER)
            .list(key::filters(self))
            .paragraph(answer::fullest(self))
            .table(tables::saturation("deployments", self).titled(String::new()))
            .list(key::saturation(self))
            .paragraph(key::NAMING)
            .list(answer::leaks_and_costs(self))
            .table(tables::exposure("exposure", self).titled(String::new()))
            .list(key::exposure(self))
            .details("more clients, further tables", |more| {
                more.table(details::attacks(self))
                    .table(details::structures(self))
                    .table(details::rates(self))
                    .table(details::prices(self))
                    .table(details::structures_side_by_side(self));
            })
            .details("the command that varies each figure", |more| {
                more.table(details::commands(self));
            });
        document
    }
}

/// Part of the table of saturation, for a page that shows each part when it is ready.
pub fn saturation_of(comparison: &Comparison, of_wallets: bool) -> Document {
    let table = tables::saturation("deployments", comparison)
        .keeping(|row| (row.built_by == BuiltBy::Wallet) == of_wallets);
    let title = "How full the filters are that simulated wallets send";
    let mut document = Document::default();
    document.table(if of_wallets { table.titled(title.into()) } else { table });
    document
}
