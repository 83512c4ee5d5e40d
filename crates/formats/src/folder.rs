//! The files of a folder, and which of those that cannot be read were meant to be data.
//!
//! People keep notes, scripts and results beside their blocks, and those are skipped. But a loop
//! over `curl` also leaves empty files, error replies and gateways' pages where blocks should be.
//! Only its name or its place tells such a file from an unrelated one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use filterlab_chain::{Gap, GapKind, Place, ReadError};
use walkdir::WalkDir;

use crate::Source;
use crate::probe::Probe;

const DATA_EXTENSIONS: [&str; 17] = [
    "json", "jsonl", "ndjson", "csv", "tsv", "hex", "bin", "dat", "raw", "rlp", "gz", "zst",
    "parquet", "era1", "ere", "partial", "part",
];
/// With one of these, the rest of the name decides.
const PLAIN_EXTENSIONS: [&str; 6] = ["", "txt", "html", "htm", "out", "tmp"];
const DATA_WORDS: [&str; 14] = [
    "block", "blocks", "getblock", "receipt", "receipts", "header", "headers", "log", "logs",
    "getlogs", "filter", "filters", "export", "events",
];
/// What a download script calls its own lists.
const BOOKKEEPING: [&str; 10] = [
    "error", "errors", "failed", "failures", "missing", "pending", "retries", "retry", "skipped",
    "warnings",
];
/// Fewer hex digits in a row may be a word.
const HASH_DIGITS: usize = 16;

/// Every file in a folder and below it, by name, but for hidden ones.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for entry in entries.filter_entry(visible) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).display().to_string();
            ReadError::new(path, Place::WholeFile, std::io::Error::from(error))
        })?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// The gap that a file leaves in a folder where every file is data, if it is a failed download.
pub fn failed_download(source: &Source) -> Option<Gap> {
    let probe = Probe::new(source).ok().filter(Probe::is_failed_download)?;
    Some(unread(source.name(), &probe.into_fault()))
}

/// Whether a file that holds `[]` is a script's own list. Under any other name, it may be an export
/// that has lost every log, and must be checked as one.
pub(crate) fn is_bookkeeping(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.split(|c: char| !c.is_ascii_alphabetic()).any(|word| BOOKKEEPING.contains(&word))
}

pub(crate) fn unread(file: &str, reason: &ReadError) -> Gap {
    let remedy = "Replace the file, or move it out of the folder if it is not needed.";
    Gap::new(GapKind::UnreadFile, format!("Could not read {reason}."), remedy).in_file(file)
}

/// What a file that no chain reads turned out to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Chain data that opens as such and breaks off. It ends the run.
    Damaged,
    /// Blocks or logs in a form that cannot be read.
    Unusable,
    /// Nothing, zeros, an error or a web page.
    FailedDownload,
    /// Something known that goes beside blocks, such as their filters or one of our results.
    Companion,
    Unknown,
}

/// The names of the files that were read, each without its numbers and hashes.
pub(crate) struct Series(HashSet<PathBuf>);

impl Series {
    pub(crate) fn of<'a>(read: impl Iterator<Item = &'a Path>) -> Self {
        Self(read.filter_map(pattern_of).collect())
    }

    /// Whether skipping this file may lose data.
    pub(crate) fn lacks(&self, path: &Path, content: Content) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let mut words = stem.split(|c: char| !c.is_ascii_alphabetic());
        let has_data_extension = DATA_EXTENSIONS.contains(&extension);
        let is_in_series = pattern_of(path).is_some_and(|pattern| self.0.contains(&pattern));
        is_in_series
            || match content {
                Content::Damaged | Content::Unusable => true,
                Content::FailedDownload if PLAIN_EXTENSIONS.contains(&extension) => {
                    words.any(|word| DATA_WORDS.contains(&word))
                        || !without_numbers(stem).contains(char::is_alphabetic)
                }
                Content::FailedDownload => has_data_extension,
                Content::Unknown => {
                    let is_named = |word| ["blocks", "receipts", "logs"].contains(&word);
                    let mut words = words.filter(|word| !word.is_empty());
                    has_data_extension
                        && words.next().is_some_and(is_named)
                        && words.all(|word| DATA_EXTENSIONS.contains(&word))
                }
                Content::Companion => false,
            }
    }
}

/// `blocks/#.json` for `blocks/111.json`. `None` for a name without a number.
fn pattern_of(path: &Path) -> Option<PathBuf> {
    let pattern = without_numbers(&path.file_name()?.to_string_lossy());
    pattern.contains('#').then(|| path.with_file_name(pattern))
}

/// A name with `#` for each decimal number, hex number and hash.
fn without_numbers(name: &str) -> String {
    let is_hex = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut pattern = String::new();
    for piece in name.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        if word.strip_prefix("0x").is_some_and(is_hex) || word.len() >= HASH_DIGITS && is_hex(word)
        {
            pattern.extend(["#", &piece[word.len()..]]);
            continue;
        }
        for c in piece.chars() {
            match c.is_ascii_digit() {
                true if pattern.ends_with('#') => {}
                true => pattern.push('#'),
                false => pattern.push(c),
            }
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::Content::{Companion, FailedDownload, Unknown};
    use super::*;

    #[test]
    fn a_name_or_a_place_says_that_a_file_is_data() {
        let hash = |digit: &str| format!("d/{}.blk", digit.repeat(64));
        let read = ["d/getblock-99.txt".into(), "d/0x1f.reply".into(), hash("a")];
        let series = Series::of(read.iter().map(Path::new));
        for (name, content, is_lost) in [
            ("d/getblock-100.txt", Companion, true),
            ("d/0x20.reply", Unknown, true),
            (&hash("7"), Unknown, true),
            ("other/0x20.reply", Unknown, false),
            ("d/anything.JSON", FailedDownload, true),
            ("d/111", FailedDownload, true),
            ("d/111.html", FailedDownload, true),
            ("d/eth_getLogs.txt", FailedDownload, true),
            ("d/logs-2.csv.gz", Unknown, true),
            ("d/index.html", FailedDownload, false),
            ("d/_SUCCESS", FailedDownload, false),
            ("d/notes.txt", FailedDownload, false),
            ("d/blocks.log", FailedDownload, false),
            ("d/package.json", Unknown, false),
            ("d/transactions.csv", Unknown, false),
            ("d/receipts.csv", Companion, false),
        ] {
            assert_eq!(series.lacks(Path::new(name), content), is_lost, "{name}");
        }
    }
}
