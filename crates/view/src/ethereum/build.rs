//! The sentences and tables of a built bloom.

use crate::document::{Cell, Document, Table};
use crate::ethereum::by_block;
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_lab::ethereum::build::{BlockBloom, Built};

impl Listed for BlockBloom {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![
            by_block(Table::of("blocks", "", rows), |block| block.id)
                .column("logs", "Logs", |block| block.logs)
                .column("bits_set", "Bits set", |block| block.bits_set)
                .column("bloom", "", |block| block.bloom.to_string())
                .into(),
        ]
    }
}

impl PresentRows for Built {
    type Row = BlockBloom;

    fn document(&self, rows: &Listing<BlockBloom>) -> Document {
        let mut document = Document::default();
        // The bloom is the first line, where a script can take it.
        document.verbatim(self.bloom.to_string()).paragraph(answer(self, rows.count())).table(
            Table::of("bloom", "", [self])
                .column("bloom", "Bloom", |built| built.bloom.to_string())
                .column("bits_set", "Bits set", |built| built.bits_set)
                .column("fp_from_fill", "Chance of a false maybe", |built| {
                    Cell::Percent(built.fp_from_fill)
                })
                .showing(0),
        );
        document.table(
            Table::of("items", "", &self.items)
                .column("item", "Address or topic", |item| item.item.to_string())
                .column("positions", "Bits that it sets", |item| {
                    item.positions.map(|bit| bit.to_string()).join(" ")
                }),
        );
        document.table(rows.table(0));
        document
    }
}

fn answer(built: &Built, blocks: u64) -> String {
    let named = built.items.len() as u64;
    let sources = [
        (named > 0).then(|| format!("the {} that you named", words::counted(named, "item"))),
        built.origin.map(|_| format!("the logs of {}", words::counted(blocks, "block"))),
    ];
    let origin =
        built.origin.map(|origin| words::origin(origin, &words::counted(blocks, "Ethereum block")));
    format!(
        "That is the logsBloom of {}. It has {} of its 2,048 bits set, so an item that is not in it \
         gets a false \"maybe\" with a derived chance of {}.{}",
        words::listed(sources.into_iter().flatten()),
        words::count(built.bits_set),
        words::percent(built.fp_from_fill),
        origin.map(|origin| format!(" {origin}")).unwrap_or_default(),
    )
}
