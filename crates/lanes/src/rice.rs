//! Golomb-Rice codes, decoded in sixteen places at once.
//!
//! A code is a run of ones, a zero that ends it, and P more bits. Cut the stream into frames of
//! P + 1 bits, and no frame holds two such zeros. Decoding is then one step for each frame, with no
//! branch. Its state is the bit at which the search for a zero resumes: P for a frame's first bit,
//! down to 0 for its last.
//!
//! Each lane takes a stretch of frames and guesses the state at its start. A wrong guess falls into
//! step with the truth after a few dozen frames, so the lanes run again from their neighbours' last
//! states, only until they meet their earlier course. A stream in which they never meet takes
//! sixteen passes, and is still read correctly.
//!
//! The values stay as the lanes wrote them, since listing them costs more than decoding.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use crate::transpose::{four_words, rows};
use crate::{Backend, unrolled};

const LANES: usize = 16;
/// The frames of a tile, which makes it a whole number of bytes.
const FRAMES: usize = 8;
/// The bytes loaded for a tile, whose last code may end in the next.
const LOADED: usize = 32;
/// Shorter stretches would take too many passes.
const FEWEST_TILES: usize = 8;
/// Above it, a frame is no longer exact as an `f32`.
const LARGEST_P: u32 = 23;
/// Stands for the sum of a frame in which no run ends.
const NO_CODE: u32 = u32::MAX;

/// The values, which are the running sums of the gaps, at the start of a stream of codes.
#[derive(Clone, Debug, Default)]
pub struct Table {
    tiles: Vec<Tile>,
    /// The sum of the gaps before each tile of the first lane, then of the second, and so on.
    bases: Vec<u64>,
    count: usize,
    bits: u64,
    sum: u64,
}

/// Eight frames of each lane.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Tile {
    /// For each frame and lane, the gaps since the tile began, or [`NO_CODE`].
    sums: [[u32; LANES]; FRAMES],
    totals: [u32; LANES],
    counts: [u32; LANES],
    /// The state after the last frame.
    resume: [u32; LANES],
}

impl Table {
    /// Decodes most of `codes`, into 6.5 bytes for each frame. It leaves the end to
    /// the caller, and all of a short stream or one with a large P.
    pub fn decode(backend: Backend, p: u32, codes: &[u8]) -> Self {
        let count = codes.len().saturating_sub(LOADED) / (LANES * (p.min(LARGEST_P) as usize + 1));
        if p > LARGEST_P || count < FEWEST_TILES {
            return Self::default();
        }
        let tiles = match p {
            // With BIP158's P as a constant, so is every shift that cuts out a frame.
            19 => dispatch!(backend.level, simd => read_stretches(simd, 19, codes, count)),
            _ => dispatch!(backend.level, simd => read_stretches(simd, p, codes, count)),
        };
        let resume = tiles[count - 1].resume[LANES - 1];
        let (mut bases, mut sum) = (vec![0; LANES * count], 0u64);
        for (lane, bases) in (0..LANES).zip(bases.chunks_exact_mut(count)) {
            for (base, tile) in bases.iter_mut().zip(&tiles) {
                (*base, sum) = (sum, sum.wrapping_add(tile.totals[lane].into()));
            }
        }
        let frames = (bases.len() * FRAMES) as u64;
        Self {
            count: tiles.iter().map(|tile| tile.counts.iter().sum::<u32>() as usize).sum(),
            bits: frames * u64::from(p + 1) + u64::from(p - resume),
            tiles,
            bases,
            sum,
        }
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The bits that were read. They may end in the middle of a run of ones.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// The sum of the gaps, with 2^P for each one of an unfinished run.
    pub fn sum(&self) -> u64 {
        self.sum
    }

    /// Whether it holds this value.
    #[inline]
    pub fn contains(&self, value: u64) -> bool {
        // A value that equals a tile's base may lie in that tile or in the one before.
        let next = self.bases.partition_point(|&base| base < value);
        self.tile_holds(next.saturating_sub(1), value)
            || (self.bases.get(next) == Some(&value) && self.tile_holds(next, value))
    }

    #[inline]
    fn tile_holds(&self, number: usize, value: u64) -> bool {
        let Some(base) = self.bases.get(number) else { return false };
        let Ok(wanted) = u32::try_from(value.wrapping_sub(*base)) else { return false };
        let (lane, at) = (number / self.tiles.len() % LANES, number % self.tiles.len());
        wanted != NO_CODE
            && self.tiles[at].sums.iter().fold(false, |found, sums| found | (sums[lane] == wanted))
    }

    /// Visits every value and a few other numbers, in no order. It is faster than listing.
    #[inline]
    pub fn visit_superset(&self, mut visit: impl FnMut(u64)) {
        for (at, tile) in self.tiles.iter().enumerate() {
            let bases: [u64; LANES] =
                std::array::from_fn(|lane| self.bases[lane * self.tiles.len() + at]);
            for sums in &tile.sums {
                let values: [u64; LANES] =
                    std::array::from_fn(|lane| bases[lane].wrapping_add(sums[lane].into()));
                values.into_iter().for_each(&mut visit);
            }
        }
    }

    /// Appends the values, in ascending order.
    pub fn list(&self, values: &mut Vec<u64>) {
        let mut count = values.len();
        values.resize(count + self.count + 1, 0);
        let tiles = (0..LANES).flat_map(|lane| self.tiles.iter().map(move |tile| (lane, tile)));
        for ((lane, tile), base) in tiles.zip(&self.bases) {
            for sums in &tile.sums {
                values[count] = base.wrapping_add(sums[lane].into());
                count += usize::from(sums[lane] != NO_CODE);
            }
        }
        values.truncate(count);
    }
}

impl Tile {
    /// Its state is none that a lane can have.
    const UNREAD: Self = Self {
        sums: [[NO_CODE; LANES]; FRAMES],
        totals: [NO_CODE; LANES],
        counts: [NO_CODE; LANES],
        resume: [NO_CODE; LANES],
    };
}

/// Reads `count` tiles.
#[inline(always)]
fn read_stretches<S: Simd>(simd: S, p: u32, codes: &[u8], count: usize) -> Vec<Tile> {
    let tile_bytes = p as usize + 1;
    let stride = count * tile_bytes;
    let stretches = rows(codes, stride, stride + LOADED);
    let (mut tiles, mut guesses) = (Vec::with_capacity(count), u32x16::splat(simd, p));
    loop {
        let mut resume = guesses;
        for at in 0..count {
            if at == tiles.len() {
                tiles.push(Tile::UNREAD);
            }
            let earlier = u32x16::load_array_ref(simd, &tiles[at].resume);
            let zeros = zeros_of_frames(simd, p, &stretches, at * tile_bytes);
            resume = read_tile(p, &zeros, resume, &mut tiles[at]);
            if resume.simd_eq(earlier).all_true() {
                break;
            }
        }
        let ends = u32x16::load_array_ref(simd, &tiles[count - 1].resume);
        let starts = ends.shift_elements_right::<1>(p);
        if starts.simd_eq(guesses).all_true() {
            return tiles;
        }
        guesses = starts;
    }
}

/// Returns the state after the tile.
#[inline(always)]
fn read_tile<S: Simd>(
    p: u32,
    zeros: &[u32x16<S>; FRAMES + 1],
    mut resume: u32x16<S>,
    tile: &mut Tile,
) -> u32x16<S> {
    let simd = resume.simd;
    // The gaps so far always add up to `sum - (resume << p)`: each one of a run lowers `resume` by
    // one, and a frame without a zero raises it by P + 1, which `sum` makes up for.
    let (mut sum, mut count) = (resume << p, u32x16::splat(simd, FRAMES as u32));
    for at in 0..FRAMES {
        let zero = highest_bit(zeros[at] & !(u32x16::splat(simd, !1) << resume));
        let is_missing = zero.cast_signed().simd_lt(0);
        // The next code starts P + 1 bits after this zero: at the same place in the next frame.
        resume = zero.min(p);
        let remainder =
            !(zeros[at] << (p - resume) | zeros[at + 1] >> 1 >> resume) & ((1 << p) - 1);
        sum += is_missing.select(u32x16::splat(simd, (p + 1) << p), remainder);
        let all_ones_if_missing = is_missing.to_vector().cast_unsigned();
        ((sum - (resume << p)) | all_ones_if_missing).store_array(&mut tile.sums[at]);
        count += all_ones_if_missing;
    }
    (sum - (resume << p)).store_array(&mut tile.totals);
    count.store_array(&mut tile.counts);
    resume.store_array(&mut tile.resume);
    resume
}

/// A bit for each zero, in each frame of the tile at `start` and in the frame after it.
#[inline(always)]
fn zeros_of_frames<S: Simd>(
    simd: S,
    p: u32,
    stretches: &[&[u8]; LANES],
    start: usize,
) -> [u32x16<S>; FRAMES + 1] {
    let [a, b, c, d] = four_words(simd, stretches, start);
    let [e, f, g, h] = four_words(simd, stretches, start + 16);
    let (words, mut frames) = ([a, b, c, d, e, f, g, h], [a; FRAMES + 1]);
    unrolled!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
        let first_bit = at as u32 * (p + 1);
        let (word, skipped) = (first_bit as usize / 32, first_bit % 32);
        let mut bits = !words[word].swap_bytes() << skipped;
        if skipped + p >= 32 {
            bits |= !words[word + 1].swap_bytes() >> (32 - skipped);
        }
        frames[at] = bits >> (31 - p);
    });
    frames
}

/// Its number, or a negative one if no bit is set. AVX2 cannot count zeros, but can make a float.
#[inline(always)]
fn highest_bit<S: Simd>(values: u32x16<S>) -> u32x16<S> {
    (values.cast_signed().to_float::<f32x16<S>>().to_bits() >> 23) - 127
}

#[cfg(test)]
mod tests {
    use filterlab_testkit::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// The values whose run ends within the first `bits`, and the sum of the gaps so far.
    fn reference(p: u32, codes: &[u8], bits: u64) -> (Vec<u64>, u64) {
        let bit = |at: u64| u64::from(codes[at as usize / 8] >> (7 - at % 8) & 1);
        let (mut values, mut sum, mut at) = (Vec::new(), 0, 0);
        while at < bits {
            if bit(at) == 1 {
                (sum, at) = (sum + (1 << p), at + 1);
                continue;
            }
            sum += (at + 1..=at + u64::from(p)).fold(0, |low, at| low << 1 | bit(at));
            at += u64::from(p) + 1;
            values.push(sum);
        }
        assert_eq!(at, bits, "the table ends inside a remainder");
        (values, sum)
    }

    /// Random bytes, among stretches of zeros, in which lanes never meet, and of ones.
    fn streams() -> impl Strategy<Value = Vec<u8>> {
        let stretch = prop_oneof![
            4 => vec(any::<u8>(), 0..1_500),
            1 => vec(Just(0), 0..1_500),
            1 => vec(Just(0xff), 0..100),
            1 => vec(prop_oneof![Just(0), Just(0xff)], 0..300),
        ];
        vec(stretch, 0..12).prop_map(|stretches| stretches.concat())
    }

    proptest! {
        #![proptest_config(seeded(150))]

        #[test]
        fn every_p_and_length_equals_the_reference(p in prop_oneof![Just(19), 0..=26u32], codes in streams()) {
            for backend in Backend::available() {
                let table = Table::decode(backend, p, &codes);
                let row_bytes = LANES * (p as usize + 1);
                if p <= LARGEST_P && codes.len() >= FEWEST_TILES * row_bytes + LOADED {
                    prop_assert!(codes.len() - table.bits() as usize / 8 < row_bytes + LOADED);
                }
                let (values, sum) = reference(p, &codes, table.bits());
                let (mut listed, mut visited) = (Vec::new(), Vec::new());
                table.list(&mut listed);
                prop_assert_eq!((&listed, table.count(), table.sum()), (&values, values.len(), sum));
                table.visit_superset(|value| visited.push(value));
                visited.sort_unstable();
                prop_assert!(values.iter().all(|value| visited.binary_search(value).is_ok()));
                let near = values.iter().chain(&table.bases).flat_map(|&value| {
                    [0, 1, u64::MAX, NO_CODE.into()].map(|offset| value.wrapping_add(offset))
                });
                for value in near.chain([0, sum]) {
                    prop_assert_eq!(table.contains(value), values.binary_search(&value).is_ok(), "{}", value);
                }
            }
        }
    }
}
