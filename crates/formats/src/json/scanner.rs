//! Walks JSON in one pass, without copying it.
//!
//! Recordings are nearly all short keys and long hex strings, and finding a string's end with
//! `memchr` is much faster than a general parser's scan. Whatever is not plain (an escape, or a
//! nested value that we do not read) is left to `serde_json`.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::record::without_position;

/// What is wrong with a value, to follow its field's name.
pub(crate) type Problem = String;

/// A place in JSON text, from which values are read one after another.
pub(crate) struct Scanner<'a, Dialect = ()> {
    text: &'a str,
    /// The offset of the first byte that is not yet read.
    at: usize,
    /// What the reader of a format knows about how this file spells its values.
    pub(crate) dialect: Dialect,
}

/// The text of a record.
pub(crate) fn as_text(json: &[u8]) -> Result<&str, Problem> {
    simdutf8::basic::from_utf8(json).map_err(|_| "not UTF-8 text".into())
}

impl<'a, Dialect> Scanner<'a, Dialect> {
    /// Reads `text`, which must be one value, with `read`.
    #[inline]
    pub(crate) fn whole<T>(
        text: &'a str,
        dialect: Dialect,
        read: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut scanner = Self { text, at: 0, dialect };
        let value = read(&mut scanner)?;
        if scanner.peek().is_some() { Err(scanner.expected("nothing more")) } else { Ok(value) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The first byte of what comes next.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<u8> {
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

    /// Calls `member` at the value of each key that `key_of` knows, which it must read or skip.
    #[inline]
    pub(crate) fn object_keyed<K>(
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
    pub(crate) fn list(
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
    pub(crate) fn skip(&mut self) -> Result<(), Problem> {
        if self.peek() == Some(b'"') { self.string().map(drop) } else { self.other().map(drop) }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>, Problem> {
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
    pub(crate) fn other(&mut self) -> Result<&'a str, Problem> {
        let (start, rest) = (self.at, self.rest());
        match ["false", "null"].into_iter().find(|word| rest.starts_with(word)) {
            Some(word) => self.at += word.len(),
            None => drop(self.deserialize::<IgnoredAny>()?),
        }
        Ok(&self.text[start..self.at])
    }

    /// Leaves the next value to `serde_json`.
    #[inline(never)]
    pub(crate) fn deserialize<T: Deserialize<'a>>(&mut self) -> Result<T, Problem> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter();
        let value = match values.next() {
            Some(Ok(value)) => value,
            Some(Err(error)) if error.is_data() => return Err(without_position(&error)),
            _ => return Err(self.expected("valid JSON")),
        };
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
