//! Puts blocks together from pieces in any files and any order.
//!
//! An input is first taken to be in block order, and streamed. If it proves not to be, it is read
//! again into a temporary file, with an index in memory.

mod coverage;
mod index;
mod ordered;
mod pieces;
mod spooled;

use std::collections::HashMap;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{BlockRange, Halt, Needs, ReadError, Unit, Visitor};

use self::ordered::Stop;
use self::pieces::heights_to_seek;
use self::spooled::{Packed, Spooled, selects_none};
use super::formats::Format;
use super::linked::LinkChecker;
use crate::parallel::map_in_order;
use crate::sources::Sources;

pub(crate) fn stream(
    sources: &Sources<Format>,
    needs: Needs,
    visitor: &dyn Visitor<Block>,
) -> Result<(), Halt> {
    if needs == Needs::OneChain {
        let checker = LinkChecker::new(visitor, sources.range);
        stream(sources, Needs::Neighbours, &checker)?;
        checker.gap().into_iter().for_each(|gap| sources.observer.gap(gap));
        return Ok(());
    }
    let widen =
        |range: BlockRange| if needs == Needs::Neighbours { range.widened() } else { range };
    let (wanted, mut coverage) = (sources.range.map(widen), None);
    let mut seek = heights_to_seek(sources, wanted);
    loop {
        match ordered::stream(sources, wanted, seek, coverage.as_ref(), visitor) {
            Ok(seen) => {
                let missed = sources.range.zip(seen.heights).filter(|_| !seen.any_in_range);
                return missed.map_or(Ok(()), |(range, all)| Err(selects_none(range, all).into()));
            }
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::LogsSkipBlocks(found)) => coverage = Some(*found),
            Err(Stop::PassedTooMuch) => seek = None,
            Err(Stop::Unordered) => break,
        }
        visitor.restart();
    }
    visitor.restart();
    let spooled = Spooled::read(sources, wanted)?;
    sources.observer.begin("Pairing blocks", spooled.within(wanted).count() as u64, Unit::Items);
    let visit = |(at, packed): (usize, Packed)| match spooled.merge(at, &packed) {
        // A neighbour only helps to explain, and may be the very block that the range leaves out.
        Err(_) if BlockRange::excludes(sources.range, spooled.blocks[at].number) => Ok(None),
        block => block.map(|block| (!block.is_only_removed()).then(|| visitor.visit(&block))),
    };
    let loaded = spooled.within(wanted).map(|at| Ok((at, spooled.load(at)?)));
    map_in_order(
        loaded,
        |(_, packed)| size(packed),
        visit,
        |delivery| {
            sources.observer.advance(1);
            delivery.map_or(Ok(()), |deliver| deliver())
        },
    )
}

fn size(packed: &Packed) -> usize {
    packed.iter().map(|(_, bytes)| bytes.len()).sum()
}

/// Blocks are the same by hash or, where either lacks one, by number.
pub(crate) fn map_counterparts<T: Send>(
    [ours, theirs]: [&Sources<Format>; 2],
    work: impl Fn([Option<Block>; 2]) -> T + Sync,
    mut sink: impl FnMut(T) + Send,
) -> Result<(), ReadError> {
    let sides = [Spooled::read(ours, ours.range)?, Spooled::read(theirs, ours.range)?];
    let pairs = counterparts(&sides, ours.range);
    ours.observer.begin("Comparing blocks", pairs.len() as u64, Unit::Items);
    let loaded = pairs.into_iter().map(|pair| {
        let [a, b] = [0, 1].map(|side| {
            pair[side].map(|at| sides[side].load(at).map(|packed| (at, packed))).transpose()
        });
        Ok([a?, b?])
    });
    let compare = |pair: [Option<(usize, Packed)>; 2]| {
        let [a, b] = [0, 1].map(|side| {
            pair[side].as_ref().map(|(at, packed)| sides[side].merge(*at, packed)).transpose()
        });
        Ok::<_, ReadError>(work([a?, b?]))
    };
    map_in_order(
        loaded,
        |pair| pair.iter().flatten().map(|(_, packed)| size(packed)).sum(),
        compare,
        |result| {
            ours.observer.advance(1);
            sink(result);
            Ok(())
        },
    )
}

fn counterparts(
    [ours, theirs]: &[Spooled; 2],
    range: Option<BlockRange>,
) -> Vec<[Option<usize>; 2]> {
    let by_hash: HashMap<_, _> =
        theirs.within(range).filter_map(|at| Some((theirs.blocks[at].hash?, at))).collect();
    let by_number = |at: usize| {
        let own = &ours.blocks[at];
        let [rivals, others] = [ours, theirs].map(|side| own.number.map(|n| side.of_height(n)));
        let only =
            others.filter(|all| all.len() == 1 && rivals.is_some_and(|all| all.len() == 1))?.start;
        let other = &theirs.blocks[only];
        ((own.hash.is_none() || other.hash.is_none()) && other.shares_chain_with(own))
            .then_some(only)
    };
    let mut taken = vec![false; theirs.blocks.len()];
    let pair = |at: usize| {
        let other = ours.blocks[at]
            .hash
            .and_then(|hash| by_hash.get(&hash).copied())
            .or_else(|| by_number(at));
        [Some(at), other.filter(|&other| !std::mem::replace(&mut taken[other], true))]
    };
    let mut pairs: Vec<_> = ours.within(range).map(pair).collect();
    pairs.extend(theirs.within(range).filter(|&at| !taken[at]).map(|at| [None, Some(at)]));
    pairs.sort_by_key(|[a, b]| {
        let block = a.map(|at| &ours.blocks[at]).or(b.map(|at| &theirs.blocks[at]));
        block.and_then(|block| block.number).unwrap_or(u64::MAX)
    });
    pairs
}
