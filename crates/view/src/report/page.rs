//! The report as one HTML file that loads nothing and runs nothing.

use filterlab_lab::report::Report;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::{Figure, Invocation, Section};
use crate::document::Present;
use crate::render::html::{command, document, table};
use crate::{Error, PROGRAM_VERSION};

pub fn page(
    report: &Report,
    sections: &[Section],
    invocation: &Invocation,
) -> Result<String, Error> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { "filterlab report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Light-client filters, measured" }
                p.note {
                    "filterlab " (PROGRAM_VERSION) ", seed " (invocation.seed.value())
                    ". Bars and brackets are 95% intervals unless a figure says otherwise."
                }
                h2 { "Side by side" }
                (document(&report.comparison.document()))
                (command(&invocation.on_wallets("compare --details")))
                @for section in sections {
                    h2 { (section.title) }
                    p { (section.introduction) }
                    @for one in &section.figures { (figure(one)?) "\n" }
                }
            }
        }
    };
    Ok(page.into_string() + "\n")
}

fn figure(figure: &Figure) -> Result<Markup, Error> {
    Ok(html! {
        figure class=(if figure.chart.is_some() { "chart" } else { "table" }) id=(figure.data.name) {
            h3 { (figure.title) }
            @match &figure.chart {
                Some(chart) => div role="img" aria-label=(figure.title) { (PreEscaped(chart.svg()?)) },
                None => (table(&figure.data)),
            }
            figcaption { p { (figure.sentence) } p.note { (figure.origin) } (command(&figure.command)) }
        }
    })
}
