//! The parts of `leak logs-bloom` that are about one query: the time to name it, and a bloom of it.

use filterlab_experiment::Rate;
use filterlab_lab::leak::client::Query;
use filterlab_lab::leak::score::Percentile;
use filterlab_lab::leak::study::logs_bloom::{Leak, QueryBloomRow, QueryRow};
use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY;

use super::exposure;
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

pub(super) fn answer(row: &QueryRow, blocks: u64) -> String {
    let (who, span) =
        (query_name(row.query), |blocks| words::span(blocks as f64 / ETHEREUM_BLOCKS_A_DAY as f64));
    let few =
        if row.clients < FEWEST_CLIENTS { " These clients are too few to go by." } else { "" };
    let half = match row.time_to_name.median_blocks.value {
        Some(half) => format!(
            " Of the clients that ask for {who}, it has named half after {}, or {}.",
            counted(half, "block"),
            span(half)
        ),
        None => format!(
            " Of the clients that ask for {who}, it names fewer than half in {}.",
            span(blocks)
        ),
    };
    half + few
}

pub(super) fn answer_for_blooms(row: &QueryBloomRow) -> String {
    let share = |named: Option<Rate>| named.map_or("none".into(), |named| words::rate(&named));
    format!(
        "A client sends a bloom of its query in place of the query. A server that tries the {} queries that these blocks \
         would answer names the address of {} of such clients. One that must try {} addresses names {}.",
        count(row.queries),
        share(row.exposure),
        count(row.addresses),
        share(row.exposure_among_addresses),
    )
}

pub(super) fn queries(leak: &Leak) -> Table {
    let title =
        "Clients with one query: the blocks until the server has named half of them, and 95%";
    let (median, p95) = (
        |row: &QueryRow| row.time_to_name.median_blocks,
        |row: &QueryRow| row.time_to_name.p95_blocks,
    );
    Table::of("queries", title, &leak.queries)
        .column("query", "Asks for", |row| Cell::name(row.query).worded(query_name(row.query)))
        .column("candidates", "Among", |row| row.candidates)
        .column("clients", "", |row| row.clients)
        .rate("fetched_share", "", |row| row.fetched_share)
        .column("median_blocks", "Half", |row| blocks_until(median(row), leak.blocks))
        .column("median_blocks_low", "", |row| median(row).low)
        .column("median_blocks_high", "", |row| median(row).high)
        .column("p95_blocks", "95%", |row| blocks_until(p95(row), leak.blocks))
        .column("p95_blocks_low", "", |row| p95(row).low)
        .column("p95_blocks_high", "", |row| p95(row).high)
        .rate("exposure", "By the end", |row| row.exposure.last()?.exposure)
        .brief()
        .rate("without_twin", "Ceiling", |row| row.without_twin)
        .brief()
        .into()
}

pub(super) fn query_blooms(leak: &Leak) -> Table {
    let title = "Clients that send a bloom of their query: the share whose address the server names at once";
    let among = leak.query_blooms.first().map(|row| (count(row.queries), count(row.addresses)));
    let (queries, addresses) = among.unwrap_or_default();
    Table::of("query_blooms", title, &leak.query_blooms)
        .column("bits_cleared", "Bits kept", |row| {
            Cell::Count(row.bits_cleared).worded(format!("{} of 9", 9 - 3 * row.bits_cleared))
        })
        .column("clients", "", |row| row.clients)
        .mean("wasted_bytes_a_day", "Wasted a day", bytes, |row| row.wasted_bytes_a_day)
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

pub(super) fn notes(leak: &Leak) -> impl Iterator<Item = String> {
    let twins = leak.queries.first().map(|row| {
        format!(
            "A twin is another candidate with the very same three bits, which no false fetch tells apart. The ceiling \
             is the share of clients that have no twin. Each row has {}, whose queries are assumed to be among the \
             candidates. If one is not, the last candidate left is a wrong one.",
            counted(row.clients, "client"),
        )
    });
    let blooms = leak.query_blooms.first().map(|row| {
        format!(
            "A bloom of a query has three bits each for a token, the Transfer event and a recipient, and the client may \
             clear some. The {} ask for transfers that are really in {} of the input. The server tries the \
             queries that those blocks would answer, or else any address, for which a chance match is drawn. The \
             wasted bytes are counted on those blocks, and projected to a day.",
            counted(row.clients, "client"),
            counted(row.blocks, "block"),
        )
    });
    let strangers = leak.query_blooms.iter().filter_map(|row| row.null_control.as_ref());
    let control =
        exposure::null_controls(strangers, "blooms of addresses that are not in the input");
    [twins, blooms, control].into_iter().flatten()
}
