//! Lists of Ethereum addresses, and of the topics that may stand among candidates.

use super::{Cell, Kind, is_remark, plain_name};
use crate::ethereum::hex_digits;

const ADDRESS_BYTES: usize = 20;
const TOPIC_BYTES: usize = 32;
/// The zeros before an address in a topic or an ABI word.
const PADDING: usize = TOPIC_BYTES - ADDRESS_BYTES;
/// 2^160 has 49 digits. No amount comes near, and one address in a million has fewer than 43.
const DECIMAL_DIGITS: std::ops::RangeInclusive<usize> = 43..=49;
/// A word with this many hex digits was meant for an address, or for something longer.
const ADDRESS_LIKE: usize = 16;
/// Under a heading that promises no address, longer hex is a hash or code, and not a damaged one.
const LONGEST_DAMAGED: usize = 50;

/// What a heading contains if its column holds entries.
const NAMES: [&str; 6] = ["addr", "contract", "token", "emitter", "topic", "candidate"];

/// The headings that leave no doubt which address a record is about.
const SUBJECTS: [&str; 4] = ["address", "contract", "contractaddress", "tokenaddress"];

/// The kind of list whose entries are addresses, or topics too.
pub(super) struct Items {
    takes_topics: bool,
}

impl Items {
    pub(super) const ADDRESSES: Self = Self { takes_topics: false };
    pub(super) const WITH_TOPICS: Self = Self { takes_topics: true };

    fn in_cell(&self, cell: &Cell, entries: &mut Vec<Vec<u8>>) -> Result<(), String> {
        let is_promised = cell.name.is_none_or(|name| plain_name(name).ends_with("address"));
        for word in words(cell.text) {
            let digits = hex_digits(word);
            // "0x Protocol" and "0xBitcoin" are names, unless they stand for an address.
            let is_short_hex = || {
                word.starts_with("0x")
                    && !digits.is_empty()
                    && digits.iter().all(u8::is_ascii_hexdigit)
            };
            match const_hex::decode(digits) {
                Ok(item) if item.len() == ADDRESS_BYTES => entries.push(item),
                Ok(item) if item.len() == TOPIC_BYTES && self.takes_topics => entries.push(item),
                Ok(item) if is_padded_address(&item) => entries.push(item[PADDING..].into()),
                _ if is_like_address(word) && (is_promised || digits.len() <= LONGEST_DAMAGED) => {
                    return Err(self.damage(digits.len()));
                }
                _ if is_short_hex() && is_promised && is_shortened(cell.text) => {
                    return Err("an address was shortened for display; give all 40 digits".into());
                }
                _ if is_short_hex() && is_promised => return Err(self.damage(digits.len())),
                _ => {}
            }
        }
        Ok(())
    }

    fn damage(&self, digits: usize) -> String {
        let wanted = if self.takes_topics { "20 or 32" } else { "20" };
        let advice = match digits == 2 * TOPIC_BYTES {
            true => "; if it is a hash, put a heading above its column",
            false => "",
        };
        format!("a value of {digits} digits is not {wanted} bytes of hex{advice}")
    }
}

impl Kind for Items {
    type Entry = Vec<u8>;

    const ALLOWS_SEVERAL: bool = true;

    fn is_named_by(&self, name: &str) -> bool {
        let plain = plain_name(name);
        NAMES.iter().any(|part| plain.contains(part)) && !is_remark(name)
    }

    fn is_meant_in(&self, text: &str) -> bool {
        let is_meant =
            |word: &str| is_like_address(word) || word.len() > 2 && word.starts_with("0x");
        words(text).any(is_meant) || stands_for_address(text)
    }

    /// Takes every address, as one that is left out would be lost in silence. A remark is passed
    /// over only beside the plain name `address`: elsewhere `LINK` or `Admin` may be a contract's.
    fn entries(&self, record: &[Cell]) -> Result<Vec<Vec<u8>>, String> {
        let has_subject = record.iter().any(is_subject);
        let mut entries = Vec::new();
        for cell in record.iter().filter(|cell| !(has_subject && cell.name.is_some_and(is_remark)))
        {
            let is_listed = !has_subject && cell.name.is_some_and(|name| !is_label(name));
            let is_line = cell.name.is_none();
            if is_listed && stands_for_address(cell.text)
                || (is_listed || is_line) && has_lost_value(cell.text)
            {
                return Err(self.lack().into());
            }
            self.in_cell(cell, &mut entries)?;
        }
        let has_names = record.iter().any(|cell| cell.name.is_some());
        if !has_names && entries.len() > 1 && entries.iter().any(|item| item.len() == TOPIC_BYTES) {
            return Err("32 bytes of hex beside another value may be a private key; give the \
                        columns headings, or put each topic on a line of its own"
                .into());
        }
        Ok(entries)
    }

    /// Beside the plain name `address`, another column may be left blank.
    fn columns<'a>(&self, record: &[Cell<'a>]) -> Vec<(&'a str, bool)> {
        let has_subject = record.iter().any(is_subject);
        let is_optional = |cell: &Cell| has_subject && cell.text.trim().is_empty();
        let has_entry = |cell: &Cell| {
            let mut entries = Vec::new();
            self.in_cell(cell, &mut entries).is_ok() && !entries.is_empty()
        };
        // The cells of a row in JSON all stand under one key.
        let named = record.chunk_by(|a, b| a.name == b.name).filter_map(|cells| {
            let name = cells[0].name.filter(|name| !is_label(name))?;
            (!cells.iter().all(is_optional)).then(|| (name, cells.iter().any(has_entry)))
        });
        named.collect()
    }

    fn lack(&self) -> &'static str {
        match self.takes_topics {
            true => "no address of 40 hex digits, and no topic of 64, stands here",
            false => "no address of 40 hex digits stands here",
        }
    }
}

fn is_subject(cell: &Cell) -> bool {
    cell.name.is_some_and(|it| SUBJECTS.contains(&&*plain_name(it)))
}

/// A word that goes on with many more zeros is a number.
fn is_padded_address(word: &[u8]) -> bool {
    let zeros = word.iter().take_while(|&&byte| byte == 0).count();
    word.len() == TOPIC_BYTES && (PADDING..PADDING + ADDRESS_BYTES / 2).contains(&zeros)
}

/// Whether an ENS name under this heading only names an address beside it.
fn is_label(name: &str) -> bool {
    is_remark(name) || plain_name(name) == "ens"
}

/// PostgreSQL's `\x` keeps its backslash.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '\\').filter(|word| !word.is_empty())
}

/// An amount in wei is as long, but has no letter.
fn is_like_address(word: &str) -> bool {
    let hex = word.bytes().filter(u8::is_ascii_hexdigit).count();
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    hex >= ADDRESS_LIKE && 4 * hex >= 3 * word.len() && !is_number
}

fn has_lost_value(text: &str) -> bool {
    text.split('#')
        .skip(1)
        .any(|rest| super::text::SPREADSHEET_ERRORS.iter().any(|error| rest.starts_with(error)))
}

fn is_shortened(text: &str) -> bool {
    text.contains("..") || text.contains('…')
}

/// An ENS name, an address that was shortened for display, or the number that was made of one.
fn stands_for_address(text: &str) -> bool {
    let text = text.trim_matches(super::is_padding);
    text.to_ascii_lowercase().ends_with(".eth")
        || text.starts_with(|c: char| c.is_ascii_digit()) && text.contains("E+")
        || text.starts_with("0x") && is_shortened(text)
        || DECIMAL_DIGITS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}
