//! The sentences and tables of compared chains of filter headers.

use filterlab_check::Verdict;
use filterlab_check::bip158::chains::{Compared, Parting};

use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for Compared {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self));
        let unconfirmed = self.unconfirmed.iter().map(|source| {
            let source = words::printable(source);
            format!("{source} was not checked, because no other source covers its heights.")
        });
        document.list(unconfirmed);
        match &self.parting {
            Some(_) => document.details("the heights that each source covers", |details| {
                details.table(sources(self));
            }),
            None => document.table(sources(self)),
        };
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

fn answer(compared: &Compared) -> String {
    let outcome = match (&compared.parting, compared.last_agreed) {
        (Some(parting), last_agreed) => parted(parting, last_agreed),
        (None, _) if compared.verdict == Verdict::Mismatch => {
            "Apart from that, no two sources differ.".into()
        }
        (None, Some(height)) => format!(
            "The sources agree at every height that two of them cover. Two have the same filter \
             header at height {height}, and so agree on every filter up to there."
        ),
        (None, None) => "The sources agree at every height that two of them cover. Only their \
                         filters could be compared, as no two give a header for the same height."
            .into(),
    };
    let faults = compared.faults.iter().map(|fault| words::printable(fault).into_owned());
    Vec::from_iter(faults.chain([outcome])).join(" ")
}

fn sources(compared: &Compared) -> Table {
    Table::of(
        "sources",
        "The heights that each source covers, and how many another confirms",
        &compared.sources,
    )
    .column("source", "Source", |row| &*row.source)
    .column("first", "First", |row| Cell::Id(row.first))
    .column("last", "Last", |row| Cell::Id(row.last))
    .column("heights", "Heights", |row| row.heights)
    .column("agreed", "Confirmed", |row| row.agreed)
    .column("last_agreed", "Last confirmed", |row| row.last_agreed.map(Cell::Id))
    .into()
}

fn parted(parting: &Parting, last_agreed: Option<u64>) -> String {
    let Parting { height, sides: [first, second], .. } = parting;
    let place = match last_agreed {
        Some(agreed) if agreed + 1 == *height => format!("first differ at height {height}"),
        _ if parting.in_filter => {
            format!("have different filters at height {height}")
        }
        Some(agreed) => format!(
            "agree at height {agreed} and differ at {height}. The `cfheaders` for the heights in \
             between would show where they part"
        ),
        None => format!("differ at height {height}, and may have parted before it"),
    };
    let blame = match parting.same_block {
        Some(false) => "They describe different blocks there, so both may be right.",
        _ if parting.derived => {
            "The filters that we built rest on derived spent scripts, which can be wrong, so neither \
             side is shown to be at fault. `getblock` at verbosity 3 supplies the real ones."
        }
        Some(true) => "One is wrong, and `bip158 verify` on that block tells which.",
        None => {
            "Unless they follow different blocks, one is wrong, and `bip158 verify` on that block tells which."
        }
    };
    format!(
        "The sources `{}` and `{}` {place}. {blame}",
        words::printable(&first.source),
        words::printable(&second.source)
    )
}
