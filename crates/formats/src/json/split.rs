//! Cuts a stream of JSON into records without parsing it, so that parsing can be parallel.
//!
//! A record is a top-level value, or an element of a top-level array. Only quotes and brackets
//! are looked at; whether a record is valid JSON is for its parser to say.

use filterlab_lanes::Backend;
use filterlab_lanes::json::{Marks, STRIDE};

use super::record::{Record, SharedText};
use crate::source::Stream;
use crate::{Source, limits};
use std::io::{Cursor, Read};
use std::sync::Arc;

use filterlab_chain::{Cause, Place, ReadError};

/// The records of one source. Ends after its first error.
pub struct Records {
    source: Source,
    text: Stream,
    line: u64,
    in_array: bool,
    /// Whether that array is a member of an object, the rest of which is passed over.
    in_member: bool,
    failed: bool,
    /// The length of the last record, which the next is expected to have.
    last_bytes: usize,
}

impl Records {
    pub fn new(source: &Source) -> Result<Self, ReadError> {
        Ok(Self::of_text(source, source.text()?, 1))
    }

    /// The records of a part of the source, which starts between two of them on this line.
    pub(super) fn of_text(source: &Source, text: Stream, line: u64) -> Self {
        Self {
            source: source.clone(),
            text,
            line,
            in_array: false,
            in_member: false,
            failed: false,
            last_bytes: 0,
        }
    }

    /// As [`Self::new`], but if the source opens with an object whose first list is under `key`,
    /// the records are that list's elements.
    pub fn listed_under(key: &str, source: &Source) -> Result<Self, ReadError> {
        let mut records = Self::new(source)?;
        let mut start = Vec::new();
        let read = records.text.by_ref().take(4 << 10).read_to_end(&mut start);
        read.map_err(|error| source.error(Place::WholeFile, error))?;
        if let Some(length) = opening_of_list(&start, key) {
            records.line += start.drain(..length).filter(|&byte| byte == b'\n').count() as u64;
            (records.in_array, records.in_member) = (true, true);
        }
        Ok(Self { text: Box::new(Cursor::new(start).chain(records.text)), ..records })
    }

    /// Skips what stands between records, and returns the first byte of the next one.
    fn skip_to_record(&mut self) -> Result<Option<u8>, Cause> {
        let mut skipped = 0;
        loop {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                return if self.in_array {
                    Err(Cause::Truncated("a JSON array"))
                } else {
                    Ok(None)
                };
            }
            for (at, &byte) in buffer.iter().enumerate() {
                match byte {
                    b'\n' => self.line += 1,
                    // Joining files with `cat` leaves their byte order marks between records.
                    b' ' | b'\t' | b'\r' | b',' | 0xef | 0xbb | 0xbf => {}
                    b'[' if !self.in_array => self.in_array = true,
                    b']' if self.in_array && !self.in_member => self.in_array = false,
                    _ => {
                        self.text.consume(at);
                        return Ok(Some(byte));
                    }
                }
            }
            let length = buffer.len();
            self.text.consume(length);
            skipped += length;
            if skipped > limits::RECORD_BYTES {
                return Err(limits::RECORD_TOO_LARGE);
            }
        }
    }

    fn read_record(&mut self) -> Result<Option<Record>, Cause> {
        let Some(first) = self.skip_to_record()? else { return Ok(None) };
        let ends_member = first == b']' && self.in_member;
        let delimited = ends_member || matches!(first, b'{' | b'[' | b'"');
        let depth = if ends_member { 2 } else { 0 };
        let (mut bytes, mut nesting) = (Vec::new(), Nesting { depth, ..Nesting::default() });
        loop {
            let buffer = self.text.fill_buf()?;
            let end = match (delimited, buffer.is_empty()) {
                (true, true) => {
                    return Err(Cause::Truncated("a JSON value, or this line lacks its end"));
                }
                (true, false) => nesting.find_end(buffer)?,
                (false, true) => Some(0),
                (false, false) => buffer.iter().position(|byte| b" \t\r\n,]".contains(byte)),
            };
            let taken = end.unwrap_or(buffer.len());
            if bytes.len() + taken > limits::RECORD_BYTES {
                return Err(limits::RECORD_TOO_LARGE);
            }
            if bytes.is_empty() && end.is_none() {
                bytes.reserve(self.last_bytes);
            }
            bytes.extend_from_slice(&buffer[..taken]);
            self.text.consume(taken);
            if end.is_some() {
                break;
            }
        }
        if bytes.is_empty() {
            return Err(Cause::Malformed("not valid JSON: a `]` that closes nothing".into()));
        }
        limits::JSON_VALUES.check(nesting.commas, bytes.len())?;
        let first_line = self.line;
        (self.line, self.last_bytes) = (self.line + nesting.newlines, bytes.len());
        if ends_member {
            (self.in_array, self.in_member) = (false, false);
            return self.read_record();
        }
        Ok(Some(Record::new(self.source.clone(), first_line, bytes)))
    }
}

/// The objects of a shared text that holds nothing else, each with its line counted from 1, and how many
/// lines end in it. `None` if it holds anything else, or is faulty.
pub(super) fn objects_of(shared: SharedText) -> Option<(Vec<Record>, u64)> {
    let shared = Arc::new(shared);
    let (text, mut records, mut at, mut lines) = (&shared.text, Vec::new(), 0, 0);
    while let Some(byte) = text.get(at) {
        match byte {
            b'\n' => (at, lines) = (at + 1, lines + 1),
            b' ' | b'\t' | b'\r' => at += 1,
            b'{' => {
                let mut nesting = Nesting::default();
                let length = nesting.find_end(&text[at..]).ok()??;
                limits::JSON_VALUES.check(nesting.commas, length).ok()?;
                records.push(Record::within(&shared, at..at + length, lines + 1));
                limits::PIECES.check(records.len(), text.len()).ok()?;
                (at, lines) = (at + length, lines + nesting.newlines);
            }
            _ => return None,
        }
    }
    // A record keeps the whole text in memory, so the records must be a fair measure of it.
    let used: usize = records.iter().map(|record| record.bytes().len()).sum();
    (used >= text.len() / 2).then_some((records, lines))
}

/// The length of `{"a": 1, "key": [`, if `text` opens so.
pub fn opening_of_list(text: &[u8], key: &str) -> Option<usize> {
    let end = memchr::memchr(b'[', text)?;
    let members = text[..end].trim_ascii().strip_prefix(b"{")?.strip_suffix(b":")?.trim_ascii_end();
    let is_flat = memchr::memchr2(b'{', b'}', members).is_none();
    (is_flat && members.ends_with(format!("\"{key}\"").as_bytes())).then_some(end + 1)
}

impl Iterator for Records {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let record = self.read_record().transpose()?;
        self.failed = record.is_err();
        Some(record.map_err(|cause| self.source.error(Place::Line(self.line), cause)))
    }
}

/// Where the scan of one value stands, carried from buffer to buffer.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
    commas: usize,
    newlines: u64,
}

impl Nesting {
    /// How many bytes of `buffer` complete the value, if it ends there.
    fn find_end(&mut self, buffer: &[u8]) -> Result<Option<usize>, Cause> {
        let mut passed = 0;
        let ended = Marks::find_map(
            Backend::selected(),
            buffer,
            #[inline(always)]
            |chunk, marks| {
                let end = self.end_in(chunk, marks).transpose();
                passed += if end.is_none() { STRIDE } else { 0 };
                end
            },
        );
        Ok(ended.transpose()?.map(|at| passed + at + 1))
    }

    #[inline(always)]
    fn end_in(&mut self, chunk: &[u8], marks: Marks) -> Result<Option<usize>, Cause> {
        let is_bare_string = self.depth == 0 && (self.in_string || chunk.starts_with(b"\""));
        let end = match marks.backslashes != 0 || self.escaped || is_bare_string {
            true => self.end_among_bytes(chunk)?,
            false => self.end_among_brackets(chunk, marks)?,
        };
        let inside = end.map_or(u64::MAX, |at| (1 << at) - 1);
        self.commas += (marks.commas & inside).count_ones() as usize;
        self.newlines += u64::from((marks.newlines & inside).count_ones());
        Ok(end)
    }

    /// Without escapes, a bracket is in a string if an odd number of quotes come before it.
    #[inline(always)]
    fn end_among_brackets(&mut self, chunk: &[u8], marks: Marks) -> Result<Option<usize>, Cause> {
        let Marks { mut quotes, mut brackets, .. } = marks;
        while brackets != 0 {
            let (at, up_to_it) = (brackets.trailing_zeros() as usize, brackets ^ (brackets - 1));
            self.in_string ^= (quotes & up_to_it).count_ones() % 2 == 1;
            (quotes, brackets) = (quotes & !up_to_it, brackets & !up_to_it);
            if self.ends_with(chunk[at])? {
                return Ok(Some(at));
            }
        }
        self.in_string ^= quotes.count_ones() % 2 == 1;
        Ok(None)
    }

    fn end_among_bytes(&mut self, chunk: &[u8]) -> Result<Option<usize>, Cause> {
        for (at, &byte) in chunk.iter().enumerate() {
            if self.ends_with(byte)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn ends_with(&mut self, byte: u8) -> Result<bool, Cause> {
        match (self.in_string, byte) {
            _ if self.escaped => self.escaped = false,
            (true, b'\\') => self.escaped = true,
            (_, b'"') => self.in_string = !self.in_string,
            (false, b'{' | b'[') if self.depth == limits::JSON_DEPTH => {
                let of = "levels of JSON nesting";
                return Err(Cause::OverLimit { limit: limits::JSON_DEPTH, of });
            }
            (false, b'{' | b'[') => self.depth += 1,
            (false, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        Ok(self.depth == 0 && !self.in_string)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn split(text: String) -> Result<Vec<Value>, ReadError> {
        Records::new(&Source::embedded("sample", text.into_bytes().leak()))?
            .map(|record| record?.parse())
            .collect()
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(128))]

        #[test]
        fn records_survive_any_layout(texts in prop::collection::vec(r#"[a-c"\\{}\[\] ]{0,40}[a-c{}\[\]| ]{0,150}"#, 0..6)) {
            let values: Vec<_> = texts.iter().map(|text| json!({"a": [text, {text: 1}]})).collect();
            let concatenated = values.iter().map(Value::to_string).collect();
            prop_assert_eq!(&split(concatenated).unwrap(), &values);
            prop_assert_eq!(&split(serde_json::to_string_pretty(&values).unwrap()).unwrap(), &values);
        }
    }

    #[test]
    fn lines_are_counted_wherever_a_record_ends() {
        for width in 0..3 * STRIDE {
            let filler = "x".repeat(width);
            let text =
                format!("{{\"a\":\n\"{filler}\"\n}}\n\"{filler}]\"\n{{\"b\":\"\\n\"\n}}\n\n]");
            let message = split(text).unwrap_err().to_string();
            assert!(message.starts_with("sample, line 8: "), "{width}: {message}");
        }
    }

    #[test]
    fn a_list_inside_an_object_is_read_an_element_at_a_time() {
        let read = |text: &'static str| -> Result<Vec<Value>, ReadError> {
            let records = Records::listed_under("blocks", &Source::embedded("", text.as_bytes()))?;
            records.map(|record| record?.parse()).collect()
        };
        let listed = read(r#"{"n": 2, "blocks": [[1], 2], "rest": {"a": ["]"]}} 3"#);
        assert_eq!(listed.unwrap(), [json!([1]), json!(2), json!(3)]);
        assert!(read(r#"{"blocks": [1], "rest": 1"#).is_err());
    }

    #[test]
    fn faults_are_named_with_their_line() {
        let message = |text: &str| split(text.into()).unwrap_err().to_string();
        assert_eq!(
            message("{}\n\n{\"a\": [1,"),
            "sample, line 3: the file is cut short: it ends inside a JSON value, or this line lacks its end"
        );
        assert!(message("[{},").contains("inside a JSON array"));
        assert!(message("{}\n{\n\"a\" 1}").starts_with("sample, line 3: not valid JSON"));
        assert!(message(&"[".repeat(100)).contains("64 levels of JSON nesting"));
        assert!(message("]").contains("closes nothing"));
    }
}
