//! Goes on from where an unfinished recording stopped.

use std::io::{Read, Seek, SeekFrom};

use super::partial::{Ownership, PartialFile};
use super::scan::{Checkpoint, Scanner, Tail, refusal};
use crate::wanted::Plan;
use crate::{RecordError, Tally};

/// Cuts `partial` back to its last good block. Returns the heights to record, and the blocks kept.
pub(crate) fn resume(
    partial: &mut PartialFile,
    scanner: &Scanner,
) -> Result<(Plan, Tally), RecordError> {
    let path = partial.path().to_owned();
    let origin = partial.origin().map_err(RecordError::file(&path))?;
    if origin == Ownership::Foreign {
        return Err(refusal(&path, "is not an unfinished recording"));
    }
    let head = scanner.compression.head();
    let stays_put = origin == Ownership::Marked { from_tip: true };
    let scan = scanner.scan(&path, head.chain(&partial.file), stays_put)?;
    match scan.rest {
        Tail::OtherBlocks => {
            let after_head = SeekFrom::Start(head.len() as u64);
            partial.file.seek(after_head).map_err(RecordError::file(&path))?;
            return Err(scanner.misfit(&path, head.chain(&partial.file), &scan));
        }
        Tail::Torn if origin == Ownership::Unmarked => {
            return Err(refusal(&path, "is not an unfinished recording"));
        }
        Tail::Nothing | Tail::Torn => {}
    }
    // A reorg within the file may have replaced all that comes before it.
    let from_start = scan.whole.broken_link.map(|_| Checkpoint::default());
    let Some(kept) = scanner.last_on_chain(&scan)?.or(from_start) else {
        return Err(refusal(&path, "holds blocks that are not on this node's chain"));
    };
    scanner.note_reorg(&kept.tally, &scan.whole);
    partial.cut(kept.mark(), scan.marks).map_err(RecordError::file(&path))?;
    Ok((scan.plan, kept.tally))
}
