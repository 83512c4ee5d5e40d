//! JSON that people have put comment lines, a title or a Markdown fence around.

use std::io::Cursor;

use filterlab_chain::{Place, ReadError};

use super::Records;
use crate::{Source, limits};

/// Whether a line is a comment or a fence. No line of valid JSON opens so.
pub fn is_decoration(line: &str) -> bool {
    ["#", "//", "```"].iter().any(|opening| line.trim_start().starts_with(opening))
}

/// Whether a line opens a JSON value, and not a `[section]`, a key's origin or a line of a log.
pub fn opens_json(line: &str) -> bool {
    let line = line.trim();
    let inside = line.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    let first = inside.split([',', ']']).next().unwrap_or_default().trim();
    let is_number =
        first.starts_with(|c: char| c.is_ascii_digit()) && !first.contains(['/', ':', ' ']);
    let is_list = first.is_empty() || first.starts_with(['{', '"', '\'']) || is_number;
    line.starts_with('{') || line.starts_with('[') && is_list
}

impl Records {
    /// The records from `first_line` on, without any decoration. Unlike [`Self::new`], this holds
    /// the whole text in memory.
    pub fn undecorated(source: &Source, first_line: u64) -> Result<Self, ReadError> {
        let mut text = Vec::new();
        for line in source.lines()? {
            let (number, line) = line?;
            if number >= first_line && !is_decoration(&String::from_utf8_lossy(&line)) {
                text.extend(line);
            }
            text.push(b'\n');
            if text.len() > limits::RECORD_BYTES {
                return Err(source.error(Place::WholeFile, limits::RECORD_TOO_LARGE));
            }
        }
        // An error at the end of the text is on the last line, and not after it.
        text.pop();
        Ok(Self::of_text(source, Box::new(Cursor::new(text)), 1))
    }
}
