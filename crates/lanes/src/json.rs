//! The bytes of JSON text that decide where a value ends, found a stretch at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// The bytes looked at together.
pub const STRIDE: usize = 64;

/// A bit for each such byte, the first byte's lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marks {
    /// `"`
    pub quotes: u64,
    /// `\`
    pub backslashes: u64,
    /// `[`, `]`, `{` and `}`
    pub brackets: u64,
}

impl Marks {
    /// It uses the portable back end, which can be inlined anywhere.
    #[inline(always)]
    pub fn of(text: &[u8; STRIDE]) -> Self {
        dispatch!(Level::baseline(), simd => {
            let bytes = u8x64::load_array_ref(simd, text);
            // Square brackets differ from curly ones by this bit alone.
            let curled = bytes | 0x20;
            Self {
                quotes: bytes.simd_eq(b'"').to_bitmask(),
                backslashes: bytes.simd_eq(b'\\').to_bitmask(),
                brackets: (curled.simd_eq(b'{') | curled.simd_eq(b'}')).to_bitmask(),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_in_every_place() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..STRIDE).map(move |at| (byte, at))) {
            let mut text = [b' '; STRIDE];
            text[at] = byte;
            let bit = |of: &[u8]| u64::from(of.contains(&byte)) << at;
            let marks =
                Marks { quotes: bit(b"\""), backslashes: bit(b"\\"), brackets: bit(b"[]{}") };
            assert_eq!(Marks::of(&text), marks);
        }
    }
}
