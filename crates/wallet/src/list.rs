//! A list of candidates: read as a wallet is, but streamed, since it may hold millions of lines.

use bitcoin::hashes::Hash;
use bitcoin::opcodes::all::OP_CHECKSIG;
use bitcoin::{PubkeyHash, ScriptBuf};

use super::derive::Deriver;
use super::item::{Found, Item, KINDS, Notation};
use super::{layout, multisig};
use filterlab_chain::{Cause, Place, ReadError};
use filterlab_formats::Source;

/// How many lines are held in memory. The number is our own choice, and changes no result.
const LINES_AT_ONCE: usize = 4_096;
/// How many addresses are taken from each ranged descriptor or extended key. It equals the default
/// of `--derive`.
const ADDRESSES_DERIVED: u32 = 1_000;

/// Hands over each script of the list. A line of bare hex may also be a public key, which comes as
/// its P2PK script, or a 20-byte hash, which comes as its P2PKH script.
pub fn each_listed_script(
    source: &Source,
    each: &mut dyn FnMut(ScriptBuf),
) -> Result<(), ReadError> {
    let mut found = false;
    // Any address is a fair candidate, whichever column it is in.
    let mut sink = |(Found::Listed(item) | Found::Aside(item) | Found::Mentioned(item))| {
        found = true;
        match item {
            Item::Script(script, _) => each(script),
            Item::Descriptors { written: Notation::Cosigner, .. } => {
                return Err(multisig::unclear("it holds a cosigner's key alone"));
            }
            Item::Descriptors { descriptors, sorting, .. } => {
                for descriptor in &descriptors {
                    let indexes = 0..if descriptor.has_wildcard() { ADDRESSES_DERIVED } else { 1 };
                    let scripts = Deriver::new(descriptor, &sorting)?.scripts(indexes)?;
                    scripts.into_iter().for_each(|one| each(one.script));
                }
            }
        }
        Ok(())
    };
    let mut lines = layout::screened_lines(source)?;
    // Every later piece is read under the lines that the first piece has down to its header.
    let (mut heading, mut skipped) = (None::<String>, 0);
    loop {
        let piece = lines.by_ref().take(LINES_AT_ONCE).collect::<Result<Vec<_>, _>>()?;
        let mut text = heading.clone().unwrap_or_default();
        for line in &piece {
            match bare_hex(line) {
                Some(script) => sink(Found::Listed(Item::Script(script, None)))
                    .map_err(|cause| source.error(Place::WholeFile, cause))?,
                None => text.push_str(line),
            }
            text.push('\n');
        }
        if heading.is_none() && layout::is_json(&text) {
            layout::each_item(source, &layout::screened_text(source)?, &mut sink)?;
            break;
        }
        let at_line = |(line, cause)| source.error(Place::Line(line + skipped), cause);
        layout::read_text(&text, &mut sink).map_err(at_line)?;
        if piece.len() < LINES_AT_ONCE {
            break;
        }
        skipped += piece.len() as u64;
        if heading.is_none() {
            let above = layout::down_to_header(&text);
            skipped -= above.lines().count() as u64;
            heading = Some(above);
        }
    }
    let nothing =
        || source.error(Place::WholeFile, Cause::Malformed(format!("it holds no {KINDS}")));
    found.then_some(()).ok_or_else(nothing)
}

/// A wallet would expand a key to every type of address, at far more cost than a candidate is worth.
fn bare_hex(line: &str) -> Option<ScriptBuf> {
    let bytes = const_hex::decode(line.trim()).ok()?;
    match (bytes.first()?, bytes.len()) {
        (2 | 3, 33) | (4, 65) => {
            Some([&[bytes.len() as u8], &bytes[..], &[OP_CHECKSIG.to_u8()]].concat().into())
        }
        (_, 20) => Some(ScriptBuf::new_p2pkh(&PubkeyHash::from_slice(&bytes).ok()?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: String) -> Result<Vec<ScriptBuf>, String> {
        let mut scripts = Vec::new();
        let source = Source::embedded("list", text.into_bytes().leak());
        each_listed_script(&source, &mut |script| scripts.push(script))
            .map_err(|error| error.to_string())?;
        Ok(scripts)
    }

    #[test]
    fn a_header_and_line_numbers_hold_across_pieces() {
        let rows: String = (0..10_000).map(|row| format!("row {row};0014{row:040x}\r\n")).collect();
        let file = format!("Export\r\nlabel;script\r\n{rows}");
        let scripts = listed(file.clone()).unwrap();
        assert_eq!(scripts.len(), 10_000);
        assert_eq!(scripts[9_999].to_hex_string(), format!("0014{:040x}", 9_999));
        assert!(listed(file + "last;nothing").unwrap_err().starts_with("list, line 10003:"));
    }

    #[test]
    fn an_address_in_any_column_is_a_candidate() {
        let address = "1LqBGSKuX5yYUonjxT5qGfpUsXKYYWeabA";
        let scripts = listed(format!("sender,script\n{address},0014{:040x}", 1)).unwrap();
        assert!(scripts[0].is_p2pkh() && scripts[1].is_p2wpkh());
    }

    #[test]
    fn a_bare_key_or_hash_is_one_candidate_and_a_secret_is_refused() {
        let (key, hash) = (format!("02{}", "11".repeat(32)), "22".repeat(20));
        let scripts: Vec<_> = listed(format!("{key}\n{hash}"))
            .unwrap()
            .iter()
            .map(|script| script.to_hex_string())
            .collect();
        assert_eq!(scripts, [format!("21{key}ac"), format!("76a914{hash}88ac")]);
        assert!(listed(format!("{hash}\n{}", "33".repeat(32))).unwrap_err().contains("line 2"));
        assert!(listed("# nothing\n".into()).unwrap_err().contains("holds no"));
    }
}
