//! The user's items: one a line.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use filterlab_chain::{Cause, Observer, Place, ReadError};
use filterlab_sketch::Key;

use super::limits;
use super::warnings::ListWarnings;

/// Our limit on the text of all the distinct items, which is held in memory.
const TEXT_BYTES: usize = 512 << 20;

/// A file's distinct lines in order of first appearance, and how often each appears.
#[derive(Debug, Default)]
pub struct List {
    pub(super) file: String,
    text: Vec<u8>,
    /// Where each item ends in `text`.
    ends: Vec<usize>,
    pub(super) counts: Vec<u64>,
    positions: HashMap<Key, usize>,
}

impl List {
    /// White space around a line is not part of the item, and blank lines are skipped.
    pub fn read(
        file: &str,
        lines: impl Iterator<Item = Result<(u64, Vec<u8>), ReadError>>,
        observer: &dyn Observer,
    ) -> Result<Self, ReadError> {
        let mut list = Self { file: file.into(), ..Self::default() };
        let mut warnings = ListWarnings::default();
        for line in lines {
            let (number, line) = line?;
            let text = str::from_utf8(&line).ok().map(Self::trimmed);
            let item = text.map_or(line.trim_ascii(), str::as_bytes);
            list.add(number, item)
                .map_err(|cause| ReadError::new(file, Place::Line(number), cause))?;
            warnings.see(number, text);
        }
        for (line, warning) in warnings.notes() {
            observer.note(&format!("{file}, line {line}: {warning}"));
        }
        match list.len() {
            0 => Err(ReadError::new(file, Place::WholeFile, Cause::Empty)),
            _ => Ok(list),
        }
    }

    /// Joined files leave byte order marks at the start of lines, and DOS leaves a Ctrl-Z.
    pub(super) fn trimmed(text: &str) -> &str {
        text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a'))
    }

    fn add(&mut self, line: u64, item: &[u8]) -> Result<(), Cause> {
        let over = |limit: u64, of| Err(Cause::OverLimit { limit: limit as usize, of });
        if line > limits::STREAMED {
            return over(limits::STREAMED, "lines");
        }
        if item.contains(&0) {
            let advice = "a NUL byte, so this is not text: save one item a line, as UTF-8";
            return Err(Cause::Malformed(advice.into()));
        }
        if item.is_empty() {
            return Ok(());
        }
        match self.positions.entry(Key::new(item)) {
            Entry::Occupied(known) => self.counts[*known.get()] += 1,
            Entry::Vacant(_) if self.ends.len() as u64 == limits::HELD_ITEMS => {
                return over(limits::HELD_ITEMS, "distinct items");
            }
            Entry::Vacant(_) if self.text.len() + item.len() > TEXT_BYTES => {
                return over(TEXT_BYTES as u64 >> 20, "MiB of distinct items");
            }
            Entry::Vacant(new) => {
                new.insert(self.ends.len());
                self.text.extend_from_slice(item);
                self.ends.push(self.text.len());
                self.counts.push(1);
            }
        }
        Ok(())
    }

    pub(super) fn len(&self) -> u64 {
        self.ends.len() as u64
    }

    pub(super) fn get(&self, index: u64) -> Option<&[u8]> {
        let index = usize::try_from(index).ok()?;
        let end = *self.ends.get(index)?;
        Some(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    pub(super) fn holds(&self, item: &str) -> bool {
        self.positions.contains_key(&Key::new(item))
    }
}
