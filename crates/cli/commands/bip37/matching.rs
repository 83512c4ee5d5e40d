//! `filterlab bip37 match`

use anyhow::bail;
use filterlab_lab::bip37::{self, Matched};

use super::filters::{self, FilterArgs};
use crate::context::Context;
use crate::document::{Cell, Document, Present, Table};
use crate::inputs::BlockArgs;
use crate::words;

/// List the transactions and the merkleblocks that a node would send for a filter
///
/// The filter is updated from transaction to transaction and from block to block, as in Bitcoin
/// Core.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab bip37 match \
    --filter-file tests/node-output/knots/p2p-filterload.hex tests/node-output/knots/getblock-0.hex")]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    blocks: BlockArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let [filter] = &self.filter.open(context)?[..] else {
            bail!("a node keeps one filter for a peer: give --filter or --filter-file once");
        };
        let input = self.blocks.open_named("bip37 match --filter HEX", context)?;
        if filter.matches_everything() {
            context.note("this filter matches everything");
        }
        context.emit(&bip37::match_blocks(&input, filter)?)
    }
}

impl Present for Matched {
    fn document(&self) -> Document {
        let transactions: Vec<_> = self
            .blocks
            .iter()
            .flat_map(|block| block.txids.iter().map(move |txid| (block, txid)))
            .collect();
        let states = [("as_sent", &self.filter), ("afterwards", &self.filter_after)];
        let mut document = Document::default();
        document
            .paragraph(words::origin(
                self.origin,
                &words::counted(self.blocks.len() as u64, "Bitcoin block"),
            ))
            .table(
                Table::of("blocks", "", &self.blocks)
                    .column("height", "Height", |block| block.height.map(Cell::Id))
                    .column("hash", "Block", |block| block.hash.to_string())
                    .column("matched", "Matched", |block| block.txids.len() as u64)
                    .column("download_bytes", "Download", |block| {
                        Cell::Bytes(block.download_bytes as f64)
                    })
                    .column("merkleblock", "", |block| &*block.merkleblock)
                    .csv_only(),
            )
            .table(
                Table::of("transactions", "", &transactions)
                    .column("height", "Height", |(block, _)| block.height.map(Cell::Id))
                    .column("hash", "", |(block, _)| block.hash.to_string())
                    .csv_only()
                    .column("txid", "Matched transaction", |(_, txid)| txid.to_string())
                    .showing(30),
            )
            .table(filters::describe(
                Table::of("filter", "", &states)
                    .column("state", "Filter", |state| Cell::name(state.0)),
                |state| state.1,
            ));
        let matched = words::counted(self.matched_transactions, "transaction");
        let bytes = words::bytes(self.download_bytes as f64);
        let summary = format!("The client would download {matched}, {bytes} with the proofs.");
        match &self.blocks[..] {
            [only] => document
                .paragraph(format!("{summary} The merkleblock:"))
                .verbatim(&only.merkleblock),
            _ => document.paragraph(format!("{summary} `--format json` has each merkleblock.")),
        };
        document
    }
}
