//! Every Bitcoin block of an input, worked on in parallel and delivered in order.
//!
//! Blocks that come by height, with their heights and spent scripts, are read once and forgotten.
//! The first that does not sets off an [`Index`], and the pass begins again.

use std::collections::HashMap;
use std::sync::OnceLock;

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Network};
use filterlab_chain::bitcoin::{Block, supply_from_spends};
use filterlab_chain::{BlockRange, Cause, Delivery, Halt, Links, Needs, ReadError, Visitor};

use super::Format;
use super::index::Index;
use super::links::note_repeats;
use super::reader::{Numbered, Parsed, Reader, size};
use crate::parallel::map_in_order;
use crate::sources::{Sources, range_error};
use crate::spool::Spool;

const LABEL: &str = "Reading Bitcoin blocks";

pub(crate) fn stream(
    sources: &Sources<Format>,
    index: &OnceLock<Index>,
    needs: Needs,
    visitor: &dyn Visitor<Block>,
) -> Result<(), Halt> {
    let reader = Reader::new(sources)?;
    let checks_links = needs == Needs::OneChain;
    let read = sources.range.map(|range| if checks_links { range.with_parent() } else { range });
    loop {
        let known = index.get();
        let order = known
            .filter(|_| checks_links || needs == Needs::ChainOrder)
            .map_or(&[][..], |index| &index.chain_order);
        let pieces = in_order(reader.pass(LABEL, read, false), order);
        let mut seen = BlocksSoFar {
            is_indexed: known.is_some(),
            links: checks_links.then(|| Links::within(sources.range)),
            ..BlocksSoFar::default()
        };
        let visit = |piece| prepare(piece, sources.range, read, known, visitor);
        match map_in_order(pieces, size, visit, |prepared| seen.take(prepared, sources)) {
            Ok(()) => return Ok(seen.finish(sources)?),
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::NeedsIndex) => drop(index.set(Index::take(&reader)?)),
        }
        visitor.restart();
    }
}

/// Gives the pieces that `order` lists in that order. One that comes early waits in a spool.
fn in_order(
    mut pieces: impl Iterator<Item = Result<Numbered, ReadError>>,
    order: &[usize],
) -> impl Iterator<Item = Result<Numbered, ReadError>> {
    let mut listed = order.to_vec();
    listed.sort_unstable();
    let (mut turns, spool) = (order.iter().peekable(), Spool::default());
    let mut early = HashMap::<usize, (Numbered, Vec<u64>)>::new();
    let mut next = move || loop {
        if let Some((mut piece, starts)) = turns.peek().and_then(|turn| early.remove(turn)) {
            turns.next();
            piece.1.take_back(&spool, &starts)?;
            return Ok(Some(piece));
        }
        let Some(mut piece) = pieces.next().transpose()? else { return Ok(None) };
        if turns.next_if_eq(&&piece.0).is_some() || listed.binary_search(&piece.0).is_err() {
            return Ok(Some(piece));
        }
        let starts = piece.1.put_away(&spool)?;
        early.insert(piece.0, (piece, starts));
    };
    std::iter::from_fn(move || next().transpose())
}

enum Prepared<'a> {
    Visited {
        position: Position,
        network: Option<Network>,
        failed_work: Option<ReadError>,
        deliver: Delivery<'a>,
    },
    Incomplete,
    Repeat,
    /// With its position, if it was read.
    OutOfRange(Option<Position>),
    Unrelated,
}

/// Where a block stands in its chain.
#[derive(Clone, Copy)]
struct Position {
    hash: BlockHash,
    parent: BlockHash,
    height: Option<u64>,
    time: u32,
}

impl Position {
    fn of(block: &Block) -> Self {
        let Block { hash, height, block: bitcoin::Block { header, .. }, .. } = *block;
        Self { hash, parent: header.prev_blockhash, height, time: header.time }
    }
}

enum Stop {
    NeedsIndex,
    Halt(Halt),
}

impl From<ReadError> for Stop {
    fn from(error: ReadError) -> Self {
        Self::Halt(error.into())
    }
}

/// `read` is `range` with any neighbour that is wanted for its hash.
fn prepare<'a>(
    (ordinal, piece): Numbered,
    range: Option<BlockRange>,
    read: Option<BlockRange>,
    index: Option<&Index>,
    visitor: &'a dyn Visitor<Block>,
) -> Result<Prepared<'a>, ReadError> {
    // A damaged neighbour may be the very block that the range is meant to leave out.
    let parsed = piece.parse(read).or_else(|_| piece.parse(range))?;
    let mut block = match parsed {
        Parsed::Block(block) => *block,
        Parsed::OutOfRange => return Ok(Prepared::OutOfRange(None)),
        Parsed::Unrelated => return Ok(Prepared::Unrelated),
    };
    let outside = |block: &Block| Prepared::OutOfRange(Some(Position::of(block)));
    match index {
        _ if BlockRange::excludes(range, block.height) => return Ok(outside(&block)),
        Some(index) if !index.complete(ordinal, &mut block) => return Ok(Prepared::Repeat),
        None if block.height.is_none() || block.prevouts.unknown() > 0 => {
            return Ok(Prepared::Incomplete);
        }
        // The index may have told its height.
        _ if BlockRange::excludes(range, block.height) => return Ok(outside(&block)),
        _ if range.is_some() && block.height.is_none() => {
            let fault = format!("--blocks cannot place {}: its height is unknown", block.name());
            return Err(piece.error(Cause::Unsupported(fault)));
        }
        _ => {}
    }
    supply_from_spends(&mut block).map_err(|cause| piece.error(cause))?;
    let failed_work = (!block.has_proof_of_work()).then(|| {
        let fault = format!("{} fails its proof of work: it is damaged or made up", block.name());
        piece.error(Cause::Malformed(fault))
    });
    let (position, network) = (Position::of(&block), block.network);
    Ok(Prepared::Visited { position, network, failed_work, deliver: visitor.visit(&block) })
}

#[derive(Default)]
struct BlocksSoFar {
    is_indexed: bool,
    last: Option<Position>,
    links: Option<Links>,
    latest_time: u32,
    network: Option<Network>,
    repeats: usize,
    failed_work: usize,
    any_out_of_range: bool,
}

impl BlocksSoFar {
    fn take(&mut self, prepared: Prepared, sources: &Sources<Format>) -> Result<(), Stop> {
        match prepared {
            Prepared::Visited { position, network, failed_work, deliver } => {
                if !self.is_indexed && !self.is_new(position) {
                    return Err(Stop::NeedsIndex);
                }
                (self.last, self.latest_time) =
                    (Some(position), self.latest_time.max(position.time));
                self.link(position);
                self.check_network(network, sources)?;
                self.failed_work += usize::from(failed_work.is_some());
                if let Some(first) = failed_work.filter(|_| self.failed_work == 1) {
                    sources.observer.note(&first.to_string());
                }
                deliver().map_err(Stop::Halt)?;
            }
            Prepared::Incomplete => return Err(Stop::NeedsIndex),
            Prepared::Repeat => self.repeats += 1,
            Prepared::OutOfRange(position) => {
                self.any_out_of_range = true;
                position.into_iter().for_each(|position| self.link(position));
            }
            Prepared::Unrelated => {}
        }
        Ok(())
    }

    fn link(&mut self, Position { hash, parent, height, .. }: Position) {
        if let Some(links) = &mut self.links {
            links.add(height, Some(hash.to_byte_array()), Some(parent.to_byte_array()));
        }
    }

    /// Whether a block is surely later than all before it, whatever height its file gives it.
    fn is_new(&self, next: Position) -> bool {
        self.last.is_none_or(|last| {
            last.height < next.height && (next.parent == last.hash || next.time > self.latest_time)
        })
    }

    fn check_network(
        &mut self,
        network: Option<Network>,
        sources: &Sources<Format>,
    ) -> Result<(), ReadError> {
        self.network = self.network.or(network);
        let Some((first, other)) = self.network.zip(network).filter(|(a, b)| a != b) else {
            return Ok(());
        };
        let mixed = format!("the input has blocks of two networks, {first} and {other}");
        if let Some(range) = sources.range {
            return Err(range_error(range, format!("{mixed}, so a height is ambiguous")));
        }
        sources.observer.note(&mixed);
        Ok(())
    }

    fn finish(self, sources: &Sources<Format>) -> Result<(), ReadError> {
        note_repeats(self.repeats, &*sources.observer);
        self.links.iter().flat_map(Links::gap).for_each(|gap| sources.observer.gap(gap));
        if let failed @ 2.. = self.failed_work {
            sources.observer.note(&format!("blocks that fail their proof of work: {failed}"));
        }
        match sources.range {
            Some(range) if self.last.is_none() && self.any_out_of_range => {
                Err(range_error(range, "no Bitcoin block of the input is in that range".into()))
            }
            _ => Ok(()),
        }
    }
}
