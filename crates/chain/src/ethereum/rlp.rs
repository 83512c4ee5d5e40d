//! Appends RLP to a buffer. alloy's encoder writes each prefix through `dyn BufMut`, which for a
//! log's short strings costs more than copying them.

use alloy_rlp::{EMPTY_LIST_CODE, EMPTY_STRING_CODE, length_of_length};

/// A longer payload has its length after its first byte, and not in it.
const SHORT: usize = 55;

#[inline(always)]
pub(super) fn put_string(bytes: &[u8], out: &mut Vec<u8>) {
    open_string(bytes, out);
    out.extend_from_slice(bytes);
}

/// Appends what stands before these bytes in their string.
#[inline(always)]
pub(super) fn open_string(bytes: &[u8], out: &mut Vec<u8>) {
    if !stands_for_itself(bytes) {
        open(EMPTY_STRING_CODE, bytes.len(), out);
    }
}

#[inline]
pub(super) fn string_length(bytes: &[u8]) -> usize {
    if stands_for_itself(bytes) { 1 } else { list_length(bytes.len()) }
}

#[inline]
pub(super) fn open_list(payload_length: usize, out: &mut Vec<u8>) {
    open(EMPTY_LIST_CODE, payload_length, out);
}

#[inline]
pub(super) fn list_length(payload_length: usize) -> usize {
    length_of_length(payload_length) + payload_length
}

/// A number's string: its bytes without leading zeros.
#[inline]
pub(super) fn trimmed(big_endian: &[u8; 8]) -> &[u8] {
    &big_endian[u64::from_be_bytes(*big_endian).leading_zeros() as usize / 8..]
}

#[inline]
fn stands_for_itself(bytes: &[u8]) -> bool {
    matches!(bytes, [..EMPTY_STRING_CODE])
}

#[inline(always)]
fn open(code: u8, payload_length: usize, out: &mut Vec<u8>) {
    if payload_length <= SHORT {
        return out.push(code + payload_length as u8);
    }
    let length = (payload_length as u64).to_be_bytes();
    let length = trimmed(&length);
    out.push(code + (SHORT + length.len()) as u8);
    length.iter().for_each(|&byte| out.push(byte));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_lists_equal_alloys() {
        for length in (0..300).chain([65_535, 65_536]) {
            for byte in [0, 0x7f, 0x80] {
                let (bytes, mut ours) = (vec![byte; length], Vec::new());
                open_list(string_length(&bytes), &mut ours);
                put_string(&bytes, &mut ours);
                assert_eq!(ours, alloy_rlp::encode(vec![&bytes[..]]), "{length} of {byte}");
                assert_eq!(ours.len(), list_length(string_length(&bytes)));
            }
        }
    }
}
