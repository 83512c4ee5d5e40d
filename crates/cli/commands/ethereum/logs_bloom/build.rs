//! `logs-bloom build`

use anyhow::ensure;
use filterlab_lab::ethereum::build::{self};
use filterlab_logs_bloom::{Address, Topic};

use crate::commands::ethereum::events::{self, EventArg};
use crate::commands::ethereum::items::{address, topic};
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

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
    /// An event, by its signature, its Solidity declaration, or an ABI file and a name, as in abi.json:Transfer
    #[arg(long, value_name = "SIGNATURE", value_parser = EventArg::parse)]
    event: Vec<EventArg>,
    /// An indexed argument of an event. An address is padded to 32 bytes, so it sets other bits
    /// here than with --address
    #[arg(long, value_name = "HEX", value_parser = topic)]
    indexed: Vec<Topic>,
    #[command(flatten)]
    blocks: BlockArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let events = events::open(&self.event, context)?;
        let topics = events
            .iter()
            .map(|event| &event.topic)
            .chain(&self.topic)
            .chain(&self.indexed)
            .map(|topic| &topic[..]);
        let items: Vec<&[u8]> =
            self.address.iter().map(|address| &address[..]).chain(topics).collect();
        ensure!(
            !items.is_empty() || self.blocks.is_given(),
            "nothing to build from: give --address, --topic, --event, --indexed, or a PATH with logs"
        );
        let input =
            self.blocks.is_given().then(|| self.blocks.open_or_builtin(context)).transpose()?;
        let mut rows = context.listing();
        let built = build::run(&items, input.as_ref().map(|input| input as _), &mut rows)?;
        ensure!(
            input.is_none() || rows.count() > 0,
            "the input holds no Ethereum receipts or logs"
        );
        context.emit_rows(rows, &built)
    }
}
