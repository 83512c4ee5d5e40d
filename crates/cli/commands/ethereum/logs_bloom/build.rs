//! `logs-bloom build`

use anyhow::ensure;
use filterlab_lab::ethereum::build::{self, Built};
use filterlab_logs_bloom::{Address, Topic};

use super::{address, event, topic};
use crate::commands::ethereum::by_block;
use crate::context::Context;
use crate::document::{Cell, Document, Present, Table};
use crate::inputs::BlockArgs;
use crate::words;

/// Build a logsBloom from addresses, topics and events, or from the logs in files
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab logs-bloom build --event 'Transfer(address,address,uint256)' \\\n    \
    --address 0xdac17f958d2ee523a2206206994597c13d831ec7"
)]
pub struct Args {
    /// A contract that emits a log (repeatable, as are the flags below)
    #[arg(long, value_name = "HEX", value_parser = address)]
    address: Vec<Address>,
    /// A topic of 32 bytes, or an address to pad to that
    #[arg(long, value_name = "HEX", value_parser = topic)]
    topic: Vec<Topic>,
    /// An event, by its signature or its Solidity declaration
    #[arg(long, value_name = "SIGNATURE", value_parser = event)]
    event: Vec<Topic>,
    /// An indexed argument. An address is padded, so it sets other bits than as an emitter
    #[arg(long, value_name = "HEX", value_parser = topic)]
    indexed: Vec<Topic>,
    #[command(flatten)]
    blocks: BlockArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let topics =
            self.event.iter().chain(&self.topic).chain(&self.indexed).map(|topic| &topic[..]);
        let items: Vec<&[u8]> =
            self.address.iter().map(|address| &address[..]).chain(topics).collect();
        ensure!(
            !items.is_empty() || self.blocks.is_given(),
            "nothing to build from: give --address, --topic, --event, --indexed, or a PATH with logs"
        );
        let input =
            self.blocks.is_given().then(|| self.blocks.open_or_builtin(context)).transpose()?;
        let built = build::run(&items, input.as_ref())?;
        ensure!(
            input.is_none() || !built.blocks.is_empty(),
            "the input holds no Ethereum receipts or logs"
        );
        context.emit(&built)
    }
}

impl Present for Built {
    fn document(&self) -> Document {
        let mut document = Document::default();
        if let Some(origin) = self.origin {
            let blocks = words::counted(self.blocks.len() as u64, "Ethereum block");
            document.paragraph(words::origin(origin, &format!("the logs of {blocks}")));
        }
        document.verbatim(self.bloom.to_string()).table(
            Table::of("bloom", "", [self])
                .column("bloom", "Bloom", |built| built.bloom.to_string())
                .column("bits_set", "Bits set", |built| built.bits_set)
                .column("fp_from_fill", "Rate from fill", |built| Cell::Percent(built.fp_from_fill))
                .showing(0),
        );
        document.table(
            Table::of("items", "", &self.items)
                .column("item", "Item", |item| item.item.to_string())
                .column("positions", "Bits", |item| {
                    item.positions.map(|bit| bit.to_string()).join(" ")
                }),
        );
        document.table(
            by_block(Table::of("blocks", "", &self.blocks), |block| block.id)
                .column("logs", "Logs", |block| block.logs)
                .column("bits_set", "Bits set", |block| block.bits_set)
                .column("bloom", "", |block| block.bloom.to_string())
                .csv_only(),
        );
        document.paragraph(format!(
            "{} of 2,048 bits are set. From that fill, the chance that an absent item gets a \"maybe\" is {}.",
            words::count(self.bits_set),
            words::percent(self.fp_from_fill),
        ));
        document
    }
}
