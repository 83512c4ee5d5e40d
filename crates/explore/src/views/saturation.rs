//! The real blocks on logsBloom's curve, and every deployment at one number of items.

use filterlab_lab::ethereum::saturation::{self, Settings};
use filterlab_lab::inside::at_size::{self, Predicted};
use filterlab_view::report::{Axis, Chart, Mark, Series, Style};
use filterlab_view::words::{bytes, number, percent};
use maud::{Markup, html};

use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::Panel;

/// The random addresses for each block. We chose fewer than the command's default, so that the page
/// opens quickly.
const PROBES: u32 = 2_000;

pub const PANEL: Panel = Panel {
    id: "saturation",
    title: "The saturation curve",
    introduction: "logsBloom has a fixed size, so it errs more often as it fills. Bitcoin's two filters \
        grow to keep their rates, although BIP37's may not pass 36,000 bytes.",
    wide: false,
    fields: |_| vec![Field::new("items", "Distinct items", Kind::WideSlider(10, 100_000), 1_500)],
    answers: &[answer],
};

/// Counted once, as a long input would otherwise hold up every move of the slider.
fn real_blocks<'a>(ask: &Ask<'a>) -> Result<&'a [Mark], Fault> {
    let kept = &ask.lab.sample.saturation;
    if let Some(marks) = kept.get() {
        return Ok(marks);
    }
    let (settings, mut rows) =
        (Settings { probes: PROBES, chain: None, seed: ask.lab.seed }, Vec::new());
    saturation::run(&ask.blocks(), settings, &mut rows)?;
    let marks = rows
        .iter()
        .filter_map(|row| Some(Mark::rate(row.distinct_items? as f64, row.fp_measured?)));
    Ok(kept.get_or_init(|| marks.collect()))
}

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let (items, blocks) = (ask.number("items"), real_blocks(ask)?);
    let derived =
        |items: u64| Some(Mark::at(items as f64, at_size::logs_bloom(items).predicted_fp));
    let chart = Chart::Plot {
        x: Axis::log("Distinct items in the bloom", number),
        y: Axis::linear("False positives", percent),
        series: vec![
            Series::of(
                "Formula",
                Style::Line,
                (20..=100).map(|step| 10f64.powf(f64::from(step) / 20.0).round() as u64),
                derived,
            ),
            Series::of("Real blocks, counted", Style::Dots, blocks, |&mark| Some(mark)),
            Series::of("Your number of items", Style::Highlight, [items], derived),
        ],
    };
    let all = at_size::run(items as u32)?;
    let size = |filter: &Predicted| {
        Some(format!(
            "filterlab size bloom -n {items} -m {} -k {}",
            filter.bytes * 8,
            filter.hashes?
        ))
    };
    let commands = [&all.logs_bloom, &all.bip37].into_iter().filter_map(size);
    let counted = (!blocks.is_empty())
        .then(|| ask.invocation().on_blocks(&format!("saturation --probes {PROBES}")));
    let figure = |name, label, filter: &Predicted| {
        (
            name,
            label,
            format!("{} (in {})", percent(filter.predicted_fp), bytes(filter.bytes as f64)),
        )
    };
    Ok(html! {
        div.beside {
            div {
                (parts::figures([
                    figure("logs_bloom", "logsBloom", &all.logs_bloom),
                    figure("bip37", "BIP37, as bitcoinj 0.12 sizes it", &all.bip37),
                    figure("bip158", "BIP158", &all.bip158),
                ]))
                p.note {
                    "The false-positive rate for each absent item, and the filter's size. Both \
                        are derived from formulas."
                }
            }
            (parts::chart("logsBloom as its items grow", &chart)?)
        }
        (parts::command(&commands.chain(counted).collect::<Vec<_>>().join("\n")))
    })
}
