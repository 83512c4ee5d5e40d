//! logsBloom: testing headers tells a server nothing, but it sees whose logs the client then fetches.

mod queries;
mod query_blooms;

use std::ops::Range;

use filterlab_chain::{Blocks, Observer, Origin};
use filterlab_experiment::{Mean, Seed, quantile};
use rayon::prelude::*;
use serde::Serialize;

pub use queries::{QueryRow, QuerySettings};
pub use query_blooms::QueryBloomRow;

pub(crate) use queries::CLIENTS;

use crate::Error;
use crate::leak::attacker::logs_bloom::Server;
use crate::leak::attacker::{Watching, named};
use crate::leak::client::logs_bloom::fetches;
use crate::leak::client::{Query, WatchList};
use crate::leak::score::{
    Exposure, ExposureAfter, NamingScore, NullControl, SampleSize, Schedule, Study, StudyResult,
};
use crate::leak::world::{
    Bits, BlockSet, BloomPlanes, ETHEREUM_BLOCKS_A_DAY, ReadBlooms, ReadLogs, RecordedBlooms, count,
};

/// The contracts that the server considers, unless the user chooses. It is our assumption of a
/// server that tries far more than the active ones.
pub const CANDIDATES: u64 = 10_000_000;
/// The addresses that the server considers, unless the user chooses. We assume about as many as
/// mainnet has seen.
pub const ADDRESSES: u64 = 300_000_000;
/// Our limit on the contracts in a watch list, padding included.
pub const LONGEST_LIST: u64 = 1_000;
/// An input with fewer blocks is not attacked by itself, because on mainnet's blooms it takes about
/// this many to name even one contract reliably.
pub const FEWEST_BLOCKS: u64 = 100;

/// The times at which the server tries, to find when it has named half. They are our choice of
/// round numbers, up to five days.
const STEPS_IN_MINUTES: [u64; 22] = [
    1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 1_440, 2_880, 4_320,
    7_200,
];
const BLOCKS_A_MINUTE: u64 = ETHEREUM_BLOCKS_A_DAY / (24 * 60);
/// The clients that a row starts with. We start with few, because each costs a test of every
/// candidate.
const FIRST_CLIENTS: u64 = 10;

/// What the user can choose in `leak logs-bloom`. Each list and each query gets a row.
#[derive(Clone)]
pub struct Settings {
    pub lists: Vec<WatchList>,
    /// The contracts that the server considers for a list.
    pub candidates: u64,
    pub queries: Vec<QuerySettings>,
    /// Whether clients also send a bloom of their query, and among how many addresses.
    pub query_blooms_among: Option<u64>,
    /// How many clients to simulate for each row. Without it, the row decides.
    pub trials: Option<u64>,
    /// The server attacks after each of these numbers of blocks, and at the end. If there is none,
    /// the time until half is named is not sought either.
    pub spans: &'static [u64],
}

impl Settings {
    /// The usual `spans`, which reach from two minutes to a day.
    pub const SPANS: &[u64] = &[10, 25, 50, 100, 300, 1_000, ETHEREUM_BLOCKS_A_DAY];

    pub(crate) fn list_lengths(&self) -> Vec<u64> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            self.lists.iter().map(|list| list.padded_to),
        ))
    }
}

/// The result of `leak logs-bloom`.
#[derive(Debug, Serialize)]
pub struct Leak {
    pub origin: Origin,
    pub seed: Seed,
    pub real_blocks: u64,
    /// Whether a week that is generated to be like those takes their place.
    pub generated: bool,
    pub blocks: u64,
    pub candidates: u64,
    /// The most clients in any row.
    pub trials: u64,
    /// The daily download of a client that fetches the logs of every block. `None` if the input has
    /// no logs.
    pub every_block_bytes_a_day: Option<f64>,
    /// One for each list.
    pub rows: Vec<Row>,
    pub queries: Vec<QueryRow>,
    /// Empty if the input has no log of a transfer.
    pub query_blooms: Vec<QueryBloomRow>,
}

/// What clients with one kind of list download, and what the server learns. Their contracts log
/// nothing, so every fetch is a false one.
#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub list: WatchList,
    pub clients: u64,
    /// The share of all blocks that a client fetches.
    pub fetched_share: Option<Mean>,
    /// A client's daily download, with an interval across the recorded blocks. `None` if the input
    /// has no logs.
    pub bytes_a_day: Option<Mean>,
    pub exposure: Vec<Point>,
    pub days_to_name_half: Option<f64>,
    /// The same attack on clients whose contracts are not among the candidates.
    pub null_control: Option<NullControl>,
    /// The contracts that were named for all of those together.
    pub named_by_null_control: Option<u64>,
    #[serde(skip)]
    pub learnt: Exposure,
}

/// What the server knows after some blocks.
#[derive(Debug, Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub after: ExposureAfter,
    /// The median number of candidates that fit the fetches, the client's own included.
    pub fitting: f64,
}

/// Attacks clients on the input's blooms. A generated week takes their place if they are too few,
/// or if `simulate` asks for it.
pub fn run(
    blocks: &dyn Blocks,
    settings: &Settings,
    simulate: bool,
    seed: Seed,
) -> Result<Leak, Error> {
    let lengths = settings.list_lengths();
    Error::check_limit(
        lengths.last().copied().unwrap_or(0),
        LONGEST_LIST,
        "contracts in a watch list",
    )?;
    let read = ReadBlooms { origin: blocks.origin(), list_lengths: lengths };
    let (blooms, logs) =
        filterlab_experiment::run(blocks, (read, settings.query_blooms_among.map(|_| ReadLogs)))?;
    let blooms = blooms.ok_or(Error::NoBlooms)?;
    let fetches = !(settings.lists.is_empty() && settings.queries.is_empty());
    let generated = fetches && (simulate || blooms.blocks() < FEWEST_BLOCKS);
    let mut leak = Leak::of(&blooms, settings, generated, seed, blocks.observer())?;
    if let Some((logs, addresses)) = logs.zip(settings.query_blooms_among) {
        let clients = settings.trials.unwrap_or(CLIENTS);
        leak.query_blooms = QueryBloomRow::all(&logs, addresses, clients, seed);
    }
    Ok(leak)
}

/// The row for a query of one contract, with the default settings.
pub(crate) fn one_contract(
    blooms: &RecordedBlooms,
    generated: bool,
    seed: Seed,
    observer: &dyn Observer,
) -> QueryRow {
    let settings = QuerySettings { query: Query::Contract, candidates: CANDIDATES };
    QueryRow::of(&blooms.planes(generated, seed), settings, CLIENTS, &[], seed, observer)
}

/// What a client's contracts are drawn from, in every row.
fn client_seed(seed: Seed, number: u64) -> Seed {
    seed.derive("watch list", number)
}

impl Leak {
    pub(crate) fn of(
        blooms: &RecordedBlooms,
        settings: &Settings,
        generated: bool,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let planes = &blooms.planes(generated, seed);
        let schedule = Schedule {
            end: planes.blocks() as u64,
            blocks_a_day: ETHEREUM_BLOCKS_A_DAY,
            steps: settings.spans.first().map_or(Vec::new(), |_| {
                STEPS_IN_MINUTES.map(|minutes| minutes * BLOCKS_A_MINUTE).into()
            }),
            shown: settings.spans.into(),
            users: SampleSize::EnoughFrom(FIRST_CLIENTS).unless_chosen(settings.trials),
            is_controlled: true,
        };
        let row = |&list: &WatchList| {
            let clients = WatcherStudy { planes, list, candidates: settings.candidates, seed };
            Ok(Row::of(&clients, schedule.follow(&clients, observer)?, blooms))
        };
        let rows = settings.lists.iter().map(row).collect::<Result<Vec<_>, Error>>()?;
        let query = |&query| {
            QueryRow::of(
                planes,
                query,
                settings.trials.unwrap_or(CLIENTS),
                settings.spans,
                seed,
                observer,
            )
        };
        let queries = Vec::from_iter(settings.queries.iter().map(query));
        let clients =
            rows.iter().map(|row| row.clients).chain(queries.iter().map(|row| row.clients));
        Ok(Self {
            origin: blooms.origin,
            seed,
            real_blocks: blooms.blocks(),
            generated,
            blocks: schedule.end,
            candidates: settings.candidates,
            trials: clients.max().unwrap_or(0),
            every_block_bytes_a_day: blooms.prices.every_block_a_day(),
            rows,
            queries,
            query_blooms: Vec::new(),
        })
    }
}

impl Row {
    fn of(
        clients: &WatcherStudy,
        followed: StudyResult<WatcherStudy>,
        blooms: &RecordedBlooms,
    ) -> Self {
        let StudyResult { users, outcomes, exposure } = followed;
        let share = |client: &Watcher| {
            count(client.fetched.iter().copied()) as f64 / clients.planes.blocks() as f64
        };
        let point = |(&after, answers): (&ExposureAfter, &Vec<MarkedAnswer>)| Point {
            after,
            fitting: quantile(answers.iter().map(|answer| answer.fitting as f64), 0.5)
                .unwrap_or(0.0),
        };
        Self {
            list: clients.list,
            clients: exposure.users,
            fetched_share: Mean::of(users.iter().map(share)),
            bytes_a_day: blooms.prices.logs_bloom_a_day(clients.list.padded_to),
            exposure: exposure.points.iter().zip(outcomes.values()).map(point).collect(),
            days_to_name_half: exposure.days_to_name_half,
            null_control: exposure.null_control.clone(),
            named_by_null_control: exposure
                .null_control
                .as_ref()
                .map(|control| control.named.iter().sum()),
            learnt: exposure,
        }
    }
}

/// The study of one row: clients with one kind of list, and the server that attacks them.
struct WatcherStudy<'a> {
    planes: &'a BloomPlanes,
    list: WatchList,
    candidates: u64,
    seed: Seed,
}

/// One client, with its list of contracts and the blocks that it fetched for them.
struct Watcher {
    /// The wanted contracts first.
    list: Vec<Bits>,
    fetched: BlockSet,
}

/// The server's answer for one client, marked against the truth.
struct MarkedAnswer {
    naming: NamingScore,
    /// How many candidates fit the fetches.
    fitting: u64,
}

impl WatcherStudy<'_> {
    /// The `known` contracts of the client join the generated candidates, from which the server cannot tell them.
    fn answer(&self, fetched: &[u64], known: &[Bits], blocks: usize) -> MarkedAnswer {
        let WatchList { watched, padded_to } = self.list;
        let watching = if padded_to == 1 { Watching::One } else { Watching::List };
        let server = Server { planes: self.planes, fetched, watching };
        let mut fitting =
            server.generated_fitting(self.candidates.saturating_sub(padded_to), blocks, self.seed);
        let wanted = fitting.count..fitting.count + watched.min(known.len() as u64);
        fitting.extend(known);
        let named = named((0..).zip(server.scores(
            fitting.all().unwrap_or_default(),
            blocks,
            self.list,
            self.seed,
        )));
        let right = named.iter().filter(|(at, _)| wanted.contains(at)).count();
        MarkedAnswer {
            naming: NamingScore::new(named.len(), right, watched as usize),
            fitting: fitting.count,
        }
    }
}

impl Study for WatcherStudy<'_> {
    type User = Watcher;
    type Outcome = MarkedAnswer;

    fn users(&self, numbers: Range<u64>) -> Result<Vec<Watcher>, Error> {
        let client = |number| {
            let list = self.list.draw(&mut client_seed(self.seed, number).generator());
            Watcher { fetched: fetches(self.planes, &list), list }
        };
        Ok(numbers.into_par_iter().map(client).collect())
    }

    fn attack(&self, client: &Watcher, blocks: u64) -> MarkedAnswer {
        self.answer(&client.fetched, &client.list, blocks as usize)
    }

    fn naming(answer: &MarkedAnswer) -> NamingScore {
        answer.naming
    }

    /// A stranger watches contracts that are not among the candidates.
    fn named_for_strangers(&self, like: &[Watcher]) -> Result<Vec<u64>, Error> {
        let named = |client: &Watcher| {
            self.answer(&client.fetched, &[], self.planes.blocks()).naming.precision.trials
        };
        Ok(like.par_iter().map(named).collect())
    }
}
