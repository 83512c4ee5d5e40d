//! Output descriptors (BIP380), and extended public keys as shorthand for them.

use bitcoin::bip32::Xpub;
use bitcoin::key::TweakedPublicKey;
use bitcoin::{PublicKey, ScriptBuf};
use filterlab_chain::Cause;
use miniscript::descriptor::DescriptorXKey;
use miniscript::descriptor::checksum::verify_checksum;
use miniscript::{DescriptorPublicKey, ForEachKey, Translator, translate_hash_clone};

use super::item::{self, Descriptor, Item, Notation};
use super::sorting::Sorting;
use super::{multisig, slip132};

/// The longest descriptor that is parsed. This limit and the next are our own, and bound the work
/// that one line can cause.
const MAX_CHARACTERS: usize = 16_384;
/// The most alternatives in a multipath step such as `<0;1>`.
const MAX_PATHS: usize = 16;

/// `miniscript` has no `rawtr`, so nothing here could derive one from an extended key.
const RAWTR_ADVICE: &str = "filterlab reads rawtr() only with one x-only key in hex; for an \
    extended key, list the wallet's addresses, as `bitcoin-cli deriveaddresses` does";

/// The names that make a word count as a descriptor when a parenthesis follows.
const FUNCTIONS: [&str; 15] = [
    "multi_a",
    "musig",
    "sortedmulti_a",
    "addr",
    "combo",
    "multi",
    "pk",
    "pkh",
    "raw",
    "rawtr",
    "sh",
    "sortedmulti",
    "tr",
    "wpkh",
    "wsh",
];

/// The descriptors of a wallet of one key, with `@` in place of the key.
const LEGACY: &str = "pkh(@)";
pub(crate) const NESTED: &str = "sh(wpkh(@))";
pub(crate) const NATIVE: &str = "wpkh(@)";
pub(crate) const TAPROOT: &str = "tr(@)";
pub(crate) const SINGLE_KEY: [&str; 4] = [LEGACY, NESTED, NATIVE, TAPROOT];

/// The length of the descriptor or extended key that `text` opens with, if it does.
pub(crate) fn length_at_start(text: &str) -> Option<usize> {
    let run = |from: usize, of: fn(char) -> bool| {
        text[from..].find(|c| !of(c)).map_or(text.len(), |length| from + length)
    };
    if let Some(length) = multisig::scheme_length(text) {
        return Some(length);
    }
    let name = run(0, |c| c.is_ascii_alphanumeric());
    if slip132::is_extended_key(&text[..name]) {
        let in_path = |c: char| c.is_ascii_digit() || "/<;>*h'".contains(c);
        let end = if text[name..].starts_with('/') { run(name, in_path) } else { name };
        return Some(text[..end].trim_end_matches(';').len());
    }
    let name = run(name, |c| c == '_' || c == 'a');
    if !FUNCTIONS.contains(&&text[..name]) || !text[name..].starts_with('(') {
        return None;
    }
    let mut depth = 0isize;
    let close = text.bytes().position(|byte| {
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        byte == b')' && depth == 0
    });
    Some(match close {
        Some(at) if text[at + 1..].starts_with('#') => run(at + 2, |c| c.is_ascii_alphanumeric()),
        Some(at) => at + 1,
        None => text.len(),
    })
}

/// Parses what [`length_at_start`] measured.
pub(crate) fn parse(text: &str) -> Result<Item, Cause> {
    check_length(text)?;
    if text.split('<').any(|tuple| tuple.matches(';').count() >= MAX_PATHS) {
        return Err(Cause::OverLimit { limit: MAX_PATHS, of: "paths in a multipath descriptor" });
    }
    if multisig::scheme_length(text).is_some() {
        return parse(&multisig::of_scheme(text)?);
    }
    if !text.contains('(') {
        return of_extended_key(text);
    }
    // BIP388's and Specter's spellings of the two branches.
    let body = &without_checksum(text)?.replace("/**", "/<0;1>/*").replace("/{0,1}/", "/<0;1>/");
    if body.contains("musig(") {
        let advice = "filterlab cannot derive musig(); list the wallet's addresses or scripts, as \
                      `bitcoin-cli deriveaddresses` does";
        return Err(Cause::Unsupported(advice.into()));
    }
    // `miniscript` leaves these four to its callers.
    match body.strip_suffix(')').and_then(|body| body.split_once('(')) {
        Some(("addr", address)) => {
            address.parse().map(item::of_address).or(Err(item::bad_address()))
        }
        Some(("raw", hex)) => match ScriptBuf::from_hex(hex) {
            Ok(script) if !script.is_empty() => Ok(Item::Script(script, None)),
            _ => Err(invalid("raw() takes a script in hex")),
        },
        Some(("rawtr", key)) => {
            let key = key.parse().map_err(|_| invalid(RAWTR_ADVICE))?;
            let key = TweakedPublicKey::dangerous_assume_tweaked(key);
            Ok(Item::Script(ScriptBuf::new_p2tr_tweaked(key), None))
        }
        Some(("combo", key)) => {
            let uncompressed = key.parse().is_ok_and(|key: PublicKey| !key.compressed);
            let forms = ["pk(@)", LEGACY, NATIVE, NESTED];
            expand(&forms[..if uncompressed { 2 } else { 4 }], key, Notation::Descriptor)
        }
        _ => expand(&["@"], body, Notation::Descriptor),
    }
}

pub(crate) fn check_length(text: &str) -> Result<(), Cause> {
    let too_long = Cause::OverLimit { limit: MAX_CHARACTERS, of: "characters for a descriptor" };
    (text.len() <= MAX_CHARACTERS).then_some(()).ok_or(too_long)
}

/// Checks and removes any checksum, and spells the keys as descriptors must. Devices that show
/// SLIP-132 keys take the checksum over either spelling.
pub(crate) fn without_checksum(text: &str) -> Result<String, Cause> {
    // People put a space after each comma.
    let text = &text.replace(", ", ",");
    let plain = slip132::respelled(text)?;
    match verify_checksum(text).or_else(|_| verify_checksum(&plain)) {
        Ok(body) => slip132::respelled(body),
        Err(_) => Err(invalid("its checksum or a character is wrong")),
    }
}

pub(crate) fn of_bare_key(key: PublicKey) -> Result<Item, Cause> {
    let forms = [&["pk(@)"], &SINGLE_KEY[..]].concat();
    expand(&forms[..if key.compressed { 5 } else { 2 }], &key.to_string(), Notation::KeyOfAnyType)
}

/// SLIP-132's prefixes name a type of script, except that wallets use `xpub` for every type.
fn of_extended_key(text: &str) -> Result<Item, Cause> {
    let (key, path) = text.split_once('/').unwrap_or((text, "<0;1>/*"));
    let (forms, written): (&[&str], _) = match key.as_bytes().first() {
        Some(b'x' | b't') => (&SINGLE_KEY, Notation::KeyOfAnyType),
        Some(b'y' | b'u') => (&[NESTED], Notation::KeyOfOneType),
        Some(b'z' | b'v') => (&[NATIVE], Notation::KeyOfOneType),
        _ => (&[NATIVE], Notation::Cosigner),
    };
    let path = if path == "**" { "<0;1>/*" } else { path };
    expand(forms, &format!("{}/{path}", slip132::respelled(key)?), written)
}

/// Puts `key` in place of each form's `@`, and splits multipath descriptors.
fn expand(forms: &[&str], key: &str, written: Notation) -> Result<Item, Cause> {
    let (mut descriptors, (key, sorting)) = (Vec::new(), Sorting::take_from(key));
    for form in forms {
        let descriptor: Descriptor = form.replace('@', &key).parse().map_err(unparsed)?;
        let hardened = |key: &DescriptorPublicKey| {
            key.has_hardened_step()
                || key.wildcard() == Some(miniscript::descriptor::Wildcard::Hardened)
        };
        if descriptor.for_any_key(hardened) {
            return Err(invalid("a hardened step cannot be derived from a public key"));
        }
        descriptors.extend(descriptor.into_single_descriptors().map_err(unparsed)?);
    }
    Ok(Item::Descriptors { descriptors, written, sorting })
}

/// The descriptor with each extended key changed, unless `change` turns one down.
pub(crate) fn with_extended_keys(
    descriptor: &Descriptor,
    change: impl FnMut(&mut DescriptorXKey<Xpub>) -> Option<()>,
) -> Option<Descriptor> {
    struct Each<F>(F);

    impl<F: FnMut(&mut DescriptorXKey<Xpub>) -> Option<()>> Translator<DescriptorPublicKey>
        for Each<F>
    {
        type TargetPk = DescriptorPublicKey;
        type Error = ();

        fn pk(&mut self, key: &DescriptorPublicKey) -> Result<DescriptorPublicKey, ()> {
            let mut key = key.clone();
            if let DescriptorPublicKey::XPub(extended) = &mut key {
                self.0(extended).ok_or(())?;
            }
            Ok(key)
        }

        translate_hash_clone!(DescriptorPublicKey);
    }

    descriptor.translate_pk(&mut Each(change)).ok()
}

fn invalid(reason: &str) -> Cause {
    Cause::Malformed(format!("not a usable descriptor: {reason}"))
}

/// The library's message, without any word that is long enough to be part of a key.
pub(crate) fn unparsed(error: impl ToString) -> Cause {
    let message = error.to_string();
    let words = message.split(' ').map(|word| if word.len() > 20 { "..." } else { word });
    invalid(&words.take(30).collect::<Vec<_>>().join(" "))
}
