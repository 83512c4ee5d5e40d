//! Wording and cells that the `bip158` commands share.

use bitcoin::BlockHash;
use filterlab_chain::bitcoin::PrevoutCounts;
use filterlab_check::bip158::NamedScript;

use crate::document::Cell;
use crate::words;

/// A block in a table for people: its height, or else the end of its hash.
pub fn block_cell(height: Option<u64>, hash: BlockHash) -> Cell {
    match height {
        Some(height) => Cell::Id(height),
        None => Cell::Missing.worded(format!("..{}", &hash.to_string()[52..])),
    }
}

pub fn block_name(height: Option<u64>, hash: BlockHash) -> String {
    height.map_or(hash.to_string(), |height| height.to_string())
}

pub fn script_name(script: &NamedScript) -> String {
    script.address.clone().unwrap_or_else(|| script.script.to_hex_string())
}

pub fn size(bytes: u64) -> String {
    words::bytes(bytes as f64)
}

/// `1 is right`, `2 are right`. Nothing for a count of 0.
pub fn so_many_are(count: u64, what: &str) -> Option<String> {
    let verb = if count == 1 { "is" } else { "are" };
    (count > 0).then(|| format!("{} {verb} {what}", words::count(count)))
}

/// Explains what spent scripts are and where these came from, if there were any.
pub fn prevouts(counts: PrevoutCounts) -> Option<String> {
    let sources = [
        so_many_are(counts.recorded, "recorded in the input"),
        so_many_are(counts.earlier_outputs, "found among earlier outputs"),
        so_many_are(counts.unknown, "unknown"),
        so_many_are(
            counts.derived,
            "derived from the spend itself, which an unusual spend can make wrong",
        ),
    ];
    let sources = words::listed(sources.into_iter().flatten());
    (!sources.is_empty()).then(|| {
        format!(
            "A script is an address as a block stores it. A filter holds those that its block pays, and \
             also those that it spends from, which are not in the block. Of these spent scripts, {sources}."
        )
    })
}

/// Whether a result may rest on spent scripts that are wrong or missing.
pub fn are_in_doubt(counts: PrevoutCounts) -> bool {
    counts.derived + counts.unknown > 0
}
