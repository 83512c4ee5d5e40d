//! Plain text for a terminal of 100 columns. It has no colour, so it pipes and pastes as it reads.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Width, presets};
use textwrap::{Options, WordSplitter};

use crate::document::{Document, Shown, Table};
use crate::words::printable;

const PAGE_WIDTH: u16 = 100;
const GAP: u16 = 2;

pub fn text(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    for (at, part) in document.shown().into_iter().enumerate() {
        write!(out, "{}", if at > 0 { "\n" } else { "" })?;
        match part {
            Shown::Paragraph(text) => writeln!(out, "{}", wrapped(text, "", "")),
            Shown::List(points) => {
                points.iter().try_for_each(|point| writeln!(out, "{}", wrapped(point, "- ", "  ")))
            }
            Shown::Verbatim(text) => {
                text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
            }
            Shown::Table(table) => grid(table, out),
        }?;
    }
    Ok(())
}

fn wrapped(text: &str, first: &str, rest: &str) -> String {
    let options = Options::new(PAGE_WIDTH.into())
        .initial_indent(first)
        .subsequent_indent(rest)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}

fn grid(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let (rows, numeric) = table.display();
    let widths = column_widths(table, &rows)?;
    let write = |rows: &[Vec<String>], out: &mut dyn Write| {
        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::NOTHING)
            .set_content_arrangement(ContentArrangement::Disabled)
            .add_rows(rows);
        for ((column, &right), &width) in grid.column_iter_mut().zip(&numeric).zip(&widths) {
            column.set_padding((0, GAP));
            column.set_constraint(ColumnConstraint::Absolute(Width::Fixed(
                width.saturating_add(GAP),
            )));
            column.set_cell_alignment(if right {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        grid.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    };
    if !table.title.is_empty() {
        writeln!(out, "{}", wrapped(&table.title, "", ""))?;
    }
    write(&rows[..1], out)?;
    write(&[widths.iter().map(|&width| "-".repeat(width.into())).collect()], out)?;
    write(&rows[1..], out)?;
    table.each_later_page(|rows| write(rows, out))?;
    table.omission().map_or(Ok(()), |omission| writeln!(out, "{omission}"))
}

/// Narrows the table to the page by wrapping headings first and then the widest cells. A word is
/// never split, so that a hash can be copied; a table of such words may overflow.
fn column_widths(table: &Table, rows: &[Vec<String>]) -> io::Result<Vec<u16>> {
    let size = |text: &str| u16::try_from(textwrap::core::display_width(text)).unwrap_or(u16::MAX);
    let longest_word = |text: &str| text.split(' ').map(size).max().unwrap_or(0);
    let widen = |widths: &mut Vec<u16>, rows: &[Vec<String>], measure: &dyn Fn(&str) -> u16| {
        let cells = rows.iter().flat_map(|row| row.iter().enumerate());
        cells.for_each(|(at, cell)| widths[at] = widths[at].max(measure(cell)));
    };
    let (mut words, mut body) = (vec![1; rows[0].len()], vec![1; rows[0].len()]);
    widen(&mut words, rows, &longest_word);
    widen(&mut body, if table.transposed { rows } else { &rows[1..] }, &size);
    table.each_later_page(|rows| {
        widen(&mut words, rows, &longest_word);
        widen(&mut body, rows, &size);
        Ok(())
    })?;
    let mut widths = body.clone();
    widen(&mut widths, &rows[..1], &size);
    let unwrapped_body = body.iter().zip(&words).map(|(body, word)| *body.max(word)).collect();
    for floors in [unwrapped_body, words] {
        let total =
            |widths: &[u16]| widths.iter().map(|&w| u32::from(w) + u32::from(GAP)).sum::<u32>();
        while total(&widths) > u32::from(PAGE_WIDTH + GAP) {
            let slack = (0..widths.len()).filter(|&at| widths[at] > floors[at]);
            let Some(at) = slack.max_by_key(|&at| widths[at]) else { break };
            widths[at] -= 1;
        }
    }
    Ok(widths)
}
