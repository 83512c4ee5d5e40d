//! The items that an experiment inserts, and strangers that are certainly not among them.

use std::sync::Arc;

use filterlab_sketch::Key;
use serde::Serialize;

use super::List;
use filterlab_experiment::Seed;

/// Where an experiment's items come from.
#[derive(Clone, Debug, Default)]
pub enum Items {
    /// As many generated items as suit the experiment.
    #[default]
    Default,
    /// So many generated items.
    Generated(u64),
    /// The lines of the user's file.
    Listed(Arc<List>),
}

/// Where the items came from, as a result states it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ItemSource {
    /// The items are named by `prefix` and then a number from 0.
    Generated { prefix: String },
    /// The user's file. `lines` leaves out the blank ones, and `first` is the first item.
    Supplied { file: String, lines: u64, distinct: u64, first: String },
}

impl Items {
    pub(super) fn count(&self) -> Option<u64> {
        match self {
            Self::Default => None,
            Self::Generated(count) => Some(*count),
            Self::Listed(list) => Some(list.len()),
        }
    }

    /// The flag that set the count, for a message.
    pub(super) fn flag(&self) -> &'static str {
        if matches!(self, Self::Listed(_)) { "--items-file" } else { "-n" }
    }

    pub(super) fn population(&self, seed: Seed) -> Population<'_> {
        let list = if let Self::Listed(list) = self { Some(&**list) } else { None };
        Population { list, seed, salt: None, strangers: seed.derive("strangers", 0) }
    }
}

/// An endless supply of distinct items, by number. The user's come first, and generated ones
/// follow.
#[derive(Clone, Copy)]
pub(super) struct Population<'a> {
    list: Option<&'a List>,
    seed: Seed,
    /// Hashed with each item, to make a repeat of an experiment independent of the others.
    salt: Option<Seed>,
    /// The seed of the items that are never inserted.
    strangers: Seed,
}

impl Population<'_> {
    /// The same items hashed afresh, for an independent repeat. Repeat 0 hashes them as they are.
    pub(super) fn repeat(self, number: u64) -> Self {
        let salt = (number > 0).then(|| self.seed.derive("salt", number));
        Self { salt, strangers: self.seed.derive("strangers", number), ..self }
    }

    pub(super) fn key(&self, index: u64) -> Key {
        match (self.listed(index), self.salt) {
            (Some(item), None) => Key::new(item),
            (Some(item), Some(salt)) => Key::new([&salt.value().to_le_bytes(), item].concat()),
            (None, None) => Key::new(self.name(index)),
            (None, Some(salt)) => tagged(b'\r', salt, index),
        }
    }

    /// A key that no item has.
    pub(super) fn stranger(&self, index: u64) -> Key {
        tagged(b'\n', self.strangers, index)
    }

    /// Strangers that can be typed, in case the user wants to try one.
    pub(super) fn named_stranger(&self, index: u64) -> Option<String> {
        let name = format!("stranger-{}-{index}", self.seed.value());
        self.list.is_none_or(|list| !list.holds(&name)).then_some(name)
    }

    pub(super) fn name(&self, index: u64) -> String {
        match self.listed(index) {
            Some(item) => String::from_utf8_lossy(item).into(),
            None => format!("{}{index}", self.prefix()),
        }
    }

    /// Whether `name` is among the first `count` items, which are all of a list's.
    pub(super) fn holds(&self, name: &str, count: u64) -> bool {
        let index = name.strip_prefix(&self.prefix()).and_then(|index| index.parse().ok());
        match self.list {
            Some(list) => list.holds(name),
            None => index.is_some_and(|index| index < count && self.name(index) == name),
        }
    }

    pub(super) fn source(&self) -> ItemSource {
        match self.list {
            None => ItemSource::Generated { prefix: self.prefix() },
            Some(list) => ItemSource::Supplied {
                file: list.file.clone(),
                lines: list.counts.iter().sum(),
                distinct: list.len(),
                first: self.name(0),
            },
        }
    }

    fn listed(&self, index: u64) -> Option<&[u8]> {
        self.list?.get(index)
    }

    fn prefix(&self) -> String {
        format!("item-{}-", self.seed.value())
    }
}

/// A generated key that ends in `ending`, which is a line ending. No line of a file holds one, so
/// the key differs from every listed item.
fn tagged(ending: u8, stream: Seed, index: u64) -> Key {
    let mut bytes = [ending; 17];
    bytes[..8].copy_from_slice(&stream.value().to_le_bytes());
    bytes[8..16].copy_from_slice(&index.to_le_bytes());
    Key::new(bytes)
}
