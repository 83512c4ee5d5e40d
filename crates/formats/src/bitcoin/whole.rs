//! A whole number as scripts and spreadsheets respell it: `113`, `"113"`, `113.0` or `0x71`.

use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::value::RawValue;

use crate::secrets::preview;

/// A whole number, read from any of its spellings.
#[derive(Clone, Copy)]
pub(super) struct Whole<T>(pub(super) T);

impl<T: TryFrom<i64>> FromStr for Whole<T> {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim_matches('"');
        // A spreadsheet rounds what it writes with an exponent, so that form is not trusted.
        let number = match text.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => text.strip_suffix(".0").unwrap_or(text).parse(),
        };
        number.ok().and_then(|number| number.try_into().ok()).map(Self).ok_or(())
    }
}

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        text.parse().map_err(|()| {
            Error::custom(format!("{} is not a whole number in range", preview(text, 40)))
        })
    }
}
