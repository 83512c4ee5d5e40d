//! The blocks of one recording: a selection, or the user's own list.

use std::sync::Arc;

use crate::chain::Chain;
use crate::selection::Heights;
use crate::{RecordError, Selection};

/// The blocks that the user asked `record` for.
#[derive(Clone, Debug)]
pub enum Wanted {
    Selected(Selection),
    Listed(HeightList),
}

/// At least one height, in ascending order and once each.
#[derive(Clone, Debug)]
pub struct HeightList(Arc<[u64]>);

impl HeightList {
    /// Takes heights in any order. `None` if there are none.
    pub fn new(mut heights: Vec<u64>) -> Option<Self> {
        heights.sort_unstable();
        heights.dedup();
        (!heights.is_empty()).then(|| Self(heights.into()))
    }
}

impl Wanted {
    /// Whether a later run would begin at another block.
    pub fn starts_from_tip(&self) -> bool {
        matches!(self, Self::Selected(selection) if selection.starts_from_tip())
    }

    /// Whether the start stays put while the end follows the chain, so that a later run has the
    /// same blocks and more.
    pub(crate) fn grows(&self) -> bool {
        matches!(self, Self::Selected(Selection { span, .. })
            if !span.first.is_moving() && span.last.is_moving())
    }

    /// See [`Selection::heights`].
    pub(crate) fn plan(
        &self,
        chain: &dyn Chain,
        started: Option<u64>,
    ) -> Result<Plan, RecordError> {
        match self {
            Self::Selected(selection) => selection.heights(chain, started).map(Plan::Spaced),
            Self::Listed(list) => match list.0.iter().find(|&&height| height > chain.tip()) {
                Some(&height) => Err(RecordError::PastTip { height, tip: chain.tip() }),
                None => Ok(Plan::Listed(list.clone())),
            },
        }
    }
}

/// The height of each line that this run's recording is to have.
#[derive(Clone, Debug)]
pub(crate) enum Plan {
    Spaced(Heights),
    Listed(HeightList),
}

impl Plan {
    pub(crate) fn count(&self) -> u64 {
        match self {
            Self::Spaced(heights) => heights.count,
            Self::Listed(list) => list.0.len() as u64,
        }
    }

    pub(crate) fn get(&self, line: u64) -> Option<u64> {
        match self {
            Self::Spaced(heights) => heights.get(line),
            Self::Listed(list) => list.0.get(usize::try_from(line).ok()?).copied(),
        }
    }

    /// Up to `count` heights, from that of `line`.
    pub(crate) fn run(&self, line: u64, count: u64) -> Vec<u64> {
        match self {
            Self::Spaced(heights) => heights.run(line, count),
            Self::Listed(list) => {
                list.0.iter().skip(line as usize).take(count as usize).copied().collect()
            }
        }
    }
}
