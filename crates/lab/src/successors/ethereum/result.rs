//! The table of successors.

use filterlab_chain::Origin;
use filterlab_experiment::{Rate, Seed};
use serde::Serialize;

use super::maps::MapErrors;
use super::naming::NamingTime;
use super::subjects::Subject;
use crate::schemes::WideBloom;
use crate::successors::Coverage;

/// The result of `successors ethereum`.
#[derive(Debug, Serialize)]
pub struct Successors {
    pub origin: Origin,
    pub seed: Seed,
    /// What the input lacks. The blocks are indexed as if they had no gaps.
    #[serde(flatten)]
    pub coverage: Coverage,
    pub other_bloom: WideBloom,
    /// The Golomb-coded set and the fuse filter err once in so many times.
    pub one_in: u64,
    pub indexes: Vec<IndexRow>,
    pub subjects: Vec<SubjectRow>,
    /// One for each subject and index.
    pub searches: Vec<Search>,
    pub map_errors: MapErrors,
}

/// A way to find the logs of an address. The first four are one filter for each block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Index {
    /// Today's bloom.
    LogsBloom,
    /// A bloom of another fixed shape.
    OtherBloom,
    GolombSet,
    BinaryFuse,
    /// geth's filter maps, which come from EIP-7745.
    FilterMaps,
    /// EIP-8304's sorted tables.
    IndexTables,
}

impl Index {
    pub(super) const ALL: [Self; 6] = [
        Self::LogsBloom,
        Self::OtherBloom,
        Self::GolombSet,
        Self::BinaryFuse,
        Self::FilterMaps,
        Self::IndexTables,
    ];

    pub fn absence(self) -> Absence {
        match self {
            Self::LogsBloom => Absence::Provable,
            Self::OtherBloom | Self::GolombSet | Self::BinaryFuse => Absence::IfInHeader,
            Self::FilterMaps => Absence::IfEip7745,
            Self::IndexTables => Absence::IfEip8304,
        }
    }

    pub fn server_learns(self) -> Learns {
        match self {
            Self::FilterMaps | Self::IndexTables => Learns::Query,
            _ => Learns::FetchedBlocks,
        }
    }
}

/// Whether a server can prove that it left no log out. It follows from the index's design, and is
/// not measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    /// Yes: by the header's "no", or else by all of the block's receipts.
    Provable,
    /// In the same way, if headers came to commit to the filter.
    IfInHeader,
    /// Only under EIP-7745, since geth's own maps have no root in the chain.
    #[serde(rename = "if_eip_7745")]
    IfEip7745,
    /// Only under EIP-8304, and for the 2^18 blocks whose roots the protocol would keep.
    #[serde(rename = "if_eip_8304")]
    IfEip8304,
}

/// What a server learns from a client's search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Learns {
    /// Only which blocks the client fetched.
    FetchedBlocks,
    /// The address itself, unless the client downloads the whole index.
    Query,
}

/// One index's size, and what it proves and gives away.
#[derive(Debug, Serialize)]
pub struct IndexRow {
    pub index: Index,
    /// For index tables this is all five levels, each of which holds every entry.
    pub bytes_a_block: f64,
    pub absence: Absence,
    pub server_learns: Learns,
    /// The median of `naming`.
    pub named_after_blocks: Option<f64>,
    /// `None` where the server is told the query, or no false fetch was seen.
    pub naming: Option<NamingTime>,
}

/// How busy the addresses of one subject are.
#[derive(Debug, Serialize)]
pub struct SubjectRow {
    pub subject: Subject,
    /// How many were searched for. `None` for random addresses.
    pub addresses: Option<u64>,
    /// The share of the blocks that hold a given one of them, on average.
    pub block_share: f64,
    /// The logs of one of them, projected to a day.
    pub logs_a_day: f64,
}

/// What one subject's search of one index costs, as a mean for one address. Each figure for a day
/// or a year is projected from the blocks.
#[derive(Debug, Serialize)]
pub struct Search {
    pub subject: Subject,
    pub index: Index,
    /// What the search reads of the index.
    pub index_bytes_a_day: f64,
    /// The false matches for each block searched. `None` for an index that cannot err.
    pub false_matches: Option<Rate>,
    pub false_matches_a_day: f64,
    /// The receipts or logs that are fetched for false matches.
    pub vain_bytes_a_day: f64,
    /// Those that are fetched for true matches.
    pub wanted_bytes_a_day: f64,
    pub bytes_a_day: f64,
    pub bytes_a_year: f64,
    /// Estimated: a day's bytes with the Merkle paths that maps and tables need to be trusted. A
    /// block's receipts need none, as they are checked whole against its header.
    pub bytes_a_day_with_proofs: f64,
}
