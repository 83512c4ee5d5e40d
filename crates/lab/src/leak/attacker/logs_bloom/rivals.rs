//! How long a server must watch a client with one query, until no other candidate fits its fetches.
//!
//! A query is an item, alone or with an event. Its maybes are the blocks that admit both. A *rival* is another
//! candidate whose maybes are just the fetches so far, and the server names the query once the last rival has dropped out.
//!
//! Only the rival that lasts longest matters. To outlast the best one yet, a candidate's bits must be set in every block
//! that was fetched until then, and that soon rules out nearly all without a test.

use filterlab_logs_bloom::Bloom;

use super::GeneratedCandidates;
use crate::leak::world::{Bits, BlockSet, BloomPlanes};

/// All the queries that the server considers, apart from the client's own.
pub(in crate::leak) struct Rivals<'a> {
    pub(in crate::leak) planes: &'a BloomPlanes,
    /// The contract or address of each query.
    pub(in crate::leak) items: GeneratedCandidates,
    /// For each event, the blocks that admit it. The items of a bucket take them in turn, from a start of its own.
    pub(in crate::leak) events: &'a [BlockSet],
}

impl Rivals<'_> {
    /// The fewest blocks after which none of them fits. `None` if one fits to the end.
    pub(in crate::leak) fn blocks_until_none_fits(&self, fetched: &[u64]) -> Option<u64> {
        let (mut needed, mut is_allowed) = (0, [true; Bloom::BITS]);
        for first in 0..Bloom::BITS as u16 {
            if !is_allowed[usize::from(first)] {
                continue;
            }
            self.items.for_each_in_bucket(first, |place, bits @ [_, second, third]| {
                let allows = |bit: u16| is_allowed[usize::from(bit) % Bloom::BITS];
                if allows(second) & allows(third) {
                    let fitted = self.blocks_fitted(bits, self.event_at(first, place), fetched);
                    if fitted >= needed {
                        needed = fitted + 1;
                        self.rule_out(&mut is_allowed, fetched, needed);
                    }
                }
            });
        }
        (needed <= self.planes.blocks()).then_some(needed as u64)
    }

    /// Whether one of them has the same bits and the same event as this query, so that no block can tell them apart.
    pub(in crate::leak) fn has_twin_of(&self, mut item: Bits, event: usize) -> bool {
        item.sort_unstable();
        let mut is_found = false;
        for first in item {
            self.items.for_each_in_bucket(first, |place, mut bits| {
                if item.contains(&bits[1]) && self.event_at(first, place) == event {
                    bits.sort_unstable();
                    is_found |= bits == item;
                }
            });
        }
        is_found
    }

    fn event_at(&self, first: u16, place: u64) -> usize {
        ((u64::from(first) + place) % self.events.len() as u64) as usize
    }

    /// The blocks before the first that contradicts a query.
    #[inline(never)]
    fn blocks_fitted(&self, item: Bits, event: usize, fetched: &[u64]) -> usize {
        let words = self.planes.maybes(item).zip(&self.events[event]).zip(fetched);
        let mut contradictions =
            words.map(|((item, event), fetched)| (item & event) ^ fetched).enumerate();
        contradictions
            .find(|&(_, word)| word != 0)
            .map_or(self.planes.blocks(), |(at, word)| 64 * at + word.trailing_zeros() as usize)
    }

    /// Keeps the bits that are set in every fetch among the first `blocks`. Past the last block, it keeps none.
    fn rule_out(&self, is_allowed: &mut [bool; Bloom::BITS], fetched: &[u64], blocks: usize) {
        if blocks > self.planes.blocks() {
            return is_allowed.fill(false);
        }
        for (at, word) in self.planes.words[..blocks.div_ceil(64)].iter().enumerate() {
            let fetched = fetched[at] & u64::MAX >> (64 * (at + 1)).saturating_sub(blocks);
            is_allowed.iter_mut().zip(word).for_each(|(is, plane)| *is &= fetched & !plane == 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::{Seed, random_bytes};

    use super::*;
    use crate::leak::client::WatchList;

    #[test]
    fn the_shortcut_gives_what_a_test_of_every_candidate_does() {
        let generator = &mut Seed::DEFAULT.generator();
        let blooms = Vec::from_iter((0..150).map(|_| Bloom::from_bytes(random_bytes(generator))));
        let planes = BloomPlanes::of(blooms.iter());
        let events = [planes.set_of(0..150), planes.set_of((0..150).step_by(3))];
        let items = GeneratedCandidates::new(20_001, Seed::DEFAULT);
        let (rivals, mut all) = (Rivals { planes: &planes, items, events: &events }, Vec::new());
        (0..2_048).for_each(|first| {
            items
                .for_each_in_bucket(first, |at, bits| all.push((bits, (u64::from(first) + at) % 2)))
        });
        assert_eq!(all.len(), 20_001);

        let sets = Vec::from_iter(blooms.iter().map(|bloom| Vec::from_iter(bloom.positions())));
        let admits = |(bits, event): (Bits, u64), block: usize| {
            (event == 0 || block.is_multiple_of(3))
                && bits.iter().all(|bit| sets[block].contains(bit))
        };
        let strangers =
            WatchList::plain(6).draw(generator).into_iter().zip([0, 1].into_iter().cycle());
        let mut answers = Vec::new();
        for own in strangers.chain([all[77]]) {
            let (mut fitting, mut blocks) = (all.clone(), 0);
            while blocks < 150 && !fitting.is_empty() {
                fitting.retain(|&rival| admits(rival, blocks) == admits(own, blocks));
                blocks += 1;
            }
            let fetched = planes.set_of((0..150).filter(|&block| admits(own, block)));
            answers.push(rivals.blocks_until_none_fits(&fetched));
            assert_eq!(answers.last(), Some(&fitting.is_empty().then_some(blocks as u64)));
            assert_eq!(rivals.has_twin_of(own.0, own.1 as usize), all.contains(&own));
        }
        assert!(answers[0].is_some() && answers[6].is_none());
    }
}
