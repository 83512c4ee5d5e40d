//! The figures on logsBloom.

use crate::ethereum::saturation::schemes_table;
use filterlab_lab::ethereum::saturation::Overview;
use filterlab_lab::ethereum::saturation::curve::Point;
use filterlab_lab::report::Report;
use filterlab_lab::schemes::SchemePoint;

use super::{Figure, Invocation, Section};
use crate::document::{Cell, Table};
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{self, count, mean, number, percent};

pub fn section(report: &Report, results: &Overview, invocation: &Invocation) -> Section {
    let blocks = words::counted(results.blocks, "Ethereum block");
    let origin = words::origin(report.comparison.origin, &blocks);
    let points = &report.curve.points;
    let figures = [
        curve(results, &points.sweep, &origin, invocation),
        fill_over_time(results, &origin, invocation),
        bits(results, &origin, invocation),
        schemes(&points.schemes, invocation),
    ];
    Section {
        title: "Ethereum's logsBloom",
        introduction: "Every header has 2,048 bits for its logs, however many there are. Each distinct address or \
            topic sets three of them, so the busier the block, the less its bloom rules out.",
        figures: figures.into_iter().flatten().collect(),
    }
}

fn curve(
    results: &Overview,
    formula: &[Point],
    origin: &str,
    invocation: &Invocation,
) -> Option<Figure> {
    let summary = &results.summary;
    let blocks = || results.plotted.iter();
    let mut rows: Vec<_> = formula
        .iter()
        .map(|point| {
            (None, Some(point.distinct_items), Some(point.predicted_fp), point.fp_measured)
        })
        .collect();
    rows.extend(blocks().map(|block| {
        (block.id.number, block.distinct_items, block.fp_from_distinct, block.fp_measured)
    }));
    let sampled = match results.plotted.len() as u64 {
        all if all == summary.blocks_with_logs => String::new(),
        some => format!(" An even sample of {} is plotted.", count(some)),
    };
    let items = match summary.distinct_items {
        Some(_) => format!(
            "A block with logs has {} items on average, of which {} are distinct; only those set bits.",
            mean(summary.items, number),
            mean(summary.distinct_items, number)
        ),
        None => "These headers come without logs, so none can be placed on the curve.".into(),
    };
    Some(Figure {
        title: "Real blocks on the saturation curve",
        chart: Some(Chart::Plot {
            x: Axis::linear("Distinct items in the bloom", number),
            y: Axis::linear("False positives (% of absent items)", percent),
            series: vec![
                Series::of("Formula", Style::Line, formula, |point| {
                    Some(Mark::at(point.distinct_items as f64, point.predicted_fp))
                }),
                Series::of("Real blocks, measured", Style::Dots, blocks(), |block| {
                    Some(Mark::rate(block.distinct_items? as f64, block.fp_measured?))
                }),
            ],
        }),
        data: Table::of("logs-bloom-saturation", "", &rows)
            .column("block", "", |row| row.0.map(Cell::Id))
            .column("distinct_items", "", |row| row.1)
            .column("predicted_fp", "", |row| row.2.map(Cell::Percent))
            .rate("fp_measured", "", |row| row.3)
            .into(),
        sentence: format!(
            "{items} The blooms wrongly answer \"maybe\" for {} of absent addresses.",
            words::rate_with_interval(&summary.fp_measured)
        ),
        origin: format!("{origin}{sampled}"),
        command: format!(
            "{}\n{}",
            invocation.on_blocks("saturation"),
            invocation.seeded("saturation --sweep")
        ),
    })
}

fn fill_over_time(results: &Overview, origin: &str, invocation: &Invocation) -> Option<Figure> {
    let spans = &results.fill_over_time;
    let (first, last) = (spans.first()?, spans.last()?);
    let summary = &results.summary;
    let name = match first.blocks {
        1 => "One block".into(),
        blocks => format!("Median of {} blocks; bars from 5th to 95th percentile", count(blocks)),
    };
    let height = |height: f64| {
        if height >= 1e6 && height % 1e4 == 0.0 {
            format!("{:.2}M", height / 1e6)
        } else {
            number(height)
        }
    };
    let series = Series::of(&name, Style::Dots, spans, |span| {
        Some(Mark {
            x: span.first_height as f64,
            y: span.median,
            interval: Some((span.p5, span.p95)),
        })
    });
    Some(Figure {
        title: "Fill over time",
        chart: Some(Chart::Plot {
            x: Axis::linear("Block height", height).zoomed(),
            y: Axis::linear("Fill (% of 2,048 bits)", percent),
            series: vec![series],
        }),
        data: Table::of("logs-bloom-fill-over-time", "", spans)
            .column("first_height", "", |span| Cell::Id(span.first_height))
            .column("blocks", "", |span| span.blocks)
            .column("fill_median", "", |span| Cell::Percent(span.median))
            .column("fill_p5", "", |span| Cell::Percent(span.p5))
            .column("fill_p95", "", |span| Cell::Percent(span.p95))
            .into(),
        sentence: format!(
            "A bloom's fill is the share of its bits that are set. The mean fill is {}. It is {} at \
             height {}, and {} at height {}.",
            percent(summary.fill.mean),
            percent(first.median),
            count(first.first_height),
            percent(last.median),
            count(last.first_height),
        ),
        origin: origin.into(),
        command: invocation.on_blocks("saturation"),
    })
}

fn bits(results: &Overview, origin: &str, invocation: &Invocation) -> Option<Figure> {
    let (block, bloom) = (&results.typical, results.typical.bloom?);
    let name = block.id.number.map_or("The block of median fill".into(), |number| {
        format!("Block {}, of median fill,", count(number))
    });
    let set: Vec<u16> = bloom.positions().collect();
    Some(Figure {
        title: "One real bloom",
        chart: Some(Chart::Bits(Box::new(bloom))),
        data: Table::of("logs-bloom-bits", "", &set)
            .column("set_bit", "", |&bit| Cell::Id(bit.into()))
            .into(),
        sentence: format!(
            "{name} has {} of its 2,048 bits set. An absent item finds all three of its bits among them {} of the time.",
            count(block.bits_set?),
            percent(block.fp_from_fill?),
        ),
        origin: origin.into(),
        command: invocation.on_blocks("saturation"),
    })
}

fn schemes(points: &[SchemePoint], invocation: &Invocation) -> Option<Figure> {
    let first = points.chunk_by(|a, b| a.distinct_items == b.distinct_items).next()?;
    let series = |of: &SchemePoint| {
        let own =
            points.iter().filter(|point| point.summary.scheme.key() == of.summary.scheme.key());
        Series::of(of.summary.scheme.name(), Style::Both, own, |point| {
            Some(Mark::rate(point.distinct_items as f64, point.summary.fp_at_256_bytes?))
        })
    };
    let mut data = schemes_table(points);
    data.name = "schemes-in-256-bytes";
    let chart = Chart::Plot {
        x: Axis::log("Distinct items in the block", number),
        y: Axis::linear("False positives (% of absent items)", percent),
        series: first.iter().map(series).collect(),
    };
    let sentence = "Each kind of filter is given logsBloom's 256 bytes. One that does not fit has \
        to answer \"maybe\" to everything, so it counts as 100%.";
    let blocks = words::counted(first[0].summary.blocks, "block");
    Some(Figure {
        title: "What else 256 bytes could hold",
        chart: Some(chart),
        data,
        sentence: sentence.into(),
        origin: format!("Simulated: {blocks} of generated items for each point."),
        command: invocation.seeded("saturation --sweep --details"),
    })
}
