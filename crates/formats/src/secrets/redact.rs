//! Takes secrets out of text that is about to be shown.

use std::ops::Range;

use super::{keys, phrases, refusal, words};

const HIDDEN: &str = "<hidden, as it may be a secret>";
/// The longest word that a preview shows: an Ethereum address, with a character too many.
const LONGEST_SHOWN: usize = 43;

/// A message without any private key or seed phrase.
///
/// A key in hex looks like a hash, and messages name hashes. So hex is hidden only after a word
/// such as `PRIVATE_KEY`, or if it is part of one of `typed`, the arguments that name no file.
pub fn without_secrets(message: &str, typed: &[String]) -> String {
    // A phrase without quotes arrives as a dozen arguments, and a message may name any of them.
    let mut single_words = typed.iter().filter(|argument| !argument.contains(' '));
    let mut window = phrases::Window::default();
    if single_words.any(|word| window.completes(word.trim_end_matches(','), "")) {
        return format!("the arguments: {}", refusal("a seed phrase"));
    }
    let mut spans = secrets_in(message, Author::Program);
    for argument in typed {
        let in_hex = words(argument).map(|(_, word)| word).filter(|word| may_be_key_in_hex(word));
        let value = argument.rsplit('=').next().filter(|value| phrases::has_the_shape(value));
        let spelled = secrets_in(argument, Author::User).into_iter().map(|span| &argument[span]);
        for secret in in_hex.chain(value).chain(spelled) {
            spans.extend(message.match_indices(secret).map(|(at, _)| at..at + secret.len()));
        }
    }
    replaced(message, spans, |_| HIDDEN.into())
}

/// The start of a piece of input, for a message to quote. A long word may be a key, whole or
/// damaged, so only its length is given.
pub fn preview(input: &str, characters: usize) -> String {
    // A secret that straddles the cut must be seen whole, and the longest is a phrase of 24 words.
    let start = input.char_indices().nth(characters + 400).map_or(input, |(end, _)| &input[..end]);
    let long = words(start).filter(|(_, word)| word.len() > LONGEST_SHOWN);
    let long = Vec::from_iter(long.map(|(at, word)| at..at + word.len()));
    let shown = replaced(start, [secrets_in(start, Author::User), long.clone()].concat(), |span| {
        match words(&input[span.start..]).next().filter(|_| long.contains(span)) {
            Some((_, word)) => format!("<{} characters>", word.chars().count()),
            None => HIDDEN.into(),
        }
    });
    match shown.char_indices().nth(characters) {
        Some((end, _)) => format!("{}...", &shown[..end]),
        None if start.len() < input.len() => shown + "...",
        None => shown,
    }
}

/// Allows for a few digits that are wrong, missing or doubled.
fn may_be_key_in_hex(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_hexdigit).count();
    digits >= 56 && word.len() - digits <= 8
}

/// Part of a phrase is looked for only in a user's text, since plain English has such runs too.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    Program,
    User,
}

fn secrets_in(text: &str, author: Author) -> Vec<Range<usize>> {
    let mut spans = Vec::from_iter(keys::find(text).map(|(span, _)| span));
    let (mut window, mut run_start, mut is_phrase) = (phrases::Window::default(), None, false);
    for (at, word) in words(text) {
        let end = at + word.len();
        is_phrase |= window.completes(word, &text[end..]);
        is_phrase |= author == Author::User && window.ends_in_part();
        if window.is_empty() {
            (run_start, is_phrase) = (None, false);
        } else {
            let start = *run_start.get_or_insert(at);
            spans.extend(is_phrase.then_some(start..end));
        }
    }
    spans
}

/// Spans that overlap are replaced as one.
fn replaced(
    text: &str,
    mut spans: Vec<Range<usize>>,
    replacement: impl Fn(&Range<usize>) -> String,
) -> String {
    spans.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    let (mut result, mut copied) = (String::new(), 0);
    for span in spans {
        if span.start >= copied {
            result.extend([&text[copied..span.start], &replacement(&span)]);
        }
        copied = copied.max(span.end);
    }
    result + &text[copied..]
}
