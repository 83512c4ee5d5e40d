//! What the two chains share of the recording format: telling its lines apart, its version, and
//! its index.

mod excerpt;
pub(crate) mod index;

use std::borrow::Cow;
use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(crate) use self::excerpt::{Excerpted, IndexedLine, excerpt};
pub use self::index::{Index, Mark, Marks};
use filterlab_chain::Cause;

/// The newest version that we read, and the one that we write.
pub const VERSION: u64 = 1;

/// Opens a file that `record` is still writing, so that nothing reads it as complete.
pub const UNFINISHED: [u8; 3] = *b"\x89FL";

/// Opens each zstd frame that holds data.
pub const FRAME_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The chain family of a recorded block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Family {
    Ethereum,
    Bitcoin,
}

/// Refuses a line from a later release. A line without `version` is version 1.
pub(crate) fn check_version(version: Option<u64>) -> Result<(), Cause> {
    match version {
        Some(version) if version > VERSION => Err(Cause::NewerVersion(version)),
        _ => Ok(()),
    }
}

/// The family of a recording line, or `None` for any other JSON. Reads no further than the
/// `block` key, which holds an object on Ethereum and a string on Bitcoin.
///
/// A `version` ahead of that key is checked here, as a later version may spell `block` otherwise.
pub(crate) fn family_of(json: &[u8]) -> Result<Option<Family>, Cause> {
    // The value may be megabytes long, and its first byte tells.
    Ok(match from_block_on(json)? {
        Some([b'{', ..]) => Some(Family::Ethereum),
        Some([b'"', ..]) => Some(Family::Bitcoin),
        _ => None,
    })
}

/// The rest of a line, from the first byte of the value of `block`.
pub(crate) fn from_block_on(json: &[u8]) -> Result<Option<&[u8]>, Cause> {
    let mut peek = Peek::default();
    // `Peek` leaves the object unfinished, which the deserializer reports as an error.
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(&mut peek);
    let Some(key) = peek.block_key else { return Ok(None) };
    check_version(peek.version)?;
    let after_key = &json[key.as_ptr().addr() - json.as_ptr().addr() + key.len()..];
    Ok(after_key.trim_ascii_start().strip_prefix(b":").map(<[u8]>::trim_ascii_start))
}

#[derive(Default)]
struct Peek<'a> {
    version: Option<u64>,
    /// As it stands in the text.
    block_key: Option<&'a str>,
}

impl<'de> Visitor<'de> for &mut Peek<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a recording line")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<&RawValue>()? {
            let name = match key.get().trim_matches('"') {
                plain if !plain.contains('\\') => Cow::Borrowed(plain),
                _ => <String as Deserialize>::deserialize(key).map_err(de::Error::custom)?.into(),
            };
            match &*name {
                "block" => {
                    self.block_key = Some(key.get());
                    break;
                }
                "version" => self.version = map.next_value::<serde_json::Value>()?.as_u64(),
                "jsonrpc" | "result" => break,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_told_apart_by_their_block() {
        let family = |json: &str| family_of(json.as_bytes()).unwrap();
        assert_eq!(family(r#"{"logs":[],"block":{"number":"0x1"}}"#), Some(Family::Ethereum));
        assert_eq!(family(r#"{"version":1,"block":"00"}"#), Some(Family::Bitcoin));
        assert_eq!(family(r#"{"version":536870912,"tx":[]}"#), None);
        assert_eq!(family(r#"{"block":7}"#), None);
        assert_eq!(family("{ \"\\u0062lock\"\n:\t\"00\" }"), Some(Family::Bitcoin));
        assert_eq!(family(r#"{"block" "00"}"#), None);
        assert!(matches!(family_of(br#"{"version":2,"block":[]}"#), Err(Cause::NewerVersion(2))));
    }
}
