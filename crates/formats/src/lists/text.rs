//! A list in text: an entry on each line, or a table under its headings.

use filterlab_chain::{Cause, Place, ReadError};

use super::{Cell, Found, Kind, is_padding, is_total, lines};
use crate::json::is_decoration;
use crate::{Source, csv};

/// What a spreadsheet writes in place of a value that it has lost.
pub(super) const SPREADSHEET_ERRORS: [&str; 7] =
    ["N/A", "REF!", "VALUE!", "NAME?", "NUM!", "DIV/0!", "NULL!"];

type Line = Result<(u64, String), ReadError>;

pub(super) fn read<K: Kind>(
    source: &Source,
    kind: &K,
    found: &mut Found<K::Entry>,
) -> Result<(), ReadError> {
    let heading = Heading::find(source, kind)?;
    let end_of_heading = heading.as_ref().map_or(0, |heading| heading.line);
    let below = lines(source)?.skip(end_of_heading as usize);
    let reader = Reader { source, kind, heading: heading.as_ref() };
    match &heading {
        Some(heading) if heading.names.len() > 1 && heading.is_known => {
            reader.table(below, heading, found)?
        }
        _ => reader.plain_lines(below, found)?,
    }
    // Words with nothing under them may be an error message that was saved in the list's place.
    match reader.heading.filter(|heading| found.0.is_empty() && !heading.is_known) {
        Some(heading) => Err(reader.fault(heading.line, kind.lack())),
        None => Ok(()),
    }
}

pub(super) fn has_entry(kind: &impl Kind, line: &str) -> bool {
    line.split(is_delimiter).any(|cell| kind.is_meant_in(cell))
}

struct Heading {
    line: u64,
    text: String,
    delimiter: u8,
    names: csv::Row,
    /// Whether one of its names promises entries.
    is_known: bool,
}

impl Heading {
    /// Of the lines above the first entry, the one that names a column of entries, with any title
    /// above it. If none does, the first line alone may be a heading.
    fn find(source: &Source, kind: &impl Kind) -> Result<Option<Self>, ReadError> {
        let mut heading = None::<Self>;
        for line in lines(source)?.take(csv::TITLE_LINES) {
            let (line, text) = line?;
            if is_blank(&text) || is_comment(&text) {
                continue;
            }
            if has_entry(kind, &text) {
                break;
            }
            let delimiter = csv::delimiter_of(text.as_bytes());
            let names = csv::cells(text.as_bytes(), delimiter);
            let is_known = names.iter().any(|name| kind.is_named_by(name));
            if is_known || heading.is_none() {
                heading = Some(Self { line, text, delimiter, names, is_known });
            }
        }
        Ok(heading)
    }
}

struct Reader<'a, K> {
    source: &'a Source,
    kind: &'a K,
    heading: Option<&'a Heading>,
}

impl<K: Kind> Reader<'_, K> {
    fn plain_lines(
        &self,
        lines: impl Iterator<Item = Line>,
        found: &mut Found<K::Entry>,
    ) -> Result<(), ReadError> {
        // As in a list that was copied from a program.
        let mut open_brackets = 0;
        for line in lines {
            let (number, line) = line?;
            let is_passed_over = self.is_passed_over(number, &line)?;
            let text = if is_passed_over && is_comment(&line) {
                ""
            } else {
                self.before_comment(number, &line)?
            };
            open_brackets += text.matches(['[', '{']).count() as isize
                - text.matches([']', '}']).count() as isize;
            if !is_passed_over {
                self.add(number, &[Cell { name: None, text }], found)?;
            }
        }
        let cut = || self.source.error(Place::WholeFile, Cause::Truncated("a bracket"));
        (open_brackets <= 0).then_some(()).ok_or_else(cut)
    }

    fn table(
        &self,
        lines: impl Iterator<Item = Line>,
        heading: &Heading,
        found: &mut Found<K::Entry>,
    ) -> Result<(), ReadError> {
        let mut is_in_quotes = false;
        // A line that is passed over is emptied, not dropped, so that rows keep their numbers.
        let mut lines = lines.map(|line| {
            let (number, line) = line?;
            if !is_in_quotes && self.is_passed_over(number, &line)? {
                return Ok((number, Vec::new()));
            }
            is_in_quotes ^= line.matches('"').count() % 2 == 1;
            Ok((number, line.into_bytes()))
        });
        while let Some((first, text)) = csv::next_rows(&mut lines, self.source)? {
            for (number, row) in csv::rows(&text, first, heading.delimiter) {
                self.row(number, &row, heading, found)?;
            }
        }
        Ok(())
    }

    fn row(
        &self,
        number: u64,
        row: &csv::Row,
        heading: &Heading,
        found: &mut Found<K::Entry>,
    ) -> Result<(), ReadError> {
        let delimiter = char::from(heading.delimiter);
        let is_row = |line: &str| line.contains(delimiter) && has_entry(self.kind, line);
        if row.iter().any(|cell| cell.lines().count() > 1 && cell.lines().any(is_row)) {
            return Err(self.fault(number, "a quote is left open, and takes in the next row"));
        }
        let mut cells = Vec::new();
        for (column, text) in row.iter().enumerate() {
            match heading.names.get(column) {
                Some(name) => cells.push(Cell { name: Some(name), text }),
                None if is_blank(text) => {}
                None => {
                    return Err(
                        self.fault(number, "the row has more cells than there are headings")
                    );
                }
            }
        }
        if let Some(last) = cells.last_mut() {
            last.text =
                self.comment_after_entry(last.text).map_or(last.text, |at| &last.text[..at]);
        }
        // A total under a column of heights would pass for one.
        let holds_none = || self.kind.entries(&cells).is_ok_and(|entries| entries.is_empty());
        match is_total(row) && (!K::ALLOWS_SEVERAL || holds_none()) {
            true => Ok(()),
            false => self.add(number, &cells, found),
        }
    }

    fn add(&self, line: u64, cells: &[Cell], found: &mut Found<K::Entry>) -> Result<(), ReadError> {
        match found.add(self.kind, cells) {
            Ok(true) => Ok(()),
            Ok(false) => Err(self.fault(line, self.kind.lack())),
            Err(cause) => Err(self.source.error(Place::Line(line), cause)),
        }
    }

    /// Whether a line is blank, a comment, or the heading again, as in files that were joined.
    fn is_passed_over(&self, number: u64, line: &str) -> Result<bool, ReadError> {
        if !is_comment(line) {
            return Ok(
                is_blank(line) || self.heading.is_some_and(|it| it.text.trim() == line.trim())
            );
        }
        let mut cells = line.trim_start().trim_start_matches('#').split(is_delimiter);
        let is_entry = |text: &str| {
            !text.trim().contains(' ')
                && self.kind.entries(&[Cell { name: None, text }]).is_ok_and(|it| !it.is_empty())
        };
        let has_names_first = match self.heading.filter(|heading| heading.is_known) {
            Some(heading) => heading.names.get(0).is_some_and(|it| !self.kind.is_named_by(it)),
            None => K::ALLOWS_SEVERAL,
        };
        if line.trim_start().starts_with('#')
            && has_names_first
            && !cells.next().is_some_and(is_entry)
            && cells.any(is_entry)
        {
            let fault = "this may be a comment, or a row whose name opens with #; delete the line, \
                         or put the name in quotes";
            return Err(self.fault(number, fault));
        }
        Ok(true)
    }

    /// A line without its comment. A `#` that follows a name may as well be part of that name.
    fn before_comment<'t>(&self, number: u64, line: &'t str) -> Result<&'t str, ReadError> {
        if let Some(at) = self.comment_after_entry(line) {
            return Ok(&line[..at]);
        }
        let has_entry = |text: &str| has_entry(self.kind, text);
        match line.split_once("# ") {
            Some((before, after)) if has_entry(before) && has_entry(after) => Err(self.fault(
                number,
                "entries stand on both sides of a #, which may open a comment or be part of a \
                 name; put each entry, and any such comment, on a line of its own",
            )),
            _ => Ok(line),
        }
    }

    /// Where a comment starts that directly follows an entry.
    fn comment_after_entry(&self, text: &str) -> Option<usize> {
        let (before, _) =
            text.split_once('#').filter(|(before, _)| is_comment(&text[before.len()..]))?;
        let last_word = before.trim_end_matches(is_padding).rsplit(is_padding).next()?;
        let opens_cell = before.trim_end_matches([' ', '"']).ends_with(is_delimiter);
        let may_be_name = opens_cell && has_entry(self.kind, &text[before.len() + 1..]);
        (self.kind.is_meant_in(last_word) && !may_be_name).then_some(before.len())
    }

    fn fault(&self, line: u64, text: &str) -> ReadError {
        self.source.error(Place::Line(line), Cause::Malformed(text.into()))
    }
}

/// Also a rule under the headings, and the `sep=;` with which Excel may begin.
fn is_blank(line: &str) -> bool {
    line.chars().all(|c| is_padding(c) || "-=+:{}".contains(c)) && line.trim() != "-"
        || line.trim_start_matches('"').starts_with("sep=")
}

/// `#17` may be a height or a name, `#N/A` a lost value and `#,` a heading, so none is a comment.
fn is_comment(line: &str) -> bool {
    line.trim_start().strip_prefix('#').map_or(is_decoration(line), |rest| {
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.starts_with("0x");
        let is_error = SPREADSHEET_ERRORS.iter().any(|error| rest.starts_with(error));
        !is_number && !is_error && !rest.starts_with(|c| c != '\t' && is_delimiter(c))
    })
}

fn is_delimiter(c: char) -> bool {
    u8::try_from(c).is_ok_and(|byte| csv::DELIMITERS.contains(&byte))
}
