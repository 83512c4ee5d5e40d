//! Extended keys whose prefix names a type of script (SLIP-132), which descriptors do not allow.

use bitcoin::base58;
use filterlab_chain::Cause;

/// BIP32's version bytes for a public key on mainnet, and below them those for the test networks.
const XPUB_VERSION: [u8; 4] = [0x04, 0x88, 0xb2, 0x1e];
const TPUB_VERSION: [u8; 4] = [0x04, 0x35, 0x87, 0xcf];

pub(crate) fn is_extended_key(word: &str) -> bool {
    word.len() > 40 && word.get(1..4) == Some("pub")
}

/// The text with each extended key spelled as an `xpub` or a `tpub`.
pub(crate) fn respelled(text: &str) -> Result<String, Cause> {
    let mut plain = String::new();
    let ends_word = |c: char| !c.is_ascii_alphanumeric();
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        match is_extended_key(word) {
            true => plain.extend([&*respelled_key(word)?, &piece[word.len()..]]),
            false => plain.push_str(piece),
        }
    }
    Ok(plain)
}

fn respelled_key(key: &str) -> Result<String, Cause> {
    let invalid = || {
        Cause::Malformed("not a valid extended public key: a character is wrong or missing".into())
    };
    let mut bytes =
        base58::decode_check(key).ok().filter(|bytes| bytes.len() == 78).ok_or_else(invalid)?;
    bytes[..4].copy_from_slice(match key.as_bytes()[0].to_ascii_lowercase() {
        b'x' | b'y' | b'z' => &XPUB_VERSION,
        b't' | b'u' | b'v' => &TPUB_VERSION,
        _ => return Err(invalid()),
    });
    Ok(base58::encode_check(&bytes))
}
