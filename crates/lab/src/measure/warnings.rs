//! Signs that a file is not the plain list that it is read as.
//!
//! Any line can be an item, so nothing is guessed or altered: the user is told.

const NOT_UTF8: &str = "not UTF-8, so it is hashed as its bytes and no --query can match it";
const DECOMPOSED: &str = "a combining accent is hashed as it is, so the same word with a \
                          precomposed letter is another item";
const TABLE: &str = "every line has a quote or a separator, and is hashed whole; if this is a \
                     table or JSON, extract one field first";
const MARKUP: &str = "this looks like markup, and is hashed as an item like every other line";

/// The signs seen in a file so far, each as the number of the first line that showed it.
#[derive(Default)]
pub(super) struct ListWarnings {
    not_utf8: Option<u64>,
    decomposed: Option<u64>,
    markup: Option<u64>,
    delimited: Option<u64>,
    any_undelimited: bool,
}

impl ListWarnings {
    /// `text` is the trimmed line, or `None` if it is not UTF-8.
    pub(super) fn see(&mut self, line: u64, text: Option<&str>) {
        let note = |first: &mut Option<u64>| *first = first.or(Some(line));
        let Some(text) = text else { return note(&mut self.not_utf8) };
        if text.contains(|c| matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}')) {
            note(&mut self.decomposed);
        }
        if text.starts_with("```") || text.starts_with("sep=") || ["[", "{"].contains(&text) {
            note(&mut self.markup);
        }
        if text.contains(['"', ',', ';', '\t']) {
            note(&mut self.delimited);
        } else {
            self.any_undelimited |= !text.is_empty();
        }
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = (u64, &'static str)> {
        let table = self.delimited.filter(|_| !self.any_undelimited);
        [
            (self.not_utf8, NOT_UTF8),
            (self.decomposed, DECOMPOSED),
            (self.markup, MARKUP),
            (table, TABLE),
        ]
        .into_iter()
        .filter_map(|(line, warning)| Some((line?, warning)))
    }
}
