//! The sentences and tables of a built filter.

use super::filters;
use crate::document::{Document, Present, Table};
use filterlab_lab::bip37::BuiltFilter;

impl Present for BuiltFilter {
    fn document(&self) -> Document {
        let table = Table::of("filter", "", [self])
            .column("filterload", "", |built| &*built.filterload)
            .column("inserted", "Inserted", |built| built.inserted)
            .column("capacity", "Sized for", |built| built.capacity);
        let mut document = Document::default();
        // The hex stands alone, so that it can be piped into `match` and `audit`.
        document
            .verbatim(&self.filterload)
            .table(filters::describe(table, |built| &built.filter).showing(0));
        document
    }
}
