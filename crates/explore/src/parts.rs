//! The pieces that answers are made of. `page/parts.css` styles them.

use filterlab_experiment::Rate;
use filterlab_view::report::Chart;
use filterlab_view::{Document, html as rendered, words};
use maud::{Markup, PreEscaped, html};

use crate::field::Fault;

/// A result's sentences and tables with its details, and without its advice on flags.
pub fn document(result: Document) -> Markup {
    html! { div.document { (rendered::document(&result.without_hints())) } }
}

/// The command that prints all that the page shows of a result.
pub fn command_for(result: &Document, typed: &str) -> Markup {
    command(&format!("{typed}{}", if result.has_details() { " --details" } else { "" }))
}

/// A result, and the command that prints it.
pub fn result(result: Document, typed: &str) -> Markup {
    let command = command_for(&result, typed);
    html! { (document(result)) (command) }
}

/// The same, with the result folded away.
pub fn folded(result: Document, typed: &str) -> Markup {
    let command = command_for(&result, typed);
    html! { details { summary { "The full result" } (document(result)) } (command) }
}

/// The sentences that say which blocks an answer is of, and what those lack.
pub fn origin(sentences: &str) -> Markup {
    html! { p.note.origin { (rendered::sentence(sentences)) } }
}

pub fn command(typed: &str) -> Markup {
    html! { div.command { span.caption { "From the command line" } (rendered::command(typed)) } }
}

/// Headline figures, each with a name for tests to find it by, its label and its value.
pub fn figures<'a>(figures: impl IntoIterator<Item = (&'a str, &'a str, String)>) -> Markup {
    html! {
        dl.figures { @for (name, label, value) in figures {
            @let (value, interval) = split_remark(&value);
            div { dt { (label) } dd { span data-figure=(name) { (value) } small { (interval) } } }
        } }
    }
}

/// A figure, and what follows it in brackets.
pub fn split_remark(value: &str) -> (&str, &str) {
    value.split_at(value.find(" (").unwrap_or(value.len()))
}

pub fn chart(title: &str, chart: &Chart) -> Result<Markup, Fault> {
    let svg = PreEscaped(chart.svg()?);
    Ok(
        html! { figure.chart { figcaption { (title) } div role="img" aria-label=(title) { (svg) } } },
    )
}

/// A measured rate with its interval, as a figure.
pub fn measured(rate: Option<Rate>) -> String {
    rate.as_ref().map_or("-".into(), words::rate_with_interval)
}

/// A row of a `table.scale`: what is named of a client, and its download among others up to `most`.
pub fn exposure(
    client: &str,
    named: Option<(f64, String)>,
    download: Option<f64>,
    most: f64,
) -> Markup {
    let (share, named) = named.unwrap_or((0.0, "-".into()));
    let (named, interval) = split_remark(&named);
    html! {
        tr {
            th { (client) }
            td.exposed { b data-figure="exposure" { (named) } (bar(share)) small { (interval) } }
            td {
                b data-figure="bytes_a_day" { (download.map_or("-".into(), words::bytes)) }
                (bar(download.unwrap_or(0.0) / most))
            }
        }
    }
}

/// A share of the available width.
fn bar(share: f64) -> Markup {
    let width = format!("{:.2}%", share.clamp(0.0, 1.0) * 100.0);
    html! { svg.bar aria-hidden="true" { rect width=(width) height="100%" {} } }
}

/// Labelled amounts, on one linear scale.
pub fn bars(rows: &[(&str, f64, String)]) -> Markup {
    let most = rows.iter().map(|row| row.1).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        dl.bars { @for (label, amount, text) in rows {
            div { dt { (label) } dd { b data-figure="bar" { (text) } (bar(amount / most)) } }
        } }
    }
}

/// A bar chart of named amounts of bytes.
pub fn downloads(title: &str, rows: &[(impl AsRef<str>, f64)]) -> Markup {
    let rows: Vec<_> =
        rows.iter().map(|(name, size)| (name.as_ref(), *size, words::bytes(*size))).collect();
    html! { figure.chart { figcaption { (title) } (bars(&rows)) } }
}

/// The colour of a verdict.
#[derive(Clone, Copy)]
pub enum Tone {
    /// The filter is certain, or right.
    Sure,
    /// It says "maybe", and is right or cannot be checked.
    Maybe,
    Wrong,
}

/// What a filter answered. The word in bold says what the colour does.
pub fn verdict(tone: Tone, word: &str, reason: Markup) -> Markup {
    let class = match tone {
        Tone::Sure => "sure",
        Tone::Maybe => "maybe",
        Tone::Wrong => "wrong",
    };
    html! { p.verdict.(class) role="status" { strong { (word) } " " (reason) } }
}

/// A button that gives a field a value. It keeps the focus through a new answer by its `id`.
pub fn setter(id: &str, field: &str, value: &str, label: &str) -> Markup {
    html! { button #(id) data-set=(field) value=(value) { (label) } }
}

/// Moves the end of a slider whose range depends on other settings.
pub fn slider_end(field: &str, most: u64) -> Markup {
    html! { data hidden data-end-of=(field) value=(most) {} }
}

/// The gist of an answer, which a narrow screen repeats under the field that asks for it.
pub fn echo(field: &str, gist: &str) -> Markup {
    html! { data hidden data-echo=(field) value=(gist) {} }
}

/// What each mark of a picture means, by its class.
pub fn legend(marks: &[(&str, &str)]) -> Markup {
    html! { ul.legend { @for (class, meaning) in marks { li { span.cell.(class) {} (meaning) } } } }
}
