//! The sections of `leak logs-bloom` that are about one query: the time to name it, and a bloom of it.

use filterlab_experiment::Rate;
use filterlab_lab::leak::client::Query;
use filterlab_lab::leak::score::Percentile;
use filterlab_lab::leak::study::logs_bloom::{Leak, QueryBloomRow, QueryRow};
use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY;

use super::exposure::{self, Controls};
use super::logs_bloom::{FETCHING, Section};
use crate::document::{Cell, Table};
use crate::words::{self, bytes, count, counted};

/// With fewer clients, none lies beyond the 95th percentile.
const FEWEST_CLIENTS: u64 = 20;

fn query_name(query: Query) -> &'static str {
    match query {
        Query::Contract => "a contract",
        Query::CommonEvent => "a contract and a common event",
        Query::RareEvent => "a contract and a rare event",
        Query::Address => "transfers to an address",
    }
}

/// A number of blocks, or that the run of so many `blocks` ended first.
fn blocks_until(time: Percentile, blocks: u64) -> Cell {
    time.value.map_or(Cell::Missing.worded(format!("over {}", count(blocks))), Cell::Count)
}

fn answer(row: &QueryRow, blocks: u64) -> String {
    let (who, span) =
        (query_name(row.query), |blocks| words::span(blocks as f64 / ETHEREUM_BLOCKS_A_DAY as f64));
    let few =
        if row.clients < FEWEST_CLIENTS { " So few clients give only a rough figure." } else { "" };
    let half = match row.time_to_name.median_blocks.value {
        Some(half) => format!(
            "Of the clients that want {who}, the server has worked out the query of half after {}, \
             which is {}.",
            counted(half, "block"),
            span(half)
        ),
        None => format!(
            "Of the clients that want {who}, the server works out the query of fewer than half in {}.",
            span(blocks)
        ),
    };
    half + few
}

fn answer_for_blooms(row: &QueryBloomRow) -> String {
    let share = |named: Option<Rate>| named.as_ref().map_or("none".into(), exposure::share);
    format!(
        "A client can ask for a token's transfers to its address by sending a bloom of that query. A \
         server that tries the {} such queries that these blocks would answer works out the address \
         for {} of the clients, and one that must try {} addresses does for {}.",
        count(row.queries),
        share(row.exposure),
        count(row.addresses),
        share(row.exposure_among_addresses),
    )
}

/// Clients with one query, which test each header's bloom.
pub(super) fn queries(leak: &Leak) -> Section {
    let key = leak.queries.first().map(|row| {
        [
            format!(
                "Each row has {}. Their queries are assumed to be among the server's candidates. If one \
                 is not, the last candidate left is a wrong one.",
                counted(row.clients, "client"),
            ),
            "A twin is another candidate that sets the very same bits in a bloom. False fetches never \
             tell twins apart, so only a client without one can be named."
                .into(),
        ]
    });
    Section {
        topic: "clients with one query",
        introduction: Some(FETCHING),
        answer: leak.queries.first().map(|row| answer(row, leak.blocks)),
        table: queries_table(leak),
        key: key.into_iter().flatten().collect(),
        controls: Controls { report: None, failure: None },
    }
}

/// Clients that send the server a bloom of their query.
pub(super) fn query_blooms(leak: &Leak) -> Section {
    let rows = || leak.query_blooms.iter();
    let rates = rows().flat_map(|row| [row.exposure, row.exposure_among_addresses]).flatten();
    let key = leak.query_blooms.first().map(|row| {
        [
            "The bloom has three bits each for the token, the Transfer event and the address. As a \
             defence the client may leave some out, and is then sent more logs that it does not want."
                .into(),
            format!(
                "Each row has {}, who ask for transfers that are really in {} of the input. Their \
                 unwanted logs are counted on those blocks, and projected to a day. In the last column, \
                 whether another address fits by chance is drawn at random.",
                counted(row.clients, "client"),
                counted(row.blocks, "block"),
            ),
            words::brackets(rates),
        ]
    });
    let strangers = rows().filter_map(|row| row.null_control.as_ref());
    Section {
        topic: "clients that send a bloom of their query",
        introduction: None,
        answer: leak.query_blooms.first().map(answer_for_blooms),
        table: query_blooms_table(leak),
        key: key.into_iter().flatten().collect(),
        controls: Controls::of(strangers, "blooms of addresses that are not in the input"),
    }
}

fn queries_table(leak: &Leak) -> Table {
    let title = "Clients with one query, and how soon the server works it out, or \"names\" it";
    let (median, p95) = (
        |row: &QueryRow| row.time_to_name.median_blocks,
        |row: &QueryRow| row.time_to_name.p95_blocks,
    );
    Table::of("queries", title, &leak.queries)
        .column("query", "The client wants", |row| {
            Cell::name(row.query).worded(query_name(row.query))
        })
        .column("candidates", "Candidates", |row| row.candidates)
        .column("clients", "", |row| row.clients)
        .rate("fetched_share", "", |row| row.fetched_share)
        .column("median_blocks", "Blocks until half are named", |row| {
            blocks_until(median(row), leak.blocks)
        })
        .column("median_blocks_low", "", |row| median(row).low)
        .column("median_blocks_high", "", |row| median(row).high)
        .column("p95_blocks", "Blocks until 95% are", |row| blocks_until(p95(row), leak.blocks))
        .column("p95_blocks_low", "", |row| p95(row).low)
        .column("p95_blocks_high", "", |row| p95(row).high)
        .rate("exposure", "Named by the end", |row| row.exposure.last()?.exposure)
        .brief()
        .rate("without_twin", "Have no twin", |row| row.without_twin)
        .brief()
        .into()
}

fn query_blooms_table(leak: &Leak) -> Table {
    let title = "Clients that send a bloom of their query, and the share whose address the server works out";
    let among = leak.query_blooms.first().map(|row| (count(row.queries), count(row.addresses)));
    let (queries, addresses) = among.unwrap_or_default();
    Table::of("query_blooms", title, &leak.query_blooms)
        .column("bits_cleared", "Bits sent", |row| {
            Cell::Count(row.bits_cleared).worded(format!("{} of 9", 9 - 3 * row.bits_cleared))
        })
        .column("clients", "", |row| row.clients)
        .mean("wasted_bytes_a_day", "Unwanted logs a day", bytes, |row| row.wasted_bytes_a_day)
        .brief()
        .column("queries", "", |row| row.queries)
        .rate("exposure", &format!("Among {queries} queries"), |row| row.exposure)
        .rate("precision", "", |row| row.precision)
        .column("addresses", "", |row| row.addresses)
        .rate("exposure_among_addresses", &format!("Among {addresses} addresses"), |row| {
            row.exposure_among_addresses
        })
        .into()
}
