//! The sentences and tables of compared chains of filter headers.

use filterlab_check::bip158::chains::{Compared, Parting};

use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for Compared {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.table(
            Table::of("sources", "", &self.sources)
                .column("source", "Source", |row| &*row.source)
                .column("first", "From", |row| Cell::Id(row.first))
                .column("last", "To", |row| Cell::Id(row.last))
                .column("heights", "Heights", |row| row.heights)
                .column("agreed", "Agreed", |row| row.agreed)
                .column("last_agreed", "Last agreed", |row| row.last_agreed.map(Cell::Id)),
        );
        let found = match &self.parting {
            Some(parting) => parted(parting, self.last_agreed),
            None => "The sources agree wherever two of them speak of one height. A header vouches \
                     for all before it."
                .into(),
        };
        let unconfirmed = self.unconfirmed.iter().map(|source| {
            format!(
                "Not checked: {}, as no other source speaks of its heights.",
                words::printable(source)
            )
        });
        let findings = self.faults.iter().cloned().chain(unconfirmed).chain([found]);
        document.list(findings);
        let in_filter = self.parting.as_ref().is_some_and(|parting| parting.in_filter);
        let (filter, header) = if in_filter { ("Filter hash", "") } else { ("", "Filter header") };
        let sides: Vec<_> = self.parting.iter().flat_map(|parting| &parting.sides).collect();
        document.table(
            Table::of("parting", "", &sides)
                .column("source", "Source", |side| &*side.source)
                .column("filter_hash", filter, |side| side.filter_hash.map(|hash| hash.to_string()))
                .column("header", header, |side| side.header.map(|header| header.to_string())),
        );
        document
    }
}

fn parted(parting: &Parting, last_agreed: Option<u64>) -> String {
    let Parting { height, sides: [first, second], .. } = parting;
    let place = match last_agreed {
        Some(agreed) if agreed + 1 == *height => format!("part at height {height}"),
        _ if parting.in_filter => {
            format!("have different filters at height {height}, the lowest such that both give")
        }
        Some(agreed) => format!(
            "part after height {agreed}, and by {height}; `cfheaders` for that stretch tells where"
        ),
        None => format!("part at or before height {height}, the first that both give"),
    };
    let blame = match parting.same_block {
        Some(false) => "They speak of different blocks there, so both may be right.",
        _ if parting.derived => {
            "Ours rests on derived spent scripts, which can be wrong, so this convicts nobody; \
             `getblock` at verbosity 3 supplies them."
        }
        Some(true) => "One is wrong, and `bip158 verify` on that block tells which.",
        None => {
            "Unless they follow different blocks, one is wrong, and `bip158 verify` on that block tells which."
        }
    };
    format!(
        "{} and {} {place}. {blame}",
        words::printable(&first.source),
        words::printable(&second.source)
    )
}
