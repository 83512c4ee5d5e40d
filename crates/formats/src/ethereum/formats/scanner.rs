//! Walks JSON in one pass, without copying it.
//!
//! Recordings are nearly all short keys and long hex strings, and finding a string's end with
//! `memchr` is much faster than a general parser's scan. Whatever is not plain (an escape, or a
//! nested value that we do not read) is left to `serde_json`.

use std::borrow::Cow;

use filterlab_lanes::Backend;
use filterlab_lanes::json::plain_text;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::ethereum::fields::Key;
use crate::ethereum::value::{Problem, Radix, Value};

/// A number as ethers 5 saves it.
#[derive(Deserialize)]
struct BigNumber<'a> {
    #[serde(alias = "_hex")]
    hex: &'a str,
}

/// A place in JSON text, from which values are read one after another.
pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The offset of the first byte that is not yet read.
    at: usize,
    radix: Radix,
}

/// The text of JSON that nothing has checked yet.
///
/// The scanner does not look for control characters in strings, and a run of zeros in a damaged file
/// can join two lines into one that still scans. So text that has any must pass `serde_json` first.
pub(super) fn scannable(json: &[u8]) -> Result<&str, Problem> {
    if let Some(plain) = plain_text(Backend::selected(), json) {
        return Ok(plain);
    }
    let text = str::from_utf8(json).map_err(|_| "not UTF-8 text")?;
    let valid = serde_json::from_str::<IgnoredAny>(text);
    valid.map(|_| text).map_err(|error| format!("not valid JSON: {error}"))
}

impl<'a> Scanner<'a> {
    /// Reads `text`, which must be one value, with `read`.
    #[inline]
    pub(super) fn whole<T>(
        text: &'a str,
        radix: Radix,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut scanner = Self { text, at: 0, radix };
        let value = read(&mut scanner)?;
        if scanner.peek().is_some() { Err(scanner.expected("nothing more")) } else { Ok(value) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The first byte of what comes next.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Option<u8> {
        match *self.text.as_bytes().get(self.at)? {
            ..=b' ' => self.peek_past_spaces(),
            byte => Some(byte),
        }
    }

    #[inline(never)]
    fn peek_past_spaces(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn take(&mut self, symbol: u8) -> bool {
        let found =
            self.text.as_bytes().get(self.at) == Some(&symbol) || self.peek() == Some(symbol);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn require(&mut self, symbol: u8, what: &str) -> Result<(), Problem> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Problem {
        format!("expected {what} at `{}`", crate::secrets::preview(self.rest(), 20))
    }

    /// Calls `member` at the value of each key that we know, which it must read or skip.
    #[inline]
    pub(super) fn object(
        &mut self,
        member: impl FnMut(&mut Self, Key) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.object_keyed(Key::of, member)
    }

    /// Hands over the next value. `null` is as if it were not there. A number is taken as text,
    /// as some exceed what a JSON parser keeps exactly.
    #[inline(always)]
    pub(super) fn scalar(
        &mut self,
        set: impl FnOnce(Value) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let string;
        let value = if self.peek() == Some(b'"') {
            string = self.string()?;
            Value::Text(&string, self.radix)
        } else {
            match self.other()? {
                "null" => return Ok(()),
                text => unquoted(text),
            }
        };
        set(value)
    }

    /// As [`Self::object`], for an object that has keys of its own.
    #[inline]
    pub(super) fn object_keyed<K>(
        &mut self,
        key_of: impl Fn(&str) -> Option<K>,
        mut member: impl FnMut(&mut Self, K) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.require(b'{', "an object")?;
        if self.take(b'}') {
            return Ok(());
        }
        loop {
            let name = self.string()?;
            self.require(b':', "a colon")?;
            match key_of(&name) {
                Some(key) => member(self, key).map_err(|problem| of_member(&name, &problem))?,
                None => self.skip()?,
            }
            if !self.take(b',') {
                return self.require(b'}', "a comma or a closing brace");
            }
        }
    }

    /// Calls `element` at each element. Says whether there was a list, and not `null`.
    #[inline]
    pub(super) fn list(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Result<(), Problem>,
    ) -> Result<bool, Problem> {
        if self.peek() == Some(b'n') {
            return self.skip().map(|()| false);
        }
        self.require(b'[', "a list")?;
        if self.take(b']') {
            return Ok(true);
        }
        loop {
            element(self)?;
            if !self.take(b',') {
                return self.require(b']', "a comma or a closing bracket").map(|()| true);
            }
        }
    }

    #[inline]
    pub(super) fn skip(&mut self) -> Result<(), Problem> {
        if self.peek() == Some(b'"') { self.string().map(drop) } else { self.other().map(drop) }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Cow<'a, str>, Problem> {
        self.require(b'"', "a string")?;
        let inside = &self.text.as_bytes()[self.at..];
        match quote_or_escape(inside) {
            Some(length) if inside[length] == b'"' => {
                let string = &self.text[self.at..self.at + length];
                self.at += length + 1;
                Ok(string.into())
            }
            _ => {
                self.at -= 1;
                self.deserialize::<String>().map(Cow::from)
            }
        }
    }

    /// The text of a value that is not a string. Any space before it must have been passed.
    #[inline]
    fn other(&mut self) -> Result<&'a str, Problem> {
        let (start, rest) = (self.at, self.rest());
        match ["false", "null"].into_iter().find(|word| rest.starts_with(word)) {
            Some(word) => self.at += word.len(),
            None => drop(self.deserialize::<IgnoredAny>()?),
        }
        Ok(&self.text[start..self.at])
    }

    /// Leaves the next value to `serde_json`.
    #[inline(never)]
    fn deserialize<T: Deserialize<'a>>(&mut self) -> Result<T, Problem> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter();
        let value =
            values.next().and_then(Result::ok).ok_or_else(|| self.expected("valid JSON"))?;
        self.at += values.byte_offset();
        Ok(value)
    }
}

#[cold]
fn of_member(name: &str, problem: &str) -> Problem {
    format!("{name}: {problem}")
}

/// Keys, numbers and hashes end too soon for a call of `memchr` to pay.
#[inline(always)]
fn quote_or_escape(text: &[u8]) -> Option<usize> {
    let mut passed = 0;
    for stretch in text.as_chunks().0.iter().take(3) {
        match filterlab_lanes::json::quote_or_escape(stretch) {
            Some(at) => return Some(passed + at),
            None => passed += stretch.len(),
        }
    }
    memchr::memchr2(b'"', b'\\', &text[passed..]).map(|at| passed + at)
}

fn unquoted(text: &str) -> Value<'_> {
    match text.starts_with('{').then(|| serde_json::from_str(text)) {
        Some(Ok(BigNumber { hex })) => Value::Text(hex, Radix::Hex),
        _ => Value::Text(text, Radix::Decimal),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn strings_read_as_serde_json_wrote_them(text in r#"[a-c"\\é\n]{0,3}[a-c!#\[\]é]{0,120}["\\]?"#) {
            let object = json!({"a": [text, {"data": 1.5}], "data": text, "z": null});
            for json in [format!("{object}"), format!("{object:#}")] {
                let mut seen = Vec::new();
                let mut keep = |value: Value| {
                    seen.push(format!("{value:?}"));
                    Ok(())
                };
                Scanner::whole(&json, Radix::Hex, |all| all.object(|one, _| one.scalar(&mut keep))).unwrap();
                prop_assert_eq!(seen, [format!("{:?}", Value::Text(&text, Radix::Hex))]);
            }
        }

        #[test]
        fn only_json_is_accepted(inside in r#"("a":|"data":|"é"|null|false|1|"a\x00"|[\[\]{},:"\\ \n\x0c]){0,7}"#) {
            let json = format!("{{{inside}}}");
            let scan = |text| Scanner::whole(text, Radix::Hex, |all| all.object(|one, _| one.skip()));
            let scanned = scannable(json.as_bytes()).and_then(scan);
            prop_assert_eq!(scanned.is_ok(), serde_json::from_str::<IgnoredAny>(&json).is_ok());
        }
    }
}
