//! Where a wallet file keeps its items: one or more a line, in columns under a header, or in JSON.

use super::item::{Found, KINDS, Sink};
use super::keyed::{names_items, read_json};
use super::line::{self, read_line};
use filterlab_chain::{Cause, Place, ReadError};
use filterlab_formats::bitcoin::payload::as_text;
use filterlab_formats::json::{Records, is_decoration};
use filterlab_formats::lists::{is_remark, is_total};
use filterlab_formats::secrets::Screen;
use filterlab_formats::{Source, csv, limits};

/// The whole file is screened first, so that a secret is named before any other fault.
pub(crate) fn screened_text(source: &Source) -> Result<String, ReadError> {
    let mut text = String::new();
    for line in screened_lines(source)? {
        text.extend([&*line?, "\n"]);
        if text.len() > limits::RECORD_BYTES {
            return Err(source.error(Place::WholeFile, limits::RECORD_TOO_LARGE));
        }
    }
    Ok(text)
}

/// `text` is the source's content.
pub(crate) fn each_item(source: &Source, text: &str, sink: Sink) -> Result<(), ReadError> {
    if is_json(text) {
        return read_json(Records::undecorated(source, 1)?, sink);
    }
    // As when JSON stands under a title, or a list is quoted as Python prints it.
    let uncommented = || text.lines().flat_map(|line| line.split('#').next()).flat_map(str::chars);
    let count = |brackets: &str| uncommented().filter(|&c| brackets.contains(c)).count();
    let opens_list = text.lines().any(|line| line.trim_start().starts_with(['[', '{']));
    if opens_list && count("[{") > count("]}") {
        return Err(source.error(Place::WholeFile, Cause::Truncated("a bracket")));
    }
    read_text(text, sink).map_err(|(line, cause)| source.error(Place::Line(line), cause))
}

/// Comments may stand above JSON. A key's origin opens with a bracket too.
pub(crate) fn is_json(text: &str) -> bool {
    let above =
        text.split_inclusive('\n').take_while(|it| it.trim().is_empty() || is_decoration(it));
    let text = &text[above.map(str::len).sum()..];
    let inside = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    inside.starts_with('{') || inside.starts_with('"') && text.trim_start().starts_with('[')
}

/// A fault comes with its line.
pub(crate) fn read_text(text: &str, sink: Sink) -> Result<(), (u64, Cause)> {
    match Header::find(text) {
        Some(header) if header.wanted.len() > 1 => header.read_rows(text, sink),
        header => (1..)
            .zip(text.lines())
            .skip(header.map_or(0, |header| header.line))
            .try_for_each(|(number, line)| read_line(line, sink).map_err(|cause| (number, cause))),
    }
}

/// The lines down to the header and with it; none if there is no header.
pub(crate) fn down_to_header(text: &str) -> String {
    text.split_inclusive('\n').take(Header::find(text).map_or(0, |header| header.line)).collect()
}

/// Each line, once it is known to hold no secret.
pub(crate) fn screened_lines(
    source: &Source,
) -> Result<impl Iterator<Item = Result<String, ReadError>>, ReadError> {
    let mut screen = Screen::default();
    Ok(source.lines()?.map(move |line| {
        let (number, line) = line?;
        let fault = |cause| source.error(Place::Line(number), cause);
        // A label in a legacy encoding does no harm.
        let line = String::from_utf8_lossy(&line).into_owned();
        // A terminal's colours, and the NUL that pads a cell, are no sign of a binary file.
        let is_text =
            || as_text(line.trim_end_matches('\0').replace('\x1b', "").as_bytes()).is_some();
        if number == 1 && !is_text() {
            let advice = "not text; export the wallet's addresses, xpub or public descriptors";
            return Err(fault(Cause::Unsupported(advice.into())));
        }
        screen.line(&line).map_err(fault)?;
        Ok(if line.starts_with("```") { String::new() } else { line })
    }))
}

/// Whether the text names an item, or tries to.
fn has_items(text: &str) -> bool {
    line::words(text).any(|word| !matches!(line::parse(word, false), Ok(None)))
}

/// Above a single column there is little to tell a heading from a bad line, so few words pass.
fn is_heading(line: &str) -> bool {
    let names = ["address", "script", "descriptor", "xpub"];
    let qualifiers = ["bitcoin", "btc", "wallet", "my", "receive", "receiving", "change", "output"];
    line::words(&line.to_ascii_lowercase())
        .all(|word| names.iter().any(|name| word.starts_with(name)) || qualifiers.contains(&word))
}

/// The line of a table that names its columns.
struct Header {
    /// Its line number, counted from 1.
    line: usize,
    delimiter: u8,
    /// For each column, whether it holds items.
    wanted: Vec<bool>,
    /// For each column, whether it only tells about them.
    remarks: Vec<bool>,
}

impl Header {
    /// The last line above the first item that names a column of items.
    fn find(text: &str) -> Option<Self> {
        let above = (1..).zip(text.lines()).take(csv::TITLE_LINES);
        let headers = above.take_while(|(_, line)| !has_items(line)).filter_map(|(line, text)| {
            let delimiter = csv::delimiter_of(text.as_bytes());
            // A wider line is refused when its row is read.
            let cells = || text.split(char::from(delimiter)).take(limits::CELLS);
            let wanted: Vec<bool> = cells().map(names_items).collect();
            let remarks = cells().map(is_remark).collect();
            let is_comment = line::words(text).next().is_none() && !text.starts_with("#,");
            let is_header = wanted.contains(&true) && (wanted.len() > 1 || is_heading(text));
            (is_header && !is_comment).then_some(Self { line, delimiter, wanted, remarks })
        });
        headers.last()
    }

    fn read_rows(&self, text: &str, sink: Sink) -> Result<(), (u64, Cause)> {
        (1..).zip(text.lines()).try_for_each(|(line, row)| {
            csv::check_width(row.as_bytes()).map_err(|cause| (line, cause))
        })?;
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let mut rows = csv::rows(&text.as_bytes()[start..], self.line as u64 + 1, self.delimiter);
        rows.try_for_each(|(line, row)| self.read_row(&row, sink).map_err(|cause| (line, cause)))
    }

    fn read_row(&self, row: &csv::Row, sink: Sink) -> Result<(), Cause> {
        if row.iter().any(|field| field.lines().skip(1).any(has_items)) {
            return Err(Cause::Malformed("a quote is left open".into()));
        }
        let after_hash = row.get(0).and_then(|first| first.trim_start().strip_prefix('#'));
        if after_hash.is_some() && (self.wanted[0] || row.len() == 1) {
            return Ok(());
        }
        // `# 12` is a label, and `# rent` may be one or may put its row out of use.
        let listed = after_hash.is_none_or(|label| line::opens_with_number(label.trim_start()));
        let mut found = 0;
        for (column, field) in row.iter().enumerate() {
            match listed && self.wanted.get(column) == Some(&true) {
                true => found += line::read_words(field, sink)?,
                false if self.remarks.get(column) == Some(&true) => {
                    line::set_aside(field, Found::Mentioned, sink)?
                }
                false => line::set_aside(field, Found::Aside, sink)?,
            }
        }
        let repeats_header = || row.iter().map(names_items).eq(self.wanted.iter().copied());
        let is_blank = || row.iter().all(|field| line::words(field).next().is_none());
        if found > 0 || after_hash.is_some() || repeats_header() || is_blank() || is_total(row) {
            return Ok(());
        }
        Err(Cause::Malformed(format!("no {KINDS} in the column that the header names")))
    }
}
