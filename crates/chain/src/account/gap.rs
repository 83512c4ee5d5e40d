//! One thing that was not seen.

use std::fmt;

use serde::Serialize;

use super::BlockSet;
use crate::BlockRange;

/// The `kind` of an entry of `incomplete[]`. Scripts match on these names, so they are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    /// A file that should hold data is absent, or holds none.
    UnreadFile,
    /// A file was read only in part.
    UnreadRecords,
    /// The input lacks heights that were asked for.
    MissingBlocks,
    /// Blocks are there without their filters.
    MissingFilters,
    /// Blocks are there without the logs that the answer needs.
    MissingLogs,
    /// What was given of some blocks may be partial or mislabelled.
    InDoubt,
    /// An account, a branch or an address of the wallet is not watched.
    Unwatched,
    /// The wallet and the blocks are of different networks.
    OtherNetwork,
    /// A branch of the wallet may be in use past the last address that was watched.
    UndecidedRange,
    /// A spend may be the wallet's, and the input cannot tell.
    UnresolvedSpend,
    /// A provider or a library gave no answer.
    Unanswered,
    /// What was given could not be held against anything.
    Unproved,
}

/// Something that was asked about and not seen, in words for the user and as data for a script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    pub kind: GapKind,
    /// The file concerned, if it is one.
    pub file: Option<String>,
    /// The heights concerned, as far as they are known.
    pub heights: Vec<BlockRange>,
    /// What was not seen, as whole sentences that name the file or the heights too.
    pub what: String,
    /// What to do about it, as whole sentences.
    pub remedy: String,
}

impl Gap {
    pub fn new(kind: GapKind, what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { kind, file: None, heights: Vec::new(), what: what.into(), remedy: remedy.into() }
    }

    /// `None` if there are no such blocks. `what` is given their names, as in "blocks 5 to 7".
    pub fn of_blocks(
        kind: GapKind,
        blocks: &BlockSet,
        what: impl FnOnce(&str) -> String,
        remedy: &str,
    ) -> Option<Self> {
        let gap = || Self::new(kind, what(&blocks.to_string()), remedy);
        (!blocks.is_empty()).then(|| Self { heights: blocks.runs().collect(), ..gap() })
    }

    /// The heights of a range that was asked for that are not among `seen`.
    pub fn of_range(range: Option<BlockRange>, seen: &BlockSet) -> Option<Self> {
        Self::of_missing(&seen.missing_from(range?))
    }

    pub fn of_missing(missing: &BlockSet) -> Option<Self> {
        Self::of_blocks(
            GapKind::MissingBlocks,
            missing,
            |blocks| format!("Of the heights asked for, the input lacks {blocks}."),
            "Add what is missing, or choose other heights with --blocks.",
        )
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.what, self.remedy)
    }
}
