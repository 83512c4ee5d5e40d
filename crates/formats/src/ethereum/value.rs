//! One scalar of a JSON object or a table row, in any spelling that tools give it.

use filterlab_chain::ethereum::{Field, Header, hex};

use crate::secrets::preview;

/// How a file writes numbers that lack `0x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Radix {
    Decimal,
    /// Every `0x` was stripped, which shows in numbers such as `e4e1c0`.
    Hex,
}

/// A scalar as its format gives it, before the field says what it must be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Text(&'a str, Radix),
    Number(u64),
    Bytes(&'a [u8]),
}

/// What is wrong with a value, to follow its field's name.
pub(super) type Problem = String;

impl Value<'_> {
    /// Exactly `N` bytes.
    #[inline]
    pub(super) fn array<const N: usize>(self) -> Result<[u8; N], Problem> {
        let array = match self {
            Self::Text(text, _) => const_hex::decode_to_array(digits(text)).ok(),
            Self::Bytes(bytes) => bytes.try_into().ok(),
            Self::Number(_) => None,
        };
        array.ok_or_else(|| self.is_no_array(N))
    }

    #[cold]
    fn is_no_array(self, bytes: usize) -> Problem {
        self.is_not(&format!("{bytes} bytes of hex"))
    }

    pub(super) fn bytes(self) -> Result<Vec<u8>, Problem> {
        let bytes = match self {
            Self::Text(text, _) => const_hex::decode(digits(text)).ok(),
            Self::Bytes(bytes) => Some(bytes.into()),
            Self::Number(_) => None,
        };
        bytes.ok_or_else(|| self.is_not("whole bytes of hex"))
    }

    #[inline]
    pub(super) fn number<T: TryFrom<u128>>(self) -> Result<T, Problem> {
        let number = match self {
            Self::Text(text, radix) => match quantity(text) {
                Some(number) => Some(number.into()),
                None => parse_number(text.trim_ascii(), radix),
            },
            Self::Number(number) => Some(number.into()),
            Self::Bytes(bytes) => bytes
                .iter()
                .try_fold(0u128, |sum, &byte| Some(sum.checked_mul(256)? + u128::from(byte))),
        };
        let number = number.and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.is_no_number(size_of::<T>() * 8))
    }

    #[cold]
    fn is_no_number(self, bits: usize) -> Problem {
        match self {
            Self::Text(text, _) if text.contains(['.', ',']) && text.contains(['e', 'E']) => {
                self.is_not("exact: a spreadsheet has rounded it, so use the original export")
            }
            _ => self.is_not(&format!("a whole number of at most {bits} bits")),
        }
    }

    pub(super) fn flag(self) -> Result<bool, Problem> {
        match self {
            Self::Text("false", _) => Ok(false),
            Self::Text("0x1", _) => Ok(true),
            _ if self.is_word("true") || self.is_word("success") => Ok(true),
            _ if self.is_word("false") || self.is_word("reverted") => Ok(false),
            _ => match self.number::<u8>() {
                Ok(number @ (0 | 1)) => Ok(number == 1),
                _ => Err(self.is_not("true, false, 1 or 0")),
            },
        }
    }

    pub(super) fn is_word(self, word: &str) -> bool {
        matches!(self, Self::Text(text, _) if text.trim().eq_ignore_ascii_case(word))
    }

    /// Whether it holds no digits, which is how some tools write an absent field.
    #[inline]
    pub(super) fn is_blank(self) -> bool {
        match self {
            Self::Text(text, _) => digits(text).is_empty(),
            Self::Bytes(bytes) => bytes.is_empty(),
            Self::Number(_) => false,
        }
    }

    /// Whether it is `0x` or its like, as opposed to an empty cell.
    pub(super) fn is_no_bytes(self) -> bool {
        self.is_blank() && !self.is_word("")
    }

    /// One of a list of topics. Hedera's relay writes `0x` for 32 zero bytes.
    #[inline]
    pub(super) fn topic(self) -> Result<[u8; 32], Problem> {
        self.array().or_else(|problem| self.is_word("0x").then_some([0; 32]).ok_or(problem))
    }

    /// A position, for whose zero explorers write `0x`.
    pub(super) fn index(self) -> Result<u64, Problem> {
        self.number().or_else(|problem| self.is_word("0x").then_some(0).ok_or(problem))
    }

    pub(super) fn unless_blank<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        if self.is_blank() { Ok(None) } else { read(self).map(Some) }
    }

    #[cold]
    pub(super) fn is_not(self, wanted: &str) -> Problem {
        let text = match self {
            Self::Text(text, _) => text.into(),
            Self::Number(number) => number.to_string(),
            Self::Bytes(bytes) => hex(bytes),
        };
        format!("`{}` is not {wanted}", preview(&text, 70))
    }
}

pub(super) fn set_field(header: &mut Header, field: Field, value: Value) -> Result<(), Problem> {
    // RLP writes zero as no bytes, so only text can be blank.
    if field == Field::LogsBloom && value.is_no_bytes() {
        header.set(field, Some(&[]));
    } else if field == Field::ExtraData || !(matches!(value, Value::Text(..)) && value.is_blank()) {
        with_payload(field, value, |payload| header.set(field, Some(payload)))?;
    }
    Ok(())
}

/// Hands over the bytes that RLP gives the value.
fn with_payload(field: Field, value: Value, take: impl FnOnce(&[u8])) -> Result<(), Problem> {
    let number = match field {
        Field::Difficulty | Field::BaseFeePerGas => value.number()?,
        Field::Number
        | Field::GasLimit
        | Field::GasUsed
        | Field::Timestamp
        | Field::BlobGasUsed
        | Field::ExcessBlobGas
        | Field::SlotNumber => u128::from(value.number::<u64>()?),
        Field::Miner => return value.array::<20>().map(|bytes| take(&bytes)),
        Field::LogsBloom => return value.array::<256>().map(|bytes| take(&bytes)),
        Field::ExtraData => return value.bytes().map(|bytes| take(&bytes)),
        // Eight bytes, which some tools shorten as if they were a number.
        Field::Nonce => {
            let bytes = value.array().or_else(|_| value.number().map(u64::to_be_bytes));
            return bytes.map(|bytes| take(&bytes));
        }
        _ => return value.array::<32>().map(|bytes| take(&bytes)),
    };
    take(&number.to_be_bytes()[number.leading_zeros() as usize / 8..]);
    Ok(())
}

/// Hex without its prefix: `0x`, the `\x` of PostgreSQL, or the `xdc` of an address on XDC.
#[inline]
pub(crate) fn digits(text: &str) -> &[u8] {
    match text.as_bytes().trim_ascii() {
        // The decoder strips a prefix too, so a doubled one is left whole for it to refuse.
        all @ [_, _, b'0', b'x' | b'X', ..] => all,
        [b'x', b'd', b'c', address @ ..] if address.len() == 40 => address,
        [b'0' | b'\\', b'x' | b'X', digits @ ..] | digits => digits,
    }
}

/// A number of up to 64 bits as a node writes it, which nearly every number is.
#[inline]
fn quantity(text: &str) -> Option<u64> {
    let digits = text.as_bytes().strip_prefix(b"0x").filter(|all| (1..=16).contains(&all.len()))?;
    digits
        .iter()
        .try_fold(0, |sum, &digit| Some(sum << 4 | u64::from(char::from(digit).to_digit(16)?)))
}

fn parse_number(text: &str, radix: Radix) -> Option<u128> {
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return u128::from_str_radix(digits, 16).ok();
    }
    if radix == Radix::Hex {
        return u128::from_str_radix(text, 16).ok();
    }
    text.parse().ok().or_else(|| without_decoration(text)?.parse().ok())
}

/// Undoes what cannot change a whole number's meaning: the `.0` of pandas, and separators between
/// thousands. A point is one only if there are several, as `1.000` is ambiguous.
fn without_decoration(text: &str) -> Option<String> {
    let text = [".0", ".00"].iter().find_map(|zero| text.strip_suffix(zero)).unwrap_or(text);
    let points = text.matches('.').count() > 1;
    let mut groups = text.split(|c| ",_' \u{a0}\u{202f}".contains(c) || (points && c == '.'));
    let lead = groups.next()?;
    let rest: Vec<&str> = groups.collect();
    let in_threes = (1..=3).contains(&lead.len()) && rest.iter().all(|group| group.len() == 3);
    (rest.is_empty() || in_threes).then(|| format!("{lead}{}", rest.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Value<'_> {
        Value::Text(text, Radix::Decimal)
    }

    #[test]
    fn numbers_in_every_spelling() {
        for spelling in ["483920", "0x76250", "0X076250", " 483920.0", "483,920", "483 920"] {
            assert_eq!(text(spelling).number(), Ok(483_920u64), "{spelling}");
        }
        assert_eq!(Value::Text("76250", Radix::Hex).number(), Ok(483_920u64));
        assert_eq!(Value::Bytes(&[0, 7, 0x62, 0x50]).number(), Ok(483_920u64));
        for spelling in ["483.920", "48,39", "-1", "1e3", "0x", "", "0x10000000000000000"] {
            assert!(text(spelling).number::<u64>().is_err(), "{spelling}");
        }
        assert!(text("7.29851E+12").number::<u64>().unwrap_err().contains("spreadsheet"));
    }

    #[test]
    fn bytes_in_every_spelling() {
        for spelling in ["0x00ab", "0X00AB", "00aB", "\\x00ab"] {
            assert_eq!(text(spelling).array(), Ok([0, 0xab]), "{spelling}");
        }
        for spelling in ["0xab", "0x0ab", "0x00abcd", "0x00ag", "0x0x00ab"] {
            assert!(text(spelling).array::<2>().is_err(), "{spelling}");
        }
    }
}
