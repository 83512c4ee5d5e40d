//! The sentences and tables of the verdicts on served filters.

use super::phrases::{self, so_many_are};
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_chain::bitcoin::PrevoutSource;
use filterlab_check::Verdict;
use filterlab_check::bip158::verify::{FilterVerdict, Verified};

/// The most filters whose faults a page explains.
const EXPLAINED: usize = 10;
/// The most missing scripts that it lists.
const MISSING_SHOWN: usize = 20;

impl Listed for FilterVerdict {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![table(rows), missing_table(rows)]
    }

    fn rank(&self) -> Option<u8> {
        (self.verdict() != Verdict::Match).then(|| (self.verdict() == Verdict::Unchecked).into())
    }
}

impl PresentRows for Verified {
    type Row = FilterVerdict;

    fn document(&self, rows: &Listing<FilterVerdict>) -> Document {
        let mut document = Document::default();
        let header_alone = rows.kept().next().is_some_and(|row| row.filter != Verdict::Mismatch);
        document.paragraph(answer(self, header_alone));
        document.list(rows.kept().take(EXPLAINED).map(explanation));
        let filters = words::counted(rows.count(), "served filter");
        document.paragraph(words::origin(self.origin, &format!("the blocks for {filters}")));
        document.table(rows.table(0)).table(rows.table(1));
        let without_filter = (self.blocks_without_filter > 0).then(|| {
            let blocks = words::counted(self.blocks_without_filter, "other block");
            format!("No filter was given for {blocks}.")
        });
        let headers = self.lacks_a_header.then(|| {
            "A filter header is checked only if it was served with its filter, and the header \
             before it is known. --prev-header gives the first."
                .into()
        });
        document.list(without_filter.into_iter().chain(headers));
        document
    }
}

/// `header_alone` says that the first filter to fail does so only by its header.
fn answer(verified: &Verified, header_alone: bool) -> String {
    let &Verified { matched, mismatched, unchecked, .. } = verified;
    let verdict = match (matched, mismatched, unchecked) {
        (1, 0, 0) => "The served filter is right for its block.".into(),
        (0, 1, 0) if header_alone => "The served filter header is wrong.".into(),
        (0, 1, 0) => "The served filter is wrong.".into(),
        (_, 0, 0) => {
            format!("All {} served filters are right for their blocks.", words::count(matched))
        }
        _ => {
            let outcomes = [
                so_many_are(mismatched, "wrong"),
                (unchecked > 0)
                    .then(|| format!("{} could not be checked", words::count(unchecked))),
                so_many_are(matched, "right"),
            ];
            let filters = words::counted(matched + mismatched + unchecked, "served filter");
            format!("Of {filters}, {}.", words::listed(outcomes.into_iter().flatten()))
        }
    };
    match verified.unchecked_headers {
        0 => verdict,
        count => format!(
            "{verdict} {} could not be checked.",
            words::counted(count, "served filter header")
        ),
    }
}

fn table(blocks: &[FilterVerdict]) -> Table {
    Table::of("blocks", "", blocks)
        .column("hash", "", |row| row.hash.to_string())
        .column("height", "Block", |row| phrases::block_cell(row.height, row.hash))
        .column("filter", "Filter", |row| Cell::name(row.filter))
        .column("header", "Header", |row| Cell::name(row.header))
        .column("served_n", "Values", |row| row.served_n)
        .column("expected_n", "Block's scripts", |row| row.expected_n)
        .column("missing_count", "Missing scripts", |row| row.served_n.map(|_| row.missing_count))
        .column("extra_count", "Extra values", |row| row.served_n.map(|_| row.extra_count))
        .column("prevouts_source", "Spent scripts are", |row| Cell::name(row.prevouts_source))
        .into()
}

fn missing_table(blocks: &[FilterVerdict]) -> Table {
    let rows: Vec<_> =
        blocks.iter().flat_map(|row| row.missing.iter().map(move |script| (row, script))).collect();
    Table::of("missing", "Scripts of the block that the served filter lacks", &rows)
        .column("hash", "", |(row, _)| row.hash.to_string())
        .column("height", "Block", |(row, _)| phrases::block_cell(row.height, row.hash))
        .column("script", "Address or script", |(_, script)| {
            Cell::from(script.script.to_hex_string()).worded(phrases::script_name(script))
        })
        .column("address", "", |(_, script)| script.address.clone())
        .showing(MISSING_SHOWN)
        .into()
}

/// A sentence on why a filter is wrong, or could not be checked.
pub fn explanation(row: &FilterVerdict) -> String {
    let mut faults = Vec::from_iter(row.reason.clone());
    if let (Verdict::Unchecked, Some(first)) = (row.filter, row.missing.first()) {
        let (count, first) =
            (words::counted(row.missing_count, "derived script"), phrases::script_name(first));
        faults.push(format!("it lacks {count}, starting with {first}"));
    }
    if row.filter == Verdict::Mismatch || !row.causes.is_empty() {
        if row.reason.is_none() {
            let missing = words::counted(row.missing_count, "script");
            let extra = words::counted(row.extra_count, "value");
            faults.push(format!("the filter lacks {missing} and has {extra} that no script gives"));
        }
        faults.push(match (&row.causes[..], row.prevouts_source) {
            ([], _) if row.served_n == Some(row.extra_count) && row.extra_count > 0 => {
                "it has nothing in common with the block, so it may be another block's".into()
            }
            ([], Some(PrevoutSource::Derived)) => "no known mistake explains it; it is wrong \
                whatever the block spends, but these counts rest on derived spent scripts"
                .into(),
            ([], _) => "no known mistake explains it".into(),
            (causes, _) => {
                let causes: Vec<_> = causes.iter().map(|cause| cause.label().description).collect();
                format!("it is exactly the filter that results if {}", causes.join(", and if "))
            }
        });
    }
    if row.header == Verdict::Mismatch {
        faults.push(
            "the served header does not follow from this filter and the header before".into(),
        );
    }
    format!("Block {}: {}.", phrases::block_name(row.height, row.hash), faults.join("; "))
}
