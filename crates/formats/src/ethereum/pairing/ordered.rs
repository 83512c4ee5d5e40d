//! Streams an input that is in block order, holding only a few blocks at a time.

use std::collections::HashSet;

use filterlab_chain::ethereum::{Block, Hash, agree};
use filterlab_chain::{BlockRange, Delivery, Halt, ReadError, Visitor};
use rayon::prelude::*;

use super::coverage::Coverage;
use super::pieces::{Outline, ParsedPiece, each_piece};
use crate::ethereum::formats::{Format, extend};
use crate::ethereum::merge::merge;
use crate::sources::Sources;

/// Blocks that came in parts are worked on together once they have this many logs and receipts.
const BATCH: usize = 4_096;
/// What a block counts for by itself.
const BLOCK: usize = 16;
const HASHES_KEPT: usize = 2_048;

/// Why the visitor has not been given every block, or not as it should be.
pub(super) enum Stop {
    /// Or anything else that only an index can settle, such as two blocks of one height.
    Unordered,
    /// Blocks were handed over before it was known that the logs around them skip them.
    LogsSkipBlocks(Box<Coverage>),
    /// Blocks were passed over, and prove to be needed after all.
    PassedTooMuch,
    Halt(Halt),
}

impl From<ReadError> for Stop {
    fn from(error: ReadError) -> Self {
        Self::Halt(error.into())
    }
}

type Parts = Vec<(usize, Block)>;

/// `known` is what an earlier pass found.
pub(super) fn stream(
    sources: &Sources<Format>,
    wanted: Option<BlockRange>,
    seek: Option<BlockRange>,
    known: Option<&Coverage>,
    visitor: &dyn Visitor<Block>,
) -> Result<BlocksSoFar, Stop> {
    let visit = |block: &mut Block| {
        block.skipped_by_logs = known.and_then(|known| known.skips(&Outline::of(block)));
        let is_wanted = !BlockRange::excludes(wanted, block.number()) && !block.is_only_removed();
        is_wanted.then(|| visitor.visit(block))
    };
    let mut assembler = Assembler {
        visit: &visit,
        range: sources.range,
        wanted,
        seen: BlocksSoFar::default(),
        open: None,
        waiting: Vec::new(),
        weight: 0,
    };
    let unread = each_piece(sources, seek, visit, |source, found| assembler.take(source, found))?;
    if unread.is_needed() {
        return Err(Stop::PassedTooMuch);
    }
    assembler.close()?;
    unread.heights.into_iter().for_each(|heights| assembler.seen.add_heights(heights));
    assembler.flush()?;
    match known {
        None if assembler.seen.coverage.skips_any() => {
            Err(Stop::LogsSkipBlocks(assembler.seen.coverage.into()))
        }
        _ => Ok(assembler.seen),
    }
}

/// What is remembered of the blocks so far, wanted or not.
#[derive(Default)]
pub(super) struct BlocksSoFar {
    pub(super) heights: Option<BlockRange>,
    pub(super) any_in_range: bool,
    chain_id: Option<u64>,
    first_hashes: HashSet<Hash>,
    repeats_a_hash: bool,
    any_header: bool,
    any_stray_hash: bool,
    coverage: Coverage,
}

impl BlocksSoFar {
    fn add_heights(&mut self, heights: BlockRange) {
        self.heights = Some(heights.spanning(self.heights.unwrap_or(heights)));
    }

    fn add(&mut self, block: Outline, range: Option<BlockRange>) {
        self.add_heights(BlockRange::only(block.number.unwrap_or_default()));
        self.any_in_range |= !BlockRange::excludes(range, block.number);
        if self.first_hashes.len() < HASHES_KEPT {
            self.repeats_a_hash |= block.hash.is_some_and(|hash| !self.first_hashes.insert(hash));
        }
        self.any_header |= block.has_header;
        self.any_stray_hash |= !block.has_header && block.hash.is_some();
        self.coverage.add(&block);
    }

    /// Logs that state a hash and have no header beside them may belong to any other header.
    fn may_repeat_a_hash(&self) -> bool {
        self.repeats_a_hash
            || (self.first_hashes.len() == HASHES_KEPT && self.any_header && self.any_stray_hash)
    }
}

struct Assembler<'a> {
    visit: &'a (dyn Fn(&mut Block) -> Option<Delivery<'a>> + Sync),
    range: Option<BlockRange>,
    wanted: Option<BlockRange>,
    seen: BlocksSoFar,
    /// The latest block, with its parts unless it came whole.
    open: Option<(Outline, Parts)>,
    waiting: Vec<Parts>,
    weight: usize,
}

impl<'a> Assembler<'a> {
    fn take(
        &mut self,
        source: usize,
        found: ParsedPiece<Option<Delivery<'a>>>,
    ) -> Result<(), Stop> {
        match found {
            ParsedPiece::EmptyList => Err(Stop::Unordered),
            ParsedPiece::Whole(outline, delivery) => {
                self.move_on(outline, Vec::new())?;
                self.flush()?;
                delivery.map_or(Ok(()), |deliver| deliver().map_err(Stop::Halt))
            }
            ParsedPiece::Part(part) => {
                let outline = Outline::of(&part);
                self.weight += part.logs().count() + part.receipts.as_ref().map_or(0, Vec::len);
                let Some((open, parts)) =
                    self.open.as_mut().filter(|(open, _)| open.number == outline.number)
                else {
                    self.move_on(outline, vec![(source, *part)])?;
                    return if self.weight >= BATCH { self.flush() } else { Ok(()) };
                };
                let same = agree(&open.hash, &outline.hash) && open.shares_chain_with(&outline);
                let (from, last) = parts.last_mut().filter(|_| same).ok_or(Stop::Unordered)?;
                let apart = if *from == source { extend(last, part) } else { Some(part) };
                parts.extend(apart.map(|part| (source, *part)));
                open.absorb(&outline);
                self.check_chain(&outline)
            }
        }
    }

    fn move_on(&mut self, next: Outline, parts: Parts) -> Result<(), Stop> {
        let last = self.open.as_ref().map(|(open, _)| *open).unwrap_or_default();
        if next.number <= last.number || (next.hash.is_some() && next.hash == last.hash) {
            return Err(Stop::Unordered);
        }
        self.close()?;
        (self.open, self.weight) = (Some((next, parts)), self.weight + BLOCK);
        self.check_chain(&next)
    }

    /// A range is ambiguous between two chains.
    fn check_chain(&mut self, block: &Outline) -> Result<(), Stop> {
        self.seen.chain_id = self.seen.chain_id.or(block.chain_id);
        let is_clear = self.range.is_none() || agree(&self.seen.chain_id, &block.chain_id);
        is_clear.then_some(()).ok_or(Stop::Unordered)
    }

    fn close(&mut self) -> Result<(), Stop> {
        if let Some((outline, parts)) = self.open.take() {
            self.seen.add(outline, self.range);
            let is_due = !parts.is_empty() && !BlockRange::excludes(self.wanted, outline.number);
            self.waiting.extend(is_due.then_some(parts));
        }
        if self.seen.may_repeat_a_hash() { Err(Stop::Unordered) } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Stop> {
        self.weight = 0;
        if self.waiting.is_empty() {
            return Ok(());
        }
        let visit = self.visit;
        let work = |mut parts: Parts| {
            parts.sort_by_key(|(_, part)| part.has_logs());
            merge(parts).map(|mut block| visit(&mut block))
        };
        for delivery in
            std::mem::take(&mut self.waiting).into_par_iter().map(work).collect::<Vec<_>>()
        {
            // The index names the sources that contradict each other.
            let delivery = delivery.map_err(|_| Stop::Unordered)?;
            delivery.map_or(Ok(()), |deliver| deliver().map_err(Stop::Halt))?;
        }
        Ok(())
    }
}
