//! Seed phrases, known by BIP39's English word list, which Electrum and LND use too.

use bip39::Language;

/// The words in the shortest phrase.
const LENGTH: u32 = 12;
/// How many of those may be mistyped.
const MISTYPED: u32 = 2;
/// A message hides this many of the list's words in a row, one more being allowed among them.
const PART: u32 = 6;
/// The lengths of the list's words, and one letter more.
const LETTERS: std::ops::RangeInclusive<usize> = 3..=9;

/// The latest words of a text, as far back as they could be those of a phrase.
#[derive(Default)]
pub(super) struct Window {
    words: u32,
    /// A bit for each word, the latest lowest, which is set if it is on the list.
    listed: u32,
    /// The same, for `true` and `false`. They are on the list, and fill tables too.
    booleans: u32,
}

impl Window {
    /// Takes the next word and the text that follows it. Says whether a phrase ends here.
    pub(super) fn completes(&mut self, word: &str, after: &str) -> bool {
        let is_json_key =
            after.strip_prefix('"').is_some_and(|it| it.trim_start().starts_with(':'));
        if is_numbering(word) || is_json_key && matches!(word, "word" | "index" | "position") {
            return false;
        }
        if is_json_key || !LETTERS.contains(&word.len()) || word.contains(char::is_numeric) {
            *self = Self::default();
            return false;
        }
        let word = word.to_ascii_lowercase();
        let shifted = |bits: u32, new: bool| (bits << 1 | u32::from(new)) % (1 << LENGTH);
        self.words = LENGTH.min(self.words + 1);
        self.listed = shifted(self.listed, Language::English.find_word(&word).is_some());
        self.booleans = shifted(self.booleans, matches!(&*word, "true" | "false"));
        self.words == LENGTH
            && self.listed.count_ones() >= LENGTH - MISTYPED
            && self.booleans.count_ones() < LENGTH / 3
    }

    /// Whether the latest words may be part of a phrase: too few to refuse, and too many to show.
    pub(super) fn ends_in_part(&self) -> bool {
        ((self.listed & !self.booleans) % (1 << (PART + 1))).count_ones() >= PART
    }

    /// Whether the last word could not be part of a phrase.
    pub(super) fn is_empty(&self) -> bool {
        self.words == 0
    }
}

/// Whether the text is nothing but a dozen words or more, as a phrase from any list is.
pub(super) fn has_the_shape(text: &str) -> bool {
    let words = text.split(|c: char| c.is_whitespace() || ",.#\"'".contains(c));
    let mut words = words.filter(|word| !word.is_empty() && !is_numbering(word));
    // Accents may be characters of their own.
    let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic() || !c.is_ascii());
    words.clone().count() >= LENGTH as usize && words.all(is_word)
}

/// As in `7. lamp` or `word7=lamp`.
fn is_numbering(word: &str) -> bool {
    let number = word.strip_prefix("word").or(word.strip_prefix("Word")).unwrap_or(word);
    number.len() <= 2 && number.parse::<u8>().is_ok()
}
