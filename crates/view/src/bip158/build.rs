//! The sentences and tables of built filters.

use super::phrases::{self, size};
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_check::bip158::build::{Built, BuiltFilter, LastHeader};

impl Listed for BuiltFilter {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![table(rows)]
    }

    fn rank(&self) -> Option<u8> {
        Some(self.proof_of_work.into())
    }
}

impl PresentRows for Built {
    type Row = BuiltFilter;

    fn document(&self, rows: &Listing<BuiltFilter>) -> Document {
        let mut document = Document::default();
        let blocks = words::counted(rows.count(), "Bitcoin block");
        document.paragraph(answer(self, rows.count()));
        document.paragraph(words::origin(self.origin, &blocks)).table(rows.table(0));
        if let Some(only) = rows.kept().next().filter(|_| rows.count() == 1) {
            let header =
                only.header.map(|header| format!("header  {header}\n")).unwrap_or_default();
            let filter = const_hex::encode(&only.filter);
            document.verbatim(format!("block   {}\n{header}filter  {filter}", only.hash));
        }
        let rest = (rows.count() > 1)
            .then(|| "`--format json` or `csv` gives each hash, filter and header in full.".into());
        let points = [
            unproven(self, rows),
            phrases::prevouts(self.prevouts),
            headers(self, rows.count()),
            rest,
        ];
        document.list(points.into_iter().flatten());
        document
    }
}

fn answer(built: &Built, blocks: u64) -> String {
    let (filters, whole) = (size(built.filter_bytes), size(built.block_bytes));
    let (sizes, subject) = match blocks {
        1 => (
            format!("This block's filter takes {filters}, against {whole} for the block."),
            "It holds",
        ),
        _ => (
            format!("These blocks' filters take {filters}, against {whole} for the blocks."),
            "They hold",
        ),
    };
    let each = built.bits_per_element.map(|bits| format!(", at {bits:.2} bits a script"));
    format!("{sizes} {subject} {}{}.", words::counted(built.n, "script"), each.unwrap_or_default())
}

fn table(blocks: &[BuiltFilter]) -> Table {
    let two_places = |bits| Cell::Fixed(bits, 2);
    Table::of("blocks", "", blocks)
        .column("hash", "", |row| row.hash.to_string())
        .column("height", "Block", |row| phrases::block_cell(row.height, row.hash))
        .column("n", "Scripts", |row| row.n)
        .column("filter_bytes", "Filter bytes", |row| row.filter_bytes)
        .column("bits_per_element", "Bits per script", |row| row.bits_per_element.map(two_places))
        .column("block_bytes", "Block bytes", |row| row.block_bytes)
        .column("prevouts_source", "Spent scripts are", |row| {
            match phrases::prevouts(row.prevouts) {
                Some(_) => Cell::name(row.prevouts_source),
                None => Cell::name(row.prevouts_source).worded("none"),
            }
        })
        .column("header", "", |row| row.header.map(|header| header.to_string()))
        .column("filter", "", |row| const_hex::encode(&row.filter))
        .column("proof_of_work", "", |row| row.proof_of_work)
        .into()
}

fn unproven(built: &Built, rows: &Listing<BuiltFilter>) -> Option<String> {
    let first = rows.kept().find(|row| !row.proof_of_work)?;
    Some(format!(
        "Proof of work fails in {}, starting at block {}. Such a block header is damaged or made \
         up. A filter depends on its block's hash, so no node would serve that filter.",
        words::counted(built.without_proof_of_work, "block"),
        phrases::block_name(first.height, first.hash)
    ))
}

fn headers(built: &Built, blocks: u64) -> Option<String> {
    let Some(LastHeader { height, block, header }) = built.last_header else {
        return Some(
            "No filter header was computed, since each needs the one before it. Give that with \
             --prev-header."
                .into(),
        );
    };
    let name = phrases::block_name(height, block);
    let reached = format!("The last filter header is that of block {name}: {header}.");
    match (blocks, built.without_header) {
        (1, _) => None,
        (_, 0) => Some(reached),
        (_, unlinked) => Some(format!(
            "{reached} Missing blocks break the chain of headers, which leaves {} without one.",
            words::counted(unlinked, "block")
        )),
    }
}
