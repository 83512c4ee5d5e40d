//! Addresses, topics and events as arguments.

use std::path::PathBuf;

use filterlab_check::ethereum::Filter;
use filterlab_formats::lists;
use filterlab_logs_bloom::{Address, Topic};
use filterlab_typed::items::NamedEvent;
pub use filterlab_typed::items::{address, topic};

use super::events::{self, EventArg};
use crate::context::Context;

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Logs from this contract (repeatable)
    #[arg(long, value_name = "HEX", value_parser = address)]
    address: Vec<Address>,
    /// Logs from any contract in this file: one a line, a CSV column or a JSON list (repeatable)
    #[arg(long, value_name = "FILE")]
    address_file: Vec<PathBuf>,
    /// Logs with this event as their first topic, by signature, declaration, ABI entry or hash, or
    /// by an ABI file and a name, as in abi.json:Transfer (repeatable)
    #[arg(long, value_name = "SIGNATURE", value_parser = EventArg::parse)]
    event: Vec<EventArg>,
}

impl FilterArgs {
    pub fn addresses(&self, context: &Context) -> anyhow::Result<Vec<Address>> {
        let mut addresses = self.address.clone();
        for path in &self.address_file {
            addresses.extend(lists::addresses(&context.open_source(path)?)?);
        }
        addresses.sort_unstable();
        addresses.dedup();
        Ok(addresses)
    }

    pub fn events(&self, context: &Context) -> anyhow::Result<Vec<NamedEvent>> {
        events::open(&self.event, context)
    }

    pub fn filter(&self, context: &Context) -> anyhow::Result<Option<Filter>> {
        self.filter_of(&self.events(context)?, context)
    }

    /// The same, for a caller that has the events already.
    pub fn filter_of(
        &self,
        events: &[NamedEvent],
        context: &Context,
    ) -> anyhow::Result<Option<Filter>> {
        Ok(Filter::new(self.addresses(context)?, events.iter().map(|event| event.topic).collect())?)
    }
}

/// How the flags of [`QueryArgs`] combine.
pub const QUERY_HELP: &str = "A log must meet every flag, as in eth_getLogs. If you repeat a flag, any \
    one of its values will do.\nThe exception is --topic: each one stands for the log's next topic, \
    after --event if that is given.";

/// A whole `eth_getLogs` filter, which may also ask for a topic wherever it stands.
#[derive(clap::Args)]
pub struct QueryArgs {
    #[command(flatten)]
    filter: FilterArgs,
    /// Logs with this topic, or this address, at the next position. Write A,B for either of two,
    /// or `any` to skip a position
    #[arg(long, value_name = "HEX", value_parser = position)]
    topic: Vec<Position>,
    /// Logs with this address or topic as an indexed argument, at any position
    #[arg(long, value_name = "HEX", value_parser = topic)]
    indexed: Vec<Topic>,
}

/// The logs that a query asks for. An empty list accepts anything.
pub struct Wanted {
    pub addresses: Vec<Address>,
    /// The alternatives at each position.
    pub topics: Vec<Vec<Topic>>,
    /// Topics of which a log must have one, at any position.
    pub anywhere: Vec<Topic>,
}

impl QueryArgs {
    pub fn wanted(self, context: &Context) -> anyhow::Result<Wanted> {
        let addresses = self.filter.addresses(context)?;
        let events = Vec::from_iter(self.filter.events(context)?.iter().map(|event| event.topic));
        let events = Some(events).filter(|events| !events.is_empty());
        let topics: Vec<_> =
            events.into_iter().chain(self.topic.into_iter().map(|any| any.0)).collect();
        anyhow::ensure!(
            !(addresses.is_empty() && self.indexed.is_empty() && topics.iter().all(Vec::is_empty)),
            "nothing to look for: give --address, --event, --topic or --indexed"
        );
        Ok(Wanted { addresses, topics, anywhere: self.indexed })
    }
}

/// The alternatives at one position. With none, any topic will do.
#[derive(Clone)]
struct Position(Vec<Topic>);

fn position(text: &str) -> Result<Position, String> {
    match text.trim() {
        "any" | "null" => Ok(Position(Vec::new())),
        list => list.split(',').map(topic).collect::<Result<_, _>>().map(Position),
    }
}
