//! Which columns and JSON keys hold a wallet's items, going by their names.

use super::item::{Found, KINDS, Sink};
use super::{descriptor, line};
use filterlab_chain::{Cause, ReadError};
use filterlab_formats::json;
use filterlab_formats::lists::is_remark;

/// A name must contain one of these, and have none of [`ABOUT_ITEMS`] as a word.
const NAMES: [&str; 4] = ["addr", "script", "desc", "pub"];
/// Words that make a name such as `address_type` describe an item instead of holding one.
const ABOUT_ITEMS: [&str; 5] = ["type", "index", "label", "count", "path"];

pub(crate) fn names_items(name: &str) -> bool {
    let lower = name.to_ascii_lowercase().replace("description", "");
    NAMES.iter().any(|wanted| lower.contains(wanted)) && !is_about_items(name)
}

fn is_about_items(name: &str) -> bool {
    let words = words_of(name);
    let is_about = |word: &str| {
        let word = word.strip_suffix('s').unwrap_or(word);
        let mut before = ABOUT_ITEMS.iter().filter_map(|about| word.strip_suffix(about));
        before.any(|before| matches!(before, "" | "address") || NAMES.contains(&before))
    };
    // No output pays to the script inside a P2SH or P2WSH one.
    let joined = words.replace(' ', "");
    words.split(' ').any(is_about)
        || ["redeemscript", "witnessscript"].iter().any(|it| joined.ends_with(it))
}

/// `addressType` and `ADDRESS_TYPE` both give `address type`.
fn words_of(name: &str) -> String {
    let (mut words, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if previous.is_lowercase() && c.is_uppercase() {
            words.push(' ');
        }
        words.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    words
}

/// What the keys above a JSON value say of it.
#[derive(Clone, Copy, PartialEq)]
enum KeyContext {
    Nothing,
    /// A key that is named for items, such as `address`.
    FittingKey,
    /// As `change` is in `{"addresses": {"change": [..]}}`.
    Group,
    /// A key such as `label` or `sender`, at any height above.
    Remark,
    OtherKey,
}

/// Reads the strings under fitting keys, as `listdescriptors` and `listunspent` print them.
pub(crate) fn read_json(records: json::Records, sink: Sink) -> Result<(), ReadError> {
    let mut list = List::default();
    for record in records {
        list.add(record?.item()?, KeyContext::Nothing, sink)?;
    }
    Ok(())
}

fn read(value: json::Item, under: KeyContext, sink: Sink) -> Result<(), ReadError> {
    if let Some(mut fields) = value.members() {
        // `parent_descs` repeats a whole descriptor beside each of its addresses.
        fields.retain(|(key, _)| !key.starts_with("parent"));
        // An object with a fitting key of its own is a record, whose other keys describe it.
        let is_group = matches!(under, KeyContext::FittingKey | KeyContext::Group)
            && !fields.iter().any(|(key, _)| names_items(key));
        let found = match under {
            _ if is_group => Found::Listed,
            KeyContext::Nothing => Found::Listed,
            KeyContext::Remark => Found::Mentioned,
            _ => Found::Aside,
        };
        return fields.into_iter().try_for_each(|(key, value)| {
            let mut in_key = line::unmistakable(&key).map(found).peekable();
            let under = match in_key.peek() {
                None if names_items(&key) => KeyContext::FittingKey,
                None if is_group && !is_about_items(&key) => KeyContext::Group,
                _ if under == KeyContext::Remark || is_remark(&key) => KeyContext::Remark,
                _ => KeyContext::OtherKey,
            };
            in_key.try_for_each(&mut *sink).map_err(|cause| value.error(cause))?;
            read(value, under, sink)
        });
    }
    if let Some(elements) = value.elements() {
        let mut list = List::default();
        return elements.into_iter().try_for_each(|element| list.add(element, under, sink));
    }
    if !value.text().starts_with('"') {
        return Ok(());
    }
    let text = value.parse::<String>()?;
    match under {
        KeyContext::Nothing | KeyContext::FittingKey => line::read_line(&text, sink),
        // As under `change` or `external`: nobody keeps another wallet's descriptor in passing.
        _ if is_ranged_descriptor(&text) => line::read_line(&text, sink),
        KeyContext::Group if line::words(&text).nth(1).is_none() => read_if_item(&text, sink),
        KeyContext::Group | KeyContext::OtherKey => line::set_aside(&text, Found::Aside, sink),
        KeyContext::Remark => line::set_aside(&text, Found::Mentioned, sink),
    }
    .map_err(|cause| value.error(cause))
}

/// Watches the elements of a JSON list. If some hold items and one is blank, that one has lost its
/// item, which is an error.
#[derive(Default)]
struct List {
    has_items: bool,
    first_blank: Option<ReadError>,
}

impl List {
    fn add(&mut self, element: json::Item, under: KeyContext, sink: Sink) -> Result<(), ReadError> {
        let mut has_item = false;
        read(element, under, &mut |found| {
            has_item |= matches!(found, Found::Listed(_));
            sink(found)
        })?;
        self.has_items |= has_item;
        if !has_item && self.first_blank.is_none() && is_left_blank(element) {
            let fault = format!("this entry is blank: it holds no {KINDS}");
            self.first_blank = Some(element.error(Cause::Malformed(fault)));
        }
        self.first_blank.take_if(|_| self.has_items).map_or(Ok(()), Err)
    }
}

fn is_left_blank(value: json::Item) -> bool {
    match value.members() {
        Some(fields) => fields.iter().any(|(key, it)| names_items(key) && is_left_blank(*it)),
        None => value.text() == "null" || value.text().trim_matches(['"', ' ']).is_empty(),
    }
}

fn is_ranged_descriptor(text: &str) -> bool {
    descriptor::length_at_start(text).is_some() && text.contains('(') && text.contains("/*")
}

fn read_if_item(text: &str, sink: Sink) -> Result<(), Cause> {
    let item = line::words(text).next().map(|word| line::parse(word, false)).transpose()?;
    item.flatten().map(Found::Listed).map_or(Ok(()), sink)
}
