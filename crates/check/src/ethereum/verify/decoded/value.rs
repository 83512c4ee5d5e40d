//! Whether a cell spells a decoded value.

use std::collections::BTreeMap;

use alloy_dyn_abi::DynSolValue;
use alloy_json_abi::Param;
use alloy_primitives::{I256, U256, hex, keccak256};
use serde_json::value::RawValue;

use super::number::{Alteration, Decimal};

/// How databases and dataframes write a null.
const NULLS: [&str; 7] = ["", "null", "none", "nan", "na", "n/a", "\\N"];

/// Why a cell was not found to be the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mismatch {
    Differs(Alteration),
    /// It is an object, and the declaration does not name the tuple's members.
    UnnamedMembers,
}

const DIFFERS: Mismatch = Mismatch::Differs(Alteration::Unknown);

/// `members` are those of the tuple that `value` is, or is a list of.
pub(super) fn compare(cell: &str, value: &DynSolValue, members: &[Param]) -> Result<(), Mismatch> {
    let text = unguarded(cell);
    let is_equal = match value {
        DynSolValue::String(string) if cell == string => true,
        DynSolValue::Bytes(bytes) if bytes.is_empty() && is_null(text) => true,
        DynSolValue::String(string) if string.is_empty() && text == "\\N" => true,
        _ if is_null(text) => return Err(Mismatch::Differs(Alteration::Empty)),
        DynSolValue::Uint(number, _) => return compare_number(text, &number.to_string()),
        DynSolValue::Int(number, _) => {
            let is_word = bytes_in(text).is_some_and(|bytes| bytes == number.to_be_bytes::<32>());
            return if is_word { Ok(()) } else { compare_number(text, &number.to_string()) };
        }
        DynSolValue::Bool(flag) => {
            let words = if *flag { ["true", "t", "1"] } else { ["false", "f", "0"] };
            words.iter().any(|word| text.eq_ignore_ascii_case(word))
        }
        DynSolValue::Address(address) => bytes_in(text.strip_prefix("xdc").unwrap_or(text))
            .is_some_and(|bytes| bytes == address[..] || bytes == address.into_word()[..]),
        DynSolValue::Function(function) => bytes_in(text).is_some_and(|it| it == function[..]),
        DynSolValue::FixedBytes(word, size) => bytes_in(text).is_some_and(|it| it == word[..*size]),
        DynSolValue::Bytes(bytes) => bytes_in(text).is_some_and(|it| it == *bytes),
        // A binary column gives its text in hex.
        DynSolValue::String(string) => cell == hex::encode_prefixed(string),
        DynSolValue::Tuple(values) => return compare_tuple(text, values, members),
        list => {
            let values = list.as_array().or(list.as_fixed_array()).ok_or(DIFFERS)?;
            let cells =
                elements(text).filter(|cells| cells.len() == values.len()).ok_or(DIFFERS)?;
            return cells
                .iter()
                .zip(values)
                .try_for_each(|(it, value)| compare(it, value, members));
        }
    };
    is_equal.then_some(()).ok_or(DIFFERS)
}

/// A log holds only the hash of an indexed string or of indexed bytes. A table may hold either.
pub(super) fn is_preimage(cell: &str, kind: &str, topic: &DynSolValue) -> bool {
    let preimage = match kind {
        "string" => Some(cell.into()),
        "bytes" => bytes_in(unguarded(cell)),
        _ => None,
    };
    preimage.is_some_and(|bytes| topic.as_word() == Some(keccak256(bytes)))
}

pub(super) fn is_null(text: &str) -> bool {
    NULLS.iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// As a message gives it.
pub(super) fn spelled(value: &DynSolValue) -> String {
    let list = |all: &[DynSolValue]| Vec::from_iter(all.iter().map(spelled)).join(", ");
    match value {
        DynSolValue::Bool(flag) => flag.to_string(),
        DynSolValue::Int(number, _) => I256::to_string(number),
        DynSolValue::Uint(number, _) => U256::to_string(number),
        DynSolValue::Address(address) => address.to_string(),
        DynSolValue::String(string) => string.clone(),
        DynSolValue::Tuple(all) => format!("({})", list(all)),
        DynSolValue::Array(all) | DynSolValue::FixedArray(all) => format!("[{}]", list(all)),
        bytes => hex::encode_prefixed(bytes.abi_encode_packed()),
    }
}

/// Without the `="..."` or the apostrophe that keeps a spreadsheet from rounding it.
fn unguarded(cell: &str) -> &str {
    let text = cell.trim();
    let formula = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.or(text.strip_prefix('\'')).unwrap_or(text)
}

fn bytes_in(text: &str) -> Option<Vec<u8>> {
    hex::decode(["\\x", "0X"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text)).ok()
}

fn compare_number(text: &str, exact: &str) -> Result<(), Mismatch> {
    if text == exact {
        return Ok(());
    }
    match Decimal::read(text).zip(Decimal::plain(exact)).ok_or(DIFFERS)? {
        (given, exact) if given == exact => Ok(()),
        (given, exact) => Err(Mismatch::Differs(given.alteration_of(&exact, text))),
    }
}

fn compare_tuple(text: &str, values: &[DynSolValue], members: &[Param]) -> Result<(), Mismatch> {
    let cells = match serde_json::from_str::<BTreeMap<String, &RawValue>>(text) {
        Ok(_) if members.iter().any(|member| member.name.is_empty()) => {
            return Err(Mismatch::UnnamedMembers);
        }
        Ok(object) => members
            .iter()
            .map(|member| object.get(&member.name).map(|it| unquoted(it.get())))
            .collect(),
        Err(_) => elements(text),
    };
    let cells: Vec<String> = cells.filter(|cells| cells.len() == values.len()).ok_or(DIFFERS)?;
    let mut all = cells.iter().zip(values).zip(members);
    all.try_for_each(|((cell, value), member)| compare(cell, value, &member.components))
}

/// The elements of a list as JSON, Python, PostgreSQL or Trino writes it: in any brackets or none,
/// and with commas or else spaces between them.
fn elements(text: &str) -> Option<Vec<String>> {
    let inside = [('[', ']'), ('(', ')'), ('{', '}')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let inside = inside.unwrap_or(text).trim();
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let (mut commas, mut spaces) = (Vec::new(), Vec::new());
    for (at, byte) in inside.bytes().enumerate() {
        match (quote, byte) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'[' | b'(' | b'{') => depth += 1,
            (None, b']' | b')' | b'}') => depth = depth.checked_sub(1)?,
            (None, b',') if depth == 0 => commas.push(at),
            (None, _) if depth == 0 && byte.is_ascii_whitespace() => spaces.push(at),
            _ => {}
        }
    }
    let has_commas = !commas.is_empty();
    let (mut start, mut cells) = (0, Vec::new());
    for end in if has_commas { commas } else { spaces }.into_iter().chain([inside.len()]) {
        let cell = inside[start..end].trim();
        cells.extend((has_commas || !cell.is_empty()).then(|| unquoted(cell)));
        start = end + 1;
    }
    Some(cells)
}

fn unquoted(text: &str) -> String {
    let single = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    serde_json::from_str(text).unwrap_or_else(|_| single.unwrap_or(text).into())
}

#[cfg(test)]
mod tests {
    use alloy_dyn_abi::DynSolType;
    use proptest::prelude::*;

    use super::*;

    /// `value` is read by alloy's own parser.
    fn outcome(kind: &str, value: &str, cell: &str) -> Result<(), Mismatch> {
        let value = DynSolType::parse(kind).unwrap().coerce_str(value).unwrap();
        compare(cell, &value, &Param::parse(kind).unwrap().components)
    }

    #[test]
    fn a_value_is_found_in_each_of_its_spellings_and_in_no_other() {
        let cases: [(&str, &str, &[&str], &[&str]); 9] = [
            (
                "uint256",
                "1234000",
                &["0x12d450", "1,234,000", "1.234.000", "1 234 000,00", "1.234E+06", "1234000n"],
                &["1234001", "-1234000", "1234000.5", "12,34,000", "0x", "1e", "12d450", "1e99999"],
            ),
            ("uint256", "0", &["0", "0.0", "0x00", "=\"0\""], &["", "null", "0x", "-", ".", "n"]),
            ("int24", "-5", &["-5", "-0x5", "'-5"], &["5", "0xfffffb", "--5"]),
            ("bool", "true", &["TRUE", "t", "1"], &["false", "0", "2"]),
            ("bytes2", "0x00ab", &["\\x00AB", "00ab"], &["0xab", "0x00ab00"]),
            ("string", "\"a b\"", &["a b", "0x612062"], &["a b ", "A b", ""]),
            (
                "uint8[]",
                "[1, 20]",
                &["[1,20]", "{1,20}", "[ 1 20]", "[\"1\", \"0x14\"]", "1,20"],
                &["[1]", "[20,1]", "[1,20,]", "[1,,20]", "[[1,20]]", "[]"],
            ),
            ("string[]", "[\"a,b\", \"c\"]", &["['a,b', 'c']", "{\"a,b\",c}"], &["[a,b,c]"]),
            ("(uint8,bool)[]", "[(1,true)]", &["[[1,true]]", "{\"(1,t)\"}"], &["[[1,false]]"]),
        ];
        for (kind, value, right, wrong) in cases {
            right.iter().for_each(|cell| assert_eq!(outcome(kind, value, cell), Ok(()), "{cell}"));
            wrong.iter().for_each(|cell| assert!(outcome(kind, value, cell).is_err(), "{cell}"));
        }
        assert_eq!(outcome("(uint8,bool)", "(1,true)", "{\"a\":1}"), Err(Mismatch::UnnamedMembers));
    }

    #[test]
    fn a_cause_is_named_only_if_it_gives_the_cell() {
        let (scaled, both) =
            (Alteration::Scaled { decimals: 18 }, Alteration::ScaledAndRounded { decimals: 18 });
        for (cell, cause) in [
            ("1.23457E+21", Alteration::Rounded),
            ("1,23457E+21", Alteration::Rounded),
            ("1234567890123450000000", Alteration::Rounded),
            // Python's `repr(float(n))`, and its `int(float(n))`.
            ("1.2345678901234568e+21", Alteration::Rounded),
            ("1234567890123456774144", Alteration::Rounded),
            ("1234.567890123456789012", scaled),
            ("1,234.567890123456789012", scaled),
            ("1234.567890123457", both),
            ("1234,57", both),
            ("1234567890123456789013", Alteration::Unknown),
            ("1.23458E+21", Alteration::Unknown),
            ("1234.58", Alteration::Unknown),
            ("1200000000000000000000", Alteration::Unknown),
            ("12", Alteration::Unknown),
            ("NULL", Alteration::Empty),
        ] {
            let found = outcome("uint256", "1234567890123456789012", cell);
            assert_eq!(found, Err(Mismatch::Differs(cause)), "{cell}");
        }
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn every_bit_of_a_number_counts(word: [u8; 32], shift in 0..256_usize, bit in 0..256_usize) {
            let number = U256::from_be_bytes(word) >> shift;
            for (given, is_equal) in [(number, true), (number ^ (U256::ONE << bit), false)] {
                for cell in [format!("{given}.0"), format!("{given:#x}")] {
                    let found = compare(&cell, &DynSolValue::Uint(number, 256), &[]);
                    prop_assert_eq!(found.is_ok(), is_equal, "{}", cell);
                }
            }
        }
    }
}
