//! GitHub-flavoured Markdown.

use std::io::{self, Write};

use crate::document::{Document, Shown, Table};
use crate::words::printable;

pub fn markdown(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    for (at, part) in document.shown().into_iter().enumerate() {
        write!(out, "{}", if at > 0 { "\n" } else { "" })?;
        match part {
            Shown::Paragraph(text) => writeln!(out, "{}", prose(text)),
            Shown::List(points) => {
                points.iter().try_for_each(|point| writeln!(out, "- {}", prose(point)))
            }
            Shown::Verbatim(text) => {
                let lines: Vec<_> = text.lines().map(printable).collect();
                let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(3.max(longest_run + 1));
                writeln!(out, "{fence}text\n{}\n{fence}", lines.join("\n"))
            }
            Shown::Table(table) => grid(table, out),
        }?;
    }
    Ok(())
}

fn grid(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let line = |row: &Vec<String>, out: &mut dyn Write| {
        writeln!(
            out,
            "| {} |",
            row.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | ")
        )
    };
    if !table.title.is_empty() {
        writeln!(out, "### {}\n", prose(&table.title))?;
    }
    let (mut rows, numeric) = table.display();
    rows.insert(
        1,
        numeric.iter().map(|&right| if right { "---:" } else { "---" }.into()).collect(),
    );
    rows.iter().try_for_each(|row| line(row, out))?;
    table.each_later_page(|rows| rows.iter().try_for_each(|row| line(row, out)))?;
    table.omission().map_or(Ok(()), |omission| writeln!(out, "\n{}", prose(&omission)))
}

/// Sentences mark commands with backticks. Such a span is kept if it would be inert even where a
/// renderer did not take it for code.
fn prose(text: &str) -> String {
    let text = printable(text);
    let pieces: Vec<&str> = text.split('`').collect();
    let inert = |code: &&str| !code.is_empty() && !code.contains(['<', '[', '&']);
    if pieces.len().is_multiple_of(2) || !pieces.iter().skip(1).step_by(2).all(inert) {
        return escaped(&text);
    }
    let written = |(at, piece): (usize, &&str)| match at % 2 {
        0 => escaped(piece),
        _ => format!("`{piece}`"),
    };
    pieces.iter().enumerate().map(written).collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\`*_[]<>|&#~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
