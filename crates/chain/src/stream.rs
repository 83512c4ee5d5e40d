//! How blocks travel from wherever they are kept to whatever works on them.

use serde::Serialize;

use crate::{BlockRange, BlockSet, Gap, Observer, ReadError, bitcoin, ethereum};

/// Blocks that can be gone through any number of times. Each distinct block comes once.
pub trait Blocks: Sync {
    fn origin(&self) -> Origin;

    /// The heights that were chosen, if not all.
    fn range(&self) -> Option<BlockRange>;

    fn observer(&self) -> &dyn Observer;

    /// Reports the chosen heights that work which makes something of each block has not `seen`.
    /// The built-in blocks are known to be scattered, so there a range only picks among them.
    fn report_missing(&self, seen: &BlockSet) {
        let asked = self.range().filter(|_| self.origin() != Origin::Builtin);
        Gap::of_range(asked, seen).into_iter().for_each(|gap| self.observer().gap(gap));
    }

    /// Always by height.
    fn ethereum(&self, needs: Needs, visitor: &dyn Visitor<ethereum::Block>) -> Result<(), Halt>;

    fn bitcoin(&self, needs: Needs, visitor: &dyn Visitor<bitcoin::Block>) -> Result<(), Halt>;
}

/// The source of the blocks behind a figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The mainnet blocks compiled into the program.
    Builtin,
    /// The user's files.
    #[default]
    Supplied,
    /// The user's node.
    Node,
    /// A generated chain.
    Simulated,
}

/// What a visitor needs beyond the chosen blocks in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// Bitcoin blocks by height or, if a height is unknown, each after its parent.
    ChainOrder,
    /// The same order, and a gap in the account wherever a block is not the child of the one before
    /// it. That includes the first block of the range, if the input has the block before.
    OneChain,
    /// The Ethereum blocks just before and after the chosen range.
    Neighbours,
}

impl Needs {
    /// What serves two visitors that share a pass. `None` if only one of them expects blocks from
    /// outside the range.
    pub const fn and(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Neighbours, Self::Neighbours) => Some(Self::Neighbours),
            (Self::Neighbours, _) | (_, Self::Neighbours) => None,
            (Self::OneChain, _) | (_, Self::OneChain) => Some(Self::OneChain),
            (Self::ChainOrder, _) | (_, Self::ChainOrder) => Some(Self::ChainOrder),
            (Self::Nothing, Self::Nothing) => Some(Self::Nothing),
        }
    }
}

/// Works on blocks in parallel, and takes the results in order.
pub trait Visitor<Block>: Sync {
    /// Runs on any thread. The stream then calls the deliveries one at a time, in the blocks' order.
    fn visit(&self, block: &Block) -> Delivery<'_>;

    /// Forgets every delivery. A stream takes its input to be in order until it finds otherwise,
    /// and then begins again.
    fn restart(&self);
}

/// The part of a visit that must happen in the blocks' order.
pub type Delivery<'a> = Box<dyn FnOnce() -> Result<(), Halt> + Send + 'a>;

/// Why a stream ended early.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the visitor has seen enough")]
    Stopped,
}

/// A kind of block that [`Blocks`] holds.
pub trait Streamed: Sized {
    fn stream(from: &dyn Blocks, needs: Needs, to: &dyn Visitor<Self>) -> Result<(), Halt>;
}

impl Streamed for ethereum::Block {
    fn stream(from: &dyn Blocks, needs: Needs, to: &dyn Visitor<Self>) -> Result<(), Halt> {
        from.ethereum(needs, to)
    }
}

impl Streamed for bitcoin::Block {
    fn stream(from: &dyn Blocks, needs: Needs, to: &dyn Visitor<Self>) -> Result<(), Halt> {
        from.bitcoin(needs, to)
    }
}
