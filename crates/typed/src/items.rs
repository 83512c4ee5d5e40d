//! The addresses, topics and events of Ethereum logs.

use alloy_json_abi::Event;
use filterlab_logs_bloom::{Address, Topic, address_topic, event_topic};

use crate::{abi, signature};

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
    NamedEvent::parse(text).map(|event| event.topic)
}

/// An event as the user named it.
#[derive(Clone, Debug)]
pub struct NamedEvent {
    /// The first topic of its logs.
    pub topic: Topic,
    /// What decodes those, with `arg0`, `arg1` and so on for arguments that have no name. `None`
    /// for a hash or a bare signature, which does not say which arguments are indexed.
    pub declaration: Option<Event>,
}

impl NamedEvent {
    /// Reads a hash, a signature, a declaration or an ABI's entry.
    pub fn parse(text: &str) -> Result<Self, String> {
        if let Ok(Ok(topic)) = bytes(text).map(Topic::try_from) {
            return Ok(Self { topic, declaration: None });
        }
        signature::parse(text).map(Self::of)
    }

    /// The event of this name or signature in an ABI. With neither, its only event.
    pub fn in_abi(json: &str, name: Option<&str>) -> Result<Self, String> {
        abi::event_in(json, name).map(Self::of)
    }

    fn of(mut event: Event) -> Self {
        let is_bare = !event.inputs.is_empty()
            && event.inputs.iter().all(|input| input.name.is_empty() && !input.indexed);
        for (at, input) in event.inputs.iter_mut().enumerate().filter(|(_, it)| it.name.is_empty())
        {
            input.name = format!("arg{at}");
        }
        Self { topic: event_topic(&event.signature()), declaration: (!is_bare).then_some(event) }
    }
}
