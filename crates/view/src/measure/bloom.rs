//! The sentences and tables of `measure bloom`.

use super::{against_formula, agreement, drawing, origin, wrongly_answered};
use crate::calculator::{hashes, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, percent};
use filterlab_lab::measure::bloom::{Bloom, Query, Search, Verdict};

/// The most queries that the answer names one by one. More would not fit two sentences.
const NAMED_QUERIES: usize = 3;

impl Present for Bloom {
    fn document(&self) -> Document {
        let mut document = Document::default();
        if self.first.queries.is_empty() {
            document.paragraph(format!("{} {}", filter(self), rate(self)));
            document.paragraph(origin(&self.item_source, self.point.items));
            document.table(rates(self)).list(rate_notes(self));
            draw(&mut document, self);
        } else {
            document.paragraph(format!("{} {}", filter(self), verdicts(&self.first.queries)));
            document.paragraph(origin(&self.item_source, self.point.items));
            document.details("the filter's false-positive rate", |details| {
                details.paragraph(rate(self)).table(rates(self)).list(rate_notes(self));
            });
            draw(&mut document, self);
        }
        document.table(queries(&self.first.queries));
        let lost = (self.first.false_negatives > 0).then(|| {
            format!(
                "The filter failed to find {} of its own items.",
                count(self.first.false_negatives)
            )
        });
        document.list(self.first.search.as_ref().map(search).into_iter().chain(lost));
        let search_failed = self.first.search.as_ref().is_some_and(|s| s.false_positive.is_none());
        if search_failed || (self.first.queries.is_empty() && self.point.fp_measured.hits == 0) {
            document.hint("Raise `--probes` to test more absent items.");
        }
        document.details("an estimate of its items from its bits", |details| {
            details.paragraph(first_filter(self));
        });
        document
    }
}

fn filter(bloom: &Bloom) -> String {
    format!(
        "A Bloom filter of {} ({}) with {} was built from {}.",
        counted(bloom.point.bits, "bit"),
        memory(bloom.bytes as f64),
        hashes(bloom.point.hashes),
        counted(bloom.point.items, "item"),
    )
}

fn rate(bloom: &Bloom) -> String {
    format!("The filter {}.", wrongly_answered(&bloom.point.fp_measured))
}

fn verdicts(queries: &[Query]) -> String {
    let verdict = |Query { item, verdict, .. }: &Query| match verdict {
        Verdict::Absent => format!("It answers \"no\" for {item}."),
        Verdict::Member => format!("It answers \"maybe\" for {item}, which it holds."),
        Verdict::FalsePositive => {
            format!("It answers \"maybe\" for {item}, which it does not hold: a false positive.")
        }
    };
    if queries.len() <= NAMED_QUERIES {
        return Vec::from_iter(queries.iter().map(verdict)).join(" ");
    }
    let with = |verdict| count(queries.iter().filter(|q| q.verdict == verdict).count() as u64);
    format!(
        "It answers \"no\" for {} of the queries, \"maybe\" for {} that it holds, and \"maybe\" for \
         {} that it does not.",
        with(Verdict::Absent),
        with(Verdict::Member),
        with(Verdict::FalsePositive),
    )
}

fn draw(document: &mut Document, bloom: &Bloom) {
    if let Some(bits) = &bloom.first.bit_array {
        document.paragraph(drawing::legend(&bloom.first.queries));
        document.verbatim(drawing::bit_array(bits, &bloom.first.queries));
    }
}

fn rates(bloom: &Bloom) -> Table {
    let title = "The false-positive rate, which is the share of absent items that get a \"maybe\".";
    let table = Table::of("rates", title, [bloom])
        .column("items", "Items", |bloom| bloom.point.items)
        .column("bits", "", |bloom| bloom.point.bits)
        .column("hashes", "", |bloom| u64::from(bloom.point.hashes))
        .column("bits_per_item", "Bits per item", |bloom| Cell::Number(bloom.point.bits_per_item))
        .column("fill", "Bits set", |bloom| Cell::Percent(bloom.point.fill))
        .column("predicted_fp", "Rate by formula", |bloom| Cell::Percent(bloom.point.predicted_fp))
        .column("exact_fp", "Exact rate", |bloom| bloom.exact_fp.map(Cell::Percent))
        .column("fp_from_fill", "Rate from bits set", |b| Cell::Percent(b.point.fp_from_fill))
        .rate("fp_measured", "Rate measured", |bloom| Some(bloom.point.fp_measured));
    Table::from(table).with_column_if(bloom.exact_fp.is_some(), "exact_fp")
}

fn rate_notes(bloom: &Bloom) -> Vec<String> {
    let measured = bloom.point.fp_measured;
    let repeats = (bloom.filters > 1).then(|| {
        format!(
            "The rate depends on which bits the hashes happen to pick. To average that out, the \
             filter was built {} times, each time with other hashes.",
            count(bloom.filters)
        )
    });
    [Some(comparison(bloom)), repeats, Some(words::brackets([measured]))]
        .into_iter()
        .flatten()
        .collect()
}

fn comparison(bloom: &Bloom) -> String {
    let measured = &bloom.point.fp_measured;
    let reason = match (bloom.exact_fp, bloom.agrees_with_exact) {
        _ if measured.hits == 0 || bloom.agrees_with_formula => String::new(),
        (Some(exact), Some(true)) if bloom.filters > 1 => format!(
            " The formula treats the bits as independent, which understates a small filter's \
             rate. The measurement agrees with the exact rate, {}.",
            percent(exact)
        ),
        _ => format!(
            " It is {} the {} that follows from the bits really set.",
            agreement(measured, bloom.point.fp_from_fill),
            percent(bloom.point.fp_from_fill)
        ),
    };
    format!(
        "Of {}, {} got a \"maybe\". {}{reason}",
        counted(measured.trials, "absent item"),
        count(measured.hits),
        against_formula(measured, bloom.point.predicted_fp),
    )
}

fn queries(queries: &[Query]) -> Table {
    let spaced = |bits: &[u64]| bits.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
    let marked: Vec<_> = drawing::marks().zip(queries).collect();
    Table::of("queries", "", &marked)
        .column("mark", "Letter", |(mark, _)| mark.to_string())
        .column("item", "Query", |(_, query)| query.item.clone())
        .column("positions", "Positions tested", |(_, query)| spaced(&query.positions))
        .column("clear_positions", "Positions not set", |(_, query)| spaced(&query.clear_positions))
        .column("verdict", "Answer", |(_, query)| {
            Cell::name(query.verdict).worded(match query.verdict {
                Verdict::Absent => "no: certainly absent",
                Verdict::Member => "maybe: it was inserted",
                Verdict::FalsePositive => "maybe: a false positive",
            })
        })
        .into()
}

fn first_filter(bloom: &Bloom) -> String {
    let estimate = match bloom.first.estimated_items {
        Some(items) => format!("from which one would estimate {} items", words::number(items)),
        None => "so it is full, and answers \"maybe\" for everything".into(),
    };
    format!(
        "{} has {} set, {estimate}. It finds {} of its {}.",
        if bloom.filters > 1 { "The first build of the filter" } else { "The filter" },
        counted(bloom.first.bits_set, "bit"),
        count(bloom.point.items - bloom.first.false_negatives),
        counted(bloom.point.items, "item"),
    )
}

fn search(search: &Search) -> String {
    let tries = counted(search.tries, "absent item");
    match &search.false_positive {
        Some(item) => format!("The search for a false positive tried {tries}, and found {item}."),
        None => format!("The search for a false positive tried {tries}, and found none."),
    }
}
