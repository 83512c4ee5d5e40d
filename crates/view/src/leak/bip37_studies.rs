//! How the sweeps and reproductions of `leak bip37` read.

use filterlab_experiment::Mean;
use filterlab_lab::leak::score::{Attack, AttackScore};
use filterlab_lab::leak::study::bip37::pollution::Pollution;
use filterlab_lab::leak::study::bip37::reproduce::{Paper, Reproduction};
use filterlab_lab::leak::study::bip37::sweep::{Axis, LeakSweep, Point};

use super::bip37::{attack_explained, blocks, calibration, controls, missed, scores, setting};
use super::exposure;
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
        let controls = controls(self.points.iter().map(|point| &point.outcome.summary));
        let missed = self.points.iter().find_map(|point| missed(&point.outcome));
        let calibration_rows = if self.axis == Axis::Profiles { usize::MAX } else { 0 };
        document
            .paragraph(answer(self))
            .list(controls.failure.into_iter().chain(missed))
            .paragraph(format!(
                "{} The first row is set up as follows. {}",
                blocks(&self.basis),
                setting(&self.basis, &first.outcome.summary)
            ))
            .details("the cover that one filter gives", |details| _ = details.table(privacy(self)))
            .details("each filter's size", |details| {
                details
                    .table(cost(self))
                    .table(scores(every_attack, |row| row.1).showing(0))
                    .table(calibration(&self.calibration).showing(calibration_rows))
                    .list(controls.report)
                    .hint("`--table attacks` and `--format csv` have every interval.");
            })
            .table(overview(self))
            .list(key(self));
        document
    }
}

fn likely(point: &Point) -> Option<&AttackScore> {
    point.outcome.score(Attack::Likely)
}

fn answer(sweep: &LeakSweep) -> String {
    let varied = match sweep.axis {
        Axis::Addresses => "the number of addresses in a BIP37 wallet",
        Axis::Rate => "the error rate that a BIP37 wallet sizes its filter for",
        Axis::Filters => "the number of a BIP37 wallet's filters that the server sees",
        Axis::Universe => "the number of candidate addresses that a BIP37 server tests",
        Axis::Countermeasures => "a BIP37 wallet's countermeasures",
        Axis::Profiles => "the BIP37 wallet program",
    };
    let found =
        exposure::share_range(sweep.points.iter().filter_map(|point| likely(point)?.recall));
    let found = match found {
        Some(share) => {
            format!("the server finds {share} of the addresses that the wallet has used")
        }
        None => "these blocks hold no address of the wallet's for the server to find".into(),
    };
    let mut costs = Vec::from_iter(sweep.points.iter().filter_map(|point| point.idle_bytes_a_day));
    costs.sort_by(f64::total_cmp);
    let cost = costs.first().zip(costs.last()).map(|(&least, &most)| {
        let range = match [least, most].map(bytes) {
            [least, most] if least == most => most,
            [least, most] => format!("from {least} to {most}"),
        };
        format!(" On a day without a transaction, the wallet downloads {range}.")
    });
    format!("This sweep varies {varied}, and across it {found}.{}", cost.unwrap_or_default())
}

/// Privacy and cost in one table. The named tables have the rest of each.
fn overview(sweep: &LeakSweep) -> Table {
    let title =
        "The candidates that each attack returns for one wallet, and how good the likely ones are";
    Table::of(Table::UNNAMED, title, &sweep.points)
        .column("point", heading(sweep.axis), |point| position(sweep.axis, point))
        .mean("scan", "Scan", number, |point| returned(point, Attack::Scan))
        .brief()
        .mean("pair_test", "Pair test", number, |point| returned(point, Attack::PairTest))
        .brief()
        .mean("intersection", "Intersection", number, |point| returned(point, Attack::Intersection))
        .brief()
        .rate("likely_precision", "Likely ones that are right", |point| likely(point)?.precision)
        .brief()
        .rate("likely_recall", "Used addresses among the likely", |point| likely(point)?.recall)
        .column("idle_bytes_a_day", "Download a day", |point| {
            point.idle_bytes_a_day.map(Cell::Bytes)
        })
        .into()
}

fn key(sweep: &LeakSweep) -> impl Iterator<Item = String> {
    let countermeasures = (sweep.axis == Axis::Countermeasures).then(|| {
        "With \"hash only\", the wallet leaves its public keys out of the filter. With \"fixed tweak\", \
         it hashes its items in the same way for every filter. \"Padded\" adds random items."
            .into()
    });
    let attacks = [Attack::Scan, Attack::PairTest, Attack::Intersection, Attack::Likely];
    let rates =
        sweep.points.iter().filter_map(likely).flat_map(|score| [score.precision, score.recall]);
    countermeasures
        .into_iter()
        .chain(attacks.map(|attack| attack_explained(attack).into()))
        .chain(exposure::brackets(rates.flatten()))
}

fn heading(axis: Axis) -> &'static str {
    match axis {
        Axis::Addresses => "Addresses",
        Axis::Rate => "Target error rate",
        Axis::Filters => "Filters seen",
        Axis::Universe => "Candidates",
        Axis::Countermeasures => "Countermeasure",
        Axis::Profiles => "Program",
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
    let title = "The same attacks, with the cover that one filter gives. Cover, or the anonymity set, is \
        the number of candidates that the server is left with for each one that is the wallet's.";
    Table::of("privacy", title, &sweep.points)
        .column("point", heading(sweep.axis), |point| position(sweep.axis, point))
        .mean("scan", "Scan", number, |point| returned(point, Attack::Scan))
        .brief()
        .mean("pair_test", "Pair test", number, |point| returned(point, Attack::PairTest))
        .brief()
        .mean("intersection", "Intersection", number, |point| returned(point, Attack::Intersection))
        .brief()
        .mean("anonymity_set", "Cover of one filter", number, |point| {
            point.outcome.anonymity_with_one_filter()
        })
        .brief()
        .rate("likely_precision", "Likely ones that are right", |point| {
            point.outcome.score(Attack::Likely)?.precision
        })
        .rate("likely_recall", "Used addresses among the likely", |point| {
            point.outcome.score(Attack::Likely)?.recall
        })
        .into()
}

fn cost(sweep: &LeakSweep) -> Table {
    let title = "The filter and the download, beside BIP158's. An idle block holds nothing of the wallet's. \
        BIP37's error rate is for each piece of a transaction, and BIP158's for each address watched.";
    let table = Table::of("cost", title, &sweep.points)
        .column("point", heading(sweep.axis), |point| position(sweep.axis, point))
        .mean("bytes", "Filter size", bytes, |point| point.outcome.summary.filter.bytes)
        .brief()
        .mean("fill", "Bits set", percent, |point| point.outcome.summary.filter.fill)
        .brief()
        .rate("fp_measured", "Error rate", |point| point.outcome.summary.filter.fp_measured)
        .brief()
        .mean("idle_block_bytes", "Idle block", bytes, |point| {
            point.outcome.download.price.idle_block_bytes
        })
        .brief()
        .column("idle_bytes_a_day", "Idle day", |point| point.idle_bytes_a_day.map(Cell::Bytes))
        .rate("bip158_fp_measured", "BIP158 error rate", |point| {
            point.outcome.bip158.filters.fp_measured
        })
        .brief()
        .mean("bip158_idle_block_bytes", "BIP158 idle block", bytes, |point| {
            point.outcome.bip158.download.price.idle_block_bytes
        })
        .brief()
        .column("anonymity_per_extra_megabyte", "Cover for each extra MB", |point| {
            point.anonymity_per_extra_megabyte.map(Cell::Number)
        });
    Table::from(table).with_column_if(sweep.axis == Axis::Rate, "anonymity_per_extra_megabyte")
}

impl Present for Pollution {
    fn document(&self) -> Document {
        let gained = |bits: Option<Mean>| {
            bits.map_or("-".into(), |bits| words::mean_with_interval(&bits, number))
        };
        let check = self.check.iter().map(|check| {
            format!(
                "As a check of that draw, filters with an error rate of {} were also really served the {} \
                 given. They gained {} set bits, against {} when drawn. Brackets are 95% intervals.",
                percent(check.target_fp),
                words::counted(self.basis.block_count, "block"),
                gained(check.bits_gained_counted),
                gained(check.bits_gained_drawn),
            )
        });
        let mut document = Document::default();
        document
            .paragraph(format!(
                "A server can add each matching coin to a BIP37 filter, so that false matches cause more \
                 of them. {}",
                pollution_ending(self)
            ))
            .paragraph(format!(
                "{} The table follows {} of {}, with `--update {}` and no transaction of their own. \
                 False matches are drawn at random, at the rate that each filter's set bits imply for \
                 blocks like these.",
                blocks(&self.basis),
                words::counted(self.basis.trials, "simulated filter"),
                self.profile.name,
                self.profile.update,
            ))
            .table(pollution_table("pollution", self))
            .list(check);
        document
    }
}

impl Present for Reproduction {
    fn document(&self) -> Document {
        let universe = words::count(self.universe_size);
        let (source, remark) = match self.paper {
            Paper::Gervais2014 => (
                format!(
                    "Gervais, Capkun, Karame and Gruber (ACSAC 2014), as Karame's book retells them, put N \
                     addresses in a BIP37 filter that is sized for 2N + 100 items at an error rate of 0.05%. \
                     The server knows {universe} addresses, and guesses which of the matches are the wallet's."
                ),
                "The paper's formula puts a fractional number of false positives where a whole number \
                 belongs. \"Expected\" corrects that, and is what the simulation must agree with. False \
                 positives are too rare here to count, so they are drawn at the rate that each real filter \
                 implies. The last row checks that draw, by scanning every candidate for a larger wallet.",
            ),
            Paper::Nick2015 => (
                format!(
                    "Jonas Nick, in \"Privacy in BitcoinJ\" (2015), puts a new wallet's N public keys and their \
                     hashes in a BIP37 filter that is sized for 100 more items at an error rate of 0.05%. The \
                     server scans {universe} public keys for matches. Its pair test then keeps those whose \
                     key and hash both match."
                ),
                "The published figure for the scan is his rate times his number of keys. That for the \
                 pair test squares a rounded rate, and the formula here does \
                 not round. The candidates are generated, and every one is really scanned.",
            ),
        };
        let precise = |value: f64| {
            if value < 10.0 && value > 0.01 { format!("{value:.3}") } else { number(value) }
        };
        let exact = |value: f64| Cell::Number(value).worded(precise(value));
        let disagreeing = self.figures.iter().filter(|figure| !figure.agrees).count() as u64;
        let mut document = Document::default();
        let answer = match disagreeing {
            0 => {
                "The simulation agrees with every figure that the paper's model leads us to expect."
                    .into()
            }
            count => format!(
                "The simulation DISAGREES with what the paper's model leads us to expect, in {}.",
                words::counted(count, "row")
            ),
        };
        document
            .paragraph(answer)
            .paragraph(source)
            .table(
                Table::of("figures", "", &self.figures)
                    .column("quantity", "Quantity", |figure| figure.quantity)
                    .column("addresses", "N", |figure| figure.addresses)
                    .column("published", "Published", |figure| figure.published.map(Cell::Number))
                    .column("formula", "Formula", |figure| exact(figure.formula))
                    .column("expected", "Expected", |figure| exact(figure.expected))
                    .mean("simulated", "Simulated", precise, |figure| figure.simulated)
                    .column("method", "Method", |figure| figure.method.name())
                    .column("agrees", "Agrees", |figure| figure.agrees),
            )
            .list([
                remark.into(),
                "Brackets are 95% intervals. A row agrees if its expected value lies within the wider \
                 99.9% interval."
                    .into(),
            ]);
        document
    }
}

/// How the filters fill up as the blocks pass.
pub(crate) fn pollution_table(name: &'static str, pollution: &Pollution) -> Table {
    Table::of(name, "", &pollution.points)
        .column("blocks", "Blocks served", |point| point.blocks)
        .column("fill", "Bits set, median", |point| Cell::Percent(point.fill))
        .column("fp_from_fill", "Error rate, median", |point| Cell::Percent(point.fp_from_fill))
        .column("fp_p5", "Error rate, 5th percentile", |point| Cell::Percent(point.fp_p5))
        .column("fp_p95", "Error rate, 95th percentile", |point| Cell::Percent(point.fp_p95))
        .column("wasted_bytes", "Wasted for each block", |point| Cell::Bytes(point.wasted_bytes))
        .column("bip158_fp", "BIP158 error rate", |_| Cell::Percent(pollution.bip158_fp))
        .into()
}

/// What becomes of the median filter.
pub(crate) fn pollution_ending(pollution: &Pollution) -> String {
    let after = |blocks: f64| words::counted(blocks.round() as u64, "block");
    let reload = pollution.blocks_to_reload.map(|blocks| {
        format!(
            "breadwallet sends a new filter once its old one errs ten times as often as intended, \
             which is after {}. ",
            after(blocks)
        )
    });
    let ending = match pollution.blocks_to_saturate {
        Some(blocks) => format!("would match half of everything after {}", after(blocks)),
        None => "would still match less than half of everything after a year".into(),
    };
    format!("{}A filter that was never replaced {ending}.", reload.unwrap_or_default())
}
