//! Keeps private keys and seed phrases out of the program and out of what it says.
//!
//! A file that holds one is refused by a [`Screen`]. A message is cleaned by [`without_secrets`]
//! as it is written, and any piece of input that a message quotes goes through [`preview`].

mod keys;
mod phrases;
mod redact;
mod words;

use filterlab_chain::Cause;

use self::words::words;

pub use redact::{preview, without_secrets};

/// Refuses text that holds a private key or a seed phrase, without quoting it.
pub fn refuse_secrets(text: &str) -> Result<(), Cause> {
    let mut screen = Screen::default();
    text.lines().try_for_each(|line| screen.line(line))
}

/// The same for what was typed in place of a file's name, where neither prose nor a hash belongs.
pub fn refuse_secret_name(name: &str) -> Result<(), Cause> {
    let value = name.rsplit('=').next().unwrap_or(name);
    if keys::is_key_in_hex(value.trim_matches(|c: char| !c.is_alphanumeric())) {
        return Err(refusal("a private key, a seed or a hash in hex"));
    }
    if phrases::has_the_shape(value) {
        return Err(refusal("a seed phrase"));
    }
    refuse_secrets(name)
}

pub fn refusal(what: &str) -> Cause {
    Cause::Unsupported(format!(
        "this looks like {what}, which filterlab never takes; supply only what is public, such as \
         addresses, an xpub or a public descriptor"
    ))
}

/// Looks at a file line by line, as a seed phrase may be written one word a line.
#[derive(Default)]
pub struct Screen {
    phrase: phrases::Window,
    /// Whether a heading has announced private keys, so that hex below it is taken for one.
    is_under_key_heading: bool,
}

impl Screen {
    pub fn line(&mut self, line: &str) -> Result<(), Cause> {
        if let Some((_, kind)) = keys::find(line).next() {
            return Err(refusal(kind));
        }
        if self.is_under_key_heading && words(line).any(|(_, word)| keys::is_key_in_hex(word)) {
            return Err(refusal(keys::PRIVATE_KEY));
        }
        self.is_under_key_heading |= keys::is_heading(line);
        match words(line).any(|(at, word)| self.phrase.completes(word, &line[at + word.len()..])) {
            true => Err(refusal("a seed phrase")),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests;
