//! The saturation of one block's bloom.

use filterlab_chain::ethereum::{Block, BlockId, BloomSource, HashedLogs};
use filterlab_experiment::{Generator, Rate, Seed, Tally, random_bytes};
use filterlab_logs_bloom::{Address, Bloom, ItemBits};
use filterlab_sketch::sizing;
use serde::Serialize;

/// logsBloom's 2,048 bits, in the type that the sizing formulas take.
pub(super) const BITS: u64 = Bloom::BITS as u64;

/// The three bits that each item sets, likewise.
pub(super) const HASHES: u32 = Bloom::HASHES as u32;

/// One block's row: what went into its bloom, how full that is, and how often it errs.
///
/// The counts of logs are `None` for a block that was given as a header alone. The figures of the
/// bloom are `None` for a block that has neither a bloom nor logs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BlockSaturation {
    #[serde(flatten)]
    pub id: BlockId,
    pub year: Option<u64>,
    pub logs: Option<u64>,
    /// The logs' addresses and topics, with repeats.
    pub items: Option<u64>,
    pub distinct_items: Option<u64>,
    /// The distinct addresses that emitted the logs.
    pub contracts: Option<u64>,
    /// Logs that could each be dropped without changing the bloom.
    pub logs_hidden_by_bloom: Option<u64>,
    /// See [`Block::download_bytes`].
    pub download_bytes: Option<u64>,
    pub bloom_source: Option<BloomSource>,
    /// Whether the logs make exactly the header's bloom, where both were given.
    pub logs_match_header: Option<bool>,
    pub bits_set: Option<u64>,
    /// The share of the bits that are set.
    pub fill: Option<f64>,
    /// The distinct items that the fill suggests, `-2048/3 * ln(1 - fill)`. `None` when every bit
    /// is set.
    pub estimated_items: Option<f64>,
    /// The cube of the fill.
    pub fp_from_fill: Option<f64>,
    /// The Bloom formula on `distinct_items`.
    pub fp_from_distinct: Option<f64>,
    /// The formula on `items`, as it is often misapplied. Repeats set no bits, so this is too high.
    pub fp_from_items: Option<f64>,
    /// The share of random addresses that pass.
    pub fp_measured: Option<Rate>,
    #[serde(skip)]
    pub bloom: Option<Bloom>,
}

impl BlockSaturation {
    /// Fills in everything but `fp_measured`, which needs probes.
    pub(super) fn of(block: &Block) -> Self {
        let mut row =
            Self { id: block.id(), year: block.timestamp().and_then(year_of), ..Self::default() };
        let (stated, of_logs) =
            (block.header.bloom(), block.has_logs().then(|| row.count_logs(block)));
        let Some(bloom) = stated.or(of_logs) else { return row };
        Self {
            bloom: Some(bloom),
            bloom_source: Some(if stated.is_some() {
                BloomSource::Header
            } else {
                BloomSource::Logs
            }),
            logs_match_header: stated.zip(of_logs).map(|(stated, of_logs)| stated == of_logs),
            bits_set: Some(bloom.bits_set().into()),
            fill: Some(bloom.fill()),
            estimated_items: sizing::items_from_fill(bloom.fill(), BITS, HASHES),
            fp_from_fill: Some(sizing::fp_from_fill(bloom.fill(), HASHES)),
            ..row
        }
    }

    /// The block's own randomness, which is the same in any run that holds it.
    pub(super) fn seed(&self, root: Seed) -> Seed {
        let name = self.id.hash.map(|hash| hash.to_string()).unwrap_or_default();
        root.derive(&name, self.id.number.unwrap_or_default())
    }

    /// Fills in the figures that come from the logs, and returns the bloom that they make.
    fn count_logs(&mut self, block: &Block) -> Bloom {
        let mut contracts: Vec<Address> = block.logs().map(|log| log.address).collect();
        contracts.sort_unstable();
        contracts.dedup();
        let hashed = HashedLogs::of(block.logs());
        let distinct = block.distinct_items().len() as u64;
        self.logs = Some(hashed.logs());
        self.items = Some(hashed.items());
        self.distinct_items = Some(distinct);
        self.contracts = Some(contracts.len() as u64);
        self.logs_hidden_by_bloom = Some(hashed.hidden());
        self.download_bytes = block.download_bytes();
        self.fp_from_distinct = Some(sizing::predicted_fp(distinct, BITS, HASHES));
        self.fp_from_items = Some(sizing::predicted_fp(hashed.items(), BITS, HASHES));
        hashed.bloom()
    }
}

/// Hashes and tests random addresses. Of 2^160, none will be a real one.
pub(super) fn probe(bloom: &Bloom, probes: u32, generator: &mut Generator) -> Tally {
    const BATCH: u32 = 4_096;
    let batch = |done: u32| {
        let absent = std::iter::repeat_with(|| random_bytes::<20>(generator));
        let bits = ItemBits::of_each(absent.take(BATCH.min(probes - done) as usize));
        bits.into_iter().map(|bits| bloom.contains_bits(bits)).collect::<Tally>()
    };
    (0..probes).step_by(BATCH as usize).map(batch).sum()
}

/// The year in UTC. `None` for zero, which genesis blocks have, and past 2099.
fn year_of(timestamp: u64) -> Option<u64> {
    // Until 2100 every fourth year is a leap year, and 1970 is two before one.
    let year = 1970 + (timestamp / 86_400 * 4 + 2) / 1_461;
    (timestamp > 0 && year < 2100).then_some(year)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn years_turn_at_midnight() {
        // `date -ud 2023-01-01 +%s`, and so on.
        let new_years = [
            (1_672_531_200, 2023),
            (1_704_067_200, 2024),
            (1_735_689_600, 2025),
            (1_767_225_600, 2026),
        ];
        for (midnight, year) in new_years {
            assert_eq!([year_of(midnight - 1), year_of(midnight)], [Some(year - 1), Some(year)]);
        }
        assert_eq!([year_of(0), year_of(u64::MAX)], [None, None]);
    }
}
