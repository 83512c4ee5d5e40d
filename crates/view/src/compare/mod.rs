//! The sentences and tables of the comparison.

pub(crate) mod answer;
pub(crate) mod basis;
pub(crate) mod details;
pub(crate) mod tables;

use filterlab_lab::compare::{BuiltBy, Comparison};

use crate::document::{Document, Present};

/// What `compare --table` can ask for, so that a wrong name is refused before the work.
pub const COMPARISON_TABLES: &[&str] =
    &["deployments", "exposure", "attacks", "commands", "structures"];

impl Present for Comparison {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document
            .paragraph(answer::INTRODUCTION)
            .list(answer::sentences(self))
            .table(tables::saturation("deployments", self))
            .table(tables::exposure("exposure", self))
            .list(basis::notes(self))
            .details("more clients, and the command that varies each figure", |more| {
                more.table(details::attacks(self))
                    .table(details::commands(self))
                    .table(details::structures(self))
                    .table(details::rates(self))
                    .table(details::prices(self))
                    .table(details::structures_side_by_side(self));
            });
        document
    }
}

/// Part of the table of saturation, for a page that shows each part when it is ready.
pub fn saturation_of(comparison: &Comparison, of_wallets: bool) -> Document {
    let table = tables::saturation("deployments", comparison)
        .keeping(|row| (row.built_by == BuiltBy::Wallet) == of_wallets);
    let title = "Saturation of the filters that simulated wallets send";
    let mut document = Document::default();
    document.table(if of_wallets { table.titled(title.into()) } else { table });
    document
}
