//! How the sweeps and reproductions of `leak bip37` read.

use filterlab_experiment::Mean;
use filterlab_lab::leak::score::Attack;
use filterlab_lab::leak::study::bip37::pollution::Pollution;
use filterlab_lab::leak::study::bip37::reproduce::{Paper, Reproduction};
use filterlab_lab::leak::study::bip37::sweep::{Axis, LeakSweep, Point};

use super::bip37::{blocks, calibration, missed, scores, setting};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, bytes, number, percent};

impl Present for LeakSweep {
    fn document(&self) -> Document {
        let mut document = Document::default();
        let Some(first) = self.points.first() else { return document };
        let scored: Vec<_> = self
            .points
            .iter()
            .flat_map(|point| point.outcome.attacks.iter().map(move |score| (point, score)))
            .collect();
        let every_attack = Table::of("attacks", "", &scored)
            .column("point", "Point", |row| position(self.axis, row.0));
        document
            .paragraph(format!(
                "{} At the first point: {}",
                blocks(&self.basis),
                setting(&self.basis, &first.outcome.summary)
            ))
            .table(privacy(self))
            .table(cost(self))
            .table(scores(every_attack, |row| row.1).showing(0))
            .table(calibration(&self.calibration).showing(if self.axis == Axis::Profiles {
                usize::MAX
            } else {
                0
            }))
            .list(
                findings(self)
                    .into_iter()
                    .chain(self.points.iter().find_map(|point| missed(&point.outcome))),
            );
        document
    }
}

fn heading(axis: Axis) -> &'static str {
    match axis {
        Axis::Addresses => "Addresses",
        Axis::Rate => "Target rate",
        Axis::Filters => "Filters seen",
        Axis::Universe => "Candidates",
        Axis::Countermeasures => "Countermeasure",
        Axis::Profiles => "Profile",
    }
}

fn position(axis: Axis, point: &Point) -> Cell {
    match (axis, point.value) {
        (Axis::Rate, Some(rate)) => Cell::Percent(rate),
        (_, Some(count)) => Cell::Count(count as u64),
        (_, None) => Cell::name(point.name),
    }
}

fn returned(point: &Point, attack: Attack) -> Option<Mean> {
    point.outcome.score(attack)?.returned
}

fn privacy(sweep: &LeakSweep) -> Table {
    let title = "Candidates that each attack returns for one wallet, and how good the likely ones (p >= 0.5) are";
    Table::of("privacy", title, &sweep.points)
        .column("point", heading(sweep.axis), |point| position(sweep.axis, point))
        .mean("scan", "Scan", number, |point| returned(point, Attack::Scan))
        .brief()
        .mean("pair_test", "Pair test", number, |point| returned(point, Attack::PairTest))
        .brief()
        .mean("intersection", "Intersection", number, |point| returned(point, Attack::Intersection))
        .brief()
        .mean("anonymity_set", "Anonymity, one filter", number, |point| {
            point.outcome.anonymity_with_one_filter()
        })
        .brief()
        .rate("likely_precision", "Precision", |point| {
            point.outcome.score(Attack::Likely)?.precision
        })
        .rate("likely_recall", "Recall", |point| point.outcome.score(Attack::Likely)?.recall)
        .into()
}

fn cost(sweep: &LeakSweep) -> Table {
    let title = "The filter and the download. BIP37's rate is for each element of a block, BIP158's for each script";
    let table = Table::of("cost", title, &sweep.points)
        .column("point", heading(sweep.axis), |point| position(sweep.axis, point))
        .mean("bytes", "Filter", bytes, |point| point.outcome.summary.filter.bytes)
        .brief()
        .mean("fill", "Fill", percent, |point| point.outcome.summary.filter.fill)
        .brief()
        .rate("fp_measured", "Rate", |point| point.outcome.summary.filter.fp_measured)
        .brief()
        .mean("idle_block_bytes", "Idle block", bytes, |point| {
            point.outcome.download.price.idle_block_bytes
        })
        .brief()
        .column("idle_bytes_a_day", "A day, projected", |point| {
            point.idle_bytes_a_day.map(Cell::Bytes)
        })
        .rate("bip158_fp_measured", "BIP158 rate", |point| point.outcome.bip158.filters.fp_measured)
        .brief()
        .mean("bip158_idle_block_bytes", "BIP158 idle block", bytes, |point| {
            point.outcome.bip158.download.price.idle_block_bytes
        })
        .brief()
        .column("anonymity_per_extra_megabyte", "Anonymity per extra MB", |point| {
            point.anonymity_per_extra_megabyte.map(Cell::Number)
        });
    Table::from(table).with_column_if(sweep.axis == Axis::Rate, "anonymity_per_extra_megabyte")
}

fn findings(sweep: &LeakSweep) -> Vec<String> {
    let range = |subject: &str, value: &dyn Fn(&Point) -> Option<Mean>, unit: fn(f64) -> String| {
        let values = || sweep.points.iter().filter_map(|point| Some((value(point)?.mean, point)));
        let (least, most) = (
            values().min_by(|a, b| a.0.total_cmp(&b.0))?,
            values().max_by(|a, b| a.0.total_cmp(&b.0))?,
        );
        let at =
            |(value, point)| format!("{} ({})", unit(value), position(sweep.axis, point).display());
        Some(match unit(least.0) == unit(most.0) {
            true => format!("{subject} is {} throughout.", unit(least.0)),
            false => format!("{subject} runs from {} to {}.", at(least), at(most)),
        })
    };
    let strongest =
        |point: &Point| returned(point, Attack::Intersection).or(returned(point, Attack::Scan));
    let findings = [
        range(
            "The anonymity set with one filter",
            &|point| point.outcome.anonymity_with_one_filter(),
            number,
        ),
        range("The number of candidates in every filter seen", &strongest, number),
        range(
            "An idle block's download",
            &|point| point.outcome.download.price.idle_block_bytes,
            bytes,
        ),
    ];
    let key = "An anonymity set is the candidates returned for each of the wallet's among them. `--table attacks` \
               and `--format csv` have every interval.";
    findings.into_iter().flatten().chain([key.into()]).collect()
}

impl Present for Pollution {
    fn document(&self) -> Document {
        let ending = pollution_ending(self);
        let gained = |bits: Option<Mean>| {
            bits.map_or("-".into(), |bits| words::mean_with_interval(&bits, number))
        };
        let mut document = Document::default();
        document
            .paragraph(format!(
                "{} Simulated: {} {} filters with `--update {}` and no transaction of their own. False \
                 matches are drawn from each filter's fill, at these blocks' rate of outputs.",
                blocks(&self.basis),
                self.basis.trials,
                self.profile.name,
                self.profile.update,
            ))
            .table(
                pollution_table("pollution", self),
            )
            .list([ending].into_iter().chain(self.check.iter().map(|check| format!(
                "A check of the draw: over the {} given, filters with a rate of {} gain {} bits when really \
                 served, and {} when drawn.",
                words::counted(self.basis.block_count, "block"),
                percent(check.target_fp),
                gained(check.bits_gained_counted),
                gained(check.bits_gained_drawn),
            ))));
        document
    }
}

impl Present for Reproduction {
    fn document(&self) -> Document {
        let universe = words::count(self.universe_size);
        let (source, remark) = match self.paper {
            Paper::Gervais2014 => (
                format!(
                    "Gervais, Capkun, Karame and Gruber (ACSAC 2014), as retold in Karame's book: N addresses \
                     in a filter sized for 2N + 100 elements at 0.05%, among {universe} known addresses."
                ),
                "The paper's formula puts a fractional number of false positives where a count belongs. A \
                 whole number of them gives the expected column, and that is what the simulation is held to. \
                 Those rates are too small to count, so they are drawn from each real filter's fill; the last \
                 row checks the draw against real scans.",
            ),
            Paper::Nick2015 => (
                format!(
                    "Jonas Nick, \"Privacy in BitcoinJ\" (2015): a fresh wallet's keys and their hashes in a \
                     filter sized for 100 more at 0.05%, among {universe} public keys."
                ),
                "The published pair-test figure squares the rounded rate; the formula column does not round. \
                 The candidates are generated, and every one is really tested.",
            ),
        };
        let precise = |value: f64| {
            if value < 10.0 && value > 0.01 { format!("{value:.3}") } else { number(value) }
        };
        let exact = |value: f64| Cell::Number(value).worded(precise(value));
        let disagreeing = self.figures.iter().filter(|figure| !figure.agrees).count() as u64;
        let mut document = Document::default();
        document
            .paragraph(source)
            .table(
                Table::of("figures", "", &self.figures)
                    .column("quantity", "Quantity", |figure| figure.quantity)
                    .column("addresses", "N", |figure| figure.addresses)
                    .column("published", "Published", |figure| figure.published.map(Cell::Number))
                    .column("formula", "Formula", |figure| exact(figure.formula))
                    .column("expected", "Expected", |figure| exact(figure.expected))
                    .mean("simulated", "Simulated (95%)", precise, |figure| figure.simulated)
                    .column("method", "Method", |figure| figure.method.name())
                    .column("agrees", "Agrees", |figure| figure.agrees),
            )
            .list([
                match disagreeing {
                    0 => "Every expected value lies within its simulation's 99.9% interval.".into(),
                    count => format!("DISAGREEMENT at 99.9% in {}.", words::counted(count, "row")),
                },
                remark.into(),
            ]);
        document
    }
}

pub(crate) fn pollution_table(name: &'static str, pollution: &Pollution) -> Table {
    Table::of(name, "", &pollution.points)
        .column("blocks", "After blocks", |point| point.blocks)
        .column("fill", "Median fill", |point| Cell::Percent(point.fill))
        .column("fp_from_fill", "Its rate", |point| Cell::Percent(point.fp_from_fill))
        .column("fp_p5", "5th percentile", |point| Cell::Percent(point.fp_p5))
        .column("fp_p95", "95th", |point| Cell::Percent(point.fp_p95))
        .column("wasted_bytes", "Wasted a block, derived", |point| Cell::Bytes(point.wasted_bytes))
        .column("bip158_fp", "BIP158 rate", |_| Cell::Percent(pollution.bip158_fp))
        .into()
}

/// What becomes of the median filter.
pub(crate) fn pollution_ending(pollution: &Pollution) -> String {
    let after = |blocks: f64| words::counted(blocks.round() as u64, "block");
    let reload = pollution.blocks_to_reload.map(|blocks| {
        format!(
            "breadwallet sends a new filter at ten times its target rate, which is after {}. ",
            after(blocks)
        )
    });
    let ending = match pollution.blocks_to_saturate {
        Some(blocks) => format!("would match half of all elements after {}", after(blocks)),
        None => "would stay below a rate of one half for a year".into(),
    };
    format!("{}A filter that was never reloaded {ending}.", reload.unwrap_or_default())
}
