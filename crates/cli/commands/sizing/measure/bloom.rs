//! `filterlab measure bloom`

use filterlab_lab::measure::Setup;
use filterlab_lab::measure::bloom::{self, Bloom, Query, Search, Verdict};
use filterlab_lab::measure::sweep::{self, Axis};

use super::{ItemArgs, agreement, drawing, origin};
use crate::commands::sizing::flags::{self, Size};
use crate::commands::sizing::wording::{hashes, memory};
use crate::context::Context;
use crate::document::{Cell, Document, Present, Table};
use crate::numbers;
use crate::words::{self, count, counted, percent};

/// Test the Bloom formula on real filters, probed with items that they never saw
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure bloom -n 10k -p 1%\n  \
    filterlab measure bloom --sweep k\n  \
    filterlab measure bloom -n 13 -m 128 --query item-1-0 --find-false-positive")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The false-positive rate to size for [default: 1%]
    #[arg(short = 'p', value_parser = numbers::rate, allow_hyphen_values = true)]
    rate: Option<f64>,
    /// Bits, or memory with a unit: 2048, 64KiB, 1MB, 512kbit
    #[arg(short = 'm', value_parser = flags::size, allow_hyphen_values = true)]
    size: Option<Size>,
    /// Hashes [default: the best number]
    #[arg(short = 'k', value_parser = flags::small_count, allow_hyphen_values = true)]
    hashes: Option<u32>,
    /// Absent items to probe with, shared among the filters [default: 1M to 10M, by the rate]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    probes: Option<u64>,
    /// Filters to build, each hashed afresh [default: more, the smaller they are]
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    filters: Option<u64>,
    /// Vary the hashes or the items, and keep the bits
    #[arg(long, value_enum, conflicts_with_all = ["query", "find_false_positive"])]
    sweep: Option<Sweep>,
    /// Show the bits that this item probes, and the verdict (repeat for more)
    #[arg(long, value_name = "ITEM")]
    query: Vec<String>,
    /// Search for an item that was never inserted and passes
    #[arg(long)]
    find_false_positive: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sweep {
    #[value(alias = "hashes")]
    K,
    #[value(alias = "items")]
    N,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { rate: fp_rate, hashes, probes, filters, find_false_positive, .. } = self;
        let (items, bits) = (self.items.open(context)?, self.size.map(Size::bits));
        let filter = Setup { items, fp_rate, bits, hashes };
        let (seed, observer) = (context.seed(), context.observer());
        let axis = match self.sweep {
            Some(Sweep::K) => Axis::Hashes,
            Some(Sweep::N) => Axis::Items,
            None => {
                let queries = self.query;
                let settings =
                    bloom::Settings { filter, probes, filters, queries, find_false_positive };
                return context.emit(&bloom::run(&settings, seed, &*observer)?);
            }
        };
        let settings = sweep::Settings { axis, filter, probes, filters };
        context.emit(&sweep::run(&settings, seed, &*observer)?)
    }
}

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
        .csv_only()
        .column("hashes", "", |bloom| u64::from(bloom.point.hashes))
        .csv_only()
        .column("bits_per_item", "Bits an item", |bloom| Cell::Number(bloom.point.bits_per_item))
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
        agreement(bloom.agrees_with_formula),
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
            agreement(bloom.agrees_with_fill),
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
