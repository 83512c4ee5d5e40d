//! The sentences and tables of `saturation`.

use super::{by_block, percent};
use crate::compare::details::{at_equal_rate, in_budget, scheme_name};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_lab::ethereum::saturation::curve::{Curve, Point, Points};
use filterlab_lab::ethereum::saturation::{
    BlockSaturation, QueryKind, QueryRate, Saturation, Spread, Summary, Year,
};
use filterlab_lab::schemes::SchemePoint;

impl Listed for BlockSaturation {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![blocks_table(rows).into()]
    }
}

impl PresentRows for Saturation {
    type Row = BlockSaturation;

    fn document(&self, rows: &Listing<BlockSaturation>) -> Document {
        let mut document = Document::default();
        let blocks = words::counted(rows.count(), "Ethereum block");
        self.summary.iter().for_each(|summary| _ = document.paragraph(answer(summary)));
        document.paragraph(words::origin(self.origin, &blocks));
        // A long input is shown by year, since its first blocks would say little of the rest.
        let every_block = rows.table(0);
        let is_short = every_block.omission().is_none();
        let in_brief = is_short.then(|| brief(every_block.clone()));
        document.details("each block's predicted rates", |details| {
            details.table(every_block).list(self.summary.iter().flat_map(repeats));
        });
        match in_brief {
            Some(table) => document.table(table).details("the figures by year", |details| {
                details.table(years_table(&self.years));
            }),
            None => document.table(years_table(&self.years)),
        };
        document.list(self.summary.iter().flat_map(|summary| notes(summary, is_short)));
        if !is_short {
            document.hint(format!("`--table blocks` has a row for each of the {blocks}."));
        }
        document.details("the rates of real queries", |details| {
            let tested = self.queries.iter().any(|query| query.fp_measured.is_some());
            details.table(queries_table(self).showing(if tested { usize::MAX } else { 0 }));
        });
        self.curve.iter().for_each(|curve| add_curve(&mut document, curve));
        document
    }
}

fn answer(summary: &Summary) -> String {
    format!(
        "The logsBloom of these blocks wrongly answers \"maybe\" for {} of the addresses that a \
         block does not hold. On average, {} of its 2,048 bits are set.",
        words::rate_with_interval(&summary.fp_measured),
        words::percent(summary.fill.mean),
    )
}

/// The table of blocks, without the columns that only test the formula.
fn brief(table: Table) -> Table {
    let further = ["logs_hidden_by_bloom", "items", "fp_from_items", "fp_from_distinct"];
    let title = "Each block's false-positive rate, as its bits predict it and as it was measured. \
        \"<\" means that no false positive was seen, and that the true rate is probably lower.";
    let table = Table { name: Table::UNNAMED, title: title.into(), ..table };
    further.into_iter().fold(table, |table, key| table.with_column_if(false, key))
}

fn blocks_table(rows: &[BlockSaturation]) -> TableBuilder<'_, BlockSaturation> {
    let title = "Each block's false-positive rate. Only the last column is measured, and CSV and \
        JSON give its interval. The three before it are predicted. A hidden log is one that could \
        be dropped without changing the bloom.";
    let distinct = |block: &BlockSaturation| match block.distinct_items {
        Some(count) => Some(Cell::Count(count)),
        None => block
            .estimated_items
            .map(|items| Cell::Missing.worded(format!("~{}", words::count(items.round() as u64)))),
    };
    by_block(Table::of("blocks", title, rows), |block| block.id)
        .column("year", "", |block| block.year.map(Cell::Id))
        .column("logs", "Logs", |block| block.logs)
        .column("logs_hidden_by_bloom", "Hidden logs", |block| block.logs_hidden_by_bloom)
        .column("items", "Items", |block| block.items)
        .column("distinct_items", "Distinct items", distinct)
        .column("estimated_items", "", |block| block.estimated_items.map(Cell::Number))
        .column("bits_set", "Bits set", |block| block.bits_set)
        .column("fp_from_items", "Rate from all items", |block| percent(block.fp_from_items))
        .column("fp_from_distinct", "Rate from distinct items", |block| {
            percent(block.fp_from_distinct)
        })
        .column("fp_from_fill", "Rate from bits set", |block| percent(block.fp_from_fill))
        .rate("fp_measured", "Rate measured", |block| block.fp_measured)
        .brief()
        .column("fill", "", |block| percent(block.fill))
}

fn years_table(years: &[Year]) -> TableBuilder<'_, Year> {
    let median = |spread: Option<Spread>| spread.map(|spread| spread.median);
    let p95 = |spread: Option<Spread>| spread.map(|spread| spread.p95);
    let count = |value: Option<f64>| {
        value.map(|value| Cell::Number(value).worded(words::count(value.round() as u64)))
    };
    let title = "By year. Each figure is given for the median block, and for the 95th percentile \
        (p95), which one block in twenty exceeds. The rate is predicted from the bits that are set.";
    Table::of("years", title, years)
        .column("year", "Year", |year| year.year.map_or(Cell::Missing.worded("unknown"), Cell::Id))
        .column("blocks", "Blocks", |year| year.blocks)
        .column("logs_median", "Logs, median", |year| count(median(year.logs)))
        .column("logs_p95", "Logs, p95", |year| count(p95(year.logs)))
        .column("distinct_items_median", "Distinct items, median", |year| {
            count(median(year.distinct_items))
        })
        .column("distinct_items_p95", "Distinct items, p95", |year| count(p95(year.distinct_items)))
        .column("fill_median", "Bits set, median", |year| percent(median(year.fill)))
        .column("fill_p95", "Bits set, p95", |year| percent(p95(year.fill)))
        .column("fp_from_fill_median", "Rate, median", |year| percent(median(year.fp_from_fill)))
        .column("fp_from_fill_p95", "Rate, p95", |year| percent(p95(year.fp_from_fill)))
        .rate("fp_measured", "", |year| year.fp_measured)
}

fn queries_table(result: &Saturation) -> TableBuilder<'_, QueryRate> {
    let title = "The false-positive rate of real queries. Each asks for contracts or events that \
        other blocks of the input hold, and is tested on up to 1,024 blocks that lack them. Where a \
        block lacks too few contracts for a list, random addresses complete it.";
    let name = |query| {
        Cell::name(query).worded(match query {
            QueryKind::Contract => "a contract",
            QueryKind::ContractAndEvent => "a contract and its event",
            QueryKind::AnyOf100Contracts => "any of 100 contracts",
            QueryKind::AnyOf1000Contracts => "any of 1,000 contracts",
        })
    };
    Table::of("queries", title, &result.queries)
        .column("query", "Query", |row| name(row.query))
        .column("candidates", "Contracts or events to draw from", |row| row.candidates)
        .column("blocks", "Blocks tested", |row| row.blocks)
        .rate("fp_measured", "Rate measured", |row| row.fp_measured)
}

/// What the default table needs explained, and whatever makes its figures less than they seem.
fn notes(summary: &Summary, shows_blocks: bool) -> Vec<String> {
    let mut said = vec![
        "Each address and topic in a block's logs is an item, and sets three bits. An absent \
         address gets a \"maybe\" if its three bits happen to be set. That is a false positive, and \
         it makes a client download the block's logs for nothing."
            .into(),
        format!(
            "The rate was measured with random addresses. {}",
            words::brackets([summary.fp_measured])
        ),
    ];
    let mut about = |count: u64, text: &str| {
        said.extend((count > 0).then(|| format!("In {} {text}", words::counted(count, "block"))));
    };
    about(summary.full_blooms, "every bit is set, so the bloom rules nothing out.");
    about(
        summary.blocks - summary.blocks_with_logs,
        match shows_blocks {
            true => {
                "only the header was given. \"~\" marks items that are estimated from the bits set."
            }
            false => "only the header was given, so the logs and items there could not be counted.",
        },
    );
    about(
        summary.logs_differ_from_header,
        "the logs do not make the header's bloom, so the counts of logs are suspect: run `verify`.",
    );
    said
}

/// What follows from the items that a block's logs repeat. Nothing without logs.
fn repeats(summary: &Summary) -> impl Iterator<Item = String> {
    let formula = || {
        Some(format!(
            "A repeated item sets no new bits. A block has {} items on average, of which {} are \
             distinct. The Bloom formula predicts a rate of {} from those, and would wrongly \
             predict {} from all of them.",
            words::number(summary.items?.mean),
            words::number(summary.distinct_items?.mean),
            words::percent(summary.fp_from_distinct?.mean),
            words::percent(summary.fp_from_items?.mean),
        ))
    };
    let hidden = summary.share_hidden_by_bloom.map(|share| {
        format!(
            "{} of the logs could each be dropped without changing their block's bloom.",
            words::percent(share)
        )
    });
    formula().into_iter().chain(hidden)
}

impl Present for Curve {
    fn document(&self) -> Document {
        let mut document = Document::default();
        add_curve(&mut document, &self.points);
        document
    }
}

fn add_curve(document: &mut Document, Points { blooms, sweep: points, schemes }: &Points) {
    let is_mostly_wrong = |point: &&Point| point.fp_measured.is_some_and(|fp| fp.rate > 0.5);
    if let Some(point) = points.iter().find(is_mostly_wrong) {
        document.paragraph(format!(
            "By the time that a logsBloom holds {} distinct items, it wrongly answers \"maybe\" for \
             most of what it does not hold.",
            words::count(point.distinct_items)
        ));
    }
    document.paragraph(format!(
        "Simulated: {blooms} real blooms were filled with random addresses, and tested with others."
    ));
    document.table(
        Table::of("sweep", "", points)
            .column("distinct_items", "Distinct items", |point| point.distinct_items)
            .column("expected_fill", "Bits set, by formula", |p| Cell::Percent(p.expected_fill))
            .column("fill", "Bits set, counted", |point| Cell::Percent(point.fill))
            .column("predicted_fp", "Rate by formula", |point| Cell::Percent(point.predicted_fp))
            .rate("fp_measured", "Rate measured", |point| point.fp_measured),
    );
    document.paragraph(format!(
        "The rate is the share of absent addresses that get a \"maybe\". {}",
        words::brackets(points.iter().filter_map(|point| point.fp_measured))
    ));
    document.details("other kinds of filter on the same numbers of items", |details| {
        details.table(schemes_table(schemes));
    });
}

pub(crate) fn schemes_table(points: &[SchemePoint]) -> Table {
    let title = "Simulated: each kind of filter on the same generated items. It is built once to fit \
        logsBloom's 256 bytes, and once to err 1 time in 256.";
    Table::of("schemes", title, points)
        .column("distinct_items", "Distinct items", |point| point.distinct_items)
        .column("structure", "Filter", |point| scheme_name(&point.summary))
        .column("blocks_fitting_256_bytes", "", |point| point.summary.blocks_fitting_256_bytes)
        .column("fp_at_256_bytes", "Rate in 256 bytes", |point| in_budget(&point.summary))
        .column("bytes_at_equal_rate", "Size to err 1 in 256", |point| {
            at_equal_rate(&point.summary)
        })
        .showing(usize::MAX)
        .into()
}
