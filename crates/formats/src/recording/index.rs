//! The index with which `record` ends a zstd recording, so that a range of blocks is read by itself.
//!
//! It is a skippable frame (RFC 8878, section 3.1.2), which every zstd decoder passes over. zstd's
//! own seekable format has no room for heights. Numbers are little-endian.
//!
//! | Bytes | Content |
//! |---|---|
//! | 4, 4 | [`MAGIC`], and the length of the rest |
//! | 8 | [`TAG`] |
//! | | The [`Index`], as Borsh |
//! | 4 | The CRC-32 of all of the above |
//! | 4, 8 | The length of the whole frame and [`TAG`] again, by which it is found from the file's end |

use std::io::{self, Read};
use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_chain::{BlockRange, Cause, Place, ReadError};

use super::{FRAME_MAGIC, Family};
use crate::Source;

/// One of the sixteen numbers of skippable frames. pzstd and the seekable format use others.
const MAGIC: [u8; 4] = 0x184d_2a5b_u32.to_le_bytes();
/// Another layout must have another tag, so that this release reads such a file through.
const TAG: [u8; 8] = *b"FLindex1";
const OPENING_BYTES: usize = 16;
const FOOTER_BYTES: usize = 12;
/// So many make an index of 1.5 MB, which takes a millisecond or two to read.
const MOST_MARKS: usize = 1 << 16;
/// No frame that is longer is an index.
pub(crate) const LONGEST: u64 = 2 << 20;

/// Where each stretch of a recording's lines ends. A stretch is one frame or, in a long file, several.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Index {
    pub(crate) family: Family,
    first_height: u64,
    /// At least one. Each is past the one before it in every way.
    marks: Vec<Mark>,
}

/// The end of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Mark {
    /// Stored bytes up to here.
    pub offset: u64,
    /// Lines up to here, each of which is a block.
    pub lines: u64,
    /// The height of the last of them.
    pub height: u64,
}

/// Whole frames, from one mark to a later one.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub(crate) stored: Range<u64>,
    /// Counted from 0.
    pub(crate) lines: Range<u64>,
    /// Its blocks lie in these heights, and the last block has the last height.
    pub(crate) heights: BlockRange,
}

impl Index {
    /// The index of a whole file. Recordings that were joined with `cat` have none, though each part may.
    pub fn of(source: &Source) -> Result<Option<Self>, ReadError> {
        Self::find(source).map_err(|cause| source.error(Place::WholeFile, cause))
    }

    /// Whether the file ends in an index that is sound, be it of the whole or of a joined part.
    pub fn ends(source: &Source) -> bool {
        let mut tag = [0; TAG.len()];
        let end = source.stored_from(source.stored_bytes().saturating_sub(TAG.len() as u64));
        end.and_then(|mut end| end.read_exact(&mut tag)).is_ok()
            && tag == TAG
            && Self::find(source).is_ok()
    }

    fn find(source: &Source) -> Result<Option<Self>, Cause> {
        let read = |start: u64, length: usize| {
            let mut bytes = Vec::with_capacity(length);
            source.stored_from(start)?.take(length as u64).read_to_end(&mut bytes)?;
            io::Result::Ok(bytes)
        };
        let size = source.stored_bytes();
        let footer = read(size.saturating_sub(FOOTER_BYTES as u64), FOOTER_BYTES)?;
        let Some(&[a, b, c, d]) = footer.strip_suffix(&TAG) else { return Ok(None) };
        let opens_a_frame = |at| read(at, FRAME_MAGIC.len()).map(|bytes| bytes == FRAME_MAGIC);
        if !opens_a_frame(0)? {
            return Ok(None);
        }
        let length = u64::from(u32::from_le_bytes([a, b, c, d]));
        let start = size.checked_sub(length).filter(|_| length <= LONGEST).ok_or_else(damaged)?;
        let index = Self::decode(&read(start, length as usize)?)?;
        match start.checked_sub(index.marks.last().map_or(0, |last| last.offset)) {
            Some(0) => Ok(Some(index)),
            Some(joined_at) if opens_a_frame(joined_at)? => Ok(None),
            _ => Err(misfit("the frames before it are of another length")),
        }
    }

    /// The length of the frame, if `stored` opens as an index does.
    pub(crate) fn length_at(stored: &[u8]) -> Option<u64> {
        let (length, rest) = stored.strip_prefix(&MAGIC)?.split_first_chunk()?;
        rest.starts_with(&TAG).then(|| 8 + u64::from(u32::from_le_bytes(*length)))
    }

    /// Reads one whole frame.
    pub(crate) fn decode(frame: &[u8]) -> Result<Self, Cause> {
        let content = frame.len().saturating_sub(size_of::<u32>() + FOOTER_BYTES);
        let index = frame.get(OPENING_BYTES..content).and_then(|body| borsh::from_slice(body).ok());
        // Writing it again checks the lengths, the tags and the checksum at once.
        index.filter(|index: &Self| index.ascends() && index.encode() == frame).ok_or_else(damaged)
    }

    fn ascends(&self) -> bool {
        let (mut before, mut lowest) = (Mark::default(), Some(self.first_height));
        let mut follows = |&mark: &Mark| {
            let more_lines = mark.lines.checked_sub(before.lines).and_then(|n| n.checked_sub(1));
            let room = lowest.and_then(|lowest| mark.height.checked_sub(lowest));
            let fits = mark.offset > before.offset && more_lines.is_some() && more_lines <= room;
            (before, lowest) = (mark, mark.height.checked_add(1));
            fits
        };
        !self.marks.is_empty() && self.marks.iter().all(&mut follows)
    }

    fn encode(&self) -> Vec<u8> {
        let body = borsh::to_vec(self).unwrap_or_default();
        let length = (OPENING_BYTES + body.len() + size_of::<u32>() + FOOTER_BYTES) as u32;
        let content = [&MAGIC[..], &(length - 8).to_le_bytes(), &TAG, &body].concat();
        let mut checksum = flate2::Crc::new();
        checksum.update(&content);
        [&content[..], &checksum.sum().to_le_bytes(), &length.to_le_bytes(), &TAG].concat()
    }

    pub(crate) fn first_height(&self) -> u64 {
        self.first_height
    }

    /// From each mark to the next.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let (mut before, mut lowest) = (Mark::default(), self.first_height);
        self.marks.iter().filter_map(move |&mark| {
            let (stored, lines) = (before.offset..mark.offset, before.lines..mark.lines);
            let heights = BlockRange::new(lowest, mark.height)?;
            (before, lowest) = (mark, mark.height.saturating_add(1));
            Some(Stretch { stored, lines, heights })
        })
    }
}

const REMEDY: &str =
    "run its `filterlab record` command again, or unpack it with `zstd -d`, which needs no index";

fn damaged() -> Cause {
    Cause::Malformed(format!("the recording's index is damaged; {REMEDY}"))
}

pub(crate) fn misfit(how: &str) -> Cause {
    Cause::Malformed(format!("the recording's index does not fit it, as {how}; {REMEDY}"))
}

/// The marks of a recording that is being written. However long it grows, they stay few.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    marks: Vec<Mark>,
    /// A mark that is fewer lines than this past the one before gives way to the next.
    spacing: u64,
}

impl Marks {
    pub fn add(&mut self, mark: Mark) {
        if let [.., before, last] = self.marks[..]
            && last.lines - before.lines < self.spacing
        {
            self.marks.pop();
        }
        if self.marks.len() == MOST_MARKS {
            self.marks = self.marks.iter().copied().step_by(2).collect();
            self.spacing = mark.lines / self.marks.len() as u64;
        }
        self.marks.push(mark);
    }

    /// Forgets what follows the end of an earlier frame.
    pub fn cut(&mut self, end: Mark) {
        self.marks.retain(|mark| mark.offset < end.offset);
        self.marks.extend((end.lines > 0).then_some(end));
    }

    /// The frame that ends a recording whose first block has `first_height`.
    pub fn into_frame(self, family: Family, first_height: u64) -> Vec<u8> {
        Index { family, first_height, marks: self.marks }.encode()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame_of(frames: u64) -> Vec<u8> {
        let mut marks = Marks::default();
        (1..=frames).for_each(|n| marks.add(Mark { offset: 9 * n, lines: n, height: 99 + n }));
        marks.into_frame(Family::Bitcoin, 100)
    }

    #[test]
    fn a_long_recording_has_few_and_even_stretches() {
        let frames = 1_000_000;
        let frame = frame_of(frames);
        assert!(frame.len() as u64 <= LONGEST);
        let stretches = Vec::from_iter(Index::decode(&frame).unwrap().stretches());
        assert_eq!(stretches.last().unwrap().heights.last(), 99 + frames);
        for Stretch { stored, lines, heights } in stretches {
            assert_eq!((stored.start, heights.first()), (9 * lines.start, 100 + lines.start));
            assert!(lines.end - lines.start <= 4 * frames / MOST_MARKS as u64, "{lines:?}");
        }
    }

    #[test]
    fn marks_must_leave_room_for_their_lines() {
        let mark = |offset, lines, height| Mark { offset, lines, height };
        for marks in [
            vec![],
            vec![mark(5, 0, 7)],
            vec![mark(5, 1, 6)],
            vec![mark(5, 3, 8)],
            vec![mark(5, 1, 7), mark(5, 2, 8)],
            vec![mark(5, 1, u64::MAX), mark(6, 2, u64::MAX)],
        ] {
            let index = Index { family: Family::Ethereum, first_height: 7, marks };
            assert!(Index::decode(&index.encode()).is_err(), "{index:?}");
        }
    }
}
