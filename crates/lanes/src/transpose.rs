//! Turning rows of 32-bit words into columns, a row for each lane.

use fearless_simd::{prelude::*, u8x16, u32x4, u32x8, u32x16};

/// Sixteen bytes from `start` of each row, as a vector for each little-endian word.
#[inline(always)]
pub(crate) fn four_words<S: Simd>(simd: S, rows: &[&[u8]; 16], start: usize) -> [u32x16<S>; 4] {
    let [a, b, c, d] = four_words_of_eight(simd, &rows[..8], start);
    let [e, f, g, h] = four_words_of_eight(simd, &rows[8..], start);
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

#[inline(always)]
fn four_words_of_eight<S: Simd>(simd: S, rows: &[&[u8]], start: usize) -> [u32x8<S>; 4] {
    let mut pairs = [u32x8::splat(simd, 0); 4];
    for (row, pair) in pairs.iter_mut().enumerate() {
        *pair = load(simd, &rows[row][start..]).combine(load(simd, &rows[row + 4][start..]));
    }
    // Each half is transposed by itself, as shuffles within a half are the cheapest.
    let [a, b, c, d] = pairs;
    let ((ac_low, ac_high), (bd_low, bd_high)) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((first, second), (third, fourth)) =
        (interleave_halves(ac_low, bd_low), interleave_halves(ac_high, bd_high));
    [first, second, third, fourth]
}

/// Sixteen rows of `length` bytes, which start `stride` bytes apart.
#[inline(always)]
pub(crate) fn rows(bytes: &[u8], stride: usize, length: usize) -> [&[u8]; 16] {
    let mut rows = [bytes; 16];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = &bytes[number * stride..][..length];
    }
    rows
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> u32x4<S> {
    let words: u32x4<S> = u8x16::from_slice(simd, &bytes[..16]).bitcast();
    if cfg!(target_endian = "big") { words.swap_bytes() } else { words }
}

#[inline(always)]
fn interleave_halves<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (low.0.combine(high.0), low.1.combine(high.1))
}
