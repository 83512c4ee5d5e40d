//! The sentences and tables of the comparison.

pub(crate) mod answer;
pub(crate) mod basis;
pub(crate) mod details;
pub(crate) mod tables;

use filterlab_lab::compare::{BuiltBy, Comparison};
use serde::Serialize;

use crate::document::{Document, Present};

/// A comparison, whose page is about one screen unless `details` are asked for.
#[derive(Serialize)]
pub struct Compared<'a> {
    #[serde(flatten)]
    pub comparison: &'a Comparison,
    #[serde(skip)]
    pub details: bool,
}

impl Compared<'_> {
    /// What `--table` can ask for, so that a wrong name is refused before the work.
    pub const TABLES: &'static [&'static str] =
        &["deployments", "exposure", "attacks", "commands", "structures"];
}

impl Present for Compared<'_> {
    fn document(&self) -> Document {
        let (comparison, mut document) = (self.comparison, Document::default());
        let shown = if self.details { usize::MAX } else { 0 };
        document
            .paragraph(answer::INTRODUCTION)
            .list(answer::sentences(comparison))
            .table(tables::saturation("deployments", comparison))
            .table(tables::exposure("exposure", comparison))
            .list(basis::notes(comparison))
            .table(details::attacks(comparison).showing(shown))
            .table(details::commands(comparison).showing(shown))
            .table(details::structures(comparison));
        match self.details {
            false => document.paragraph(
                "`--details` adds more clients, and the command that varies each figure.",
            ),
            true => document
                .table(details::rates(comparison))
                .table(details::prices(comparison))
                .table(details::structures_side_by_side(comparison)),
        };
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
