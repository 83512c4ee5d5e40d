//! Kernels that work on many inputs at once, one in each lane of a vector. Internal to filterlab.
//!
//! Each kernel is written once, over `fearless_simd`'s vectors, and compiled for every
//! [`Backend`]. Everything below a kernel's entry point is `#[inline(always)]`, because only
//! inlined code is compiled with the back end's instructions.
#![doc(hidden)]

mod backend;
pub mod json;
pub mod keccak;
pub mod murmur3;
mod pack;
pub mod rice;
pub mod siphash;
mod transpose;

pub use backend::{Backend, UnknownBackend};
use fearless_simd::prelude::*;

/// Rotates each lane to the left. The compiler makes one instruction of it where there is one.
#[inline(always)]
fn rotate<S: Simd, V: SimdInt<S>>(words: V, bits: u32) -> V {
    let width = 8 * size_of::<V::Element>() as u32;
    if bits == 0 { words } else { words << bits | words >> (width - bits) }
}

/// Repeats a block for each number, so that every index and shift in it is a constant.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}
use unrolled;
