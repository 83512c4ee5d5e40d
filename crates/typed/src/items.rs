//! The addresses, topics and events of Ethereum logs.

use filterlab_logs_bloom::{Address, Topic, address_topic, event_topic};

use crate::signature;

fn bytes(text: &str) -> Result<Vec<u8>, String> {
    let text = text.trim();
    // The XDC network writes its addresses with `xdc`.
    let digits = ["0x", "0X", "xdc"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    hex::decode(digits).map_err(|_| match text.contains('(') {
        true => "not hex: an event's signature goes with --event".into(),
        false => "not whole bytes of hex".into(),
    })
}

pub fn address(text: &str) -> Result<Address, String> {
    bytes(text)?
        .try_into()
        .map_err(|bytes: Vec<u8>| format!("an address has 20 bytes, not {}", bytes.len()))
}

/// A topic, or an address, which is padded as an indexed argument is.
pub fn topic(text: &str) -> Result<Topic, String> {
    let bytes = bytes(text)?;
    let padded = Address::try_from(&bytes[..]).map(|address| address_topic(&address));
    padded.or(Topic::try_from(&bytes[..])).map_err(|_| {
        format!(
            "a topic has 32 bytes, leading zeros included, and an address 20; this has {}",
            bytes.len()
        )
    })
}

pub fn event(text: &str) -> Result<Topic, String> {
    if let Ok(Ok(topic)) = bytes(text).map(Topic::try_from) {
        return Ok(topic);
    }
    signature::canonical(text).map(|signature| event_topic(&signature))
}
