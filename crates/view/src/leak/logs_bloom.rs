//! How `leak logs-bloom` reads.

use filterlab_lab::leak::study::logs_bloom::{Leak, Point, Row};
use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY;

use super::{exposure, logs_bloom_queries};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, bytes, count, counted, percent};

impl Present for Leak {
    fn document(&self) -> Document {
        let points: Vec<(&Row, &Point)> = self
            .rows
            .iter()
            .flat_map(|row| row.exposure.iter().map(move |point| (row, point)))
            .collect();
        let title = "Clients with a list of contracts: what the server names by the end, and the candidates that still fit the fetches (95% intervals)";
        let lists = with_list(Table::of("lists", title, &self.rows), |row| row)
            .column("clients", "Clients", |row| row.clients)
            .mean("fetched_share", "Fetched", percent, |row| row.fetched_share)
            .brief()
            .mean("bytes_a_day", "A day", bytes, |row| row.bytes_a_day)
            .brief()
            .column("fitting", "Fit", |row| {
                row.exposure.last().map(|last| Cell::Number(last.fitting))
            })
            .rate("exposure", "Named", |row| row.exposure.last()?.after.exposure)
            .rate("precision", "Right", |row| row.exposure.last()?.after.precision)
            .brief()
            .column("days_to_name_half", "Half named", |row| exposure::half_named(&row.learnt));
        let curve = exposure::columns(
            with_list(Table::of("exposure", "", &points), |line| line.0),
            |line| &line.1.after,
        )
        .column("fitting", "Fit", |line| Cell::Number(line.1.fitting))
        .showing(0);
        let mut document = Document::default();
        document.paragraph(answer(self));
        // CSV has the first table, so one that was not asked for must not come first.
        let mut tables = [
            lists.into(),
            logs_bloom_queries::queries(self),
            logs_bloom_queries::query_blooms(self),
        ];
        tables.sort_by_key(|table| table.row_count() == 0);
        tables.into_iter().for_each(|table| _ = document.table(table));
        document.table(curve).list(notes(self));
        document
    }
}

fn with_list<Line>(table: TableBuilder<Line>, row: fn(&Line) -> &Row) -> TableBuilder<Line> {
    table.column("watched", "Watched", |line| row(line).list.watched).column(
        "padded_to",
        "List",
        |line| row(line).list.padded_to,
    )
}

fn answer(leak: &Leak) -> String {
    let span = words::span(leak.blocks as f64 / ETHEREUM_BLOCKS_A_DAY as f64);
    let learnt = leak.rows.first().and_then(|row| {
        let items = format!("the contracts of clients that watch {}", count(row.list.watched));
        let share = exposure::share_of(&row.learnt, &items)?;
        let short = if row.learnt.is_telling() { "" } else { " These blocks are too few to tell." };
        Some(format!(" After {span} of that, it names {share}.{short}"))
    });
    let learnt =
        learnt.or_else(|| Some(logs_bloom_queries::answer(leak.queries.first()?, leak.blocks)));
    if let (None, Some(row)) = (&learnt, leak.query_blooms.first()) {
        return logs_bloom_queries::answer_for_blooms(row);
    }
    format!(
        "A client fetches the logs of only those blocks whose bloom says \"maybe\", and the server sees which.{}",
        learnt.unwrap_or_default()
    )
}

fn basis(leak: &Leak) -> String {
    let run = match leak.generated {
        true => format!(
            "Simulated: a run of {} blooms that take after those, and the clients",
            count(leak.blocks)
        ),
        false => "They are taken as one run. Simulated: the clients".into(),
    };
    let lists = leak
        .rows
        .first()
        .map(|_| {
            format!(
                " Against a list, the server knows {} contracts, and how long the list is.",
                count(leak.candidates)
            )
        })
        .unwrap_or_default();
    format!(
        "{} {run}, whose queries match no log, so that every fetch is a false one.{lists}",
        words::origin(leak.origin, &counted(leak.real_blocks, "Ethereum bloom")),
    )
}

fn notes(leak: &Leak) -> impl Iterator<Item = String> {
    let is_padded = leak.rows.iter().any(|row| row.list.padded_to > row.list.watched);
    let is_unsettled = |row: &Row| {
        row.exposure.last().is_some_and(|last| last.fitting > 2.0 * row.list.padded_to as f64)
    };
    let unsettled = "Where more candidates fit than the list holds, the run is too short: they fall \
                     with each block. Over 250,000 may be an estimate from a sample.";
    let padding = "Padding does not hide the list. That it hides which entry is wanted is assumed, not \
                   measured, and needs padding that never changes and looks as plausible.";
    let fetches = !(leak.rows.is_empty() && leak.queries.is_empty());
    [
        Some(if fetches {
            basis(leak)
        } else {
            words::origin(leak.origin, &counted(leak.real_blocks, "Ethereum block"))
        }),
        leak.rows.iter().any(is_unsettled).then(|| unsettled.into()),
        is_padded.then(|| padding.into()),
        Some(match leak.every_block_bytes_a_day {
            Some(all) => {
                format!("Fetching every block's logs shows nothing, for {} a day.", bytes(all))
            }
            None => "The input has no logs, so it cannot tell the download.".into(),
        }),
        exposure::null_controls(
            leak.rows.iter().filter_map(|row| row.null_control.as_ref()),
            "clients whose contracts it does not know",
        ),
    ]
    .into_iter()
    .flatten()
    .chain(logs_bloom_queries::notes(leak))
    .chain(leak.rows.first().map(|_| "`--table exposure` follows each list over time.".into()))
}
