//! Reads back what an earlier run wrote, and checks each block again.
//!
//! No state is kept beside the blocks: a file belongs to a command if its lines are the first
//! lines that the command would write.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use filterlab_chain::{Observer, Unit};
use filterlab_formats::recording::{Mark, Marks};
use serde::de::IgnoredAny;

use super::compression::Compression;
use crate::chain::Chain;
use crate::wanted::Plan;
use crate::{RecordError, Tally, Wanted};

/// How many units a reorg may undo between two runs. A unit is a line or a zstd frame, and holds at
/// least one block. We chose 64, the two epochs of 32 slots in which Ethereum normally finalises a
/// block.
const REORG_DEPTH: usize = 64;

/// The state of the recording at the end of a unit.
#[derive(Clone, Default)]
pub(super) struct Checkpoint {
    pub(super) offset: u64,
    pub(super) tally: Tally,
}

impl Checkpoint {
    pub(super) fn mark(&self) -> Mark {
        Mark { offset: self.offset, lines: self.tally.blocks, height: self.tally.last }
    }
}

/// The start of a file that a command would have written.
pub(super) struct ValidPrefix {
    pub(super) plan: Plan,
    /// The last few before any broken link, oldest first.
    checkpoints: VecDeque<Checkpoint>,
    pub(super) marks: Marks,
    /// The blocks of the prefix.
    pub(super) whole: Tally,
    pub(super) rest: Tail,
}

impl ValidPrefix {
    /// Whether it is all of its file.
    pub(super) fn is_whole(&self) -> bool {
        self.rest == Tail::Nothing
    }

    /// Where the last unit with blocks ends, if no link is broken.
    pub(super) fn blocks_end(&self) -> u64 {
        self.checkpoints.back().map_or(0, |last| last.offset)
    }
}

/// What follows a [`ValidPrefix`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    Nothing,
    /// What a kill or a full disk leaves.
    Torn,
    /// Lines that the command would not write next.
    OtherBlocks,
}

/// Reads files for one command and its node.
pub(crate) struct Scanner<'a> {
    pub(crate) compression: Compression,
    pub(crate) wanted: &'a Wanted,
    pub(crate) chain: &'a dyn Chain,
    pub(crate) observer: &'a dyn Observer,
}

impl Scanner<'_> {
    /// With `stays_put`, the file's first block fixes where the last blocks of the chain start.
    pub(super) fn scan(
        &self,
        path: &Path,
        bytes: impl Read,
        stays_put: bool,
    ) -> Result<ValidPrefix, RecordError> {
        let failed = RecordError::file(path);
        let size = path.metadata().map_err(&failed)?.len();
        self.observer.begin("Reading what is recorded", size, Unit::Bytes);
        let mut file = BufReader::new(bytes.take(size));
        let mut scan = ValidPrefix {
            plan: self.wanted.plan(self.chain, None)?,
            checkpoints: VecDeque::new(),
            marks: Marks::default(),
            whole: Tally::default(),
            rest: Tail::Nothing,
        };
        let mut before = 0;
        while scan.rest == Tail::Nothing && !file.fill_buf().map_err(&failed)?.is_empty() {
            let tally = self.read_unit(&mut file, stays_put && before == 0, &mut scan);
            let Some(tally) = tally.map_err(&failed)? else { break };
            let offset = size - file.get_ref().limit() - file.buffer().len() as u64;
            self.observer.advance(offset - before);
            // An index is a unit without blocks.
            let has_blocks = tally.blocks > scan.whole.blocks;
            (before, scan.whole) = (offset, tally.clone());
            if !has_blocks || tally.broken_link.is_some() {
                continue;
            }
            if scan.checkpoints.len() > REORG_DEPTH {
                scan.checkpoints.pop_front();
            }
            let checkpoint = Checkpoint { offset, tally };
            scan.marks.add(checkpoint.mark());
            scan.checkpoints.push_back(checkpoint);
        }
        Ok(scan)
    }

    /// The tally with the next unit's blocks. Without one, `scan` says what the unit is.
    fn read_unit(
        &self,
        file: impl BufRead,
        mut fixes_start: bool,
        scan: &mut ValidPrefix,
    ) -> io::Result<Option<Tally>> {
        let (mut tally, mut rest) = (scan.whole.clone(), Tail::Torn);
        let whole = self.compression.read_unit(file, |line| {
            let entry = self.chain.reread(line);
            if std::mem::take(&mut fixes_start)
                && let Some(entry) = &entry
                && let Ok(plan) = self.wanted.plan(self.chain, Some(entry.height))
            {
                scan.plan = plan;
            }
            match (entry, scan.plan.get(tally.blocks)) {
                (Some(entry), Some(expected)) if entry.height == expected => {
                    tally.add(entry, self.observer);
                    return true;
                }
                _ if serde_json::from_slice::<IgnoredAny>(line).is_ok() => rest = Tail::OtherBlocks,
                _ => {}
            }
            false
        })?;
        if !whole {
            scan.rest = rest;
        }
        Ok(whole.then_some(tally))
    }

    /// Whether the node still has the last block of `tally`.
    pub(super) fn is_on_chain(&self, tally: &Tally) -> Result<bool, RecordError> {
        Ok(self.chain.hash_at(tally.last)? == tally.last_hash)
    }

    /// The newest checkpoint whose block the node still has, or the start of a file without blocks.
    pub(super) fn last_on_chain(
        &self,
        scan: &ValidPrefix,
    ) -> Result<Option<Checkpoint>, RecordError> {
        for checkpoint in scan.checkpoints.iter().rev() {
            if self.is_on_chain(&checkpoint.tally)? {
                return Ok(Some(checkpoint.clone()));
            }
        }
        Ok((scan.whole.blocks == 0).then(Checkpoint::default))
    }

    pub(super) fn note_reorg(&self, kept: &Tally, found: &Tally) {
        if kept.blocks > 0 && found.blocks > kept.blocks {
            let (kept, last) = (kept.last, found.last);
            self.observer.note(&format!(
                "a reorg replaced blocks after {kept}; recording again up to {last}"
            ));
        }
    }
}

/// Why a file is left as it is.
pub(super) fn refusal(path: &Path, what: &str) -> RecordError {
    RecordError::in_the_way(path, format!("{what}; move it away, or choose another -o"))
}
