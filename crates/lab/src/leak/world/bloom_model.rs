//! Generated blooms that resemble each other as real ones do.
//!
//! Popular contracts and events set the same bits in block after block, which makes the blocks' answers
//! alike and gives a server less to go on. So bit `b` of a block is set with the chance
//! `1 - exp(-load * rate(b))`. The loads are fitted so that blocks are as full as the input's, and the
//! rates so that each bit is set as often.
//!
//! In a few blocks, a bit may be common by luck. The bits' frequencies are therefore drawn in toward
//! their mean, just so far that two generated blocks share as many bits as two different real ones.

use filterlab_experiment::Seed;
use filterlab_logs_bloom::Bloom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::BloomPlanes;

/// Blocks whose numbers of set bits differ by less than this may share a load. It is our choice,
/// and keeps a class's fill within 0.4 points.
const BITS_A_CLASS: usize = 8;
/// Steps of Newton's method, for loads and rates in turn. Fits settle in about half as many.
const STEPS: usize = 30;

/// What a run of real blooms is like, in constant space.
pub(super) struct BloomCounts {
    /// For each bit, the blocks in which it is set.
    by_bit: Vec<u64>,
    classes: Vec<FillClass>,
    /// The sum over blocks of `fill * (1 - fill)`.
    variance_within_blocks: f64,
}

/// The blocks of about one fill.
#[derive(Clone, Copy, Default)]
struct FillClass {
    blocks: u64,
    bits_set: u64,
}

impl Default for BloomCounts {
    fn default() -> Self {
        let classes = vec![FillClass::default(); Bloom::BITS / BITS_A_CLASS + 1];
        Self { by_bit: vec![0; Bloom::BITS], classes, variance_within_blocks: 0.0 }
    }
}

impl BloomCounts {
    pub(super) fn add(&mut self, bloom: &Bloom) {
        bloom.positions().for_each(|bit| self.by_bit[usize::from(bit)] += 1);
        let class = &mut self.classes[(bloom.bits_set() as usize).div_ceil(BITS_A_CLASS)];
        class.blocks += 1;
        class.bits_set += u64::from(bloom.bits_set());
        self.variance_within_blocks += bloom.fill() * (1.0 - bloom.fill());
    }

    pub(super) fn blocks(&self) -> u64 {
        self.classes.iter().map(|class| class.blocks).sum()
    }

    /// The share of blocks in which each bit is taken to be set.
    fn frequencies(&self) -> Vec<f64> {
        let (blocks, bits) = (self.blocks() as f64, Bloom::BITS as f64);
        let seen = Vec::from_iter(self.by_bit.iter().map(|&count| count as f64 / blocks));
        let mean = seen.iter().sum::<f64>() / bits;
        let variance = seen.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / bits;
        // That variance is the mean covariance of all pairs of blocks, a block with itself included.
        let between = (blocks * variance - self.variance_within_blocks / blocks) / (blocks - 1.0);
        let kept = if blocks > 1.0 && between > 0.0 { (between / variance).sqrt() } else { 0.0 };
        seen.iter().map(|one| mean + kept.min(1.0) * (one - mean)).collect()
    }
}

/// The chance of each bit in a generated bloom, as fitted to real ones.
pub(super) struct BloomModel {
    /// For each class of block: how many real blocks are in it or an earlier one, and each bit's chance
    /// in 65,536ths.
    classes: Vec<(u64, Vec<u32>)>,
}

impl BloomModel {
    pub(super) fn fit(counts: &BloomCounts) -> Self {
        let classes = Vec::from_iter(counts.classes.iter().filter(|class| class.blocks > 0));
        let (frequencies, blocks) = (counts.frequencies(), counts.blocks() as f64);
        let (mut loads, mut rates) = (vec![1.0; classes.len()], vec![1.0; Bloom::BITS]);
        for _ in 0..STEPS {
            for (load, class) in loads.iter_mut().zip(&classes) {
                let each_bit = rates.iter().map(|&rate| (rate, 1.0));
                *load = step(*load, each_bit, class.bits_set as f64 / class.blocks as f64);
            }
            for (rate, frequency) in rates.iter_mut().zip(&frequencies) {
                let each_class = loads.iter().zip(&classes);
                let each_class = each_class.map(|(&load, class)| (load, class.blocks as f64));
                *rate = step(*rate, each_class, frequency * blocks);
            }
        }
        let mut so_far = 0;
        let chances = |(load, class): (&f64, &&FillClass)| {
            let chance = |rate: &f64| (-(-load * rate).exp_m1() * 65_536.0).round() as u32;
            so_far += class.blocks;
            (so_far, rates.iter().map(chance).collect())
        };
        Self { classes: loads.iter().zip(&classes).map(chances).collect() }
    }

    /// Each block takes after a real one, drawn at random.
    pub(super) fn generate(&self, blocks: usize, seed: Seed) -> BloomPlanes {
        let real_blocks = self.classes.last().map_or(1, |class| class.0);
        let sixty_four = |at: usize| {
            let generator = &mut seed.derive("blooms", at as u64).generator();
            let (mut word, mut draws) = ([0; Bloom::BITS], [[0; 2]; Bloom::BITS]);
            let block = |place: usize| {
                let like = generator.random_range(0..real_blocks);
                let (_, chances) = &self.classes[self.classes.partition_point(|one| one.0 <= like)];
                generator.fill_bytes(draws.as_flattened_mut());
                let mut bits_set = 0;
                for ((plane, draw), &chance) in word.iter_mut().zip(&draws).zip(chances) {
                    let is_set = u32::from(u16::from_le_bytes(*draw)) < chance;
                    *plane |= u64::from(is_set) << place;
                    bits_set += u16::from(is_set);
                }
                bits_set
            };
            let bits_set = Vec::from_iter((0..64.min(blocks - 64 * at)).map(block));
            (word, bits_set)
        };
        let (words, bits_set): (_, Vec<_>) =
            (0..blocks.div_ceil(64)).into_par_iter().map(sixty_four).unzip();
        BloomPlanes { words, bits_set: bits_set.concat() }
    }
}

/// One step toward the `x` at which `weight * (1 - exp(-x * factor))` sums to `target`.
fn step(x: f64, factors_and_weights: impl Iterator<Item = (f64, f64)>, target: f64) -> f64 {
    let (mut sum, mut slope) = (0.0, f64::MIN_POSITIVE);
    for (factor, weight) in factors_and_weights {
        let clear = (-x * factor).exp();
        sum += weight * (1.0 - clear);
        slope += weight * clear * x * factor;
    }
    // The step is in the logarithm and is bounded, since an empty or a full bloom has no finite root.
    x * ((target - sum) / slope).clamp(-1.0, 1.0).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generated(blooms: &[Bloom]) -> BloomPlanes {
        let mut counts = BloomCounts::default();
        blooms.iter().for_each(|bloom| counts.add(bloom));
        BloomModel::fit(&counts).generate(6_400, Seed::DEFAULT)
    }

    fn frequency(planes: &BloomPlanes, bit: u16) -> f64 {
        super::super::count(planes.maybes([bit; 3])) as f64 / planes.blocks() as f64
    }

    #[test]
    fn a_popular_item_stays_popular_and_luck_is_not_learnt() {
        // Every block has items 0 to 49, and 300 of its own.
        let block = |at: u32| (0..50).chain(1_000 * at..1_000 * at + 300).map(u32::to_le_bytes);
        let planes = generated(&Vec::from_iter((1..=200).map(|at| Bloom::from_iter(block(at)))));
        let popular = Bloom::from_iter((0..50).map(u32::to_le_bytes));
        assert!(popular.positions().all(|bit| frequency(&planes, bit) > 0.97));

        let alone = |at: u32| Bloom::from_iter(block(at).skip(50));
        let (planes, fill) = (generated(&[1, 2, 3].map(alone)), 1.0 - (-900.0f64 / 2_048.0).exp());
        assert!((0..2_048).all(|bit| (frequency(&planes, bit) - fill).abs() < 0.25));
    }

    #[test]
    fn empty_and_full_blooms_stay_so() {
        let planes = generated(&[[0; 256], [255; 256]].map(Bloom::from_bytes));
        assert!(planes.bits_set.iter().all(|bits| [0, 2_048].contains(bits)));
        assert!((frequency(&planes, 7) - 0.5).abs() < 0.03);
    }
}
