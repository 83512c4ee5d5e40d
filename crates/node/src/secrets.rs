//! Keeps passwords and API keys out of messages and files. Servers quote them back.

use std::cmp::Reverse;

/// A secret of this length is hidden wherever it occurs. A shorter one is hidden only where it
/// stands alone, or `eth` would garble `eth_chainId`. The figure is our own choice.
const ANYWHERE_BYTES: usize = 6;
/// In the names of JSON members, a shorter secret is taken for a word such as `receipts`. The
/// figure is our own choice.
const IN_NAME_BYTES: usize = 13;
/// The most that a message quotes of a server's words. We chose a few lines, as some send a whole
/// page.
const QUOTED_CHARS: usize = 300;

/// The parts of a URL or login that must not be shown, in lower case and longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add(&mut self, secret: &str) {
        let decoded = percent_encoding::percent_decode_str(secret).decode_utf8_lossy();
        let spellings = [secret, &decoded].map(str::to_ascii_lowercase);
        self.0.extend(spellings.into_iter().filter(|spelling| !spelling.is_empty()));
        // One secret may hold another.
        self.0.sort_by_key(|secret| Reverse(secret.len()));
    }

    /// Text from outside, without the secrets and cut to the length of a message.
    pub(crate) fn quote(&self, text: &str) -> String {
        self.hide(text.trim(), QUOTED_CHARS, 0)
    }

    /// `json` without the secrets in its strings. Chain data must stay as it is, so a short word of
    /// the URL, such as `logs`, is no secret here, and hex is hidden only if it is all one.
    pub(crate) fn scrub(&self, json: String) -> String {
        let longest = self.0.first().map_or(0, String::len);
        if longest < ANYWHERE_BYTES {
            return json;
        }
        let (mut scrubbed, mut in_string) = (String::with_capacity(json.len()), false);
        let mut pieces = json.split_inclusive('"').peekable();
        while let Some(piece) = pieces.next() {
            let is_name = pieces.peek().is_some_and(|next| next.trim_start().starts_with(':'));
            let least = if is_name { IN_NAME_BYTES } else { ANYWHERE_BYTES };
            let text = piece.strip_suffix('"').unwrap_or(piece);
            let digits = text.strip_prefix("0x").unwrap_or(text);
            let is_data = || {
                digits.bytes().all(|byte| byte.is_ascii_hexdigit())
                    && !self.0.iter().any(|secret| secret.eq_ignore_ascii_case(text))
            };
            if in_string && text.len() >= least && !is_data() {
                scrubbed += &self.hide(text, usize::MAX, least);
                scrubbed += &piece[text.len()..];
            } else {
                scrubbed += piece;
            }
            let is_escaped = (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
            in_string ^= !is_escaped;
        }
        scrubbed
    }

    /// At most `most` characters, without the secrets of at least `least` bytes.
    fn hide(&self, text: &str, most: usize, least: usize) -> String {
        let mut quoted = String::new();
        let (mut rest, mut in_word) = (text, false);
        for _ in 0..most {
            let Some(next) = rest.chars().next() else { return quoted };
            let secret =
                self.0.iter().find(|secret| secret.len() >= least && opens(rest, secret, in_word));
            match secret {
                Some(_) => quoted.push_str("***"),
                None => quoted.push(next),
            }
            rest = &rest[secret.map_or(next.len_utf8(), String::len)..];
            in_word = secret.is_none() && is_word(next);
        }
        if rest.is_empty() { quoted } else { quoted + "..." }
    }
}

fn opens(text: &str, secret: &str, in_word: bool) -> bool {
    text.split_at_checked(secret.len()).is_some_and(|(start, after)| {
        let alone = !in_word && !after.starts_with(is_word);
        start.eq_ignore_ascii_case(secret) && (alone || secret.len() >= ANYWHERE_BYTES)
    })
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn short_secrets_are_hidden_only_as_words() {
        let mut secrets = Secrets::default();
        ["eth", "p%40ss", "Abc123Key"].iter().for_each(|secret| secrets.add(secret));
        assert_eq!(
            secrets.quote("no eth_chainId at /eth/xabc123keyx for p@ss"),
            "no eth_chainId at /***/x***x for ***"
        );
    }

    #[test]
    fn only_echoes_are_scrubbed_from_json() {
        let mut secrets = Secrets::default();
        ["logs", "12345678", "SecretKey9", "status"].iter().for_each(|secret| secrets.add(secret));
        let json = r#"{"logs":["0xab12345678",12345678],"status":1,"via":"a\"/secretkey9/logs","id":"12345678"}"#;
        let expected =
            r#"{"logs":["0xab12345678",12345678],"status":1,"via":"a\"/***/logs","id":"***"}"#;
        assert_eq!(secrets.scrub(json.into()), expected);
    }

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(200))]

        #[test]
        fn no_part_of_a_key_survives_the_cut(key in "[A-Z]{6,40}", before in "[0-9é ]{0,320}") {
            let mut secrets = Secrets::default();
            secrets.add(&key);
            let quoted = secrets.quote(&format!("{before}{key}"));
            prop_assert!(!quoted.contains(|c: char| c.is_ascii_uppercase()));
        }
    }
}
