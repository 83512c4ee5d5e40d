//! Cuts text into words.

/// Each run of letters and digits, with the offset at which it starts.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(char::is_alphanumeric)?;
        end = start + length_of_word(&text[start..]);
        Some((start, &text[start..end]))
    })
}

/// Lists are nearly all hex, so ASCII is passed eight bytes at a time, without a branch for each.
fn length_of_word(text: &str) -> usize {
    let is_plain =
        |bytes: &&[u8; 8]| bytes.iter().fold(true, |all, byte| all & byte.is_ascii_alphanumeric());
    let plain = 8 * text.as_bytes().as_chunks().0.iter().take_while(is_plain).count();
    text[plain..].find(|c: char| !c.is_alphanumeric()).map_or(text.len(), |rest| plain + rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(256))]

        #[test]
        fn they_are_what_a_plain_split_gives(text in "([0-9a-fZ]{0,20}[ ,é٣…_]{0,2}){0,5}") {
            let split = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            let expected = split.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word));
            prop_assert_eq!(Vec::from_iter(words(&text)), Vec::from_iter(expected));
        }
    }
}
