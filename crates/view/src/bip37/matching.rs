//! The sentences and tables of matched blocks.

use super::filters::{self};
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_lab::bip37::{MatchSummary, MatchedBlock};

impl Listed for MatchedBlock {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![blocks(rows), transactions(rows)]
    }

    fn rank(&self) -> Option<u8> {
        Some(0)
    }
}

impl PresentRows for MatchSummary {
    type Row = MatchedBlock;

    fn document(&self, rows: &Listing<MatchedBlock>) -> Document {
        let states = [("as_sent", &self.filter), ("afterwards", &self.filter_after)];
        let mut document = Document::default();
        document
            .paragraph(words::origin(self.origin, &words::counted(rows.count(), "Bitcoin block")))
            .table(rows.table(0))
            .table(rows.table(1))
            .table(filters::describe(
                Table::of("filter", "", &states)
                    .column("state", "Filter", |state| Cell::name(state.0)),
                |state| state.1,
            ));
        let matched = words::counted(self.matched_transactions, "transaction");
        let bytes = words::bytes(self.download_bytes as f64);
        let summary = format!("The client would download {matched}, {bytes} with the proofs.");
        match rows.kept().next().filter(|_| rows.count() == 1) {
            Some(only) => document
                .paragraph(format!("{summary} The merkleblock:"))
                .verbatim(&only.merkleblock),
            _ => document.paragraph(format!("{summary} `--format json` has each merkleblock.")),
        };
        document
    }
}

fn blocks(rows: &[MatchedBlock]) -> Table {
    Table::of("blocks", "", rows)
        .column("height", "Height", |block| block.height.map(Cell::Id))
        .column("hash", "Block", |block| block.hash.to_string())
        .column("matched", "Matched", |block| block.txids.len() as u64)
        .column("download_bytes", "Download", |block| Cell::Bytes(block.download_bytes as f64))
        .column("merkleblock", "", |block| &*block.merkleblock)
        .into()
}

fn transactions(rows: &[MatchedBlock]) -> Table {
    let transactions: Vec<_> =
        rows.iter().flat_map(|block| block.txids.iter().map(move |txid| (block, txid))).collect();
    Table::of("transactions", "", &transactions)
        .column("height", "Height", |(block, _)| block.height.map(Cell::Id))
        .column("hash", "", |(block, _)| block.hash.to_string())
        .column("txid", "Matched transaction", |(_, txid)| txid.to_string())
        .showing(30)
        .into()
}
