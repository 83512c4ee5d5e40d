//! Holds every piece of an input in a temporary file, and gives back whole blocks by height.

use std::collections::BTreeSet;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{BlockRange, Cause, Place, ReadError};

use super::coverage::Coverage;
use super::index::{self, Content, Entry};
use super::pieces::{Outline, ParsedPiece, each_piece, heights_to_seek};
use crate::ethereum::formats::{Format, extend};
use crate::ethereum::merge::{Conflict, merge};
use crate::sources::{Sources, range_error};
use crate::spool::{Spool, pack, unpack};

/// An input that has been read to its end, with its pieces grouped into blocks.
pub(super) struct Spooled<'a> {
    sources: &'a Sources<Format>,
    spool: Spool,
    entries: Vec<Entry>,
    /// By height, in the range or not.
    pub(super) blocks: Vec<Outline>,
    coverage: Coverage,
}

/// The pieces of a block, still packed, each with the number of its source.
pub(super) type Packed = Vec<(usize, Vec<u8>)>;

impl<'a> Spooled<'a> {
    /// Only the content of `wanted` heights is kept.
    pub(super) fn read(
        sources: &'a Sources<Format>,
        wanted: Option<BlockRange>,
    ) -> Result<Self, ReadError> {
        Self::read_seeking(sources, wanted, heights_to_seek(sources, wanted))
    }

    fn read_seeking(
        sources: &'a Sources<Format>,
        wanted: Option<BlockRange>,
        seek: Option<BlockRange>,
    ) -> Result<Self, ReadError> {
        let (spool, mut entries) = (Spool::default(), Vec::new());
        let packed = |piece: &Block, whole| {
            let is_wanted = !BlockRange::excludes(wanted, piece.number());
            Ok((Entry::of(piece, whole), is_wanted.then(|| pack(piece)).transpose()?))
        };
        let mut keep = |source, packed: Result<(Entry, Option<Vec<u8>>), ReadError>| {
            let (entry, bytes) = packed?;
            let start = bytes.map(|bytes| spool.put(&bytes)).transpose()?;
            entries.push(Entry {
                source,
                content: start.map_or(entry.content, Content::Spooled),
                ..entry
            });
            Ok::<_, ReadError>(())
        };
        // The latest part and its source, which the next part may continue.
        let mut run: Option<(usize, Box<Block>)> = None;
        let unread = each_piece(
            sources,
            seek,
            |block| packed(block, true),
            |source, found| match found {
                ParsedPiece::Whole(_, packed) => keep(source, packed),
                ParsedPiece::EmptyList => {
                    let entry = Entry::of(&without_receipts(), false);
                    keep(source, Ok((Entry { content: Content::NoReceipts, ..entry }, None)))
                }
                ParsedPiece::Part(part) => {
                    let apart = match &mut run {
                        Some((from, run)) if *from == source => extend(run, part),
                        _ => Some(part),
                    };
                    let ended = apart.and_then(|part| run.replace((source, part)));
                    ended.map_or(Ok(()), |(source, run)| keep(source, packed(&run, false)))
                }
            },
        )?;
        if unread.is_needed() {
            return Self::read_seeking(sources, wanted, None);
        }
        run.map_or(Ok(()), |(source, run)| keep(source, packed(&run, false)))?;
        let mut coverage = Coverage::default();
        let blocks = index::arrange(&mut entries, &mut coverage, sources);
        blocks.iter().for_each(|block| coverage.add(block));
        let spooled = Self { sources, spool, entries, blocks, coverage };
        sources
            .range
            .map_or(Ok(()), |range| spooled.check_range(range, unread.heights))
            .map(|()| spooled)
    }

    fn check_range(&self, range: BlockRange, unread: Option<BlockRange>) -> Result<(), ReadError> {
        let refuse = |why| Err(range_error(range, format!("ambiguous, as {why}")));
        if let Some(entry) =
            self.entries.iter().find(|entry| self.blocks[entry.block].number.is_none())
        {
            return refuse(format!(
                "{} holds a block of unknown height",
                self.sources.name(entry.source)
            ));
        }
        let chains: BTreeSet<u64> = self.blocks.iter().filter_map(|block| block.chain_id).collect();
        if let [a, b, ..] = Vec::from_iter(chains)[..] {
            return refuse(format!("the input holds blocks of chains {a} and {b}"));
        }
        let ends = [self.blocks.first(), self.blocks.last()].into_iter().flatten();
        let heights = ends.filter_map(|block| block.number).map(BlockRange::only).chain(unread);
        match heights.reduce(BlockRange::spanning) {
            Some(heights) if self.within(Some(range)).next().is_none() => {
                Err(selects_none(range, heights))
            }
            _ => Ok(()),
        }
    }

    /// The positions of the blocks of a range.
    pub(super) fn within(&self, range: Option<BlockRange>) -> impl Iterator<Item = usize> + Clone {
        (0..self.blocks.len())
            .filter(move |&at| !BlockRange::excludes(range, self.blocks[at].number))
    }

    /// The positions of the blocks of one height.
    pub(super) fn of_height(&self, number: u64) -> std::ops::Range<usize> {
        let end = |keep: fn(&u64, &u64) -> bool| {
            self.blocks.partition_point(|block| block.number.is_some_and(|own| keep(&own, &number)))
        };
        end(u64::lt)..end(u64::le)
    }

    pub(super) fn load(&self, block: usize) -> Result<Packed, ReadError> {
        let first = self.entries.partition_point(|entry| entry.block < block);
        let mut pieces = Vec::new();
        for entry in self.entries[first..].iter().take_while(|entry| entry.block == block) {
            let bytes = match entry.content {
                Content::Spooled(start) => self.spool.get(start)?,
                Content::NoReceipts => pack(&without_receipts())?,
                Content::NoLogs => {
                    pack(&Block { loose_logs: Some(Vec::new()), ..Block::default() })?
                }
                Content::OutOfRange => continue,
            };
            pieces.push((entry.source, bytes));
        }
        Ok(pieces)
    }

    pub(super) fn merge(&self, block: usize, packed: &Packed) -> Result<Block, ReadError> {
        let pieces = packed.iter().map(|(source, bytes)| Ok((*source, unpack::<Block>(bytes)?)));
        let pieces = pieces.collect::<Result<Vec<_>, ReadError>>()?;
        let outline = &self.blocks[block];
        let merged = merge(pieces).map_err(|conflict| self.describe(conflict, outline, packed))?;
        let height_has_logs =
            |number| self.blocks[self.of_height(number)].iter().any(|rival| rival.has_loose_logs);
        let skipped = self.coverage.skips(outline);
        Ok(Block {
            skipped_by_logs: skipped.filter(|_| !outline.number.is_some_and(height_has_logs)),
            ..merged
        })
    }

    fn describe(&self, conflict: Conflict, block: &Outline, packed: &Packed) -> ReadError {
        let others: BTreeSet<usize> =
            packed.iter().map(|(at, _)| *at).filter(|at| *at != conflict.source).collect();
        let others: Vec<&str> =
            others.into_iter().take(3).map(|at| self.sources.name(at)).collect();
        let text = format!(
            "{} of {} differs from another copy{}{}; verify each source by itself, or compare \
             them with `verify --against`",
            conflict.about,
            block.number.map_or("a block".into(), |number| format!("block {number}")),
            if others.is_empty() { "" } else { " here or in " },
            others.join(", "),
        );
        ReadError::new(self.sources.name(conflict.source), Place::WholeFile, Cause::Malformed(text))
    }
}

fn without_receipts() -> Block {
    Block { receipts: Some(Vec::new()), ..Block::default() }
}

pub(super) fn selects_none(range: BlockRange, heights: BlockRange) -> ReadError {
    let (first, last) = (heights.first(), heights.last());
    range_error(range, format!("selects none of the Ethereum blocks, which lie in {first}:{last}"))
}
