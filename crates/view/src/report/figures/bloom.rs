//! The figures on Bloom filters in general, and on sizing.

use filterlab_lab::measure::Point;
use filterlab_lab::measure::sweep::BloomSweep;
use filterlab_lab::report::{Report, Size};

use super::{Figure, Invocation, Section};
use crate::document::{Cell, Table};
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{self, bytes, count, number, percent};

pub fn section(report: &Report, invocation: &Invocation) -> Section {
    let figures = [
        by_items(&report.bloom_by_items, invocation),
        by_hashes(&report.bloom_by_hashes, invocation),
        sizes(&report.sizes),
    ];
    Section {
        title: "The arithmetic",
        introduction: "A filter whose size suits its work behaves as the formula says. These are real filters, \
            filled with generated items and tested with others.",
        figures: figures.into_iter().flatten().collect(),
    }
}

fn against_formula(
    sweep: &BloomSweep,
    x: Axis,
    y: Axis,
    position: fn(&Point) -> f64,
) -> Option<Chart> {
    let series = vec![
        Series::of("Formula", Style::Line, &sweep.points, |point| {
            Some(Mark::at(position(point), point.predicted_fp))
        }),
        Series::of("Measured", Style::Dots, &sweep.points, |point| {
            Some(Mark::rate(position(point), point.fp_measured))
        }),
    ];
    Some(Chart::Plot { x, y, series })
}

fn data(name: &'static str, sweep: &BloomSweep) -> Table {
    Table::of(name, "", &sweep.points)
        .column("items", "", |point| point.items)
        .column("bits", "", |point| point.bits)
        .column("hashes", "", |point| u64::from(point.hashes))
        .column("fill", "", |point| Cell::Percent(point.fill))
        .column("predicted_fp", "", |point| Cell::Percent(point.predicted_fp))
        .rate("fp_measured", "", |point| Some(point.fp_measured))
        .into()
}

fn origin(sweep: &BloomSweep) -> String {
    format!(
        "Generated items, in {} of {} bits for each point.",
        words::counted(sweep.filters, "filter"),
        count(sweep.bits)
    )
}

fn by_items(sweep: &BloomSweep, invocation: &Invocation) -> Option<Figure> {
    let (sized, last) = (sweep.start()?, sweep.points.last()?);
    let (x, y) = (
        Axis::linear("Items in the filter", number),
        Axis::linear("False positives (% of absent items)", percent),
    );
    Some(Figure {
        title: "Formula against measurement",
        chart: against_formula(sweep, x, y, |point| point.items as f64),
        data: data("bloom-by-items", sweep),
        sentence: format!(
            "With the {} items that the filter was sized for, the formula predicts a false-positive rate \
             of {}, and {} was measured. With {} items, the rate is {}.",
            count(sized.items),
            percent(sized.predicted_fp),
            words::rate_with_interval(&sized.fp_measured),
            count(last.items),
            words::rate(&last.fp_measured),
        ),
        origin: origin(sweep),
        command: invocation.seeded("measure bloom --sweep n"),
    })
}

fn by_hashes(sweep: &BloomSweep, invocation: &Invocation) -> Option<Figure> {
    let best = sweep.lowest(|point| point.predicted_fp)?;
    let (x, y) = (
        Axis::linear("Hash functions (k)", number),
        Axis::linear("False positives (% of absent items)", percent),
    );
    Some(Figure {
        title: "Choosing the number of hashes",
        chart: against_formula(sweep, x, y, |point| point.hashes.into()),
        data: data("bloom-by-hashes", sweep),
        sentence: format!(
            "At {} bits per item, the formula is lowest with {} hashes. Then {} of the bits are set, \
             and the measured rate is {}.",
            number(best.bits_per_item),
            best.hashes,
            percent(best.fill),
            words::rate_with_interval(&best.fp_measured),
        ),
        origin: origin(sweep),
        command: invocation.seeded("measure bloom --sweep k"),
    })
}

fn sizes(sizes: &[Size]) -> Option<Figure> {
    let (first, last) = (sizes.first()?, sizes.last()?);
    Some(Figure {
        title: "Sizing for a million items",
        chart: None,
        data: Table::of("sizing", "", sizes)
            .column("structure", "Structure", |size| size.structure)
            .column("parameters", "Parameters", |size| &*size.parameters)
            .column("error", "Error rate or margin", |size| Cell::Percent(size.error))
            .column("packed_bytes", "Memory, packed", |size| {
                Cell::Bytes(size.memory.packed_bytes as f64)
            })
            .column("bits_per_item", "Bits per item", |size| {
                size.memory.packed_bits_per_item.map(Cell::Number)
            })
            .column("times_smaller", "Times smaller than the items", |size| {
                size.memory.packed_times_smaller.map(Cell::Number)
            })
            .into(),
        sentence: format!(
            "The items themselves take {}. A Bloom filter, which tests whether an item is among them, \
             takes {}. A HyperLogLog sketch, which only counts them, takes {}.",
            bytes(first.memory.exact_set_bytes?),
            bytes(first.memory.packed_bytes as f64),
            bytes(last.memory.packed_bytes as f64),
        ),
        origin: format!(
            "Derived from the sizing rules, for items of {} bytes.",
            first.memory.key_bytes
        ),
        command: [
            "filterlab size bloom -n 1M -p 1%",
            "filterlab size counting -n 1M -p 1%",
            "filterlab size cuckoo -n 1M -p 1%",
            "filterlab size count-min -n 1M --epsilon 1% --delta 1%",
            "filterlab size hll -n 1M --error 2%",
        ]
        .join("\n"),
    })
}
