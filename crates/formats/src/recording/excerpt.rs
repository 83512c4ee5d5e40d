//! Reads the frames of an indexed recording that may hold a range of heights, and no others.
//!
//! The index is trusted only for what is not read. Every line that is read is held to it.

use std::collections::VecDeque;

use filterlab_chain::{BlockRange, Place, ReadError};

use super::index::{Index, Stretch, misfit};
use crate::Source;
use crate::json::{FramedRecords, Record};

/// What comes next in a recording.
pub(crate) enum Excerpted {
    Line(IndexedLine),
    /// Lines that were not read, as their blocks are not wanted.
    Passed {
        lines: u64,
        heights: BlockRange,
    },
}

/// A line, and the heights that the index allows its block.
pub(crate) struct IndexedLine {
    pub(crate) record: Record,
    lowest: u64,
    highest: u64,
}

impl IndexedLine {
    /// To be called with the height that the line has proved to hold.
    pub(crate) fn confirm(&self, height: Option<u64>) -> Result<(), ReadError> {
        match height {
            Some(height) if (self.lowest..=self.highest).contains(&height) => Ok(()),
            _ => Err(self.record.error(misfit("it names another block for this line"))),
        }
    }
}

/// The whole recording in order: the lines that may be `wanted`, and what stands around them.
pub(crate) fn excerpt(
    source: &Source,
    wanted: Option<BlockRange>,
) -> Result<impl Iterator<Item = Result<Excerpted, ReadError>> + Send + use<>, ReadError> {
    let gone = || source.error(Place::WholeFile, misfit("the file has changed meanwhile"));
    let index = Index::of(source)?.ok_or_else(gone)?;
    let (mut before, mut inside, mut after) = (None, VecDeque::new(), None);
    for stretch in index.stretches() {
        match wanted {
            Some(wanted) if stretch.heights.last() < wanted.first() => join(&mut before, stretch),
            Some(wanted) if stretch.heights.first() > wanted.last() => join(&mut after, stretch),
            _ => inside.push_back(stretch),
        }
    }
    let lines = inside.front().zip(inside.back()).map(|(first, last)| {
        let records = FramedRecords::of_frames(
            source,
            first.stored.start..last.stored.end,
            first.lines.start,
        );
        records.map(|records| (records, first.lines.start))
    });
    let lines = lines.transpose()?.map(|(records, next)| Lines {
        source: source.clone(),
        records,
        stretches: inside,
        next,
        first_height: index.first_height(),
    });
    let passed = |stretch: Option<Stretch>| {
        let Stretch { stored, lines, heights } = stretch?;
        source.count_as_read(stored.end - stored.start);
        Some(Ok(Excerpted::Passed { lines: lines.end - lines.start, heights }))
    };
    Ok(passed(before).into_iter().chain(lines.into_iter().flatten()).chain(passed(after)))
}

fn join(run: &mut Option<Stretch>, next: Stretch) {
    let run = run.get_or_insert(next.clone());
    (run.stored.end, run.lines.end) = (next.stored.end, next.lines.end);
    run.heights = run.heights.spanning(next.heights);
}

/// The lines of some stretches, which must be as many as the index says.
struct Lines {
    source: Source,
    records: FramedRecords,
    /// Those that are not yet read to their end.
    stretches: VecDeque<Stretch>,
    /// The next line, counted from 0.
    next: u64,
    first_height: u64,
}

impl Lines {
    fn place(&mut self, record: Record) -> Result<Excerpted, ReadError> {
        let Some(Stretch { lines, heights, .. }) = self.stretches.front() else {
            return Err(record.error(misfit("it does not count this line")));
        };
        // Heights ascend, so the lines on either side narrow down this one's.
        let (before, after) = (self.next - lines.start, lines.end - 1 - self.next);
        let lowest = if after == 0 { heights.last() } else { heights.first() + before };
        let highest = if self.next == 0 { self.first_height } else { heights.last() - after };
        if after == 0 {
            self.stretches.pop_front();
        }
        self.next += 1;
        Ok(Excerpted::Line(IndexedLine { record, lowest, highest }))
    }
}

impl Iterator for Lines {
    type Item = Result<Excerpted, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.records.next() {
            Some(record) => Some(record.and_then(|record| self.place(record))),
            None if self.stretches.is_empty() => None,
            None => {
                self.stretches.clear();
                let fault = misfit("it counts a line that is not there");
                Some(Err(self.source.error(Place::Line(self.next + 1), fault)))
            }
        }
    }
}
