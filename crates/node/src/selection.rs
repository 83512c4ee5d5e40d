//! Which blocks to take from a node, as asked for and as heights.

use std::fmt;
use std::num::NonZeroU64;

use filterlab_chain::BlockRange;

use crate::RecordError;
use crate::chain::Chain;

/// A word for a block that moves as the chain grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Latest,
    Safe,
    Finalized,
}

impl Tag {
    pub const ALL: [Self; 3] = [Self::Latest, Self::Safe, Self::Finalized];

    /// As the user and Ethereum's JSON-RPC spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Latest => "latest",
            Self::Safe => "safe",
            Self::Finalized => "finalized",
        }
    }
}

/// One end of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Height(u64),
    /// The block that lies `back` blocks before the one that `tag` names.
    Moving {
        tag: Tag,
        back: u64,
    },
}

impl End {
    pub const LATEST: Self = Self::Moving { tag: Tag::Latest, back: 0 };

    pub fn is_moving(self) -> bool {
        matches!(self, Self::Moving { .. })
    }

    /// `None` if it lies before the chain's first block.
    pub(crate) fn height(self, chain: &dyn Chain) -> Result<Option<u64>, RecordError> {
        Ok(match self {
            Self::Height(height) => Some(height),
            Self::Moving { tag: Tag::Latest, back } => chain.tip().checked_sub(back),
            // The tip was read first, and on a fast chain finality may have passed it since.
            Self::Moving { tag, back } => chain.settled(tag)?.min(chain.tip()).checked_sub(back),
        })
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Height(height) => write!(f, "{height}"),
            Self::Moving { tag, back: 0 } => f.write_str(tag.word()),
            Self::Moving { tag, back } => write!(f, "{}-{back}", tag.word()),
        }
    }
}

/// The blocks from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: End,
    pub last: End,
}

impl Span {
    /// From this height to the latest block.
    pub fn since(first: u64) -> Self {
        Self { first: End::Height(first), last: End::LATEST }
    }

    /// This many blocks, ending with the latest.
    pub fn newest(count: NonZeroU64) -> Self {
        Self { first: End::Moving { tag: Tag::Latest, back: count.get() - 1 }, last: End::LATEST }
    }

    /// How far apart the ends are, if they move together.
    fn fixed_width(self) -> Option<u64> {
        match (self.first, self.last) {
            (End::Moving { tag, back }, End::Moving { tag: same, back: less }) if tag == same => {
                back.checked_sub(less)
            }
            _ => None,
        }
    }
}

/// The first block of `span`, and one in `every` after it.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub span: Span,
    pub every: NonZeroU64,
}

impl Selection {
    pub(crate) fn starts_from_tip(self) -> bool {
        self.span.first.is_moving()
    }

    /// The heights on `chain`. A span whose start moves as the chain grows stays where a resumed
    /// recording of it `started`.
    pub(crate) fn heights(
        self,
        chain: &dyn Chain,
        started: Option<u64>,
    ) -> Result<Heights, RecordError> {
        let (span, tip) = (self.span, chain.tip());
        let first = match started.filter(|_| self.starts_from_tip()) {
            Some(started) => started,
            None => span.first.height(chain)?.unwrap_or(0),
        };
        let end = span.last.height(chain)?;
        let height = first.max(end.unwrap_or(0));
        if height > tip {
            return Err(RecordError::PastTip { height, tip });
        }
        let Some(last) = end.filter(|&last| first <= last) else {
            return Err(RecordError::NoBlocks { first, end: span.last, now: end });
        };
        let last = span.fixed_width().map_or(last, |width| last.min(first.saturating_add(width)));
        let every = self.every.get();
        Ok(Heights { first, every, count: ((last - first) / every).saturating_add(1) })
    }
}

/// Evenly spaced heights, at least one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heights {
    first: u64,
    every: u64,
    pub(crate) count: u64,
}

impl Heights {
    pub(crate) fn get(self, index: u64) -> Option<u64> {
        (index < self.count).then(|| self.first + index * self.every)
    }

    /// From the first to the last.
    pub(crate) fn range(self) -> BlockRange {
        let last = self.first + (self.count - 1) * self.every;
        BlockRange::new(self.first, last).expect("there is at least one height")
    }

    /// Up to `count` heights, from the one at `index`.
    pub(crate) fn run(self, index: u64, count: u64) -> Vec<u64> {
        (index..index.saturating_add(count)).map_while(|index| self.get(index)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::{BlockSummary, Chunk, LineKind};
    use crate::fault::Fault;

    /// A chain with this tip, which is final up to block 6.
    struct Tip(u64);

    impl Chain for Tip {
        fn line_kind(&self) -> LineKind {
            unreachable!("choosing heights writes nothing")
        }

        fn tip(&self) -> u64 {
            self.0
        }

        fn settled(&self, _: Tag) -> Result<u64, Fault> {
            Ok(6)
        }

        fn fetch(&self, _: &[u64]) -> Result<Chunk, RecordError> {
            unreachable!("choosing heights fetches nothing")
        }

        fn hash_at(&self, _: u64) -> Result<String, Fault> {
            unreachable!("choosing heights fetches nothing")
        }

        fn reread(&self, _: &[u8]) -> Option<BlockSummary> {
            None
        }
    }

    fn heights(span: Span, every: u64, tip: u64, started: Option<u64>) -> Option<Vec<u64>> {
        let selection = Selection { span, every: every.try_into().unwrap() };
        selection.heights(&Tip(tip), started).ok().map(|heights| heights.run(0, 100))
    }

    #[test]
    fn spans_include_both_ends_and_stop_at_the_tip() {
        let range = Span { first: End::Height(3), last: End::Height(9) };
        assert_eq!(heights(range, 3, 9, None).unwrap(), [3, 6, 9]);
        assert_eq!(heights(range, u64::MAX, 9, None).unwrap(), [3]);
        assert_eq!(heights(range, 1, 8, None), None);
        assert_eq!(heights(Span::since(0), 4, 11, None).unwrap(), [0, 4, 8]);
        assert_eq!(heights(Span::since(12), 1, 11, None), None);
    }

    #[test]
    fn the_last_blocks_stay_put_once_started() {
        let last = Span::newest(3.try_into().unwrap());
        assert_eq!(heights(last, 1, 10, None).unwrap(), [8, 9, 10]);
        assert_eq!(heights(last, 1, 1, None).unwrap(), [0, 1]);
        assert_eq!(heights(last, 1, 50, Some(8)).unwrap(), [8, 9, 10]);
    }

    #[test]
    fn finality_never_passes_the_tip() {
        let open = Span { first: End::Moving { tag: Tag::Finalized, back: 0 }, last: End::LATEST };
        assert_eq!(heights(open, 1, 8, None).unwrap(), [6, 7, 8]);
        assert_eq!(heights(open, 1, 5, None).unwrap(), [5]);
        assert_eq!(heights(open, 1, 7, Some(4)).unwrap(), [4, 5, 6, 7]);
    }
}
