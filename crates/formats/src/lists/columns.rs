//! Notices a column or key that holds an entry in one place and has lost it in another.

use std::collections::HashMap;

use crate::secrets::preview;

/// Whether each name seen so far held an entry. `token0` and `token1` count as one name.
#[derive(Default)]
pub(super) struct Columns(HashMap<String, bool>);

impl Columns {
    pub(super) fn add(&mut self, name: &str, has_entry: bool) -> Result<(), String> {
        let stem = stem_of(name);
        match self.0.get(stem) {
            Some(&had_entry) if had_entry != has_entry => {
                return Err(format!(
                    "`{}`, or a name like it, has an address in one place and no address in \
                     another; fill in the one that is missing, or list the addresses alone",
                    preview(name, 40)
                ));
            }
            Some(_) => {}
            None => drop(self.0.insert(stem.into(), has_entry)),
        }
        Ok(())
    }
}

/// `token` for `token1`, `tokenB` and `token_b`.
fn stem_of(name: &str) -> &str {
    let name = name.trim();
    let stem = match name.as_bytes() {
        [.., b'a'..=b'z', b'A'..=b'Z'] | [.., b'_' | b' ', b'a'..=b'z' | b'A'..=b'Z'] => {
            &name[..name.len() - 1]
        }
        _ => name.trim_end_matches(|c: char| c.is_ascii_digit()),
    };
    Some(stem.trim_end_matches(['_', ' '])).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
