//! Compares the fields that a reply gives with an answer's, step by step.

use serde::Serialize;
use serde_json::{Value, json};

use crate::case::Kind;

/// The outcome of comparing one reply with its answer.
#[derive(Default)]
pub(crate) struct Comparison {
    /// The steps that the reply gave.
    pub compared: Vec<&'static str>,
    /// `None` if all of those agree.
    pub difference: Option<Difference>,
}

/// The first value that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The entry of the kind's steps in which it lies, such as `elements[].value`.
    #[serde(skip)]
    pub(crate) step: &'static str,
    /// The step with its indices, such as `elements[2].value`.
    pub field: String,
    /// In two byte strings, the offset of the first byte that differs.
    pub byte: Option<usize>,
    /// `null` stands for what lies past the end of a list.
    pub expected: Value,
    pub actual: Value,
}

pub(crate) fn compare(kind: &Kind, answer: &Value, reply: &Value) -> Comparison {
    // An implementation may refuse any case.
    if is_set(&reply["refused"]) {
        let difference = (answer["refused"] != true)
            .then(|| Difference::at("refused", "refused".into(), &json!(false), &reply["refused"]));
        return Comparison { compared: vec!["refused"], difference };
    }
    let compared = Vec::from_iter(kind.steps.iter().copied().filter(|step| gives(reply, step)));
    let difference = compared.iter().find_map(|step| first(step, step, "", answer, reply));
    Comparison { compared, difference }
}

/// The first key of a path, whether it holds a list of objects, and the path within it.
fn split(path: &str) -> (&str, bool, &str) {
    let (head, rest) = path.split_once('.').unwrap_or((path, ""));
    (head.trim_end_matches("[]"), head.ends_with("[]"), rest)
}

/// A value of the wrong shape counts as given, so that it fails instead of being passed over.
fn gives(value: &Value, path: &str) -> bool {
    if path.is_empty() || !value.is_object() {
        return true;
    }
    let (key, is_list, rest) = split(path);
    match value.get(key) {
        None => false,
        Some(Value::Array(items)) if is_list => items.iter().any(|item| gives(item, rest)),
        Some(inner) => is_list || gives(inner, rest),
    }
}

/// Follows what is left of a step's `path` from the place `at`, in both values.
fn first(
    step: &'static str,
    path: &str,
    at: &str,
    expected: &Value,
    actual: &Value,
) -> Option<Difference> {
    match (expected, actual) {
        (Value::Array(expected), Value::Array(actual)) => (0..expected.len().max(actual.len()))
            .find_map(|index| {
                let at = format!("{at}[{index}]");
                match (expected.get(index), actual.get(index)) {
                    (Some(expected), Some(actual)) => first(step, path, &at, expected, actual),
                    (expected, actual) => {
                        let [expected, actual] = [expected, actual].map(|v| v.unwrap_or_default());
                        Some(Difference::at(step, at, expected, actual))
                    }
                }
            }),
        (Value::Object(_), Value::Object(_)) if !path.is_empty() => {
            let (key, _, rest) = split(path);
            let at = if at.is_empty() { key.into() } else { format!("{at}.{key}") };
            first(step, rest, &at, &expected[key], &actual[key])
        }
        _ => (!same(step, expected, actual))
            .then(|| Difference::at(step, at.into(), expected, actual)),
    }
}

fn same(step: &str, expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        // It is a number, and in hex only because many JSON readers would round it.
        (Value::String(expected), _) if step.ends_with("siphash") => {
            let text = actual.as_str();
            let in_hex = text.and_then(|text| u64::from_str_radix(&bare_hex(text), 16).ok());
            let readings = [in_hex, whole(actual)];
            readings.iter().flatten().any(|hash| format!("{hash:016x}") == *expected)
        }
        (Value::String(expected), Value::String(actual)) => *expected == bare_hex(actual),
        (Value::Number(_), _) if expected.is_u64() => expected.as_u64() == whole(actual),
        _ => expected == actual,
    }
}

/// A whole number may have a point, or be in a string, as JavaScript's BigInt must be.
pub(crate) fn whole(value: &Value) -> Option<u64> {
    let with_point = || value.as_f64().filter(|&n| n as u64 as f64 == n).map(|n| n as u64);
    value.as_u64().or_else(with_point).or_else(|| value.as_str()?.parse().ok())
}

/// Hex may have capitals and `0x`.
pub(crate) fn bare_hex(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    text.strip_prefix("0x").unwrap_or(&text).into()
}

/// `refused` and `unsupported` take `true` or a reason.
pub(crate) fn is_set(flag: &Value) -> bool {
    !matches!(flag, Value::Null | Value::Bool(false))
}

impl Difference {
    fn at(step: &'static str, field: String, expected: &Value, actual: &Value) -> Self {
        let byte = expected.as_str().zip(actual.as_str()).map(|(expected, actual)| {
            let actual = bare_hex(actual);
            expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count() / 2
        });
        Self { step, field, byte, expected: expected.clone(), actual: actual.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIND: Kind = Kind { name: "", steps: &["n", "parts[].bits", "core.bytes", "filter"] };

    fn outcome(reply: Value) -> (usize, Option<String>) {
        let parts = json!([{"bits": [1, 2]}, {"bits": [3]}]);
        let answer = json!({"n": 2, "parts": parts, "core": {"bytes": 5}, "filter": "02ab"});
        let Comparison { compared, difference } = compare(&KIND, &answer, &reply);
        (compared.len(), difference.map(|difference| difference.field))
    }

    #[test]
    fn only_expected_fields_are_a_check() {
        for reply in [
            json!({}),
            json!({"fliter": "02ab", "refused": false}),
            json!({"parts": [{"given": 1}, {"given": 2}], "core": {}}),
            json!({"parts": []}),
        ] {
            assert_eq!(outcome(reply), (0, None));
        }
        assert_eq!(outcome(json!({"n": 2.0, "filter": "0x02AB"})), (2, None));
        assert_eq!(outcome(json!({"n": "2", "filter": "0X02AB"})), (2, None));
    }

    #[test]
    fn a_siphash_is_a_number_however_it_is_spelled_and_bytes_are_not() {
        let (expected, hash) = (json!("0123456789abcdef"), 0x0123_4567_89ab_cdef_u64);
        for spelled in [json!(hash), json!(hash.to_string()), json!("0x123456789abcdef")] {
            assert!(same("elements[].siphash", &expected, &spelled));
            assert!(!same("filter", &expected, &spelled));
        }
        for wrong in [json!(hash + 1), json!(hash as f64), json!("efcdab8967452301"), json!(null)] {
            assert!(!same("elements[].siphash", &expected, &wrong));
        }
    }

    #[test]
    fn the_first_step_that_differs_is_named() {
        for (reply, field) in [
            (json!({"filter": "00", "n": 3}), "n"),
            (json!({"n": "3"}), "n"),
            (json!({"n": 2.5}), "n"),
            (json!({"filter": null}), "filter"),
            (json!({"filter": "02ab00"}), "filter"),
            (json!({"parts": [{"bits": [1, 9]}, {"bits": [3]}]}), "parts[0].bits[1]"),
            (json!({"parts": [{"bits": [1, 2]}]}), "parts[1]"),
            (json!({"parts": [{"bits": [1, 2]}, {}]}), "parts[1].bits"),
            (json!({"parts": [{"bits": [1, 2]}, {"bits": [3, null]}]}), "parts[1].bits[1]"),
            (json!({"parts": [[1, 2], [3]]}), "parts[0]"),
            (json!({"parts": {"bits": 1}}), "parts"),
            (json!({"core": 5}), "core"),
            (json!({"refused": "too long", "n": 2}), "refused"),
        ] {
            assert_eq!(outcome(reply).1.as_deref(), Some(field));
        }
    }
}
