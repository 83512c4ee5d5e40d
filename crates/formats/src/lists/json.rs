//! A list in JSON: of values, of rows or of objects, which may stand under keys at any depth.

use filterlab_chain::{Cause, ReadError};

use super::{Cell, Found, Kind};
use crate::json::{Item, Records};

pub(super) fn read<K: Kind>(
    records: Records,
    kind: &K,
    found: &mut Found<K::Entry>,
) -> Result<(), ReadError> {
    for record in records {
        let record = record?;
        let has_entries = match record.bytes().first() {
            Some(b'[') => Walk { kind, found }.row(record.item()?, None)?,
            Some(b'{' | b'"') => Walk { kind, found }.value(record.item()?, None)?,
            // A number, or a word that Python or a shell has quoted in its own way.
            _ => {
                let text = &String::from_utf8_lossy(record.bytes());
                found.add(kind, &[Cell { name: None, text }]).map_err(|it| record.error(it))?
            }
        };
        if !has_entries {
            return Err(record.error(Cause::Malformed(kind.lack().into())));
        }
    }
    Ok(())
}

/// Each method is given a value and the key above it, and returns whether it found entries there,
/// or a list of them that is empty.
struct Walk<'a, K: Kind> {
    kind: &'a K,
    found: &'a mut Found<K::Entry>,
}

impl<K: Kind> Walk<'_, K> {
    fn value(&mut self, value: Item, key: Option<&str>) -> Result<bool, ReadError> {
        if let Some(members) = value.members() {
            self.object(value, &members)
        } else if let Some(elements) = value.elements() {
            self.list(&elements, key)
        } else {
            self.record(value, &[Cell { name: key, text: &text_of(value)? }])
        }
    }

    /// If one element holds an entry, all must.
    fn list(&mut self, elements: &[Item], key: Option<&str>) -> Result<bool, ReadError> {
        let (mut has_entries, mut lacking) = (false, None);
        for &element in elements {
            match self.row(element, key)? {
                true => has_entries = true,
                false => lacking = lacking.or(Some(element)),
            }
        }
        match lacking.filter(|_| has_entries) {
            Some(element) => Err(element.error(Cause::Malformed(self.kind.lack().into()))),
            None if elements.is_empty() => Ok(key.is_none_or(|key| self.kind.is_named_by(key))),
            None => Ok(has_entries),
        }
    }

    /// An element of a list. If it is a list of plain values itself, it is one row of a table.
    fn row(&mut self, value: Item, key: Option<&str>) -> Result<bool, ReadError> {
        let is_row = |cells: &Vec<Item>| !cells.is_empty() && cells.iter().copied().all(is_plain);
        let Some(cells) = value.elements().filter(is_row) else { return self.value(value, key) };
        let texts = cells.into_iter().map(text_of).collect::<Result<Vec<_>, _>>()?;
        self.record(value, &Vec::from_iter(texts.iter().map(|text| Cell { name: key, text })))
    }

    /// An object's plain members are one record. Its keys may be entries too.
    fn object(&mut self, object: Item, members: &[(String, Item)]) -> Result<bool, ReadError> {
        let (plain, nested): (Vec<_>, Vec<_>) =
            members.iter().partition(|member| is_plain(member.1));
        let texts = plain.iter().map(|member| text_of(member.1)).collect::<Result<Vec<_>, _>>()?;
        let cells = plain.iter().zip(&texts).map(|((key, _), text)| Cell { name: Some(key), text });
        let cells = Vec::from_iter(cells);
        let has_own = !cells.is_empty() && self.record(object, &cells)?;
        let (mut places, mut has_entries) = (usize::from(has_own), has_own);
        for (key, value) in members.iter().filter(|_| K::ALLOWS_SEVERAL) {
            if self.kind.is_meant_in(key) {
                has_entries |= self.record(*value, &[Cell { name: None, text: key }])?;
            }
        }
        for (key, value) in nested {
            let before = self.found.0.len();
            has_entries |= self.value(*value, Some(key))?;
            places += usize::from(self.found.0.len() > before);
        }
        if places > 1 && !K::ALLOWS_SEVERAL {
            let fault =
                "this object has entries in several places; give only the list that is meant";
            return Err(object.error(Cause::Malformed(fault.into())));
        }
        Ok(has_entries)
    }

    fn record(&mut self, place: Item, cells: &[Cell]) -> Result<bool, ReadError> {
        self.found.add(self.kind, cells).map_err(|cause| place.error(cause))
    }
}

fn is_plain(value: Item) -> bool {
    !value.text().starts_with(['[', '{'])
}

fn text_of(value: Item) -> Result<String, ReadError> {
    match value.text() {
        "null" => Ok(String::new()),
        text if text.starts_with('"') => value.parse(),
        text => Ok(text.into()),
    }
}
