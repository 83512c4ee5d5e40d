//! The sentences and tables of `saturation`.

use super::{by_block, percent};
use crate::compare::details::{at_equal_rate, in_budget, scheme_name};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_lab::ethereum::saturation::curve::{Curve, Points};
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
        document.paragraph(words::origin(self.origin, &blocks)).table(rows.table(0));
        document.table(years_table(&self.years));
        let tested = self.queries.iter().any(|query| query.fp_measured.is_some());
        document.table(queries_table(self).showing(if tested { usize::MAX } else { 0 }));
        document.list(self.summary.iter().flat_map(conclusions));
        self.curve.iter().for_each(|curve| add_curve(&mut document, curve));
        document
    }
}

fn blocks_table(rows: &[BlockSaturation]) -> TableBuilder<'_, BlockSaturation> {
    let title = "False positives for one absent item. Only the last column is measured; the three \
        before it are derived, and CSV and JSON give its interval. A hidden log can be dropped without changing the bloom.";
    let distinct = |block: &BlockSaturation| match block.distinct_items {
        Some(count) => Some(Cell::Count(count)),
        None => block
            .estimated_items
            .map(|items| Cell::Missing.worded(format!("~{}", words::count(items.round() as u64)))),
    };
    by_block(Table::of("blocks", title, rows), |block| block.id)
        .column("year", "", |block| block.year.map(Cell::Id))
        .column("logs", "Logs", |block| block.logs)
        .column("logs_hidden_by_bloom", "Hidden by bloom", |block| block.logs_hidden_by_bloom)
        .column("items", "Items", |block| block.items)
        .column("distinct_items", "Distinct items", distinct)
        .column("estimated_items", "", |block| block.estimated_items.map(Cell::Number))
        .column("bits_set", "Bits of 2,048", |block| block.bits_set)
        .column("fp_from_items", "Formula, with repeats", |block| percent(block.fp_from_items))
        .column("fp_from_distinct", "Formula, distinct", |block| percent(block.fp_from_distinct))
        .column("fp_from_fill", "From fill", |block| percent(block.fp_from_fill))
        .rate("fp_measured", "Measured", |block| block.fp_measured)
        .brief()
        .column("fill", "", |block| percent(block.fill))
}

fn years_table(years: &[Year]) -> TableBuilder<'_, Year> {
    let median = |spread: Option<Spread>| spread.map(|spread| spread.median);
    let p95 = |spread: Option<Spread>| spread.map(|spread| spread.p95);
    let count = |value: Option<f64>| {
        value.map(|value| Cell::Number(value).worded(words::count(value.round() as u64)))
    };
    Table::of("years", "By year: the median block and the 95th percentile (p95).", years)
        .column("year", "Year", |year| year.year.map_or(Cell::Missing.worded("unknown"), Cell::Id))
        .column("blocks", "Blocks", |year| year.blocks)
        .column("logs_median", "Logs", |year| count(median(year.logs)))
        .column("logs_p95", "p95", |year| count(p95(year.logs)))
        .column("distinct_items_median", "Distinct items", |year| {
            count(median(year.distinct_items))
        })
        .column("distinct_items_p95", "p95", |year| count(p95(year.distinct_items)))
        .column("fill_median", "Fill", |year| percent(median(year.fill)))
        .column("fill_p95", "p95", |year| percent(p95(year.fill)))
        .column("fp_from_fill_median", "Rate from fill", |year| percent(median(year.fp_from_fill)))
        .column("fp_from_fill_p95", "p95", |year| percent(p95(year.fp_from_fill)))
        .rate("fp_measured", "", |year| year.fp_measured)
}

fn queries_table(result: &Saturation) -> TableBuilder<'_, QueryRate> {
    let title = "Real queries: contracts and events seen in other blocks, tested on up to 1,024 blocks that \
        lack them. Random addresses complete a list that falls short.";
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
        .column("candidates", "Drawn from", |row| row.candidates)
        .column("blocks", "Blocks tested", |row| row.blocks)
        .rate("fp_measured", "False maybes (95% interval)", |row| row.fp_measured)
}

fn conclusions(summary: &Summary) -> Vec<String> {
    let mut said = vec![format!(
        "The mean bloom is {} full, and answers \"maybe\" for {} of absent addresses.",
        words::percent(summary.fill.mean),
        words::rate_with_interval(&summary.fp_measured),
    )];
    if let (Some(items), Some(distinct), Some(with), Some(without), Some(hidden)) = (
        summary.items,
        summary.distinct_items,
        summary.fp_from_items,
        summary.fp_from_distinct,
        summary.share_hidden_by_bloom,
    ) {
        said.push(format!(
            "Repeats set no bits. A block has {} items on average, of which {} are distinct: the \
             formula gives {} on those, and {} if repeats are counted.",
            words::number(items.mean),
            words::number(distinct.mean),
            words::percent(without.mean),
            words::percent(with.mean),
        ));
        said.push(format!(
            "{} of the logs could each be dropped without changing their block's bloom.",
            words::percent(hidden)
        ));
    }
    let mut about = |count: u64, text: &str| {
        said.extend((count > 0).then(|| format!("In {} {text}", words::counted(count, "block"))));
    };
    about(summary.full_blooms, "every bit is set, so the bloom rules nothing out.");
    about(
        summary.blocks - summary.blocks_with_logs,
        "only the header was given, so distinct items (~) are estimated from the fill.",
    );
    about(
        summary.logs_differ_from_header,
        "the logs do not make the header's bloom, so the counts of logs are suspect: run `verify`.",
    );
    said
}

impl Present for Curve {
    fn document(&self) -> Document {
        let mut document = Document::default();
        add_curve(&mut document, &self.points);
        document
    }
}

fn add_curve(document: &mut Document, Points { blooms, sweep: points, schemes }: &Points) {
    let title = format!(
        "Simulated: {blooms} real blooms filled with random addresses, beside the formula."
    );
    document.table(
        Table::of("sweep", title, points)
            .column("distinct_items", "Distinct items", |point| point.distinct_items)
            .column("expected_fill", "Fill, formula", |point| Cell::Percent(point.expected_fill))
            .column("fill", "Fill, counted", |point| Cell::Percent(point.fill))
            .column("predicted_fp", "Rate, formula", |point| Cell::Percent(point.predicted_fp))
            .rate("fp_measured", "Rate, measured (95% interval)", |point| point.fp_measured),
    );
    document.table(schemes_table(schemes));
    if let Some(point) =
        points.iter().find(|point| point.fp_measured.is_some_and(|fp| fp.rate > 0.5))
    {
        document.paragraph(format!(
            "By {} distinct items, a bloom answers \"maybe\" for most of what it does not hold.",
            words::count(point.distinct_items)
        ));
    }
}

pub(crate) fn schemes_table(points: &[SchemePoint]) -> Table {
    Table::of("schemes", "Simulated: every scheme on the same generated items.", points)
        .column("distinct_items", "Distinct items", |point| point.distinct_items)
        .column("structure", "Scheme", |point| scheme_name(&point.summary))
        .column("blocks_fitting_256_bytes", "", |point| point.summary.blocks_fitting_256_bytes)
        .column("fp_at_256_bytes", "Rate in 256 B", |point| in_budget(&point.summary))
        .column("bytes_at_equal_rate", "Size for 1/256", |point| at_equal_rate(&point.summary))
        .showing(usize::MAX)
        .into()
}
