//! The state of `verify-provider`.
#![no_main]

use filterlab_check::ethereum::provider::State;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(state) = State::parse(data) else { return };
    assert!(state.next() >= state.first());
    assert_eq!(State::parse(state.to_json().as_bytes()).ok(), Some(state));
});
