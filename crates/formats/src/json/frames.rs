//! Decompresses and splits a recording on every core.
//!
//! `record` writes zstd frames that state their size and hold whole lines, so each can be read by
//! itself. From the first frame that is not so, or is damaged, the rest is read as one stream, which
//! alone reports faults.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{Cursor, Read};
use std::ops::Range;

use filterlab_chain::{Cause, Place, ReadError};
use rayon::prelude::*;
use zstd::bulk::Decompressor;
use zstd::zstd_safe::{compress_bound, find_frame_compressed_size, get_frame_content_size};

use super::record::SharedText;
use super::split::objects_of;
use super::{Record, Records};
use crate::Source;
use crate::recording::{Index, index};
use crate::source::Stream;

/// The largest frame that is held whole. A full Bitcoin block's line is about half of this.
const FRAME_BYTES: usize = 16 << 20;
/// Each thread is given a frame, or as many as make this much text.
const SHARE_BYTES: usize = 256 << 10;
/// However many threads there are, no further frame is added to this much text.
const ROUND_BYTES: usize = 64 << 20;
const READ_BYTES: u64 = 64 << 10;

/// What [`Records`] gives, with the same errors.
pub struct FramedRecords {
    source: Source,
    /// `None` once the file has ended, or `rest` has taken it over.
    stored: Option<Stream>,
    /// Stored bytes that are read and not yet decompressed.
    pending: Vec<u8>,
    lines_before: u64,
    ready: VecDeque<Record>,
    rest: Option<Records>,
}

struct Frame {
    /// Its place among the pending bytes.
    stored: Range<usize>,
    text_bytes: usize,
}

impl Frame {
    /// Its records, numbered from its own first line, and how many lines it has.
    fn split(&self, source: &Source, pending: &[u8]) -> Option<(Vec<Record>, u64)> {
        thread_local!(static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default());
        let stored = &pending[self.stored.clone()];
        let text = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(stored, self.text_bytes));
        let text = text.ok().filter(|text| text.starts_with(b"{") && text.ends_with(b"\n"))?;
        objects_of(SharedText { source: source.clone(), text })
    }
}

impl FramedRecords {
    pub fn new(source: &Source) -> Result<Self, ReadError> {
        Self::of_frames(source, 0..u64::MAX, 0)
    }

    /// The records of the whole frames in these `stored` bytes, which follow so many lines.
    pub(crate) fn of_frames(
        source: &Source,
        stored: Range<u64>,
        lines_before: u64,
    ) -> Result<Self, ReadError> {
        Ok(Self {
            source: source.clone(),
            stored: Some(source.stored_part(stored)?),
            pending: Vec::new(),
            lines_before,
            ready: VecDeque::new(),
            rest: None,
        })
    }

    fn refill(&mut self, mut stored: Stream) -> Result<(), ReadError> {
        let frames = self.next_frames(&mut stored);
        let split: Vec<_> =
            frames.par_iter().map(|frame| frame.split(&self.source, &self.pending)).collect();
        let mut used = 0;
        for (frame, split) in frames.iter().zip(split) {
            let Some((records, lines)) = split else { break };
            self.ready.extend(records.into_iter().map(|record| record.below(self.lines_before)));
            (self.lines_before, used) = (self.lines_before + lines, frame.stored.end);
        }
        self.pending.drain(..used);
        let failed = |cause| self.source.error(Place::WholeFile, cause);
        if used > 0 || pass_index(&mut self.pending, &mut stored).map_err(failed)? {
            self.stored = Some(stored);
        } else if self.lines_before == 0 || !self.has_ended(&mut stored) {
            let stored = Box::new(Cursor::new(std::mem::take(&mut self.pending)).chain(stored));
            let text = match self.lines_before {
                0 => self.source.text_of(stored)?,
                _ => self.source.later_frames(stored)?,
            };
            self.rest = Some(Records::of_text(&self.source, text, self.lines_before + 1));
        }
        Ok(())
    }

    fn has_ended(&self, stored: &mut Stream) -> bool {
        self.pending.is_empty() && stored.fill_buf().is_ok_and(<[u8]>::is_empty)
    }

    fn next_frames(&mut self, stored: &mut Stream) -> Vec<Frame> {
        let threads = rayon::current_num_threads();
        let (mut frames, mut start, mut text_bytes) = (Vec::new(), 0, 0);
        while (frames.len() < threads || text_bytes < threads * SHARE_BYTES)
            && text_bytes < ROUND_BYTES
            && let Some(frame) = self.frame_at(start, stored)
        {
            (start, text_bytes) = (frame.stored.end, text_bytes + frame.text_bytes);
            frames.push(frame);
        }
        frames
    }

    /// Reads on until the frame is whole. `None` if there is none that could stand by itself.
    fn frame_at(&mut self, start: usize, stored: &mut Stream) -> Option<Frame> {
        const LONGEST_HEADER: usize = 18;
        loop {
            let bytes = &self.pending[start..];
            if bytes.len() >= LONGEST_HEADER {
                let text_bytes = usize::try_from(get_frame_content_size(bytes).ok()??).ok()?;
                if !(1..=FRAME_BYTES).contains(&text_bytes) {
                    return None;
                }
                // A longer frame is padded, and its text is no measure of its memory.
                let longest = compress_bound(text_bytes);
                match find_frame_compressed_size(&bytes[..bytes.len().min(longest)]) {
                    Ok(length) => return Some(Frame { stored: start..start + length, text_bytes }),
                    Err(_) if bytes.len() >= longest => return None,
                    Err(_) => {}
                }
            }
            if stored.take(READ_BYTES).read_to_end(&mut self.pending).ok()? == 0 {
                return None;
            }
        }
    }
}

/// Checks and drops the index that `pending` opens with, if it does. One is met here in recordings
/// that were joined, and where its end is too damaged to be found.
fn pass_index(pending: &mut Vec<u8>, stored: &mut Stream) -> Result<bool, Cause> {
    let Some(length) = Index::length_at(pending) else { return Ok(false) };
    let length = length.min(index::LONGEST);
    stored.take(length.saturating_sub(pending.len() as u64)).read_to_end(pending)?;
    Index::decode(pending.drain(..pending.len().min(length as usize)).as_slice()).map(|_| true)
}

impl Iterator for FramedRecords {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty()
            && let Some(stored) = self.stored.take()
        {
            if let Err(error) = self.refill(stored) {
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok).or_else(|| self.rest.as_mut()?.next())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn source(stored: Vec<u8>) -> Source {
        Source::embedded("sample", stored.leak())
    }

    fn frame(text: &str) -> Vec<u8> {
        let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
        compressor.include_checksum(true).unwrap();
        compressor.compress(text.as_bytes()).unwrap()
    }

    /// Each record with its line, or the error.
    fn told(records: impl Iterator<Item = Result<Record, ReadError>>) -> Vec<String> {
        let tell = |record: Record| format!("{} {:?}", record.error(Cause::Empty), record.bytes());
        records.map(|record| record.map_or_else(|error| error.to_string(), tell)).collect()
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn frames_read_as_one_stream_does(texts in vec(prop_oneof![
            6 => r#"(\{"a":\n?[0-9]{1,9}\}\n{1,2}){1,3}"#,
            1 => r#"(\{"a":1\}|\{"a":|[\[\]}1"\n]){0,4}\n?"#,
        ], 1..8)) {
            let source = source(texts.iter().flat_map(|text| frame(text)).collect());
            let framed = told(FramedRecords::new(&source).unwrap());
            prop_assert_eq!(framed, told(Records::new(&source).unwrap()));
        }
    }

    #[test]
    fn whole_lines_need_no_stream() {
        let mut records = FramedRecords::new(&source(frame("{\"a\":1}\n").repeat(50))).unwrap();
        assert_eq!(records.by_ref().map(Result::unwrap).count(), 50);
        assert!(records.rest.is_none());
    }

    #[test]
    fn a_padded_frame_is_streamed() {
        // RFC 8878: a frame of 8 bytes, then empty raw blocks, then a last one with the text.
        let header = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 8];
        let padded = [&header, &[0; 3 << 17][..], &[8 << 3 | 1, 0, 0], b"{\"a\":1}\n"].concat();
        let mut records = FramedRecords::new(&source(padded.repeat(3))).unwrap();
        assert_eq!(records.by_ref().map(Result::unwrap).count(), 3);
        assert!(records.pending.capacity() < padded.len());
    }

    #[test]
    fn a_frame_that_is_mostly_spaces_is_streamed() {
        let spaced = frame(&format!("{{\"a\":1}}{}\n", " ".repeat(100)));
        let mut records = FramedRecords::new(&source(spaced.repeat(3))).unwrap();
        assert_eq!(records.by_ref().map(Result::unwrap).count(), 3);
        assert!(records.rest.is_some());
    }

    #[test]
    fn damage_after_sound_frames_is_an_error() {
        let sound = frame("{\"a\":1}\n");
        let mut flipped = sound.clone();
        flipped[sound.len() - 1] ^= 1;
        for damaged in [&sound[..3], &sound[..sound.len() - 1], &flipped, b"{\"plain\":1}\n"] {
            let source = source([&sound, &sound, damaged].concat());
            let records: Vec<_> = FramedRecords::new(&source).unwrap().collect();
            assert!(matches!(records[..], [Ok(_), Ok(_), .., Err(_)]), "{damaged:?}");
        }
    }
}
