//! Tells the Bitcoin formats apart by their content.

use super::blk::{self, NodeFile};
use super::payload::push_digits;
use super::raw::{HEADER_BYTES, Opening};
use crate::json::Item;
use crate::probe::{Probe, Recognition};
use crate::secrets::preview;

pub(super) const TXIDS_ONLY: &str = "`getblock` at verbosity 1 lists only txids; ask for \
    `bitcoin-cli getblock HASH 3`, which has the transactions and the scripts that they spend";
pub(super) const HEADER_ONLY: &str =
    "a block header has no transactions; ask for `bitcoin-cli getblock HASH 3`";
const FILTER_ONLY: &str =
    "a block filter, not a block; give it to `bip158 verify` or `bip158 scan` with --filter-file";

/// The ways in which a file can hold Bitcoin blocks.
#[derive(Clone, Debug)]
pub(crate) enum Format {
    /// Recording lines and `getblock` replies.
    Json,
    /// A recording that ends in an index.
    Indexed,
    Hex,
    Binary,
    OfNode(NodeFile),
}

/// What a JSON value is, going by its shape.
pub(super) enum Shape {
    Hex,
    Block,
    TxidsOnly,
    HeaderOnly,
    Filter,
    Other,
}

impl Shape {
    pub(super) fn of(item: Item) -> Self {
        let Some(fields) = item.fields() else {
            return if item.text().starts_with('"') { Self::Hex } else { Self::Other };
        };
        let first_tx = |tx: &Item| tx.text().trim_start_matches('[').trim_start().chars().next();
        match (fields.contains_key("merkleroot"), fields.get("tx").and_then(first_tx)) {
            (true, Some('"')) => Self::TxidsOnly,
            (true, Some(_)) => Self::Block,
            (true, None) => Self::HeaderOnly,
            _ if fields.contains_key("filter") => Self::Filter,
            _ => Self::Other,
        }
    }
}

pub(crate) fn recognise(probe: &Probe) -> Recognition<Format> {
    // A recording may hold lines of both chains; each reader skips the other's.
    if probe.recording().is_some() || probe.items().any(holds_block) {
        return Recognition::Reads(Format::Json);
    }
    if Opening::parse(&probe.bytes).is_some() {
        return Recognition::Reads(Format::Binary);
    }
    let hex = leading_hex(&probe.text);
    if Opening::parse(&hex).is_some() {
        return Recognition::Reads(Format::Hex);
    }
    if let Some(file) = blk::recognise(probe) {
        return Recognition::Reads(Format::OfNode(file));
    }
    let advice = probe.items().find_map(|item| match Shape::of(item) {
        Shape::TxidsOnly => Some(Recognition::Explains(TXIDS_ONLY.into())),
        Shape::HeaderOnly => Some(Recognition::Companion(HEADER_ONLY.into())),
        Shape::Filter => Some(Recognition::Companion(FILTER_ONLY.into())),
        _ => None,
    });
    let header = (hex.len() == HEADER_BYTES).then(|| Recognition::Companion(HEADER_ONLY.into()));
    let error = || saved_cli_error(&probe.text).map(Recognition::Explains);
    advice.or(header).or_else(error).unwrap_or(Recognition::Foreign)
}

fn holds_block(item: Item) -> bool {
    match Shape::of(item) {
        Shape::Hex => Opening::parse(&leading_hex(item.text())).is_some(),
        shape => matches!(shape, Shape::Block),
    }
}

/// The bytes that the text's first hex digits spell.
fn leading_hex(text: &str) -> Vec<u8> {
    let mut digits = Vec::new();
    for line in text.split(['\r', '\n']) {
        let start = &line.as_bytes()[..line.len().min(8 * Opening::BYTES)];
        if push_digits(start, &mut digits).is_err() || digits.len() >= 2 * Opening::BYTES {
            break;
        }
    }
    const_hex::decode(&digits[..digits.len() & !1]).unwrap_or_default()
}

/// What `bitcoin-cli` prints when a call fails.
pub(super) fn saved_cli_error(text: &str) -> Option<String> {
    let (code, message) = text.strip_prefix("error code:")?.split_once("error message:")?;
    let (code, message) = (preview(code.trim(), 20), preview(message.trim().lines().next()?, 200));
    Some(format!("a saved RPC error, not data: {message} (code {code})"))
}
