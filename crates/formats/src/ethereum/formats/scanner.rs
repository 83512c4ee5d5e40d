//! The keys and scalars of Ethereum's JSON, as the scanner meets them.

use serde::Deserialize;

use crate::ethereum::fields::Key;
use crate::ethereum::value::{Problem, Radix, Value};

/// A number as ethers 5 saves it.
#[derive(Deserialize)]
struct BigNumber<'a> {
    #[serde(alias = "_hex")]
    hex: &'a str,
}

/// A scanner that knows how its file writes numbers.
pub(super) type Scanner<'a> = crate::json::Scanner<'a, Radix>;

impl Scanner<'_> {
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
            Value::Text(&string, self.dialect)
        } else {
            match self.other()? {
                "null" => return Ok(()),
                text => unquoted(text),
            }
        };
        set(value)
    }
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
        fn only_json_is_accepted(inside in r#"("a":|"data":|"é"|null|false|1|[\[\]{},:"\\ ]){0,7}"#) {
            let json = format!("{{{inside}}}");
            let scanned = Scanner::whole(&json, Radix::Hex, |all| all.object(|one, _| one.skip()));
            prop_assert_eq!(scanned.is_ok(), serde_json::from_str::<IgnoredAny>(&json).is_ok());
        }
    }
}
