//! One reader for each format. Each cuts its source into chunks, which are parsed in parallel.

mod csv;
mod draft;
mod e2store;
mod era1;
mod ere;
mod export;
mod exported;
mod groups;
mod headings;
mod json;
mod objects;
mod parquet;
mod rlp;
mod rows;
mod scanner;
mod text;

pub use export::ExportIndex;
pub use headings::parse_renames;
pub use json::{parse_line, parse_logs, parse_receipts};

use super::value::Radix;
use crate::Source;
use crate::probe::{Probe, Recognition};
use filterlab_chain::ethereum::Block;
use filterlab_chain::{BlockRange, ReadError};

/// The ways in which a file can hold Ethereum blocks, headers, receipts or logs.
#[derive(Clone, Debug)]
pub(crate) enum Format {
    Recording(Radix),
    /// A recording that ends in an index.
    Indexed,
    Json {
        radix: Radix,
        /// Whether its first records have logs apart from receipts.
        opens_with_logs: bool,
    },
    /// A file of nothing but `[]`.
    EmptyList,
    HexLines,
    Csv(csv::Layout),
    Era1,
    Ere,
    /// Blocks in RLP, end to end.
    Exported,
    Parquet(Holds),
}

/// What the pieces of a source can be, as far as its format tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    /// Blocks or headers, each with its number.
    Blocks,
    Logs,
    Anything,
}

/// Something that a source holds. A block is boxed, as it changes hands many times and is large.
pub(super) enum Piece {
    /// A block from a format that keeps each in one place, so that it seldom has other pieces.
    Whole(Box<Block>),
    Part(Box<Block>),
    /// A list of no receipts or no logs, which cannot say what block it is of.
    EmptyList,
    /// A record that holds no data, and why. Only the first few of a list say why.
    Skipped(Skipped),
    /// Blocks that were not read, as they lie in these heights, none of which is wanted.
    Passed(BlockRange),
}

/// A record that was passed over.
pub(super) struct Skipped {
    /// `None` far into a long list.
    pub(super) why: Option<ReadError>,
    /// Whether data may have been meant in its place, as with a saved error.
    pub(super) is_loss: bool,
}

/// A run of receipts or logs is ended once it has this many.
const RUN: usize = 10_000;

/// Adds a piece, as part of the one before it if it can.
fn join(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Part(run)), Piece::Part(part)) => {
            let apart = extend(run, part);
            pieces.extend(apart.map(Piece::Part));
        }
        (_, piece) => pieces.push(piece),
    }
}

/// Appends receipts or logs to those before them of the same block, or else hands them back.
pub(super) fn extend(run: &mut Block, mut next: Box<Block>) -> Option<Box<Block>> {
    let anonymous = run.number().is_none() && run.hash().is_none();
    if (run.id(), run.chain_id) != (next.id(), next.chain_id) {
        return Some(next);
    }
    let room = |length: usize| length < RUN || anonymous;
    match (&mut run.receipts, &mut next.receipts, &mut run.loose_logs, &mut next.loose_logs) {
        (Some(ours), Some(theirs), ..) if room(ours.len()) => {
            let opens_a_block =
                theirs.first().is_some_and(|first| first.transaction_index == Some(0));
            if anonymous && opens_a_block {
                return Some(next);
            }
            ours.append(theirs);
        }
        (.., Some(ours), Some(theirs)) if room(ours.len()) => ours.append(theirs),
        _ => return Some(next),
    }
    run.names_another |= next.names_another;
    None
}

type Parsed = Result<Vec<Piece>, ReadError>;

/// A stretch of a source that is read and not yet parsed.
pub(super) struct Chunk {
    pub(super) bytes: usize,
    pub(super) parse: Box<dyn FnOnce() -> Parsed + Send>,
}

impl Chunk {
    fn new(bytes: usize, parse: impl FnOnce() -> Parsed + Send + 'static) -> Self {
        Self { bytes, parse: Box::new(parse) }
    }

    fn passed(heights: BlockRange) -> Self {
        Self::new(0, move || Ok(vec![Piece::Passed(heights)]))
    }

    fn empty_list() -> Self {
        Self::new(0, || Ok(vec![Piece::EmptyList]))
    }
}

/// A source's chunks, in order.
pub(super) type Chunks = Box<dyn Iterator<Item = Result<Chunk, ReadError>> + Send>;

impl Format {
    pub(super) fn holds(&self) -> Holds {
        match self {
            Self::Recording(_) | Self::Indexed | Self::Era1 | Self::Ere | Self::Exported => {
                Holds::Blocks
            }
            Self::Json { .. } | Self::EmptyList | Self::HexLines | Self::Csv(_) => Holds::Anything,
            Self::Parquet(holds) => *holds,
        }
    }

    /// A format that says where its heights are passes over those that are not `wanted`.
    pub(super) fn chunks(
        &self,
        source: &Source,
        wanted: Option<BlockRange>,
    ) -> Result<Chunks, ReadError> {
        match self {
            Self::Indexed => json::indexed_chunks(source, wanted).map(groups::of_short_lines),
            Self::Recording(radix) => {
                json::chunks(source, *radix, true).map(groups::of_short_lines)
            }
            Self::Json { radix, .. } => json::chunks(source, *radix, false),
            Self::EmptyList => Ok(Box::new([Ok(Chunk::empty_list())].into_iter())),
            Self::HexLines => text::chunks(source),
            Self::Csv(layout) => csv::chunks(source, layout.clone()),
            Self::Era1 => e2store::unless_passed(source, wanted, era1::chunks),
            Self::Ere => e2store::unless_passed(source, wanted, ere::chunks),
            Self::Exported => exported::chunks(source),
            Self::Parquet(_) => parquet::chunks(source, wanted),
        }
    }
}

pub(crate) fn recognise(probe: &Probe) -> Recognition<Format> {
    let formats = [
        e2store::recognise,
        exported::recognise,
        parquet::recognise,
        json::recognise,
        text::recognise,
        csv::recognise,
    ];
    let mut opinions = formats.into_iter().map(|recognise| recognise(probe));
    opinions
        .find(|opinion| !matches!(opinion, Recognition::Foreign))
        .unwrap_or(Recognition::Foreign)
}

/// Hex if the start of a file reads only so.
fn radix_that(reads: impl Fn(Radix) -> bool) -> Radix {
    if !reads(Radix::Decimal) && reads(Radix::Hex) { Radix::Hex } else { Radix::Decimal }
}

const RECEIPTS_WITHOUT_LOGS: &str = "receipts without their logs, as ethereum-etl exports them, \
    allow no check: give the export's blocks and logs";
