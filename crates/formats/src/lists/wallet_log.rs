//! The blocks that a wallet's own log says it fetched.

use filterlab_chain::{Cause, FetchedBlock, Place, ReadError};

use super::{blocks, lines};
use crate::Source;

/// What a log says before it names a fetched block. btcwallet and Neutrino, and so LND, write
/// `Fetching block height=N hash=H`.
const VERBS: [&str; 6] =
    ["fetching", "fetched", "downloading", "downloaded", "requesting", "requested"];
const LABELS: [&str; 3] = ["height", "number", "hash"];

/// `None` if no line tells of a fetch, or if the file opens as a plain list does.
pub(super) fn fetches(source: &Source) -> Result<Option<Vec<FetchedBlock>>, ReadError> {
    let (mut fetches, mut is_first) = (Vec::new(), true);
    for line in lines(source)? {
        let (number, line) = line?;
        let uncommented = line.split("# ").next().unwrap_or_default();
        if uncommented.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        if std::mem::take(&mut is_first) && blocks::parse(uncommented).is_some() {
            return Ok(None);
        }
        let fault = "this line tells of a fetch, but its height or hash is damaged";
        let fault = || source.error(Place::Line(number), Cause::Malformed(fault.into()));
        fetches.extend(
            fetch_in(&uncommented.to_ascii_lowercase())
                .map(|it| it.ok_or_else(fault))
                .transpose()?,
        );
    }
    Ok(Some(fetches).filter(|fetches| !fetches.is_empty()))
}

/// The block of a line that tells of a fetch, if it can be read. "Fetching block headers" is none.
fn fetch_in(line: &str) -> Option<Option<FetchedBlock>> {
    let after = VERBS.iter().find_map(|verb| {
        line.match_indices(verb).find_map(|(at, _)| line[at + verb.len()..].strip_prefix(" block"))
    })?;
    let words = after.split(|c: char| c.is_whitespace() || "=:#()\"{}".contains(c));
    let words =
        words.map(|word| word.trim_matches([',', '.', ';'])).filter(|word| !word.is_empty());
    let mut words = words.skip_while(|&word| word == "at");
    let first = words.next()?;
    let value = match LABELS.contains(&first) {
        // A table's heading has the label without a value.
        true => words.next().filter(|word| word.contains(|c: char| c.is_ascii_digit()))?,
        false
            if first.starts_with(|c: char| c.is_ascii_digit())
                || blocks::parse(first).is_some() =>
        {
            first
        }
        false => return None,
    };
    Some(blocks::parse(value))
}
