//! Keccak-f[1600] on 25 vectors.

use fearless_simd::prelude::*;

use crate::{rotate, unrolled};

/// With the first and last rounds apart from the loop, the compiler can drop work on words that are
/// known to be zero, and on those that are not used afterwards.
#[inline(always)]
pub(super) fn permute<S: Simd, V: SimdInt<S, Element = u64>>(state: &mut [V; 25]) {
    let [first, middle @ .., last] = &ROUND_CONSTANTS;
    let mut other = *state;
    round(state, &mut other, *first);
    for [odd, even] in middle.as_chunks().0 {
        round(&other, state, *odd);
        round(state, &mut other, *even);
    }
    round(&other, state, *last);
}

/// One round of Keccak-f[1600], a row of the result at a time, which keeps few vectors live.
#[inline(always)]
fn round<S: Simd, V: SimdInt<S, Element = u64>>(from: &[V; 25], to: &mut [V; 25], constant: u64) {
    let (mut parity, mut theta, mut row) = ([from[0]; 5], [from[0]; 5], [from[0]; 5]);
    unrolled!(x in [0, 1, 2, 3, 4] {
        parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20]
    });
    unrolled!(x in [0, 1, 2, 3, 4] { theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1) });
    unrolled!(y in [0, 1, 2, 3, 4] {
        unrolled!(x in [0, 1, 2, 3, 4] {
            let column = (x + 3 * y) % 5;
            row[x] = rotate(from[column + 5 * x] ^ theta[column], ROTATIONS[x][column]);
        });
        unrolled!(x in [0, 1, 2, 3, 4] { to[x + 5 * y] = row[x] ^ (!row[(x + 1) % 5] & row[(x + 2) % 5]) });
    });
    to[0] ^= constant;
}

const ROTATIONS: [[u32; 5]; 5] = [
    [0, 1, 62, 28, 27],
    [36, 44, 6, 55, 20],
    [3, 10, 43, 25, 39],
    [41, 45, 15, 21, 8],
    [18, 2, 61, 56, 14],
];

/// From the shift register of FIPS 202, section 3.2.5.
const ROUND_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 24 * 7 {
        constants[step / 7] |= (register as u64 & 1) << ((1 << (step % 7)) - 1);
        register = register << 1 ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};
