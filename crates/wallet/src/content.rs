//! A wallet file as a whole, for the questions that no single line of it answers.

use bitcoin::bip32::ChildNumber;
use filterlab_chain::ReadError;
use filterlab_formats::Source;
use filterlab_formats::json::Records;
use serde_json::Value;

use crate::layout;

/// A wallet file's text, once it has been screened and found to hold no secret.
pub(crate) struct Content {
    pub(crate) text: String,
    /// `None` unless the file is JSON.
    pub(crate) records: Option<Vec<Value>>,
}

impl Content {
    pub(crate) fn read(source: &Source) -> Result<Self, ReadError> {
        let text = layout::screened_text(source)?;
        let parse = || Records::undecorated(source, 1)?.map(|record| record?.parse()).collect();
        Ok(Self { records: layout::is_json(&text).then(parse).transpose()?, text })
    }

    /// Shows `visit` each name and its value: those of JSON's members, where a list also counts as
    /// its length, or of a line's `name: value`. Any other line is a value without a name.
    pub(crate) fn each_field(&self, visit: &mut dyn FnMut(&str, &str)) {
        match &self.records {
            Some(records) => records.iter().for_each(|record| each_member("", record, visit)),
            None => self.text.lines().for_each(|line| {
                let (name, value) = line.split_once([':', '=']).unzip();
                name.inspect(|name| visit("", name));
                visit(name.unwrap_or_default(), value.unwrap_or(line).trim())
            }),
        }
    }

    /// Every derivation path that the file spells out from the master key, such as `m/84'/0'/0'`.
    pub(crate) fn paths(&self) -> Vec<Vec<ChildNumber>> {
        let mut paths = Vec::new();
        self.each_field(&mut |_, value| {
            let words = value.split(|c: char| !c.is_ascii_alphanumeric() && !"/'".contains(c));
            paths.extend(words.filter(|word| word.contains('/')).filter_map(path_in));
        });
        paths
    }
}

fn each_member(name: &str, value: &Value, visit: &mut dyn FnMut(&str, &str)) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(name, it)| each_member(name, it, visit))
        }
        Value::Array(elements) => {
            visit(name, &elements.len().to_string());
            elements.iter().for_each(|element| each_member(name, element, visit));
        }
        Value::String(text) => visit(name, text),
        // `21.0` is 21.
        other => visit(name, other.to_string().trim_end_matches(".0")),
    }
}

/// A path opens with `m`, with a fingerprint or with neither, and its first step is hardened.
fn path_in(word: &str) -> Option<Vec<ChildNumber>> {
    let mut steps = word.trim_start_matches('\'').split('/').peekable();
    steps.next_if(|first| first.eq_ignore_ascii_case("m") || first.len() == 8);
    let path = Vec::from_iter(steps.map_while(|step| step.replace('H', "h").parse().ok()));
    path.first().is_some_and(ChildNumber::is_hardened).then_some(path)
}
