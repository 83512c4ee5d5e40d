//! The lists that users bring: contracts, candidates, and the blocks that a client fetched.
//!
//! One reader takes them all. `text` and `json` cut a file into records of named cells, and a
//! `Kind` says which entries a record holds. A record that holds none is refused, because an
//! entry that went missing would turn into a wrong answer that nothing else reveals.

mod blocks;
mod columns;
mod items;
mod json;
mod node_log;
mod text;
mod wallet_log;

use filterlab_chain::{Cause, FetchedBlock, Observer, Place, ReadError};
use filterlab_logs_bloom::Address;

use crate::Source;
use crate::json::{Records, is_decoration, opens_json};
use crate::secrets::Screen;

/// Entries in one list.
const MOST: usize = 20_000_000;

/// Names of columns and keys that tell about an entry, as [`plain_name`] spells them.
const REMARKS: [&str; 17] = [
    "name",
    "label",
    "note",
    "memo",
    "comment",
    "description",
    "url",
    "uri",
    "link",
    "logo",
    "owner",
    "deployer",
    "creator",
    "admin",
    "sender",
    "payee",
    "counterparty",
];

/// Every contract of a list, sorted and once each.
pub fn addresses(source: &Source) -> Result<Vec<Address>, ReadError> {
    let items = non_empty(read(source, &items::Items::ADDRESSES)?, source, "it holds no address")?;
    let mut addresses = Vec::from_iter(items.into_iter().flat_map(Address::try_from));
    addresses.sort_unstable();
    addresses.dedup();
    Ok(addresses)
}

/// Every address and topic of a list of candidates.
pub fn bloom_items(source: &Source) -> Result<Vec<Vec<u8>>, ReadError> {
    non_empty(read(source, &items::Items::WITH_TOPICS)?, source, "it lists no candidate")
}

/// The heights or hashes of a list, or of the fetches in a wallet's log. There may be none.
pub fn fetched_blocks(source: &Source) -> Result<Vec<FetchedBlock>, ReadError> {
    wallet_log::fetches(source)?.map_or_else(|| read(source, &blocks::Blocks), Ok)
}

/// The same, or the blocks that a Bitcoin node's log says it was asked for.
pub fn fetched_bitcoin_blocks(
    source: &Source,
    observer: &dyn Observer,
) -> Result<Vec<FetchedBlock>, ReadError> {
    node_log::fetches(source, observer)?.map_or_else(|| fetched_blocks(source), Ok)
}

/// Whether a column or key of this name tells about an entry, so that an address in it is someone
/// else's.
pub fn is_remark(name: &str) -> bool {
    let name = plain_name(name);
    let name = name.strip_suffix("address").or(name.strip_suffix('s')).unwrap_or(&name);
    REMARKS.iter().any(|remark| name.ends_with(remark))
}

/// Whether this is the row of totals that a spreadsheet adds under a table.
pub fn is_total(row: &crate::csv::Row) -> bool {
    let first = row.iter().find(|cell| !cell.trim().is_empty()).map(plain_name);
    matches!(first.as_deref(), Some("total" | "totals" | "subtotal" | "grandtotal" | "sum"))
}

/// A heading or key in lower case and letters alone, so that `Block No.` and `block_no` agree.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect()
}

/// One value of a record, and the heading or key that it stands under.
#[derive(Clone, Copy)]
struct Cell<'a> {
    name: Option<&'a str>,
    text: &'a str,
}

/// What a list is a list of.
trait Kind {
    type Entry;

    /// Whether a record may hold more than one entry.
    const ALLOWS_SEVERAL: bool;

    /// Whether a heading or key of this name promises entries.
    fn is_named_by(&self, name: &str) -> bool;

    /// Whether the text holds an entry or a damaged one, and so is neither a title nor a name.
    fn is_meant_in(&self, text: &str) -> bool;

    /// The entries of a record, or what is wrong with it. No fault quotes the record.
    fn entries(&self, record: &[Cell]) -> Result<Vec<Self::Entry>, String>;

    /// The names in a record that must hold an entry either everywhere or nowhere, and whether
    /// each does here.
    fn columns<'a>(&self, _record: &[Cell<'a>]) -> Vec<(&'a str, bool)> {
        Vec::new()
    }

    /// The fault of a record that holds no entry.
    fn lack(&self) -> &'static str;
}

/// The entries found so far, and the names that they stood under.
struct Found<Entry>(Vec<Entry>, columns::Columns);

impl<Entry> Found<Entry> {
    /// Returns whether the record held any.
    fn add(&mut self, kind: &impl Kind<Entry = Entry>, record: &[Cell]) -> Result<bool, Cause> {
        let entries = kind.entries(record).map_err(Cause::Malformed)?;
        for (name, has_entry) in kind.columns(record) {
            self.1.add(name, has_entry).map_err(Cause::Malformed)?;
        }
        let has_any = !entries.is_empty();
        self.0.extend(entries);
        match self.0.len() {
            0..=MOST => Ok(has_any),
            _ => Err(Cause::OverLimit { limit: MOST, of: "entries in a list" }),
        }
    }
}

fn read<K: Kind>(source: &Source, kind: &K) -> Result<Vec<K::Entry>, ReadError> {
    // The whole file is screened first, so that a secret is named before any other fault.
    let (mut screen, mut json_line, mut may_be_json) = (Screen::default(), None, true);
    for line in lines(source)? {
        let (number, line) = line?;
        screen.line(&line).map_err(|cause| source.error(Place::Line(number), cause))?;
        // JSON may stand under a title, but not under an entry.
        if may_be_json && !is_decoration(&line) {
            json_line = opens_json(&line).then_some(number);
            may_be_json = json_line.is_none() && !text::has_entry(kind, &line);
        }
    }
    let mut found = Found(Vec::new(), Default::default());
    match json_line {
        Some(line) => json::read(Records::undecorated(source, line)?, kind, &mut found)?,
        None => text::read(source, kind, &mut found)?,
    }
    Ok(found.0)
}

/// A name in a legacy encoding does no harm, and files that were joined keep their byte order marks.
fn lines(
    source: &Source,
) -> Result<impl Iterator<Item = Result<(u64, String), ReadError>>, ReadError> {
    let decoded = |line: Vec<u8>| match line.is_ascii() {
        true => String::from_utf8(line).unwrap_or_default(),
        false => String::from_utf8_lossy(&line).replace(['\u{feff}', '\u{200b}'], ""),
    };
    Ok(source.lines()?.map(move |line| line.map(|(number, line)| (number, decoded(line)))))
}

fn non_empty<T>(entries: Vec<T>, source: &Source, fault: &str) -> Result<Vec<T>, ReadError> {
    let empty = || source.error(Place::WholeFile, Cause::Malformed(fault.into()));
    (!entries.is_empty()).then_some(entries).ok_or_else(empty)
}

/// What stands around an entry and is no part of it.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || "\"',;|[]".contains(c)
}

#[cfg(test)]
mod tests;
