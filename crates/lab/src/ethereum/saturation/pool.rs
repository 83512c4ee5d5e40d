//! Random addresses that are hashed once in a run. Each block tests its own stretch of them.
//!
//! Within a block the probes are distinct and independent. Between blocks they recur, which a rate
//! across blocks must allow for.

use std::sync::OnceLock;

use filterlab_experiment::{Generator, Seed, Tally, random_bytes};
use filterlab_logs_bloom::{Bloom, ItemBits};
use rand::RngExt;

/// The addresses that are hashed together, when a block first needs one of them. Our choice, so
/// that a short run hashes few.
const PAGE: usize = 4_096;
/// The size of the pool. We chose so many that sharing them widens an interval over many blocks by
/// a tenth of a percentage point at most.
pub(super) const ADDRESSES: usize = 1 << 20;

/// The bit positions of many random addresses, none of which any block holds.
pub(super) struct ProbePool {
    seed: Seed,
    /// How many of them each bloom is tested with.
    probes: usize,
    pages: Vec<OnceLock<Vec<ItemBits>>>,
}

impl ProbePool {
    /// A pool of at least `addresses`, and of enough that a block's `probes` hold none twice.
    pub(super) fn new(addresses: usize, probes: u32, seed: Seed) -> Self {
        let probes = probes as usize;
        Self { seed, probes, pages: vec![OnceLock::new(); addresses.max(probes).div_ceil(PAGE)] }
    }

    pub(super) fn addresses(&self) -> u64 {
        (self.pages.len() * PAGE) as u64
    }

    /// Tests the addresses from a random one on, wrapping at the end.
    pub(super) fn probe(&self, bloom: &Bloom, generator: &mut Generator) -> Tally {
        // With a byte for each bit, a probe is three loads.
        let mut is_set = [0u8; Bloom::BITS];
        for (bits, byte) in is_set.chunks_exact_mut(8).zip(bloom.as_bytes().iter().rev()) {
            bits.copy_from_slice(&std::array::from_fn::<_, 8, _>(|bit| byte >> bit & 1));
        }
        let bit = |position: u16| is_set[usize::from(position) % Bloom::BITS];
        let passes = |bits: &ItemBits| {
            let [a, b, c] = bits.positions();
            u64::from(bit(a) & bit(b) & bit(c))
        };
        let start = generator.random_range(0..self.addresses()) as usize;
        let (mut at, end, mut hits) = (start, start + self.probes, 0);
        while at < end {
            let rest = &self.page(at / PAGE % self.pages.len())[at % PAGE..];
            let stretch = &rest[..rest.len().min(end - at)];
            hits += stretch.iter().map(passes).sum::<u64>();
            at += stretch.len();
        }
        Tally::new(hits, self.probes as u64)
    }

    fn page(&self, index: usize) -> &[ItemBits] {
        self.pages[index].get_or_init(|| {
            let generator = &mut self.seed.derive("probe pool", index as u64).generator();
            ItemBits::of_each((0..PAGE).map(|_| random_bytes::<20>(generator)))
        })
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::{Rate, RunningRate};

    use super::*;

    fn half_full() -> Bloom {
        (0..470u32).map(u32::to_be_bytes).collect()
    }

    #[test]
    fn a_whole_turn_tests_each_address_once() {
        let (pool, bloom) = (ProbePool::new(1, 3 * PAGE as u32, Seed::DEFAULT), half_full());
        let all = (0..3).flat_map(|page| pool.page(page));
        let expected: Tally = all.map(|&bits| bloom.contains_bits(bits)).collect();
        assert_eq!(pool.probe(&bloom, &mut Seed::DEFAULT.generator()), expected);
    }

    #[test]
    fn intervals_cover_although_blocks_share_probes() {
        // The worst case: blooms that are all alike, and a pool that is used ten times over.
        let bloom = half_full();
        let covers = |rate: Option<Rate>| {
            rate.is_some_and(|rate| (rate.low..=rate.high).contains(&bloom.fill().powi(3)))
        };
        let run = |seed| {
            let pool = ProbePool::new(PAGE, 500, Seed::new(seed));
            let (generator, mut all) = (&mut Seed::new(seed).generator(), RunningRate::default());
            let first = pool.probe(&bloom, generator);
            all.extend((0..80).map(|_| pool.probe(&bloom, generator)));
            [first.rate(), all.rate_sharing(pool.addresses()), all.rate()].map(covers)
        };
        let runs: Vec<_> = (0..600).map(run).collect();
        let [one_block, across, as_if_fresh] =
            [0, 1, 2].map(|at| runs.iter().map(|run| run[at]).collect::<Tally>().rate().unwrap());
        assert!(one_block.agrees_with(0.95), "{one_block:?}");
        assert!(across.agrees_with(0.95), "{across:?}");
        assert!(as_if_fresh.high < 0.7, "{as_if_fresh:?}");
    }
}
