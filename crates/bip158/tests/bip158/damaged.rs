use filterlab_bip158::{DecodeError, Filter, Key, Params, Query};
use filterlab_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::peer::params;

#[test]
fn each_kind_of_damage_has_its_error() {
    let endless = format!("01{}", "ff".repeat(100_000));
    for (bytes, error) in [
        ("", DecodeError::BadCount),
        ("fd", DecodeError::BadCount),
        ("fd01009dfca8", DecodeError::BadCount),
        ("019dfc", DecodeError::CountTooLarge(1)),
        ("feffffffff9dfca8", DecodeError::CountTooLarge(u32::MAX.into())),
        ("ffffffffffffffffff00", DecodeError::CountTooLarge(u64::MAX)),
        ("028000000000", DecodeError::Truncated),
        (&endless, DecodeError::Truncated),
        ("01c00000", DecodeError::ValueOutOfRange),
        ("019dfca9", DecodeError::BadPadding),
        ("019dfca800", DecodeError::TrailingBytes(1)),
        ("000000", DecodeError::TrailingBytes(2)),
    ] {
        assert_eq!(Filter::decode(Params::BASIC, &hex::decode(bytes).unwrap()), Err(error));
    }
}

#[test]
fn the_empty_filter_and_the_empty_query_match_nothing() {
    let key = Key::from_bytes([0; 16]);
    let empty = Filter::decode(Params::BASIC, &[0]).unwrap();
    assert!(!empty.matches(&key, b"") && !empty.matches_any(&key, &Query::new([b"a"; 100])));
    let filter = Filter::build(Params::BASIC, &key, [b""]).unwrap();
    assert!(filter.matches(&key, b"") && !filter.matches_any(&key, &Query::new([b""; 0])));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn damaged_bytes_are_refused_or_are_another_valid_filter(
        params in params(), hashes in vec(any::<u64>(), 0..40), place: Index, flip: u8,
    ) {
        let values = hashes.iter().map(|&hash| params.map_to_range(hash, hashes.len() as u32));
        let mut bytes = Filter::from_values(params, values.collect()).unwrap().as_bytes().to_vec();
        prop_assert!(Filter::decode(params, &bytes[..place.index(bytes.len())]).is_err());
        *place.get_mut(&mut bytes) ^= flip;
        if let Ok(filter) = Filter::decode(params, &bytes) {
            prop_assert_eq!(Filter::from_values(params, filter.values()), Ok(filter));
        }
    }
}
