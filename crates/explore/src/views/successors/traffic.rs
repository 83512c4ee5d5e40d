//! Today's logsBloom and one of another shape, as blocks grow busier.

use filterlab_experiment::Mean;
use filterlab_lab::schemes::WideBloom;
use filterlab_lab::successors::what_if::{self, Row, WhatIf};
use filterlab_view::Present;
use filterlab_view::report::{Axis, Chart, Mark, Series, Style};
use filterlab_view::words::{count, counted, mean_with_interval, number, percent};
use maud::{Markup, html};

use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::Panel;

pub const PANEL: Panel = Panel {
    id: "what-if",
    title: "logsBloom under more traffic",
    introduction: "Consecutive blocks are merged into busier ones, and their blooms are built again.",
    wide: false,
    fields: |_| {
        let WideBloom { bits, hashes } = WideBloom::default();
        vec![
            Field::new(
                "m",
                "Bits of a wider bloom (m)",
                Kind::counts(&[4_096, 8_192, 16_384, 65_536]),
                bits,
            ),
            Field::new("k", "Its hashes (k)", Kind::choice((1..=10).map(|k| (k, k))), hashes),
        ]
    },
    answers: &[answer],
};

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let (bits, hashes) = (ask.number("m"), ask.number("k"));
    let settings =
        what_if::Settings { other_bloom: WideBloom { bits, hashes }, ..Default::default() };
    let command = format!("successors what-if -m {bits} -k {hashes}");
    let result = what_if::run(&ask.blocks(), settings, ask.lab.seed)?;
    let rows: Vec<&Row> = result.rows.iter().filter(|row| !row.eip_7708).collect();
    let now = rows.first().ok_or("these blocks hold no logs")?;
    let chart = Chart::Plot {
        x: Axis::log("Times these blocks' traffic", number),
        y: Axis::linear("False positives", percent),
        series: vec![
            Series::of("Today's 2,048 bits", Style::Both, &rows, |row| {
                Some(Mark::mean(row.traffic as f64, row.fp_today))
            }),
            Series::of(&format!("{} bits, k = {hashes}", count(bits)), Style::Both, &rows, |row| {
                Some(Mark::mean(row.traffic as f64, row.fp_other))
            }),
        ],
    };
    Ok(html! {
        p.finding {
            "In " (counted(result.merged_blocks, "block")) " as they are, today's bloom wrongly says \"maybe\" "
            (rate("fp_today", &now.fp_today)) " of the time, and one of " (count(bits)) " bits "
            (rate("fp_other", &now.fp_other)) ". "
            (outlook(&result, &rows))
        }
        @if rows.len() > 1 { (parts::chart("False positives as traffic grows", &chart)?) }
        @if let Some(first) = rows.iter().find(|row| row.projected) {
            p.note {
                "From " (first.traffic) " times the traffic, the points are projected, as too few \
                    of these blocks are consecutive."
            }
        }
        (parts::folded(result.document(), &ask.invocation().on_blocks(&command)))
    })
}

fn rate(name: &str, mean: &Mean) -> Markup {
    let text = mean_with_interval(mean, percent);
    let (value, interval) = parts::split_remark(&text);
    html! { b data-figure=(name) { (value) } (interval) }
}

fn outlook(result: &WhatIf, rows: &[&Row]) -> String {
    let answer = result.answers.iter().find(|answer| !answer.eip_7708);
    match (answer.and_then(|answer| Some((answer.half_wrong_at?, answer.projected))), rows) {
        (Some((1.0, _)), _) => "Today's bloom errs at least half the time already.".into(),
        (Some((traffic, projected)), _) => format!(
            "Today's bloom {} half the time at about {} times this traffic.",
            if projected { "is projected to err" } else { "errs" },
            number(traffic),
        ),
        (None, [_, .., last]) => format!(
            "Today's bloom still errs less than half the time at {} times this traffic.",
            last.traffic
        ),
        (None, _) => "Too few of them are consecutive to tell what more traffic would do.".into(),
    }
}
