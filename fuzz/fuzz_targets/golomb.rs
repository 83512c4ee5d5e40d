//! Golomb-coded sets at any P and M. Whatever decodes must encode to the same bytes.
#![no_main]

use filterlab_bip158::{Filter, Key, Params, Query};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[p, m @ ..], bytes)) = data.split_first_chunk::<5>() else { return };
    let params = Params::new(p, u32::from_le_bytes(m).into()).unwrap_or(Params::BASIC);
    let Ok(filter) = Filter::decode(params, bytes) else { return };
    let again = Filter::from_values(params, filter.values()).expect("decoded values");
    assert_eq!(again.as_bytes(), bytes);
    let key = Key::from_bytes([p; 16]);
    let expected = bytes.chunks(3).any(|element| filter.matches(&key, element));
    assert_eq!(filter.matches_any(&key, &Query::new(bytes.chunks(3))), expected);
});
