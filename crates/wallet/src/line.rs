//! The things that a line of a wallet can name, picked out from among labels and punctuation.

use bitcoin::{Address, PublicKey, Script, ScriptBuf};

use super::descriptor;
use super::item::{Found, Item, KINDS, Sink, bad_address, of_address};
use filterlab_chain::Cause;
use filterlab_formats::secrets;

/// The words of some text, up to a comment. A descriptor is one word.
pub(crate) fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !(c.is_alphanumeric() || "#/".contains(c)));
        text = text
            .strip_prefix('#')
            .filter(|rest| opens_with_number(rest) || is_numbered_cell(rest))
            .unwrap_or(text);
        if text.is_empty() || text.starts_with('#') || text.starts_with("//") {
            return None;
        }
        let in_word = |c: char| c.is_alphanumeric() || c == '/';
        let length = descriptor::length_at_start(text)
            .unwrap_or_else(|| text.find(|c| !in_word(c)).unwrap_or(text.len()));
        let word;
        (word, text) = text.split_at(length);
        Some(word)
    })
}

/// `#12` is a label, and opens no comment. `# 2-of-3` and `#2-of-3` do.
pub(crate) fn opens_with_number(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < text.len() && !rest.starts_with(|c: char| c.is_alphabetic() || c == '-')
}

/// What follows the `#` in `Vault # 1,ADDRESS`.
fn is_numbered_cell(text: &str) -> bool {
    text.split_once([',', ';', '\t']).is_some_and(|(cell, _)| cell.trim().parse::<u32>().is_ok())
}

/// A line that has any words must name something.
pub(crate) fn read_line(line: &str, sink: Sink) -> Result<(), Cause> {
    match (words(line).next(), read_words(line, sink)?) {
        (Some(_), 0) => Err(Cause::Malformed(format!("not an {KINDS}; a comment starts with #"))),
        _ => Ok(()),
    }
}

/// Returns how many items the text names.
pub(crate) fn read_words(text: &str, sink: Sink) -> Result<usize, Cause> {
    let alone = words(text).nth(1).is_none();
    let (mut found, mut end, mut open) = (0, None, 0usize);
    let mut ends_with_item = false;
    for word in words(text) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        for byte in text[end.unwrap_or(start)..start].bytes() {
            open = (open + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        }
        end = Some(start + word.len());
        let item = parse(word, alone)?;
        ends_with_item = item.is_some();
        let Some(item) = item else { continue };
        // A mistyped `sh(` would pass for a label, and other scripts would be watched.
        if open > 0 && !is_address(word) {
            let advice = "a key, script or descriptor stands inside an unknown function; write \
                          functions in lower case, with no space before the parenthesis";
            return Err(Cause::Malformed(advice.into()));
        }
        sink(Found::Listed(item))?;
        found += 1;
    }
    // What follows a label may be the rest of it and not a comment, as in `Vault # 1` or a URL. So
    // may `#rent` at the start of a line.
    let comment = text[end.unwrap_or(0)..].trim_start();
    let is_tag = comment.strip_prefix('#').is_some_and(|rest| {
        rest.starts_with(char::is_alphabetic)
            && unmistakable(words(rest).next().unwrap_or_default()).next().is_none()
    });
    let opens_cell = comment.starts_with([',', ';']) && comment[1..].contains([',', ';']);
    if (!ends_with_item || opens_cell) && (end.is_some() || is_tag) {
        set_aside(&comment.replace('#', " ").replace("//", " "), Found::Aside, sink)?;
    }
    Ok(found)
}

/// The valid addresses, extended keys and descriptors of text that need not hold any.
pub(crate) fn unmistakable(text: &str) -> impl Iterator<Item = Item> {
    let fits = |word: &&str| resembles_address(word) || descriptor::length_at_start(word).is_some();
    words(text).filter(fits).filter_map(|word| parse(word, false).ok()?)
}

pub(crate) fn set_aside(text: &str, found: fn(Item) -> Found, sink: Sink) -> Result<(), Cause> {
    unmistakable(text).map(found).try_for_each(sink)
}

pub(crate) fn is_address(word: &str) -> bool {
    word.parse::<Address<_>>().is_ok()
}

/// What a word names. `None` for a label or a number. Hex that is no standard script counts only
/// when it is `alone`, since a txid or an amount beside an address is hex too.
pub(crate) fn parse(word: &str, alone: bool) -> Result<Option<Item>, Cause> {
    if descriptor::length_at_start(word).is_some() {
        return descriptor::parse(word).map(Some);
    }
    if let Ok(address) = word.parse() {
        return Ok(Some(of_address(address)));
    }
    if let Ok(bytes) = const_hex::decode(word) {
        return of_bytes(ScriptBuf::from(bytes), alone);
    }
    if resembles_address(word) {
        return Err(bad_address());
    }
    Ok(None)
}

fn of_bytes(script: ScriptBuf, alone: bool) -> Result<Option<Item>, Cause> {
    if let Ok(key) = PublicKey::from_slice(script.as_bytes()) {
        return descriptor::of_bare_key(key).map(Some);
    }
    if is_standard(&script) {
        return Ok(Some(Item::Script(script, None)));
    }
    if !alone || script.is_empty() {
        return Ok(None);
    }
    if matches!(script.len(), 32 | 64) {
        return Err(secrets::refusal("a private key, a seed or a txid in hex"));
    }
    // A bare hash or a stray number is the likeliest slip, and many would parse as a script.
    if script.len() <= 20 || script.instructions().any(|instruction| instruction.is_err()) {
        let advice =
            "hex that is short or not a whole script; if it is meant as one, write raw(HEX)";
        return Err(Cause::Malformed(advice.into()));
    }
    Ok(Some(Item::Script(script, None)))
}

fn is_standard(script: &Script) -> bool {
    let long_program = script.is_witness_program() && matches!(script.len(), 22 | 34);
    long_program
        || script.is_p2pkh()
        || script.is_p2sh()
        || script.is_p2pk()
        || script.is_multisig()
}

fn resembles_address(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let bech32 =
        word.len() >= 14 && ["bc1", "tb1", "bcrt1"].iter().any(|hrp| lower.starts_with(hrp));
    let base58 = (26..=40).contains(&word.len()) && word.starts_with(['1', '2', '3', 'm', 'n']);
    (bech32 || base58) && word.chars().all(char::is_alphanumeric)
}
