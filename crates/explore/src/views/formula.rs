//! The textbook rate beside the counted one, over k.

use filterlab_lab::measure::sweep::{self, Settings};
use filterlab_lab::measure::{Items, Point, Setup};
use filterlab_view::Present;
use filterlab_view::report::{Axis, Chart, Mark, Series, Style};
use filterlab_view::words::{count, number, percent, rate_with_interval};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, FILL, INTERVAL, SHAPE};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts::{self, Tone};
use crate::view::{Panel, View};

/// We chose this and the number of filters so that the answer keeps up with a slider.
const PROBES: u64 = 50_000;
const FILTERS: u64 = 10;
/// Past this, no probe would ever pass, and the best k is in the hundreds.
const MOST_BITS_AN_ITEM: u64 = 100;

pub const VIEW: View = View {
    path: "/formula",
    tab: "Formula",
    question: "Does the textbook formula hold?",
    lead: "The formula says that a Bloom filter errs at the rate `(1 - e^(-kn/m))^k`. Here real \
        filters are built and asked about items that they never saw, and their errors are counted.",
    uses_blocks: false,
    terms: &[
        SHAPE,
        FILL,
        FALSE_POSITIVE,
        (
            "Best k",
            "Each hash is one more test to pass, but also sets more bits. The two balance at \
                about half fill.",
        ),
        INTERVAL,
    ],
    panels: &[Panel {
        id: "formula",
        title: "Formula against measurement",
        introduction: "Each move builds 10 filters for every k, and puts 50,000 absent items to them.",
        wide: false,
        fields: |_| {
            vec![
                Field::new("m", "Bits (m)", Kind::WideSlider(100, 1_000_000), 8_000),
                Field::new("n", "Items (n)", Kind::WideSlider(10, 100_000), 1_000),
                Field::new("k", "Hashes (k)", Kind::Slider(1, 24), 3),
            ]
        },
        answers: &[answer],
    }],
};

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let [m, n, k] = ["m", "n", "k"].map(|field| ask.number(field));
    if m > n * MOST_BITS_AN_ITEM {
        let limit = format!(
            "over the limit of {MOST_BITS_AN_ITEM} bits per item, where errors are too rare to count"
        );
        return Err(Fault::beside("m", limit));
    }
    let filter =
        Setup { items: Items::Generated(n), fp_rate: None, bits: Some(m), hashes: Some(k as u32) };
    let settings = Settings {
        axis: sweep::Axis::Hashes,
        filter,
        probes: Some(PROBES),
        filters: Some(FILTERS),
    };
    let sweep = sweep::run(&settings, ask.lab.seed, ask.observer)?;
    let (chosen, best) =
        sweep.start().zip(sweep.lowest(|point| point.predicted_fp)).ok_or("no points")?;
    let predicted = |point: &Point| Some(Mark::at(point.hashes.into(), point.predicted_fp));
    let scale = if best.predicted_fp < 0.01 { Axis::log } else { Axis::linear };
    let chart = Chart::Plot {
        x: Axis::linear("Hashes (k)", number),
        y: scale("False positives", percent),
        series: vec![
            Series::of("Formula", Style::Line, &sweep.points, predicted),
            Series::of("Counted, where any was seen", Style::Dots, &sweep.points, |point| {
                Some(Mark::rate(point.hashes.into(), point.fp_measured))
            }),
            Series::of("Best k", Style::Highlight, [best], predicted),
            Series::of("Your k", Style::Highlight, [chosen], predicted),
        ],
    };
    let command = format!(
        "measure bloom --sweep k -m {m} -n {n} -k {k} --filters {FILTERS} --probes {PROBES}"
    );
    Ok(html! {
        div.beside {
            div {
                (parts::figures([
                    ("predicted_fp", "Formula", percent(chosen.predicted_fp)),
                    ("fp_measured", "Counted", rate_with_interval(&chosen.fp_measured)),
                    ("fill", "Fill", percent(chosen.fill)),
                    ("best_k", "Best k", format!("{} (for {})", best.hashes, percent(best.predicted_fp))),
                ]))
                (agreement(chosen))
            }
            (parts::chart("The rate at each k, for these bits and items", &chart)?)
        }
        (parts::folded(sweep.document(), &ask.seeded(&command)))
    })
}

/// By the 95% interval that is shown beside it.
fn agreement(point: &Point) -> Markup {
    let measured = &point.fp_measured;
    let (tone, word, reason) = match (measured.low..=measured.high).contains(&point.predicted_fp) {
        _ if measured.hits == 0 => {
            (Tone::Maybe, "Too rare to count.", "which gives only an upper bound.")
        }
        true => (Tone::Sure, "They agree.", "and the formula's rate lies inside the interval."),
        false => (
            Tone::Wrong,
            "They differ.",
            "and the formula's rate lies outside the interval. Chance alone does that 1 time in \
            20, and the formula is only approximate for small filters.",
        ),
    };
    parts::verdict(
        tone,
        word,
        html! { (count(measured.hits)) " of " (count(measured.trials)) " absent items got a \"maybe\", " (reason) },
    )
}
