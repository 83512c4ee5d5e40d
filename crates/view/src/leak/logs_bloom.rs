//! How `leak logs-bloom` reads.
//!
//! It can try three kinds of client: those that watch a list of contracts, those with one query, and
//! those that send a bloom of their query. Each kind has a section, with its own answer and table.

use filterlab_lab::leak::client::Query;
use filterlab_lab::leak::study::logs_bloom::{Leak, Point, Row};
use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY;

use super::exposure::{self, Controls};
use super::{logs_bloom_queries, sentences};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, bytes, count, counted, percent};

/// What the page says about one kind of client.
pub(super) struct Section {
    /// Completes the sentence "`--details` adds ...".
    pub(super) topic: &'static str,
    /// Says what such a client does, if its section opens the page and its answer does not say.
    pub(super) introduction: Option<&'static str>,
    /// `None` if no such client was tried, so that the table is empty.
    pub(super) answer: Option<String>,
    pub(super) table: Table,
    pub(super) key: Vec<String>,
    pub(super) controls: Controls,
}

/// Introduces a client that tests each header's bloom.
pub(super) const FETCHING: &str = "An Ethereum client fetches the logs of only those blocks whose bloom \
    says \"maybe\" to what it wants, and the server sees which.";

impl Present for Leak {
    fn document(&self) -> Document {
        let sections = [
            lists(self),
            logs_bloom_queries::queries(self),
            logs_bloom_queries::query_blooms(self),
        ];
        let failures =
            Vec::from_iter(sections.iter().filter_map(|one| one.controls.failure.clone()));
        let reports = Vec::from_iter(sections.iter().filter_map(|one| one.controls.report.clone()));
        let (tried, untried): (Vec<_>, Vec<_>) =
            sections.into_iter().partition(|one| one.answer.is_some());
        // A run that tries everything shows the lists. Any other shows each kind that was asked for.
        let tries_everything = !self.rows.is_empty() && self.queries.len() == Query::ALL.len();

        let (mut document, mut tried) = (Document::default(), tried.into_iter());
        if let Some(Section { introduction, answer, table, key, .. }) = tried.next() {
            document
                .paragraph(sentences([introduction, answer.as_deref()]))
                .list(failures)
                .paragraph(basis(self))
                .table(table)
                .list(key);
        }
        for Section { topic, answer, table, key, .. } in tried {
            let add = |to: &mut Document| {
                _ = to.paragraph(answer.unwrap_or_default()).table(table).list(key)
            };
            match tries_everything {
                true => _ = document.details(topic, add),
                false => add(&mut document),
            }
        }
        // CSV holds the first table, so the empty ones come last. `--table` can still ask for them.
        untried.into_iter().for_each(|section| _ = document.table(section.table));
        let over_time =
            self.rows.first().map(|_| "`--table exposure` follows each list over time.".into());
        document.table(lists_over_time(self)).details("the checks on the attacker", |details| {
            details.list(reports.into_iter().chain(over_time));
        });
        document
    }
}

/// Which blocks were given, and what was simulated.
fn basis(leak: &Leak) -> String {
    let input = words::origin(leak.origin, &counted(leak.real_blocks, "Ethereum block"));
    if leak.rows.is_empty() && leak.queries.is_empty() {
        return format!("{input} The clients are simulated.");
    }
    let run = match leak.generated {
        true => {
            format!("The attack runs on {} like those.", counted(leak.blocks, "simulated block"))
        }
        false => "The attack treats them as if they were in a row.".into(),
    };
    format!(
        "{input} {run} The clients are simulated, and want logs that never come, so a false \"maybe\" \
         causes every fetch."
    )
}

fn lists(leak: &Leak) -> Section {
    let controls = leak.rows.iter().filter_map(|row| row.null_control.as_ref());
    let title = "Clients that watch a list of contracts, and how many of those the server works out, or \"names\"";
    let table = with_list(Table::of("lists", title, &leak.rows), |row| row)
        .column("clients", "Clients", |row| row.clients)
        .mean("fetched_share", "Blocks fetched", percent, |row| row.fetched_share)
        .brief()
        .mean("bytes_a_day", "Download a day", bytes, |row| row.bytes_a_day)
        .brief()
        .column("fitting", "Suspects left", |row| row.exposure.last().map(suspects))
        .rate("exposure", "Contracts named", |row| row.exposure.last()?.after.exposure)
        .rate("precision", "Names that are right", |row| row.exposure.last()?.after.precision)
        .brief()
        .column("days_to_name_half", "Time until half is named", |row| {
            exposure::half_named(&row.learnt)
        });
    Section {
        topic: "clients that watch a list",
        introduction: Some(FETCHING),
        answer: leak.rows.first().map(|row| answer(row, leak.blocks)),
        table: Table::from(table).with_column_if(is_padded(leak), "padded_to"),
        key: key(leak).collect(),
        controls: Controls::of(controls, "clients whose contracts it does not know"),
    }
}

fn answer(row: &Row, blocks: u64) -> String {
    let items = format!("the contracts of clients that watch {} each", count(row.list.watched));
    let share =
        exposure::share_of(&row.learnt, &items).unwrap_or_else(|| format!("none of {items}"));
    sentences([
        Some(format!(
            "In {}, the server works out {share}.",
            words::span(blocks as f64 / ETHEREUM_BLOCKS_A_DAY as f64),
        )),
        row.days_to_name_half
            .map(|days| format!("It has half of them within {}.", words::span(days))),
        exposure::caution(&row.learnt, true),
    ])
}

fn is_padded(leak: &Leak) -> bool {
    leak.rows.iter().any(|row| row.list.padded_to > row.list.watched)
}

fn key(leak: &Leak) -> impl Iterator<Item = String> {
    let is_unsettled = |row: &Row| {
        row.exposure.last().is_some_and(|last| last.fitting > 2.0 * row.list.padded_to as f64)
    };
    let suspects = sentences([
        Some(&*format!(
            "The server starts with {} contracts as suspects, and knows how long the list is. It drops \
             each one that a block said \"maybe\" to without being fetched. The column gives the median.",
            count(leak.candidates)
        )),
        leak.rows.iter().any(is_unsettled).then_some(
            "Where many more are left than the list holds, the run is too short. A number over 250,000 \
             may be an estimate from a sample.",
        ),
    ]);
    let padding = "A client can pad its list with contracts that it does not want. The server still learns \
        the whole list. We assume, without testing it, that the server cannot tell the padding from the \
        wanted contracts. That holds only if the padding never changes, and looks as plausible as they do.";
    let every_block = match leak.every_block_bytes_a_day {
        Some(all) => format!(
            "A client that fetches every block's logs gives nothing away, and downloads {} a day. The \
             others may save less than their share of blocks suggests, as a larger block has a fuller bloom.",
            bytes(all)
        ),
        None => "The given blocks come without their logs, so the download is unknown.".into(),
    };
    let ends = leak.rows.iter().filter_map(|row| row.exposure.last());
    let rates = ends.flat_map(|last| [last.after.exposure, last.after.precision]).flatten();
    [
        Some(suspects),
        is_padded(leak).then(|| padding.into()),
        Some(every_block),
        exposure::brackets(rates),
    ]
    .into_iter()
    .flatten()
}

fn suspects(point: &Point) -> Cell {
    Cell::Number(point.fitting).worded(count(point.fitting.round() as u64))
}

fn with_list<Line>(table: TableBuilder<Line>, row: fn(&Line) -> &Row) -> TableBuilder<Line> {
    table.column("watched", "Contracts wanted", |line| row(line).list.watched).column(
        "padded_to",
        "List with padding",
        |line| row(line).list.padded_to,
    )
}

/// A line for each list and each time at which the server attacked, which only `--table` shows.
fn lists_over_time(leak: &Leak) -> Table {
    let points: Vec<(&Row, &Point)> = leak
        .rows
        .iter()
        .flat_map(|row| row.exposure.iter().map(move |point| (row, point)))
        .collect();
    let table = with_list(Table::of("exposure", "", &points), |line| line.0);
    exposure::columns(table, |line| &line.1.after)
        .column("fitting", "Suspects left", |line| suspects(line.1))
        .showing(0)
        .into()
}
