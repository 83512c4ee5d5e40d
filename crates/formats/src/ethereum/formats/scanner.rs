//! Walks JSON in one pass, without copying it.
//!
//! Receipts are nearly all short keys and long hex strings, and finding a string's end with
//! `memchr` is much faster than a general parser's scan. Whatever is not plain (an escape, or a
//! nested value that we do not read) is left to `serde_json`.

use std::borrow::Cow;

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
    rest: &'a str,
    radix: Radix,
}

impl<'a> Scanner<'a> {
    /// Reads `json`, which must be one value, with `read`.
    pub(super) fn whole<T>(
        json: &'a str,
        radix: Radix,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut scanner = Self { rest: json, radix };
        let value = read(&mut scanner)?;
        if scanner.peek().is_some() { Err(scanner.expected("nothing more")) } else { Ok(value) }
    }

    /// The first byte of what comes next.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<u8> {
        if self.rest.as_bytes().first()?.is_ascii_whitespace() {
            self.rest = self.rest.trim_ascii_start();
        }
        self.rest.as_bytes().first().copied()
    }

    #[inline]
    fn take(&mut self, symbol: u8) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    #[inline]
    fn require(&mut self, symbol: u8, what: &str) -> Result<(), Problem> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Problem {
        format!("expected {what} at `{}`", crate::secrets::preview(self.rest, 20))
    }

    /// Calls `member` at the value of each key that we know, which it must read or skip.
    #[inline]
    pub(super) fn object(
        &mut self,
        member: impl FnMut(&mut Self, Key) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.object_keyed(Key::of, member)
    }

    /// The same for an object that has keys of its own.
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
                Some(key) => member(self, key).map_err(|problem| format!("{name}: {problem}"))?,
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

    /// Hands over the next value. `null` is as if it were not there. A number is taken as text,
    /// as some exceed what a JSON parser keeps exactly.
    #[inline]
    pub(super) fn scalar(
        &mut self,
        set: impl FnOnce(Value) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if self.peek() == Some(b'"') {
            let radix = self.radix;
            return set(Value::Text(&self.string()?, radix));
        }
        match self.other()? {
            "null" => Ok(()),
            text if text.starts_with('{') => match serde_json::from_str(text) {
                Ok(BigNumber { hex }) => set(Value::Text(hex, Radix::Hex)),
                Err(_) => set(Value::Text(text, Radix::Decimal)),
            },
            text => set(Value::Text(text, Radix::Decimal)),
        }
    }

    #[inline]
    pub(super) fn skip(&mut self) -> Result<(), Problem> {
        if self.peek() == Some(b'"') { self.string().map(drop) } else { self.other().map(drop) }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Cow<'a, str>, Problem> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string"));
        }
        let inside = &self.rest[1..];
        match quote_or_escape(inside.as_bytes()) {
            Some(end) if inside.as_bytes()[end] == b'"' => {
                self.rest = &inside[end + 1..];
                Ok(inside[..end].into())
            }
            _ => self.delegate::<String>().map(Cow::from),
        }
    }

    /// The text of a value that is not a string.
    #[inline]
    fn other(&mut self) -> Result<&'a str, Problem> {
        let start = self.rest;
        match ["false", "null"].iter().find_map(|word| start.strip_prefix(word)) {
            Some(rest) => self.rest = rest,
            None => drop(self.delegate::<IgnoredAny>()?),
        }
        Ok(&start[..start.len() - self.rest.len()])
    }

    #[inline(never)]
    fn delegate<T: Deserialize<'a>>(&mut self) -> Result<T, Problem> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value =
            values.next().and_then(Result::ok).ok_or_else(|| self.expected("valid JSON"))?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }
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
        fn only_json_is_accepted(inside in r#"("a":|"data":|"é"|null|false|1|[\[\]{},:"\\ ]){0,7}"#) {
            let json = format!("{{{inside}}}");
            let scanned = Scanner::whole(&json, Radix::Hex, |all| all.object(|one, _| one.skip()));
            prop_assert_eq!(scanned.is_ok(), serde_json::from_str::<IgnoredAny>(&json).is_ok());
        }
    }
}
