//! `filterlab leak logs-bloom`

use anyhow::ensure;
use filterlab_lab::leak::attacker::Universe;
use filterlab_lab::leak::client::{Query, WatchList};
use filterlab_lab::leak::study::logs_bloom::{
    self, ADDRESSES, CANDIDATES, QuerySettings, Settings,
};
use filterlab_view::Format;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers::{self, one_of};
use crate::trials::TrialsArgs;

/// What a client with one query does with it.
#[derive(Clone, Copy, PartialEq)]
enum Asking {
    /// It tests each header's bloom, and fetches the logs of those that say "maybe".
    TestsHeaders(Query),
    /// It sends the server a bloom of the query.
    SendsBloom,
}

const QUERIES: &[(&str, Asking)] = &[
    ("contract", Asking::TestsHeaders(Query::Contract)),
    ("common-event", Asking::TestsHeaders(Query::CommonEvent)),
    ("rare-event", Asking::TestsHeaders(Query::RareEvent)),
    ("address", Asking::TestsHeaders(Query::Address)),
    ("bloom", Asking::SendsBloom),
];
/// The lengths of list that are tried by default. They are our own choice: one contract, a few, and so
/// many that most of mainnet's blooms say "maybe" to one of them.
const LISTS: [u64; 3] = [1, 5, 20];

/// Measure what a server learns from the blocks whose logs an Ethereum client fetches
///
/// The client tests the logsBloom in each header, and fetches the logs of the blocks that say "maybe".
/// This command plays the server that sees those fetches, and works out what the client watches.
///
/// It tries lists of contracts and every kind of query, which takes a minute or two; --watch, --pad-to
/// and --query narrow that. With fewer than 100 blocks, such as the built-in ones, it simulates a week.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab leak logs-bloom --watch 1 --pad-to 10 --trials 3")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Try a client that watches a list of N contracts (repeat for more) [default: 1, 5 and 20]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    watch: Vec<u64>,
    /// Try padding the shortest of those lists to N with unwanted contracts (repeat for more); give its own length for no padding [default: 2, 5 and 20 times its length]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    pad_to: Vec<u64>,
    /// Try a client with one query (repeat for more): a contract, alone or with an event, or transfers to an `address`; with `bloom`, it sends the server a bloom of that last query
    #[arg(long, value_name = "KIND", value_parser = one_of(QUERIES))]
    query: Vec<Asking>,
    /// How many contracts or addresses the server chooses among [default: 10M contracts, 300M addresses]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<{ Universe::MAX_SIZE }>)]
    universe: Option<u64>,
    /// Generate a week of blooms like the given ones, and run the attack on those
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    trials: TrialsArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context.request(Format::Table).check_table(&[
            "lists",
            "queries",
            "query_blooms",
            "exposure",
        ])?;
        let chooses_lists = !(self.watch.is_empty() && self.pad_to.is_empty());
        let is_default = !chooses_lists && self.query.is_empty();
        let is_wanted = |asking| is_default || self.query.contains(&asking);
        let (contracts, addresses) =
            (self.universe.unwrap_or(CANDIDATES), self.universe.unwrap_or(ADDRESSES));
        let queries =
            Query::ALL.into_iter().filter(|&query| is_wanted(Asking::TestsHeaders(query)));
        let among = |query| QuerySettings {
            query,
            candidates: if query == Query::Address { addresses } else { contracts },
        };
        let settings = Settings {
            lists: if chooses_lists || is_default { self.lists()? } else { Vec::new() },
            candidates: contracts,
            queries: queries.map(among).collect(),
            query_blooms_among: is_wanted(Asking::SendsBloom).then_some(addresses),
            trials: self.trials.trials,
            spans: Settings::SPANS,
        };
        ensure!(
            !self.simulate || !settings.lists.is_empty() || !settings.queries.is_empty(),
            "--query bloom runs on the input's own logs, and would ignore --simulate"
        );
        let input = self.blocks.open_or_builtin(context)?;
        let leak = logs_bloom::run(&input, &settings, self.simulate, context.seed())?;
        ensure!(
            !(self.query.contains(&Asking::SendsBloom) && leak.query_blooms.is_empty()),
            "--query bloom needs blocks with the logs of token transfers, and the input holds none"
        );
        context.emit(&leak)
    }

    fn lists(&self) -> anyhow::Result<Vec<WatchList>> {
        let lengths = if self.watch.is_empty() { &LISTS[..] } else { &self.watch };
        let watched = lengths.iter().copied().min().unwrap_or(1);
        ensure!(
            self.pad_to.iter().all(|&length| length >= watched),
            "--pad-to must be at least --watch"
        );
        let usual = [2, 5, 20].map(|times| watched.saturating_mul(times)).into_iter();
        let usual =
            usual.filter(|&length| self.pad_to.is_empty() && length <= logs_bloom::LONGEST_LIST);
        let padded = usual
            .chain(self.pad_to.iter().copied().filter(|&length| length > watched))
            .map(|padded_to| WatchList { watched, padded_to });
        Ok(lengths.iter().copied().map(WatchList::plain).chain(padded).collect())
    }
}
