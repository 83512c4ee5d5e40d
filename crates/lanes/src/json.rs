//! The bytes of JSON text that decide where a value ends, found a stretch at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x32, u8x64};

use crate::Backend;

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
    /// `,`
    pub commas: u64,
    /// Line feeds.
    pub newlines: u64,
}

impl Marks {
    /// Shows `look` each stride of `text` with its marks, until it has an answer. Where `look` is
    /// `#[inline(always)]`, it counts bits with the back end's instructions.
    #[inline(always)]
    pub fn find_map<T>(
        backend: Backend,
        text: &[u8],
        look: impl FnMut(&[u8], Self) -> Option<T>,
    ) -> Option<T> {
        dispatch!(backend.level, simd => Self::walk(simd, text, look))
    }

    #[inline(always)]
    fn walk<S: Simd, T>(
        simd: S,
        text: &[u8],
        mut look: impl FnMut(&[u8], Self) -> Option<T>,
    ) -> Option<T> {
        let mut padded = [b' '; STRIDE];
        for stride in text.chunks(STRIDE) {
            let whole = stride.try_into().unwrap_or_else(|_| {
                padded[..stride.len()].copy_from_slice(stride);
                &padded
            });
            if let found @ Some(_) = look(stride, Self::of(simd, whole)) {
                return found;
            }
        }
        None
    }

    #[inline(always)]
    fn of<S: Simd>(simd: S, text: &[u8; STRIDE]) -> Self {
        let bytes = u8x64::load_array_ref(simd, text);
        // Square brackets differ from curly ones by this bit alone.
        let curled = bytes | 0x20;
        Self {
            quotes: bytes.simd_eq(b'"').to_bitmask(),
            backslashes: bytes.simd_eq(b'\\').to_bitmask(),
            brackets: (curled.simd_eq(b'{') | curled.simd_eq(b'}')).to_bitmask(),
            commas: bytes.simd_eq(b',').to_bitmask(),
            newlines: bytes.simd_eq(b'\n').to_bitmask(),
        }
    }
}

/// The place of the first `"` or `\`. It uses the portable back end, which can be inlined anywhere.
#[inline(always)]
pub fn quote_or_escape(text: &[u8; 32]) -> Option<usize> {
    let found = dispatch!(Level::baseline(), simd => {
        let bytes = u8x32::load_array_ref(simd, text);
        (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\')).to_bitmask()
    });
    (found != 0).then(|| found.trailing_zeros() as usize)
}

/// The text, if it is ASCII without a control character, as nearly every record is.
#[expect(unsafe_code, reason = "checking UTF-8 would be a second pass over the same bytes")]
pub fn plain_text(backend: Backend, bytes: &[u8]) -> Option<&str> {
    // As signed numbers, the bytes beyond ASCII are below zero.
    let least = backend.run(
        #[inline(always)]
        || bytes.iter().fold(i8::MAX, |least, &byte| least.min(byte as i8)),
    );
    // SAFETY: every byte is from 0x20 to 0x7f, and ASCII is valid UTF-8.
    (least >= b' ' as i8).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_byte_anywhere_makes_text_not_plain() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..300).map(move |at| (byte, at))) {
            let mut text = [b'a'; 300];
            text[at] = byte;
            let expected = str::from_utf8(&text).ok().filter(|_| byte >= b' ');
            for backend in Backend::available() {
                assert_eq!(plain_text(backend, &text), expected);
            }
        }
    }

    #[test]
    fn every_byte_in_every_place() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..STRIDE).map(move |at| (byte, at))) {
            let mut text = [b' '; STRIDE];
            text[at] = byte;
            let bit = |of: &[u8]| u64::from(of.contains(&byte)) << at;
            let expected = Marks {
                quotes: bit(b"\""),
                backslashes: bit(b"\\"),
                brackets: bit(b"[]{}"),
                commas: bit(b","),
                newlines: bit(b"\n"),
            };
            for backend in Backend::available() {
                for text in [&text[..], &text[..=at]] {
                    assert_eq!(
                        Marks::find_map(backend, text, |_, marks| Some(marks)),
                        Some(expected)
                    );
                }
            }
            let head = text.first_chunk().unwrap();
            assert_eq!(quote_or_escape(head), head.iter().position(|byte| b"\"\\".contains(byte)));
        }
    }
}
