//! Cuts every source of an input into blocks, which worker threads then parse.

use std::borrow::Cow;
use std::iter;

use super::Format;
use super::blk::{BlockFiles, NodeFile, Serialized};
use super::format::{HEADER_ONLY, Shape, TXIDS_ONLY};
use super::getblock::Reply;
use super::raw::{HEADER_BYTES, RawBlocks};
use super::recording::{Line, block_from_hex};
use crate::Source;
use crate::json::{FramedRecords, Item, Record};
use crate::recording::{Excerpted, Family, IndexedLine, excerpt, family_of};
use crate::sources::Sources;
use crate::spool::Spool;
use filterlab_chain::bitcoin::Block;
use filterlab_chain::{BlockRange, Cause, Place, ReadError};

/// One block's part of a source, as it is handed to a worker.
pub(super) enum Unparsed {
    Json(Record),
    Indexed(IndexedLine),
    Serialized(Serialized),
    /// So many blocks, which were not read.
    OutOfRange(u64),
}

/// What a worker found in an [`Unparsed`] piece.
pub(super) enum Parsed {
    Block(Box<Block>),
    OutOfRange,
    /// An Ethereum line, or another reply of a batch.
    Unrelated,
}

type Pieces<'a> = Box<dyn Iterator<Item = Result<Unparsed, ReadError>> + Send + 'a>;

/// An input that can be read through any number of times, in the same order.
pub(super) struct Reader<'a> {
    pub(super) sources: &'a Sources<Format>,
    block_files: BlockFiles,
}

impl<'a> Reader<'a> {
    pub(super) fn new(sources: &'a Sources<Format>) -> Result<Self, ReadError> {
        let files = sources.all.iter().filter_map(|(source, format)| match format {
            Format::OfNode(NodeFile::Blocks(key)) => Some((source, *key)),
            _ => None,
        });
        if files.clone().next().is_some() {
            sources.begin_pass("Indexing block files");
        }
        Ok(Self { sources, block_files: BlockFiles::index(files, &*sources.observer)? })
    }

    /// Each piece with its ordinal, which is the same in every pass. A node's files are read only
    /// within `range`, and so are indexed recordings unless the pass needs `every_line`.
    pub(super) fn pass(
        &self,
        label: &str,
        range: Option<BlockRange>,
        every_line: bool,
    ) -> impl Iterator<Item = Result<Numbered, ReadError>> + Send {
        self.sources.begin_pass(label);
        let wanted = range.filter(|_| !every_line);
        let others = self.sources.all.iter().flat_map(move |(source, format)| {
            pieces(source, format, wanted).unwrap_or_else(|error| Box::new(iter::once(Err(error))))
        });
        let stored = self.block_files.blocks(range, &*self.sources.observer);
        let stored =
            stored.map(|block| Ok(block?.map_or(Unparsed::OutOfRange(1), Unparsed::Serialized)));
        let mut next = 0_usize;
        stored.chain(others).map(move |piece| {
            let (ordinal, piece) = (next, piece?);
            let count = if let Unparsed::OutOfRange(count) = piece { count } else { 1 };
            next = next.wrapping_add(count as usize);
            Ok((ordinal, piece))
        })
    }
}

/// A piece, after its position among all the pieces of the input.
pub(super) type Numbered = (usize, Unparsed);

pub(super) fn size((_, piece): &Numbered) -> usize {
    match piece {
        Unparsed::Json(record) | Unparsed::Indexed(IndexedLine { record, .. }) => {
            record.bytes().len()
        }
        Unparsed::Serialized(block) => block.bytes.len() + block.undo.as_ref().map_or(0, Vec::len),
        Unparsed::OutOfRange(_) => 0,
    }
}

fn pieces<'a>(
    source: &'a Source,
    format: &Format,
    wanted: Option<BlockRange>,
) -> Result<Pieces<'a>, ReadError> {
    let serialized = |block: Result<_, ReadError>| {
        let ((place, bytes), source) = (block?, source.clone());
        Ok(Unparsed::Serialized(Serialized { source, place, bytes, link: None, undo: None }))
    };
    Ok(match format {
        Format::Json => {
            Box::new(FramedRecords::new(source)?.map(|record| record.map(Unparsed::Json)))
        }
        Format::Indexed => Box::new(excerpt(source, wanted)?.map(|next| {
            Ok(match next? {
                Excerpted::Line(line) => Unparsed::Indexed(line),
                Excerpted::Passed { lines, .. } => Unparsed::OutOfRange(lines),
            })
        })),
        Format::Hex => Box::new(RawBlocks::hex(source)?.map(serialized)),
        Format::Binary => Box::new(RawBlocks::binary(source)?.map(serialized)),
        Format::OfNode(_) => Box::new(iter::empty()),
    })
}

impl Unparsed {
    /// Moves all that is large about it to a spool, and says where each part starts there.
    pub(super) fn put_away(&mut self, spool: &Spool) -> Result<Vec<u64>, ReadError> {
        match self {
            Self::Json(record) | Self::Indexed(IndexedLine { record, .. }) => {
                let start = spool.put(record.bytes())?;
                record.set_bytes(Vec::new());
                Ok(vec![start])
            }
            Self::Serialized(block) => {
                let parts = iter::once(&mut block.bytes).chain(&mut block.undo);
                parts.map(|part| spool.put(&std::mem::take(part))).collect()
            }
            Self::OutOfRange(_) => Ok(Vec::new()),
        }
    }

    /// Undoes [`Self::put_away`].
    pub(super) fn take_back(&mut self, spool: &Spool, starts: &[u64]) -> Result<(), ReadError> {
        let parts = starts.iter().map(|&start| spool.get(start)).collect::<Result<Vec<_>, _>>()?;
        match self {
            Self::Json(record) | Self::Indexed(IndexedLine { record, .. }) => {
                parts.into_iter().for_each(|bytes| record.set_bytes(bytes));
            }
            Self::Serialized(block) => {
                let places = iter::once(&mut block.bytes).chain(&mut block.undo);
                places.zip(parts).for_each(|(place, part)| *place = part);
            }
            Self::OutOfRange(_) => {}
        }
        Ok(())
    }

    pub(super) fn parse(&self, range: Option<BlockRange>) -> Result<Parsed, ReadError> {
        let excluded = |height| BlockRange::excludes(range, height);
        let block = match self {
            Self::OutOfRange(_) => return Ok(Parsed::OutOfRange),
            Self::Indexed(indexed) => {
                family_of(indexed.record.bytes()).map_err(|cause| self.error(cause))?;
                let line = Line::of_record(&indexed.record)?;
                indexed.confirm(line.height())?;
                if excluded(line.height()) {
                    return Ok(Parsed::OutOfRange);
                }
                line.into_block().map_err(|cause| self.error(cause))?
            }
            Self::Serialized(serialized) => {
                serialized.parse().map_err(|cause| self.error(cause))?
            }
            Self::Json(record) => match family_of(record.bytes()).map_err(|e| self.error(e))? {
                Some(Family::Ethereum) => return record.validate().map(|()| Parsed::Unrelated),
                Some(Family::Bitcoin) => match Line::of_record(record)? {
                    line if excluded(line.height()) => return Ok(Parsed::OutOfRange),
                    line => line.into_block().map_err(|cause| self.error(cause))?,
                },
                None => match parse_reply(record.item()?)? {
                    Some(block) => block,
                    None => return Ok(Parsed::Unrelated),
                },
            },
        };
        Ok(if excluded(block.height) { Parsed::OutOfRange } else { Parsed::Block(block.into()) })
    }

    pub(super) fn error(&self, cause: Cause) -> ReadError {
        match self {
            Self::Json(record) | Self::Indexed(IndexedLine { record, .. }) => record.error(cause),
            Self::Serialized(block) => block.source.error(block.place, cause),
            Self::OutOfRange(_) => ReadError::new("--blocks", Place::WholeFile, cause),
        }
    }
}

/// `None` for the hashes and filters that a batch may hold beside its blocks.
fn parse_reply(item: Item) -> Result<Option<Block>, ReadError> {
    let block = match Shape::of(item) {
        Shape::Filter => return Ok(None),
        Shape::Block => item.parse::<Reply>()?.into_block(),
        Shape::Hex => match item.parse::<Cow<str>>()?.trim() {
            hash if hash.len() == 64 => return Ok(None),
            hex if hex.len() == 2 * HEADER_BYTES => Err(Cause::Unsupported(HEADER_ONLY.into())),
            hex => block_from_hex(hex),
        },
        Shape::TxidsOnly => Err(Cause::Unsupported(TXIDS_ONLY.into())),
        Shape::HeaderOnly => Err(Cause::Unsupported(HEADER_ONLY.into())),
        Shape::Other => {
            Err(Cause::Malformed("neither a recorded block nor a `getblock` reply".into()))
        }
    };
    block.map(Some).map_err(|cause| item.error(cause))
}
