//! One block under every setting of a sweep: its filter's length, and the absent wallets matched.

use bitcoin::VarInt;
use bitcoin::hashes::Hash;
use filterlab_bip158::{Key, Params};
use filterlab_chain::bitcoin::{Block, known_elements};
use rand::RngExt;

use crate::Error;
use filterlab_experiment::{Seed, Tally};

/// How many absent scripts are tested against a block for each of its elements. We chose a number
/// in proportion to the block so that the work follows the size of the input. A block never gets
/// fewer than the largest wallet has.
const PROBES_PER_ELEMENT: usize = 100;
/// Our cap on those scripts, which bounds the memory that one block takes.
const MAX_PROBES: usize = 1_000_000;

/// What was counted on one block, under every setting of P and M.
pub struct BlockCounts {
    /// The distinct scripts in its filter.
    pub(super) elements: u64,
    pub(super) block_bytes: u64,
    /// Whether some scripts that it spends are unknown, and so missing from the filter.
    pub(super) approximate: bool,
    /// The length of its filter under each setting.
    pub(super) filter_bytes: Vec<u64>,
    /// For each setting, and in that for each size of wallet: how many wallets of absent scripts
    /// matched.
    pub(super) fetches: Vec<Vec<Tally>>,
}

/// Counts a block under each setting in `grid`. `sizes` are the wallets' numbers of scripts,
/// ascending.
pub(super) fn count(
    block: &Block,
    grid: &[Params],
    sizes: &[u64],
    seed: Seed,
) -> Result<BlockCounts, Error> {
    let key = Key::from_block_hash(block.hash);
    let mut hashes: Vec<u64> = known_elements(block)?.iter().map(|e| key.hash(e)).collect();
    hashes.sort_unstable();
    let largest = sizes.last().map_or(0, |&size| size as usize);
    let probes = Probes::new(
        block,
        &key,
        (hashes.len() * PROBES_PER_ELEMENT).min(MAX_PROBES).max(largest),
        seed,
    );
    let (mut filter_bytes, mut fetches) = (Vec::new(), Vec::new());
    for &params in grid {
        // Mapping keeps order, so one sort of the hashes serves every setting.
        let n = hashes.len() as u32;
        let values: Vec<u64> = hashes.iter().map(|&hash| params.map_to_range(hash, n)).collect();
        filter_bytes.push(coded_bytes(params, &values));
        let matched = probes.matching(params, &values);
        fetches.push(sizes.iter().map(|&size| probes.wallets_hit(&matched, size)).collect());
    }
    let (elements, approximate) = (hashes.len() as u64, block.prevouts.unknown() > 0);
    Ok(BlockCounts { elements, block_bytes: block.size as u64, approximate, filter_bytes, fetches })
}

/// The length of the filter of these sorted values, found without writing what could be megabytes.
/// BIP158 codes each gap in `(gap >> P) + 1 + P` bits, after the number of elements.
fn coded_bytes(params: Params, values: &[u64]) -> u64 {
    let gaps =
        values.iter().zip([0].iter().chain(values)).map(|(value, previous)| value - previous);
    let bits: u64 = gaps.map(|gap| (gap >> params.p()) + 1 + u64::from(params.p())).sum();
    VarInt::from(values.len()).size() as u64 + bits.div_ceil(8)
}

/// Random P2WPKH scripts, sorted by their hashes.
struct Probes(Vec<Probe>);

/// One random script.
#[derive(Clone, Copy)]
struct Probe {
    hash: u64,
    /// Its place in the order in which the scripts were drawn. Each run of consecutive numbers
    /// stands for one wallet.
    number: u32,
}

impl Probes {
    fn new(block: &Block, key: &Key, count: usize, seed: Seed) -> Self {
        let index = u64::from_le_bytes(std::array::from_fn(|at| block.hash.as_byte_array()[at]));
        let mut generator = seed.derive("bip158 sweep", index).generator();
        // A P2WPKH script is OP_0, a push of 20 bytes, and those bytes.
        let mut script = [20; 22];
        script[0] = 0;
        let probe = |number| {
            generator.fill(&mut script[2..]);
            Probe { hash: key.hash(&script), number }
        };
        let mut probes: Vec<_> = (0..count as u32).map(probe).collect();
        probes.sort_unstable_by_key(|probe| probe.hash);
        Self(probes)
    }

    /// The numbers of the probes that a filter of these values matches, ascending.
    fn matching(&self, params: Params, values: &[u64]) -> Vec<u32> {
        let value_of = |probe: &Probe| params.map_to_range(probe.hash, values.len() as u32);
        let (mut rest, mut matched) = (&self.0[..], Vec::new());
        for &value in values {
            // The next value is seldom far off, so a doubling search stays in the cache.
            let reach = (6..)
                .map(|bits| 1 << bits)
                .find(|&at| rest.get(at).is_none_or(|p| value_of(p) >= value));
            let near = &rest[..reach.unwrap_or(usize::MAX).min(rest.len())];
            rest = &rest[near.partition_point(|probe| value_of(probe) < value)..];
            let equal = rest.iter().take_while(|probe| value_of(probe) == value).count();
            matched.extend(rest[..equal].iter().map(|probe| probe.number));
            rest = &rest[equal..];
        }
        matched.sort_unstable();
        matched
    }

    /// Of the whole wallets of `size` scripts that the probes make, counts those with a match.
    fn wallets_hit(&self, matched: &[u32], size: u64) -> Tally {
        let wallets = self.0.len() as u64 / size;
        let wallet_of = |number: &u32| u64::from(*number) / size;
        let hit = matched.chunk_by(|a, b| wallet_of(a) == wallet_of(b));
        Tally::new(hit.filter(|run| wallet_of(&run[0]) < wallets).count() as u64, wallets)
    }
}

#[cfg(test)]
mod tests {
    use filterlab_bip158::Filter;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(64))]

        #[test]
        fn the_shortcuts_agree_with_a_real_filter(p in 0..8u8, m in 1..300u64, n in 0..300u32) {
            let (params, key) = (Params::new(p, m).unwrap(), Key::from_bytes([p; 16]));
            let elements: Vec<_> = (0..n).map(u32::to_le_bytes).collect();
            let filter = Filter::build(params, &key, &elements).unwrap();
            prop_assert_eq!(coded_bytes(params, &filter.values()), filter.as_bytes().len() as u64);

            let script = |number: u32| u64::from(number).to_be_bytes();
            let probe = |number| Probe { hash: key.hash(&script(number)), number };
            let mut probes: Vec<_> = (0..2_005).map(probe).collect();
            probes.sort_unstable_by_key(|probe| probe.hash);
            let probes = Probes(probes);
            let wallet_matches =
                |wallet: u32| (0..10).any(|at| filter.matches(&key, &script(wallet * 10 + at)));
            let matched = probes.matching(params, &filter.values());
            prop_assert_eq!(probes.wallets_hit(&matched, 10), (0..200).map(wallet_matches).collect());
        }
    }
}
