//! One question for an implementation, which knows its own answer.
//!
//! Bytes are hex in wire order, without `0x`. A 64-bit hash is hex too, since many JSON readers
//! would round it.

use std::iter;
use std::rc::Rc;

use serde_json::Value;

use crate::mistake::Planted;

/// A sort of question, such as building a filter or querying one, and the fields of its answer.
pub(crate) struct Kind {
    pub name: &'static str,
    /// The expected fields, in the order in which they are computed. `a[].b` is `b` of each of `a`.
    pub steps: &'static [&'static str],
}

/// Bytes that a reader should refuse.
pub(crate) const INVALID: Kind = Kind { name: "invalid", steps: &["refused"] };

/// Some cases, each made only when it is wanted.
pub(crate) type Cases<'a> = Box<dyn Iterator<Item = Rc<dyn Case>> + 'a>;

/// One question for an implementation, together with the means to answer it.
pub(crate) trait Case {
    fn kind(&self) -> &'static Kind;

    /// The fields that an implementation is given.
    fn given(&self) -> Value;

    /// The fields of [`Kind::steps`], from an implementation with this mistake.
    fn answer(&self, planted: Planted) -> Value;

    /// Simpler cases like this one, for shrinking a failure. Those that cut the most come first.
    fn smaller(&self) -> Cases<'_> {
        Box::new(iter::empty())
    }

    /// Why the specification allows this reply, should it differ from the answer.
    fn habit(&self, _reply: &Value) -> Option<&'static str> {
        None
    }

    /// Sorts whatever a reply may give in any order, so that it can be compared with the answer.
    fn tidy(&self, _reply: &mut Value) {}

    /// The earlier steps that can be decoded from a reply's result.
    fn decode(&self, _reply: &Value) -> Option<Value> {
        None
    }
}

impl Kind {
    /// The first step that lies within a top-level field.
    pub fn step_of(&self, key: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.split(['[', '.']).next() == Some(key))
    }
}

pub(crate) fn cases<'a, C: Case + 'static>(each: impl Iterator<Item = C> + 'a) -> Cases<'a> {
    Box::new(each.map(|case| Rc::new(case) as Rc<dyn Case>))
}

/// The list without one run of its items: all of them, then each half, and so on down to each item.
pub(crate) fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths = iter::successors(Some(items.len()), |length| Some(length / 2));
    lengths.take_while(|&length| length > 0).flat_map(move |length| {
        let starts = (0..items.len()).step_by(length);
        starts.map(move |at| [&items[..at], items.get(at + length..).unwrap_or(&[])].concat())
    })
}

/// The list with fewer items, and then with one of them made simpler.
pub(crate) fn simpler<'a, T: Clone, Simpler: Iterator<Item = T> + 'a>(
    items: &'a [T],
    each: impl Fn(&'a T) -> Simpler + 'a,
) -> impl Iterator<Item = Vec<T>> + 'a {
    let replaced = items.iter().enumerate().flat_map(move |(at, item)| {
        each(item).map(move |item| [&items[..at], &[item], &items[at + 1..]].concat())
    });
    shorter(items).chain(replaced)
}

pub(crate) fn each_in_hex(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<String> {
    items.into_iter().map(hex::encode).collect()
}

/// Joins two sets of fields, also those of the objects in a list that both have.
pub(crate) fn merged(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Object(mut fields), Value::Object(more)) => {
            for (key, value) in more {
                let own = fields.remove(&key).unwrap_or_default();
                fields.insert(key, merged(own, value));
            }
            fields.into()
        }
        (Value::Array(items), Value::Array(more)) => {
            items.into_iter().zip(more).map(|(item, more)| merged(item, more)).collect()
        }
        (_, second) => second,
    }
}
