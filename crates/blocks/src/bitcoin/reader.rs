//! Cuts every source of an input into blocks, which worker threads then parse.

use std::borrow::Cow;
use std::iter;

use super::blk::{BlockFiles, supply_from_undo};
use super::chain::Link;
use super::format::{HEADER_ONLY, Shape, TXIDS_ONLY};
use super::getblock::Reply;
use super::raw::{HEADER_BYTES, RawBlocks};
use super::recording::{Line, block_from_hex};
use super::{Block, Format};
use crate::json::{Item, Record, Records};
use crate::recording::{Family, family_of};
use crate::{BlockRange, Cause, Input, Place, ReadError, Source, map_in_order};

pub(super) enum Unparsed {
    Json(Record),
    Serialized(Serialized),
    OutOfRange,
}

pub(super) struct Serialized {
    pub(super) source: Source,
    pub(super) place: Place,
    pub(super) bytes: Vec<u8>,
    /// What a block file's index knows of it.
    pub(super) link: Option<Link>,
    pub(super) undo: Option<Vec<u8>>,
}

pub(super) enum Parsed {
    Block(Box<Block>),
    OutOfRange,
    /// An Ethereum line, or another reply of a batch.
    Unrelated,
}

type Pieces<'a> = Box<dyn Iterator<Item = Result<Unparsed, ReadError>> + Send + 'a>;

/// An input that can be read through any number of times, in the same order.
pub(super) struct Reader<'a> {
    pub(super) input: &'a Input,
    block_files: BlockFiles,
}

impl<'a> Reader<'a> {
    pub(super) fn new(input: &'a Input) -> Result<Self, ReadError> {
        Ok(Self { input, block_files: BlockFiles::index(input)? })
    }

    /// Runs `work` on each piece and its ordinal, which is the same in every pass.
    pub(super) fn pass<T: Send, E: From<ReadError> + Send>(
        &self,
        label: &str,
        range: Option<BlockRange>,
        work: impl Fn(usize, Unparsed) -> Result<T, ReadError> + Sync,
        sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        self.input.begin_pass(label, &self.input.bitcoin);
        let others = self.input.bitcoin.iter().flat_map(|(source, format)| {
            pieces(source, format).unwrap_or_else(|error| Box::new(iter::once(Err(error))))
        });
        let all = self.block_files.blocks(range, self.input.observer()).chain(others);
        let numbered = all.enumerate().map(|(ordinal, piece)| Ok((ordinal, piece?)));
        map_in_order(numbered, |(_, piece)| piece.size(), |(at, piece)| work(at, piece), sink)
    }
}

/// An unknown height is not excluded.
pub(super) fn excludes(range: Option<BlockRange>, height: Option<u64>) -> bool {
    range.zip(height).is_some_and(|(range, height)| !range.contains(height))
}

fn pieces<'a>(source: &'a Source, format: &Format) -> Result<Pieces<'a>, ReadError> {
    let serialized = |block: Result<_, ReadError>| {
        let ((place, bytes), source) = (block?, source.clone());
        Ok(Unparsed::Serialized(Serialized { source, place, bytes, link: None, undo: None }))
    };
    Ok(match format {
        Format::Json => Box::new(Records::new(source)?.map(|record| record.map(Unparsed::Json))),
        Format::Hex => Box::new(RawBlocks::hex(source)?.map(serialized)),
        Format::Binary => Box::new(RawBlocks::binary(source)?.map(serialized)),
        Format::BlockFile(_) | Format::Companion => Box::new(iter::empty()),
    })
}

impl Unparsed {
    fn size(&self) -> usize {
        match self {
            Self::Json(record) => record.bytes().len(),
            Self::Serialized(block) => block.bytes.len() + block.undo.as_ref().map_or(0, Vec::len),
            Self::OutOfRange => 0,
        }
    }

    pub(super) fn parse(&self, range: Option<BlockRange>) -> Result<Parsed, ReadError> {
        let excluded = |height| excludes(range, height);
        let block = match self {
            Self::OutOfRange => return Ok(Parsed::OutOfRange),
            Self::Serialized(serialized) => {
                serialized.parse().map_err(|cause| self.error(cause))?
            }
            Self::Json(record) => match family_of(record.bytes()).map_err(|e| self.error(e))? {
                Some(Family::Ethereum) => return record.validate().map(|()| Parsed::Unrelated),
                Some(Family::Bitcoin) => match record.parse::<Line>()? {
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
            Self::Json(record) => record.error(cause),
            Self::Serialized(block) => block.source.error(block.place, cause),
            Self::OutOfRange => ReadError::new("--blocks", Place::WholeFile, cause),
        }
    }
}

impl Serialized {
    fn parse(&self) -> Result<Block, Cause> {
        let mut block = Block::decode(&self.bytes)?;
        if let Some(link) = self.link {
            (block.height, block.network) = (link.height, link.network.or(block.network));
        }
        if let Some(record) = &self.undo {
            supply_from_undo(&mut block, record);
        }
        Ok(block)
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
