//! HTML fragments, for the report and for `explore`.

use maud::{Markup, html};

use crate::document::{Document, Shown, Table};
use crate::words::printable;

pub fn document(document: &Document) -> Markup {
    html! {
        @for part in document.shown() {
            @match part {
                Shown::Paragraph(text) => p { (sentence(text)) },
                Shown::List(points) => ul { @for point in points { li { (sentence(point)) } } },
                Shown::Verbatim(text) => pre { @for line in text.lines() { (printable(line)) "\n" } },
                Shown::Table(shown) => {
                    @if !shown.title.is_empty() { p.note { (sentence(&shown.title)) } }
                    (table(shown))
                    @if let Some(omission) = shown.omission() { p.note { (sentence(&omission)) } }
                },
            }
        }
    }
}

/// Text in which backquotes mark code.
pub fn sentence(text: &str) -> Markup {
    html! {
        @for (at, piece) in printable(text).split('`').enumerate() {
            @if at % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

pub fn table(table: &Table) -> Markup {
    let (rows, numeric) = table.display();
    html! {
        div.scroll { table {
            thead { tr {
                @for (text, right) in rows[0].iter().zip(&numeric) { th.number[*right] { (text) } }
            } }
            tbody { @for row in &rows[1..] { tr {
                th.number[numeric[0]] { (row[0]) }
                @for (at, text) in row.iter().enumerate().skip(1) {
                    td.number[numeric[at]] data-heading=(rows[0][at]) { (text) }
                }
            } } }
        } }
    }
}

/// A browser would wrap a flag at its hyphens, so each word is a span.
pub fn command(text: &str) -> Markup {
    html! {
        pre { code { @for line in text.lines() {
            @for (at, word) in line.split(' ').enumerate() { @if at > 0 { " " } span { (word) } }
            "\n"
        } } }
    }
}
