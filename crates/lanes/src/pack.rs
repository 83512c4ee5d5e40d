//! Dropping some lanes of a vector.

use fearless_simd::{prelude::*, u32x8};

/// For each set of lanes, their numbers in order.
static ORDERS: [[u32; 8]; 256] = {
    let (mut orders, mut step) = ([[0; 8]; 256], 0);
    while step < 256 * 8 {
        let (set, lane): (usize, usize) = (step / 8, step % 8);
        orders[set][(set % (1 << lane)).count_ones() as usize] = lane as u32;
        step += 1;
    }
    orders
};

/// The lanes that `set` has a bit for, moved to the front. The others hold anything.
#[inline(always)]
pub(crate) fn pack<S: Simd>(values: u32x8<S>, set: u8) -> u32x8<S> {
    let order = &ORDERS[usize::from(set)];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        return permute(avx2, values.to_array(), *order).simd_into(values.simd);
    }
    u32x8::from_fn(values.simd, |lane| values[order[lane] as usize % 8])
}

// The portable `compress` also builds a mask and clears the other lanes.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute(avx2: Avx2, values: [u32; 8], order: [u32; 8]) -> [u32; 8] {
        let (values, order) = (u32x8::load_array(avx2, values), u32x8::load_array(avx2, order));
        let moved = std::arch::x86_64::_mm256_permutevar8x32_epi32(values.into(), order.into());
        u32x8::simd_from(avx2, moved).to_array()
    }
);
