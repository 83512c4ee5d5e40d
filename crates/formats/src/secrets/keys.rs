//! Private keys, known by their spelling so that a mistyped one is found too.

use std::ops::Range;

use super::words;

pub(super) const PRIVATE_KEY: &str = "a private key";
const SILENT_PAYMENT_KEY: &str = "the private key of a silent-payment account (BIP352)";

/// BIP392's prefixes. Even the scan key is private: it reveals every payment to its account.
const SILENT_PAYMENT_PREFIXES: [&str; 2] = ["spscan1", "spspend1"];

/// How the name of a key in hex ends, in lower case and without what parts its words.
const LABELS: [&str; 9] = [
    "privatekey",
    "privkey",
    "secretkey",
    "scankey",
    "spendkey",
    "signingkey",
    "secret",
    "seed",
    "entropy",
];
/// No heading has a longer word, and every address is longer.
const LONGEST_NAME: usize = 25;

/// Where each key stands in a line, and what it is.
pub(super) fn find(line: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    words(line).filter(|(_, word)| word.len() > 40).filter_map(|(at, word)| {
        let (before, after) = (&line[..at], &line[at + word.len()..]);
        let kind = if is_silent_payment_key(word) {
            SILENT_PAYMENT_KEY
        } else if is_key_in_hex(word) {
            ends_with_label(before).then_some(PRIVATE_KEY)?
        } else {
            // Base64, such as a PSBT, falls into words of any length and spelling.
            let is_in_base64 = before.ends_with(['+', '/']) || after.starts_with(['+', '/', '=']);
            let is_key = is_extended_key(word)
                || has_shape_of_wif(word)
                    && (!is_in_base64 || bitcoin::base58::decode_check(word).is_ok());
            is_key.then_some(PRIVATE_KEY)?
        };
        Some((at..at + word.len(), kind))
    })
}

/// Whether a word is 32 or 64 bytes of hex. Only its place tells such a key or seed from a hash.
pub(super) fn is_key_in_hex(word: &str) -> bool {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    matches!(digits.len(), 64 | 128) && const_hex::check_raw(digits)
}

/// Whether a line heads a column or a list of private keys.
pub(super) fn is_heading(line: &str) -> bool {
    let names_keys = |cell: &str| {
        let cell = cell.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ':' && c != '[');
        // What follows a colon is a value, unless it is a list that opens there.
        !cell.trim_end_matches(['[', ' ', ':']).contains(':') && ends_with_label(cell)
    };
    words(line).all(|(_, word)| word.len() <= LONGEST_NAME)
        && !line.trim_start().starts_with("# ")
        // A line of a log opens with its time, and may well end in "DNS seed".
        && !line.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit())
        && line.split([',', ';', '\t', '|']).any(names_keys)
}

fn ends_with_label(text: &str) -> bool {
    let letters = text.chars().rev().take(2 * LONGEST_NAME).filter(char::is_ascii_alphabetic);
    let name = String::from_iter(Vec::from_iter(letters).iter().rev()).to_ascii_lowercase();
    let name = name.strip_suffix("hex").unwrap_or(&name);
    LABELS.iter().any(|label| name.strip_suffix('s').unwrap_or(name).ends_with(label))
}

fn is_silent_payment_key(word: &str) -> bool {
    let word = word.strip_prefix(['t', 'T']).unwrap_or(word);
    let opens_with = |prefix: &&str| {
        word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    SILENT_PAYMENT_PREFIXES.iter().any(opens_with)
}

/// BIP32's `xprv`, and its kin in SLIP-132.
fn is_extended_key(word: &str) -> bool {
    word.get(1..4) == Some("prv") && word.starts_with(|c| "xyztuvYZUV".contains(c))
}

/// A WIF has 51 or 52 characters, and a key that BIP38 has encrypted has 58.
fn has_shape_of_wif(word: &str) -> bool {
    let is_wif = (50..=53).contains(&word.len()) && word.starts_with(['5', 'K', 'L', '9', 'c']);
    (is_wif || word.len() == 58 && word.starts_with("6P")) && !const_hex::check_raw(word)
}
