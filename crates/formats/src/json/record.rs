//! One JSON value of a file, and the payload inside its JSON-RPC envelope.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::Source;
use crate::secrets::preview;
use filterlab_chain::{Cause, Place, ReadError};

/// An unparsed JSON value that knows where it came from.
pub struct Record {
    shared: Arc<SharedText>,
    /// Where the value lies in the shared text.
    place: Range<usize>,
    line: u64,
}

/// A part of a source's text. The records in it share it, so that none needs a copy.
pub(super) struct SharedText {
    pub(super) source: Source,
    pub(super) text: Vec<u8>,
}

impl Record {
    pub fn new(source: Source, line: u64, text: Vec<u8>) -> Self {
        Self { place: 0..text.len(), shared: Arc::new(SharedText { source, text }), line }
    }

    /// The record at this place of a shared text.
    pub(super) fn within(shared: &Arc<SharedText>, place: Range<usize>, line: u64) -> Self {
        Self { shared: shared.clone(), place, line }
    }

    /// The same record, after so many more lines.
    pub(super) fn below(self, lines: u64) -> Self {
        Self { line: self.line + lines, ..self }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.shared.text[self.place.clone()]
    }

    /// Gives the record other bytes, and so lets go of the text that it shared.
    pub(crate) fn set_bytes(&mut self, bytes: Vec<u8>) {
        *self = Self::new(self.shared.source.clone(), self.line, bytes);
    }

    /// A fault of the record as a whole.
    pub fn error(&self, cause: Cause) -> ReadError {
        self.shared.source.error(Place::Line(self.line), cause)
    }

    /// Parses the record as it stands, in one pass.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, ReadError> {
        self.parse_part(self.bytes())
    }

    /// For a record that is passed over. Unless it is valid, it may have swallowed others.
    pub fn validate(&self) -> Result<(), ReadError> {
        self.parse::<&RawValue>().map(drop)
    }

    /// The payload: a JSON-RPC reply's result, or else the record itself. A saved error is
    /// [`Cause::RpcError`], and a `null` is [`Cause::NullResult`].
    pub fn item(&self) -> Result<Item<'_>, ReadError> {
        let mut item = Item { record: self, value: self.parse()? };
        if let Some(fields) = item.fields() {
            let only_envelope_keys =
                fields.keys().all(|key| matches!(&**key, "id" | "result" | "error"));
            if fields.contains_key("jsonrpc") || only_envelope_keys {
                if let Some(error) = fields.get("error").filter(|error| !error.is_null()) {
                    return Err(self.error(Cause::RpcError(error.describe_rpc_error())));
                }
                let notified = || fields.get("params")?.fields()?.get("result").copied();
                item = fields.get("result").copied().or_else(notified).unwrap_or(item);
            } else if let Some(result) = explorer_result(&fields) {
                item = result.map_err(|reason| self.error(Cause::RpcError(reason)))?;
            }
        }
        if item.is_null() { Err(self.error(Cause::NullResult)) } else { Ok(item) }
    }

    /// The line on which each of its `items` starts. In the file's order, that takes one pass.
    pub fn lines_of(&self, items: &[Item]) -> Vec<u64> {
        let (mut line, mut passed) = (self.line, 0);
        let line_of = |item: &Item| {
            let offset = item.text().as_ptr().addr() - self.bytes().as_ptr().addr();
            line = match self.bytes().get(passed..offset) {
                Some(between) => line + memchr::memchr_iter(b'\n', between).count() as u64,
                None => self.line_of(item.text().as_bytes()),
            };
            passed = offset;
            line
        };
        items.iter().map(line_of).collect()
    }

    fn line_of(&self, part: &[u8]) -> u64 {
        let offset = part.as_ptr().addr() - self.bytes().as_ptr().addr();
        self.line + memchr::memchr_iter(b'\n', &self.bytes()[..offset]).count() as u64
    }

    fn parse_part<'a, T: Deserialize<'a>>(&self, part: &'a [u8]) -> Result<T, ReadError> {
        serde_json::from_slice(part).map_err(|error| {
            let line = self.line_of(part) + (error.line() as u64).saturating_sub(1);
            // serde_json appends a position within the part, which would mislead.
            let text = error.to_string();
            let text = shorten(text.rsplit_once(" at line ").map_or(&*text, |(text, _)| text));
            let text = match error.classify() {
                Category::Data => text,
                _ => format!("not valid JSON: {text}"),
            };
            self.shared.source.error(Place::Line(line), Cause::Malformed(text))
        })
    }
}

/// The payload of an Etherscan-style reply, or why it has none. A search that finds nothing also
/// has status 0, but with a list.
fn explorer_result<'a>(fields: &BTreeMap<Cow<str>, Item<'a>>) -> Option<Result<Item<'a>, String>> {
    let (status, message, result) =
        (fields.get("status")?, fields.get("message")?, *fields.get("result")?);
    let failed = status.text().trim_matches('"') == "0";
    let found_nothing = result.text().starts_with('[') && message.text().starts_with("\"No ");
    Some(match failed && !found_nothing {
        true => Err(shorten(&format!("{}: {}", message.text(), result.text()).replace('"', ""))),
        false => Ok(result),
    })
}

/// A valid JSON value somewhere inside a record.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    record: &'a Record,
    value: &'a RawValue,
}

impl<'a> Item<'a> {
    /// The value's JSON text.
    pub fn text(self) -> &'a str {
        self.value.get()
    }

    /// The size of the record that it stands in.
    pub fn record_bytes(self) -> usize {
        self.record.place.len()
    }

    pub fn is_null(self) -> bool {
        self.text() == "null"
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Result<T, ReadError> {
        self.record.parse_part(self.text().as_bytes())
    }

    /// The members, if this is an object.
    pub fn fields(self) -> Option<BTreeMap<Cow<'a, str>, Self>> {
        let fields: BTreeMap<_, &RawValue> = self.parse_if_opened_by('{')?;
        Some(fields.into_iter().map(|(key, value)| (key, Self { value, ..self })).collect())
    }

    /// The same in the file's order, and with every member whose key is repeated.
    pub fn members(self) -> Option<Vec<(String, Self)>> {
        let Members(members) = self.parse_if_opened_by('{')?;
        Some(members.into_iter().map(|(key, value)| (key, Self { value, ..self })).collect())
    }

    /// The elements, if this is an array.
    pub fn elements(self) -> Option<Vec<Self>> {
        let elements: Vec<&RawValue> = self.parse_if_opened_by('[')?;
        Some(elements.into_iter().map(|value| Self { value, ..self }).collect())
    }

    /// A fault of this value.
    pub fn error(self, cause: Cause) -> ReadError {
        let line = self.record.line_of(self.text().as_bytes());
        self.record.shared.source.error(Place::Line(line), cause)
    }

    fn parse_if_opened_by<T: Deserialize<'a>>(self, bracket: char) -> Option<T> {
        self.text().starts_with(bracket).then(|| serde_json::from_str(self.text()).ok())?
    }

    fn describe_rpc_error(self) -> String {
        #[derive(Deserialize)]
        struct RpcError {
            code: i64,
            message: String,
        }
        match self.parse() {
            Ok(RpcError { code, message }) => format!("{} (code {code})", shorten(&message)),
            Err(_) => shorten(self.text()),
        }
    }
}

/// An object's members as they stand. It is its own visitor.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Keeps a message to one readable line when it quotes a huge value.
fn shorten(text: &str) -> String {
    preview(text, 200)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn payload(text: &str) -> Result<String, String> {
        let record = Record::new(Source::embedded("reply", b""), 1, text.into());
        record.item().map(|item| item.text().into()).map_err(|error| error.to_string())
    }

    #[test]
    fn envelopes_of_both_rpc_versions_are_removed() {
        assert_eq!(payload(r#"{"jsonrpc":"2.0","id":1,"result":[7]}"#).unwrap(), "[7]");
        assert_eq!(payload(r#"{"result":"ab","error":null,"id":"x"}"#).unwrap(), r#""ab""#);
        assert_eq!(payload(r#"{"id":1,"hash":2}"#).unwrap(), r#"{"id":1,"hash":2}"#);
    }

    #[test]
    fn saved_errors_and_nulls_are_reported_as_such() {
        let error = payload(r#"{"result":null,"error":{"code":-5,"message":"Block not found"}}"#);
        assert!(error.unwrap_err().ends_with("RPC error, not data: Block not found (code -5)"));
        assert!(payload(r#"{"jsonrpc":"2.0","result":null}"#).unwrap_err().contains("is null"));
    }
}
