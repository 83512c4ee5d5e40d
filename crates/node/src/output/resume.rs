//! Reads back what an earlier run wrote, to learn where to go on.
//!
//! No state is kept beside the blocks: a file belongs to a command if its lines are the first
//! lines that the command would write.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use filterlab_chain::{Observer, Unit};
use serde::de::IgnoredAny;

use super::compression::Compression;
use super::partial::{Ownership, PartialFile};
use crate::chain::Chain;
use crate::selection::Heights;
use crate::{RecordError, Selection, Tally};

/// How many units a reorg may undo while the recording is stopped.
const REORG_DEPTH: usize = 64;

/// The state of the recording at the end of a unit.
#[derive(Clone, Default)]
struct Checkpoint {
    offset: u64,
    tally: Tally,
}

/// The start of a file that a command would have written.
struct ValidPrefix {
    heights: Heights,
    /// The last few before any broken link, oldest first.
    checkpoints: VecDeque<Checkpoint>,
    whole: Tally,
    rest: Tail,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    Nothing,
    /// What a kill or a full disk leaves.
    Torn,
    OtherBlocks,
}

/// Cuts `partial` back to its last good block. Returns the heights to record, and those kept.
pub(crate) fn resume(
    partial: &mut PartialFile,
    chain: &dyn Chain,
    selection: Selection,
    observer: &dyn Observer,
) -> Result<(Heights, Tally), RecordError> {
    let path = partial.path.clone();
    let origin = partial.origin().map_err(RecordError::file(&path))?;
    let refuse = |what: &str| {
        RecordError::in_the_way(&path, format!("{what}; move it away, or choose another -o"))
    };
    if origin == Ownership::Foreign {
        return Err(refuse("is not an unfinished recording"));
    }
    let head = partial.compression.head();
    let content = Scanner { path: &path, compression: partial.compression, chain, observer };
    let stays_put = origin == Ownership::Marked { from_tip: true };
    let scan = content.scan(head.chain(&partial.file), selection, stays_put)?;
    match scan.rest {
        Tail::OtherBlocks => {
            return Err(refuse("holds other blocks than this command records, or damaged ones"));
        }
        Tail::Torn if origin == Ownership::Unmarked => {
            return Err(refuse("is not an unfinished recording"));
        }
        Tail::Nothing | Tail::Torn => {}
    }
    // A reorg within the file may have replaced all that comes before it.
    let from_start = scan.whole.broken_link.map(|_| Checkpoint::default());
    let Some(kept) = last_on_chain(&scan.checkpoints, chain)?.or(from_start) else {
        return Err(refuse("holds blocks that are not on this node's chain"));
    };
    if kept.tally.blocks > 0 && scan.whole.blocks > kept.tally.blocks {
        let (kept, last) = (kept.tally.last, scan.whole.last);
        observer
            .note(&format!("a reorg replaced blocks after {kept}; recording again up to {last}"));
    }
    partial.cut(kept.offset).map_err(RecordError::file(&path))?;
    Ok((scan.heights, kept.tally))
}

/// What `path` holds, provided that it is just what the command would write.
pub(crate) fn confirm_finished(
    path: &Path,
    chain: &dyn Chain,
    selection: Selection,
    observer: &dyn Observer,
) -> Result<Tally, RecordError> {
    let file = File::open(path).map_err(RecordError::file(path))?;
    let content = Scanner { path, compression: Compression::of(path)?, chain, observer };
    let scan = content.scan(file, selection, false)?;
    let tally = scan.whole;
    let whole = scan.rest == Tail::Nothing && tally.blocks == scan.heights.count;
    if whole && chain.hash_at(tally.last)? == tally.last_hash {
        return Ok(tally);
    }
    let reason =
        "exists, and is not a recording of these blocks; move it away, or choose another -o";
    Err(RecordError::in_the_way(path, reason))
}

/// The newest checkpoint whose block the node still has.
fn last_on_chain(
    checkpoints: &VecDeque<Checkpoint>,
    chain: &dyn Chain,
) -> Result<Option<Checkpoint>, RecordError> {
    for checkpoint in checkpoints.iter().rev() {
        if chain.hash_at(checkpoint.tally.last)? == checkpoint.tally.last_hash {
            return Ok(Some(checkpoint.clone()));
        }
    }
    Ok(checkpoints.is_empty().then(Checkpoint::default))
}

struct Scanner<'a> {
    path: &'a Path,
    compression: Compression,
    chain: &'a dyn Chain,
    observer: &'a dyn Observer,
}

impl Scanner<'_> {
    /// With `stays_put`, the file's first block fixes where the last blocks of the chain start.
    fn scan(
        &self,
        bytes: impl Read,
        selection: Selection,
        stays_put: bool,
    ) -> Result<ValidPrefix, RecordError> {
        let failed = RecordError::file(self.path);
        let size = self.path.metadata().map_err(&failed)?.len();
        self.observer.begin("Reading what is recorded", size, Unit::Bytes);
        let mut file = BufReader::new(bytes.take(size));
        let heights = selection.heights(self.chain, None)?;
        let mut scan = ValidPrefix {
            heights,
            checkpoints: VecDeque::new(),
            whole: Tally::default(),
            rest: Tail::Nothing,
        };
        let mut before = 0;
        while scan.rest == Tail::Nothing && !file.fill_buf().map_err(&failed)?.is_empty() {
            let anchor = (stays_put && before == 0).then_some(selection);
            let tally = self.read_unit(&mut file, scan.whole.clone(), anchor, &mut scan);
            let Some(tally) = tally.map_err(&failed)? else { break };
            let offset = size - file.get_ref().limit() - file.buffer().len() as u64;
            self.observer.advance(offset - before);
            (before, scan.whole) = (offset, tally.clone());
            if tally.broken_link.is_some() {
                continue;
            }
            if scan.checkpoints.len() > REORG_DEPTH {
                scan.checkpoints.pop_front();
            }
            scan.checkpoints.push_back(Checkpoint { offset, tally });
        }
        Ok(scan)
    }

    /// Adds the next unit's blocks to `tally`, or else says in `scan` what the unit is.
    fn read_unit(
        &self,
        file: impl BufRead,
        mut tally: Tally,
        mut anchor: Option<Selection>,
        scan: &mut ValidPrefix,
    ) -> io::Result<Option<Tally>> {
        let mut rest = Tail::Torn;
        let whole = self.compression.read_unit(file, |line| {
            let entry = self.chain.reread(line);
            if let Some((selection, entry)) = anchor.take().zip(entry.as_ref()) {
                let started = selection.heights(self.chain, Some(entry.height));
                scan.heights = started.unwrap_or(scan.heights);
            }
            let expected = scan.heights.get(tally.blocks);
            let Some(entry) = entry.filter(|entry| Some(entry.height) == expected) else {
                if serde_json::from_slice::<IgnoredAny>(line).is_ok() {
                    rest = Tail::OtherBlocks;
                }
                return false;
            };
            tally.add(entry, self.observer);
            true
        })?;
        if !whole {
            scan.rest = rest;
        }
        Ok(whole.then_some(tally))
    }
}
