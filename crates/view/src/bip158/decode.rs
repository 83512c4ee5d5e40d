//! The sentences and tables of a decoded filter, or of the difference between two.

use filterlab_check::bip158::decode::{Decoded, Entry, Summary};

use super::phrases::{are_in_doubt, prevouts, script_name};
use crate::document::{Cell, Document, Present, Table};
use crate::words;

impl Present for Decoded {
    fn document(&self) -> Document {
        let (mut document, two) = (Document::default(), self.identical.is_some());
        document.paragraph(answer(self));
        if let Some((origin, block)) = self.origin.zip(self.block) {
            document.paragraph(words::origin(origin, &format!("block {block}")));
        }
        let value = |entry: &Entry, at: usize| match entry.values.get(at) {
            Some(&Some(value)) => Cell::Id(value),
            _ => Cell::Missing.worded("missing"),
        };
        let entries = Table::of("entries", "", &self.entries)
            .column("first", if two { "Value in the first" } else { "Value" }, |entry| {
                value(entry, 0)
            })
            .column("second", if two { "Value in the second" } else { "" }, |entry| value(entry, 1))
            .column(
                "script",
                if self.block.is_some() { "Address or script" } else { "" },
                |entry| {
                    let Some(script) = &entry.script else {
                        return Cell::Missing.worded("(no known script)");
                    };
                    let how = if entry.derived { " (derived)" } else { "" };
                    Cell::from(script.script.to_hex_string()).worded(script_name(script) + how)
                },
            )
            .column("derived", "", |entry| entry.derived);
        let filters = Table::of("filters", "", &self.filters)
            .column("n", "Values", |filter| filter.n)
            .column("bytes", "Bytes", |filter| filter.bytes)
            .column("missing_count", "Missing scripts", |filter| filter.missing_count)
            .column("extra_count", "Extra values", |filter| filter.extra_count)
            .column("filter_hash", "Filter hash", |filter| filter.filter_hash.to_string());
        let doubt = self.prevouts.filter(|&counts| are_in_doubt(counts)).and_then(prevouts);
        let doubt = doubt.map(|said| {
            said + " So even a right filter may lack a derived script, or have extra values."
        });
        let hint = (self.block.is_none() && !self.entries.is_empty())
            .then(|| "Give the block too, to see the script behind each value.".into());
        document.table(entries).list(doubt.into_iter().chain(hint));
        document.details("each filter's size and hash", |details| {
            details.table(filters);
        });
        document
    }
}

fn answer(decoded: &Decoded) -> String {
    let only_in = |at: usize| {
        let entries = decoded.entries.iter().filter(|entry| entry.values[at].is_some());
        words::counted(entries.count() as u64, "value")
    };
    match (decoded.identical, &decoded.filters[..]) {
        (Some(true), _) => "The two filters are the same, byte for byte.".into(),
        (None, [filter]) => of_one(filter),
        _ => format!(
            "The two filters differ. The first has {} that the second lacks, and the second has {} \
             that the first lacks.",
            only_in(0),
            only_in(1)
        ),
    }
}

fn of_one(filter: &Summary) -> String {
    let (values, bytes) = (words::counted(filter.n, "value"), words::counted(filter.bytes, "byte"));
    let fit = match filter.missing_count.zip(filter.extra_count) {
        None => String::new(),
        Some((0, 0)) => " It has every known script of its block, and nothing else.".into(),
        Some((missing, extra)) => format!(
            " It lacks {} of its block, and has {} that no known script gives.",
            words::counted(missing, "script"),
            words::counted(extra, "value")
        ),
    };
    format!(
        "This filter holds {values} in {bytes}, where a value is a script's shortened hash.{fit}"
    )
}
