//! A finished recording that a command finds in its place: to be confirmed, extended or mended.
//!
//! It is never written to. What is good of it is copied to the partial file, which takes its place
//! only once that is whole, so a kill at any moment leaves one finished recording or the other.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use filterlab_formats::Source;
use filterlab_formats::recording::{Index, Marks};

use super::compression::Magic;
use super::partial::{PartialFile, Stamp};
use super::scan::{Checkpoint, Scanner, refusal};
use crate::{RecordError, Tally};

/// What a finished file is to a command.
pub(crate) enum Finished {
    /// Just what the command would write.
    Current(Tally),
    Outdated(Box<Outdated>),
}

/// A recording that lacks newer blocks, or has some that a reorg undid, or has a damaged index.
pub(crate) struct Outdated {
    pub(crate) stamp: Stamp,
    file: File,
    kept: Checkpoint,
    marks: Marks,
}

impl Outdated {
    /// How many of its blocks stay.
    pub(crate) fn kept(&self) -> u64 {
        self.kept.tally.blocks
    }

    /// Makes those blocks the content of `partial`.
    pub(crate) fn copy_to(self, partial: &mut PartialFile) -> Result<Tally, RecordError> {
        let copied = partial.copy(&self.file, self.kept.mark(), self.marks);
        copied.map(|()| self.kept.tally).map_err(RecordError::file(partial.path()))
    }
}

/// Whether what follows the blocks, if anything, is a sound index.
fn has_no_damaged_index(path: &Path, blocks_end: u64) -> bool {
    Source::open(path)
        .is_ok_and(|source| source.stored_bytes() == blocks_end || Index::ends(&source))
}

/// Reads the file that is already at `path`. It is an error if the command can neither confirm it
/// nor bring it up to date.
pub(crate) fn examine(path: &Path, scanner: &Scanner) -> Result<Finished, RecordError> {
    let file = File::open(path).map_err(RecordError::file(path))?;
    let metadata = file.metadata().map_err(RecordError::file(path))?;
    let scan = scanner.scan(path, &file, false)?;
    let (found, grows) = (&scan.whole, scanner.wanted.grows());
    let misfit = || match (&file).rewind() {
        Ok(()) => scanner.misfit(path, &file, &scan),
        Err(cause) => RecordError::file(path)(cause),
    };
    let off_chain = || {
        let what = format!(
            "holds blocks {} to {}, which are not on this node's chain: that is another chain, or \
             has had a reorg that this command cannot mend",
            found.first, found.last
        );
        refusal(path, &what)
    };
    if !scan.is_whole() || found.blocks == 0 {
        return Err(misfit());
    }
    let (has_all, ends_on_chain) = (found.blocks == scan.plan.count(), scanner.is_on_chain(found)?);
    if has_all && ends_on_chain && found.broken_link.is_none() {
        if has_no_damaged_index(path, scan.blocks_end()) {
            return Ok(Finished::Current(scan.whole));
        }
        scanner.observer.note(&format!("{}: writing its damaged index again", path.display()));
    } else if !(grows || has_all && ends_on_chain) {
        return Err(if has_all { off_chain() } else { misfit() });
    }
    let kept = match scanner.last_on_chain(&scan)? {
        // Two chains may well share their genesis block, as all of Bitcoin's regtest chains do.
        Some(kept) if ends_on_chain || kept.tally.last > 0 => kept,
        // A reorg within the file has replaced all that comes before it.
        None if ends_on_chain => Checkpoint::default(),
        _ => return Err(off_chain()),
    };
    let mut head = Magic::default();
    (&file)
        .rewind()
        .and_then(|()| (&file).read_exact(&mut head))
        .map_err(RecordError::file(path))?;
    if head != scanner.compression.head() {
        return Err(refusal(path, "is out of date, and another program has rewritten it"));
    }
    if metadata.permissions().readonly() {
        return Err(RecordError::in_the_way(path, "is out of date, but it is read-only"));
    }
    scanner.note_reorg(&kept.tally, found);
    Ok(Finished::Outdated(
        Outdated { stamp: Stamp::of(&metadata), file, kept, marks: scan.marks }.into(),
    ))
}
