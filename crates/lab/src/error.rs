//! Why an experiment on blocks cannot run.

use filterlab_bip37::{ElementTooLong, MerkleblockError, SizeError};
use filterlab_chain::{BlockRange, Blocks, FetchedBlock, ReadError};

/// Why an experiment could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the input holds no Bitcoin blocks")]
    NoBlocks,
    #[error("--blocks {0} selects none of the input's Bitcoin blocks")]
    NoBlocksInRange(BlockRange),
    #[error(
        "the blocks hold {available} addresses of the kind that the wallet uses, and it needs \
         {wanted}; give more blocks, or lower --addresses"
    )]
    TooFewAddresses { available: usize, wanted: usize },
    #[error("the generated chain has no wallet with so many transactions; raise --block-entries")]
    NoSuchWallets,
    #[error("over the limit of {limit} {of}")]
    OverLimit { limit: u64, of: &'static str },
    #[error("the input holds no Ethereum block with a logsBloom or logs")]
    NoBlooms,
    #[error("the input holds no Ethereum block with its receipts or logs")]
    NoLogs,
    #[error(
        "no item could be tested, as the input holds no log; give blocks with their receipts, or --candidates"
    )]
    NoItems,
    #[error("--bits must be a power of two from 64 to 1048576, not {0}")]
    BloomBits(u64),
    #[error("--one-in must be a power of two from 2 to 2^30, as a fuse filter's rate is, not {0}")]
    FuseOdds(u64),
    #[error("{0}: no filter of these items can be built at this rate")]
    Unbuildable(&'static str),
    #[error(transparent)]
    LogIndex(#[from] filterlab_log_index::Error),
    #[error("--fetched: the input holds none of the listed blocks{}", .0.as_example())]
    NoFetchedBlock(FetchedBlock),
    #[error(
        "--fetched: the input holds two blocks that {0} could mean; list hashes, or leave one out"
    )]
    AmbiguousFetch(FetchedBlock),
    #[error("no filter to audit")]
    NoFilters,
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error(transparent)]
    Element(#[from] ElementTooLong),
    #[error(transparent)]
    Merkleblock(#[from] MerkleblockError),
    #[error(transparent)]
    Golomb(#[from] filterlab_bip158::BuildError),
    #[error(transparent)]
    Params(#[from] filterlab_bip158::ParamsError),
    #[error(transparent)]
    Sketch(#[from] filterlab_sketch::Error),
    #[error(transparent)]
    Measure(#[from] crate::measure::Error),
    #[error(transparent)]
    Sizing(#[from] crate::size::Error),
    #[error("the input holds no block with a logsBloom, logs or Bitcoin transactions")]
    NothingToCompare,
    #[error("--blocks is ambiguous with blocks of two chains; name the files of one")]
    AmbiguousRange,
    #[error("--wallet needs Bitcoin blocks, and the input holds none")]
    WalletWithoutBlocks,
}

impl Error {
    pub(crate) fn no_blocks(input: &dyn Blocks) -> Self {
        input.range().map_or(Self::NoBlocks, Self::NoBlocksInRange)
    }

    pub(crate) fn check_limit(value: u64, limit: u64, of: &'static str) -> Result<(), Self> {
        if value > limit { Err(Self::OverLimit { limit, of }) } else { Ok(()) }
    }
}
