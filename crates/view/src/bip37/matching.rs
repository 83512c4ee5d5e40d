//! The sentences and tables of matched blocks.

use super::filters;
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
        let matched = words::counted(self.matched_transactions, "transaction");
        let bytes = words::bytes(self.download_bytes as f64);
        document.paragraph(format!(
            "A node would send {matched} for this filter. The client would download {bytes} in \
             all, which includes a proof, called a merkleblock, for each block."
        ));
        document
            .paragraph(words::origin(self.origin, &words::counted(rows.count(), "Bitcoin block")));
        document.details("each block's download", |details| {
            details.table(rows.table(0));
            match rows.kept().next().filter(|_| rows.count() == 1) {
                Some(only) => {
                    details.paragraph("This is the merkleblock:").verbatim(&only.merkleblock)
                }
                None => details.paragraph("`--format json` has each merkleblock."),
            };
        });
        document.table(rows.table(1));
        document.details("the state of the filter", |details| {
            let table =
                Table::of("filter", "The filter, before and after the node's updates", &states)
                    .column("state", "Filter", |state| Cell::name(state.0));
            details.table(filters::describe(table, |state| state.1));
        });
        document
    }
}

fn blocks(rows: &[MatchedBlock]) -> Table {
    Table::of("blocks", "", rows)
        .column("height", "Height", |block| block.height.map(Cell::Id))
        .column("hash", "Block hash", |block| block.hash.to_string())
        .column("matched", "Transactions", |block| block.txids.len() as u64)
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
