//! Wallets' own export formats, each turned into descriptors.

mod accounts;
mod bip329;
mod bip388;
mod bsms;
mod caravan;
mod coldcard;
mod core_import;
mod electrum;
mod export;
mod lnd;

use filterlab_chain::Cause;
use serde_json::Value;

pub(crate) use export::Export;

use crate::content::Content;

/// Reads one format of export. It returns `None` for a file of another kind.
type Reader<Input> = fn(&Input) -> Option<Result<Export, Cause>>;

const OF_TEXT: [Reader<str>; 4] =
    [bsms::read, bip388::read_text, core_import::read, coldcard::read];
const OF_JSON: [Reader<[Value]>; 6] =
    [bip329::read, caravan::read, electrum::read, accounts::read, lnd::read, bip388::read_json];

/// `None` for a file that is read item by item.
pub(crate) fn recognise(content: &Content) -> Option<Result<Export, Cause>> {
    match &content.records {
        Some(records) => OF_JSON.iter().find_map(|read| read(records)),
        None => OF_TEXT.iter().find_map(|read| read(&content.text)),
    }
}
