//! Why there is no result.

use std::fmt;

use bitcoin::BlockHash;
use filterlab_bip158::BuildError;
use filterlab_chain::ReadError;
use filterlab_chain::bitcoin::{MAX_SCRIPTS, NodeError};

/// Why a `bip158` command has no result. The messages are shown to the user as they are.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Node(#[from] NodeError),
    #[error("the input holds no Bitcoin blocks")]
    NoBlocks,
    #[error(transparent)]
    UnknownPrevouts(UnknownPrevouts),
    #[error("--prev-header does not apply: the input starts at the genesis block")]
    PreviousHeaderAtGenesis,
    #[error("--prev-header is ambiguous: no one block is known to be the lowest")]
    PreviousHeaderAmbiguous,
    #[error("over the limit of {MAX_SCRIPTS} scripts in a wallet")]
    TooManyScripts,
    #[error("no filter is known to be within the chosen heights; --headers gives filters theirs")]
    NothingInRange,
    #[error("--tip needs the first height to be known, and must not be below the input's last")]
    Tip,
    #[error("{0}: nothing tells its heights; add --stop-height, --headers or its last block")]
    NoHeight(String),
    #[error(
        "nothing could be checked, as no two sources cover the same height; add blocks, filters or \
         another peer's headers"
    )]
    NothingInCommon,
    #[error("the input must hold the filter's block; choose one with --blocks or --block-hash")]
    NotOneBlock,
}

/// The spent scripts that stand in the way of exact filters.
#[derive(Debug, thiserror::Error)]
pub struct UnknownPrevouts {
    /// How many are unknown, and in how many blocks.
    pub(super) scripts: u64,
    pub(super) blocks: u64,
    /// The first of those blocks.
    pub(super) first: BlockHash,
    pub(super) first_height: Option<u64>,
}

impl fmt::Display for UnknownPrevouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scripts, blocks, first, first_height } = self;
        let first_name = format!(
            "block {}",
            first_height.map_or(first.to_string(), |height| height.to_string())
        );
        let are = if *scripts == 1 { "script is" } else { "scripts are" };
        write!(f, "no exact filter: {scripts} spent {are} unknown in ")?;
        match blocks {
            1 => write!(f, "{first_name}")?,
            _ => write!(f, "{blocks} blocks, of which the first is {first_name}")?,
        }
        write!(
            f,
            "; `bitcoin-cli getblock {first} 3` supplies them, as do `filterlab record bitcoin` \
             and a node's blocks/ folder"
        )
    }
}
