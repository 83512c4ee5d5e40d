//! The start of a source, from which each chain recognises its formats.

use std::io::Read;
use std::path::Path;

use crate::Source;
use crate::json::{Item, Record, Records, opening_of_list};
use crate::recording::{self, Family};
use filterlab_chain::{Cause, Place, ReadError};

const HEAD_BYTES: usize = 64 << 10;
const HEAD_RECORDS: usize = 64;

/// Keys that mark JSON as chain data even when it is too damaged to parse.
const CHAIN_KEYS: [&str; 6] =
    ["\"jsonrpc\"", "\"block", "\"hash\"", "\"logsBloom\"", "\"logs_bloom\"", "\"topics\""];

/// A server's complaint is no longer than this, and has one of these words.
const COMPLAINT_BYTES: usize = 1_000;
const COMPLAINTS: [&str; 14] = [
    "error",
    "denied",
    "exceeded",
    "failed",
    "forbidden",
    "gateway",
    "invalid",
    "not found",
    "rate limit",
    "timed out",
    "timeout",
    "too many requests",
    "unauthorized",
    "unavailable",
];

/// Compressed forms that we do not read: each one's extension, and the signature that tells it
/// under any name. Office documents are zip files too, so only the extension tells those.
const PACKED: [(&str, Option<&[u8]>); 9] = [
    ("xz", Some(b"\xfd7zXZ\0")),
    ("bz2", Some(b"BZh")),
    ("lz4", Some(b"\x04\x22\x4d\x18")),
    ("7z", Some(b"7z\xbc\xaf\x27\x1c")),
    ("rar", Some(b"Rar!\x1a\x07")),
    ("sz", Some(b"\xff\x06\0\0sNaPpY")),
    ("zip", None),
    ("br", None),
    ("lzma", None),
];

/// What one chain makes of a source.
pub(crate) enum Recognition<Format> {
    Reads(Format),
    /// The chain's blocks or logs, but of no use as they are. The text says what to supply instead.
    Explains(String),
    /// The same for what people keep beside those, so that a folder loses nothing without it.
    Companion(String),
    Foreign,
}

/// Enough of a source to tell its format.
pub(crate) struct Probe {
    pub(crate) source: Source,
    /// The first bytes, decompressed.
    pub(crate) bytes: Vec<u8>,
    /// The same, decoded as text, without leading white space.
    pub(crate) text: String,
    /// The first records, if the text opens as JSON does.
    records: Vec<Record>,
    /// The first thing wrong with those records, a saved RPC error included.
    json_fault: Option<ReadError>,
    pub(crate) is_our_result: bool,
}

impl Probe {
    pub(crate) fn new(source: &Source) -> Result<Self, ReadError> {
        let head = |stream: crate::source::Stream| {
            let mut head = Vec::new();
            let read = stream.take(HEAD_BYTES as u64).read_to_end(&mut head);
            read.map(|_| head).map_err(|error| source.error(Place::WholeFile, error))
        };
        let bytes = head(source.bytes()?)?;
        let text = String::from_utf8_lossy(&head(source.text()?)?).trim_start().to_owned();
        // One of our own results may be far longer than a record can be.
        let is_our_result =
            ["blocks", "matches"].iter().any(|key| opening_of_list(text.as_bytes(), key).is_some());
        let (source, records) = (source.clone(), Vec::new());
        let mut probe = Self { source, bytes, text, records, json_fault: None, is_our_result };
        let is_json = probe.text.starts_with(['{', '[', '"']) || probe.text.trim_end() == "null";
        if is_json && !is_our_result {
            probe.read_records()?;
        }
        Ok(probe)
    }

    fn read_records(&mut self) -> Result<(), ReadError> {
        let mut held = 0;
        for record in Records::new(&self.source)?.take(HEAD_RECORDS) {
            let usable = record.and_then(|record| {
                recording::family_of(record.bytes()).map_err(|cause| record.error(cause))?;
                record.item()?;
                Ok(record)
            });
            match usable {
                Ok(record) => {
                    held += record.bytes().len();
                    self.records.push(record);
                }
                Err(fault) => drop(self.json_fault.get_or_insert(fault)),
            }
            if held >= HEAD_BYTES {
                break;
            }
        }
        Ok(())
    }

    /// The payloads of the first JSON records, leaving out saved errors and nulls.
    pub(crate) fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.records.iter().filter_map(|record| record.item().ok())
    }

    /// The family of the first recording line. Later lines may be of the other one.
    pub(crate) fn recording(&self) -> Option<Family> {
        self.records.iter().find_map(|record| recording::family_of(record.bytes()).ok()?)
    }

    /// Whether this is chain data that cannot be read, which must not be skipped as unrelated.
    pub(crate) fn is_damaged(&self) -> bool {
        let damaged =
            |fault: &ReadError| !matches!(fault.cause(), Cause::RpcError(_) | Cause::NullResult);
        let has_chain_keys = || CHAIN_KEYS.iter().any(|key| self.text.contains(key));
        (self.json_fault.as_ref().is_some_and(damaged) && has_chain_keys())
            || self.has_lost_its_start()
    }

    /// Whether this is what a failed request leaves: nothing, zeros, an error or a web page.
    pub(crate) fn is_failed_download(&self) -> bool {
        let is_reply =
            |fault: &ReadError| matches!(fault.cause(), Cause::RpcError(_) | Cause::NullResult);
        self.text.trim_matches('\0').is_empty()
            || (self.records.is_empty() && self.json_fault.as_ref().is_some_and(is_reply))
            || self.is_web_page()
            || self.is_complaint()
    }

    /// The compressed form that hides the content, if it is one that we do not read.
    pub(crate) fn packing(&self) -> Option<&'static str> {
        let extension = self.source.path().and_then(Path::extension).unwrap_or_default();
        let packed = PACKED.iter().find(|(name, signature)| {
            extension.eq_ignore_ascii_case(name)
                || signature.is_some_and(|signature| self.bytes.starts_with(signature))
        });
        packed.map(|(name, _)| *name)
    }

    fn is_web_page(&self) -> bool {
        let opening = self.text.chars().take(COMPLAINT_BYTES).collect::<String>().to_lowercase();
        opening.starts_with('<')
            && ["html", "<head", "<body", "<h1"].iter().any(|tag| opening.contains(tag))
    }

    fn is_complaint(&self) -> bool {
        self.text.len() <= COMPLAINT_BYTES && {
            let text = self.text.to_lowercase();
            COMPLAINTS.iter().any(|words| text.contains(words))
        }
    }

    /// For a source that no chain recognised. Nothing but its name tells what it was.
    fn has_lost_its_start(&self) -> bool {
        let extension = self.source.path().and_then(Path::extension).unwrap_or_default();
        let is_zeroed = self.bytes.starts_with(&[0; 16]);
        match extension.as_encoded_bytes().to_ascii_lowercase().as_slice() {
            // With its signature, any of these would have been recognised.
            b"parquet" | b"era1" | b"ere" => true,
            b"zst" | b"gz" => !self.source.is_compressed(),
            b"json" | b"jsonl" | b"csv" => is_zeroed,
            _ => false,
        }
    }

    /// Why the source is of no use, given that no chain recognised it.
    pub(crate) fn into_fault(self) -> ReadError {
        let blank = self.text.is_empty() && self.bytes.len() < HEAD_BYTES;
        let cause = match (blank, self.has_lost_its_start()) {
            (true, _) => Cause::Empty,
            (_, true) => Cause::Malformed(
                "damaged or misnamed: it does not open as its extension promises".into(),
            ),
            _ if self.is_web_page() => Cause::Unsupported("a web page, not data".into()),
            _ => Cause::Foreign,
        };
        self.json_fault.unwrap_or_else(|| self.source.error(Place::WholeFile, cause))
    }
}
