//! The sentences and tables of `measure bloom`.

use super::{agreement, drawing, origin};
use crate::calculator::{hashes, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, percent};
use filterlab_lab::measure::bloom::{Bloom, Query, Search, Verdict};

impl Present for Bloom {
    fn document(&self) -> Document {
        let (point, first) = (&self.point, &self.first);
        let mut document = Document::default();
        document.paragraph(format!(
            "{} Built: {} of {} ({}) with {}.",
            origin(&self.item_source, point.items, point.items),
            counted(self.filters, "filter"),
            counted(point.bits, "bit"),
            memory(self.bytes as f64),
            hashes(point.hashes),
        ));
        document.table(rates(self));
        if let Some(bits) = &first.bit_array {
            document.paragraph(drawing::legend(&first.queries));
            document.verbatim(drawing::bit_array(bits, &first.queries));
        }
        document.table(queries(&first.queries));
        let sentences = [comparison(self), first_filter(self)];
        document.list(sentences.into_iter().chain(first.search.as_ref().map(search)));
        document
    }
}

fn rates(bloom: &Bloom) -> Table {
    Table::of("rates", "", [bloom])
        .column("items", "Items", |bloom| bloom.point.items)
        .column("bits", "", |bloom| bloom.point.bits)
        .column("hashes", "", |bloom| u64::from(bloom.point.hashes))
        .column("bits_per_item", "Bits per item", |bloom| Cell::Number(bloom.point.bits_per_item))
        .column("fill", "Fill", |bloom| Cell::Percent(bloom.point.fill))
        .column("predicted_fp", "Formula", |bloom| Cell::Percent(bloom.point.predicted_fp))
        .column("exact_fp", "Exact mean", |bloom| bloom.exact_fp.map(Cell::Percent))
        .column("fp_from_fill", "From fill", |bloom| Cell::Percent(bloom.point.fp_from_fill))
        .rate("fp_measured", "Measured (95% interval)", |bloom| Some(bloom.point.fp_measured))
        .into()
}

fn queries(queries: &[Query]) -> Table {
    let spaced = |bits: &[u64]| bits.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
    let marked: Vec<_> = drawing::marks().zip(queries).collect();
    Table::of("queries", "", &marked)
        .column("mark", "Mark", |(mark, _)| mark.to_string())
        .column("item", "Query", |(_, query)| query.item.clone())
        .column("positions", "Bits probed", |(_, query)| spaced(&query.positions))
        .column("clear_positions", "Clear", |(_, query)| spaced(&query.clear_positions))
        .column("verdict", "Verdict", |(_, query)| match query.verdict {
            Verdict::Absent => Cell::from("absent").worded("certainly absent"),
            Verdict::Member => Cell::from("member").worded("maybe: a member"),
            Verdict::FalsePositive => {
                Cell::from("false_positive").worded("maybe: a false positive")
            }
        })
        .into()
}

fn comparison(bloom: &Bloom) -> String {
    let measured = &bloom.point.fp_measured;
    let count = format!(
        "{} of {} passed: {}, {} the formula's {}.",
        count(measured.hits),
        counted(measured.trials, "absent item"),
        words::rate(measured),
        agreement(measured, bloom.point.predicted_fp),
        percent(bloom.point.predicted_fp),
    );
    let reason = match (bloom.exact_fp, bloom.agrees_with_exact) {
        _ if measured.hits == 0 => {
            " That is only a bound: raise `--probes` to see the rate.".into()
        }
        _ if bloom.agrees_with_formula => String::new(),
        (Some(exact), Some(true)) if bloom.filters > 1 => format!(
            " The formula treats the probed bits as independent, which understates a small \
             filter's rate. The measurement agrees with the exact mean, {}.",
            percent(exact)
        ),
        _ => format!(
            " It is {} the {} that follows from the bits really set.",
            agreement(measured, bloom.point.fp_from_fill),
            percent(bloom.point.fp_from_fill)
        ),
    };
    count + &reason
}

fn first_filter(bloom: &Bloom) -> String {
    let estimate = match bloom.first.estimated_items {
        Some(items) => format!("which suggests {} items", words::number(items)),
        None => "so it is full and passes everything".into(),
    };
    format!(
        "The first filter has {} set, {estimate}. Looking up its own items gave {}.",
        counted(bloom.first.bits_set, "bit"),
        counted(bloom.first.false_negatives, "false negative"),
    )
}

fn search(search: &Search) -> String {
    let tries = counted(search.tries, "absent item");
    match &search.false_positive {
        Some(item) => format!("{item} was never inserted and passes. Finding it took {tries}."),
        None => format!("No false positive among {tries}: raise `--probes` to search further."),
    }
}
