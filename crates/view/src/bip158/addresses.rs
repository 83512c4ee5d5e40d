//! The list of a wallet's addresses.

use filterlab_check::bip158::addresses::{Address, Addresses};

use super::phrases::script_name;
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;

impl Listed for Address {
    const KEY: &str = "addresses";

    fn tables(rows: &[Self]) -> Vec<Table> {
        let table = Table::of("addresses", "", rows)
            .column("branch", "Branch", |row| {
                row.branch.map(|n| Cell::Id(n).worded(format!("#{n}")))
            })
            .column("index", "Index", |row| row.index.map(Cell::Id))
            .column("address", "Address or script", |row| {
                Cell::from(row.script.address.clone()).worded(script_name(&row.script))
            })
            .column("script", "", |row| row.script.script.to_hex_string());
        vec![table.into()]
    }
}

impl PresentRows for Addresses {
    type Row = Address;

    fn document(&self, rows: &Listing<Address>) -> Document {
        let mut document = Document::default();
        let scripts = words::counted(rows.count(), "script");
        let branches = match self.descriptors.len() as u64 {
            0 => String::new(),
            count => format!(" and follows {} of addresses", words::counted(count, "branch")),
        };
        document.paragraph(format!(
            "A scan of this wallet begins with {scripts}{branches}. Check that the first address \
             below is one that your wallet shows."
        ));
        let numbered =
            (1..).zip(&self.descriptors).map(|(number, text)| format!("#{number} {text}"));
        if !self.descriptors.is_empty() {
            document.verbatim(Vec::from_iter(numbered).join("\n"));
        }
        document.table(rows.table(0));
        document
    }
}
