//! Event signatures as people paste them, made canonical, since any other spelling hashes to a
//! topic that no log has.

use alloy_json_abi::{Event, Param};
use serde_json::Value;

/// The parser recurses, so the depth of tuples is bounded first.
const MOST_TUPLES: usize = 128;
const NOT_AN_EVENT: &str = "not an event: write it as 'Transfer(address,address,uint256)'";

/// Reads a signature, a declaration such as `event Transfer(address indexed from, address to, uint
/// value);`, or an ABI's entry.
pub fn parse(signature: &str) -> Result<Event, String> {
    if signature.matches('(').count() > MOST_TUPLES {
        return Err(format!("over the limit of {MOST_TUPLES} tuples"));
    }
    checked(match signature.trim() {
        entry if entry.starts_with('{') => {
            of_entry(serde_json::from_str(entry.trim_end_matches(',')).map_err(not_an_entry)?)?
        }
        declaration => declared(declaration)?,
    })
}

/// An ABI that is written by hand often leaves out `anonymous`.
pub fn of_entry(mut entry: Value) -> Result<Event, String> {
    if let Some(members) = entry.as_object_mut() {
        members.entry("anonymous").or_insert(false.into());
    }
    let entry = entry.to_string();
    if entry.matches('(').count() > MOST_TUPLES {
        return Err(format!("over the limit of {MOST_TUPLES} tuples"));
    }
    serde_json::from_str(&entry).map_err(not_an_entry)
}

fn not_an_entry(error: serde_json::Error) -> String {
    format!("not an event's entry in an ABI: {error}")
}

/// Refuses an event whose signature would hash to a topic that no log has.
pub fn checked(event: Event) -> Result<Event, String> {
    if event.anonymous {
        return Err("an anonymous event has no topic for its signature".into());
    }
    // The parser takes any word for a type, and a slip would hash to a topic that no log has.
    let canonical = event.signature();
    let mut types = canonical.split(['(', ')', '[', ']', ',']).skip(1);
    if let Some(word) =
        types.clone().find(|word| word.trim_start_matches(char::is_alphabetic).starts_with('0'))
    {
        return Err(format!("`{word}`: a size cannot begin with 0"));
    }
    if let Some(word) =
        types.find(|word| word.starts_with(|c: char| !c.is_ascii_digit()) && !is_elementary(word))
    {
        return Err(format!(
            "`{word}` is not an ABI type: write a struct as a tuple, an enum as uint8 and a \
             contract as address"
        ));
    }
    Ok(event)
}

fn declared(text: &str) -> Result<Event, String> {
    let bracketed = |piece: &str| match piece.split_once(']') {
        Some((length, rest)) => format!("{}]{rest}", length.trim()),
        None => piece.into(),
    };
    let signature = without_comments(text)?.split('[').map(bracketed).collect::<Vec<_>>().join("[");
    let (types, labels) = without_names(signature.trim().trim_end_matches(';'))?;
    let mut event = Event::parse(&types).map_err(|_| NOT_AN_EVENT)?;
    for (input, label) in event.inputs.iter_mut().zip(labels) {
        (input.name, input.indexed) = (label.name, label.is_indexed);
        name_members(&mut input.components, label.members);
    }
    // The parser stops at the first character that no name can hold.
    if signature.split('(').next().and_then(|head| head.split_whitespace().last())
        != Some(&event.name)
    {
        return Err(NOT_AN_EVENT.into());
    }
    Ok(event)
}

/// What a declaration says of an argument or a tuple's member, apart from its type.
#[derive(Default)]
struct Label {
    name: String,
    is_indexed: bool,
    members: Vec<Label>,
}

fn name_members(members: &mut [Param], labels: Vec<Label>) {
    for (member, label) in members.iter_mut().zip(labels) {
        member.name = label.name;
        name_members(&mut member.components, label.members);
    }
}

/// On one line.
fn without_comments(mut text: &str) -> Result<String, String> {
    let mut kept = String::new();
    while let Some(at) = ["//", "/*"].iter().filter_map(|opening| text.find(opening)).min() {
        kept = kept + &text[..at] + " ";
        text = match text[at..].strip_prefix("/*") {
            Some(comment) => comment.split_once("*/").ok_or("a comment is not closed")?.1,
            None => text[at..].split_once('\n').unwrap_or_default().1,
        };
    }
    Ok((kept + text).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The parser refuses names inside a tuple, and takes a type after a forgotten comma for a name.
/// So it gets the types alone, and the labels are kept apart.
fn without_names(text: &str) -> Result<(String, Vec<Label>), String> {
    // The labels so far in each open parenthesis, and those of the one that has just closed.
    let (mut kept, mut open, mut closed) = (String::new(), Vec::new(), Vec::new());
    for piece in text.split_inclusive(['(', ',', ')']) {
        let (argument, mark) = piece.split_at(piece.trim_end_matches(['(', ',', ')']).len());
        if kept.is_empty() || mark.is_empty() || mark == "(" {
            kept += &piece.replace(" (", "(");
            open.extend((mark == "(").then(Vec::new));
            continue;
        }
        // Explorers write `index_topic_1` for `indexed`.
        let says_indexed = |word: &str| word == "indexed" || word.starts_with("index_topic_");
        let words = argument.split_whitespace();
        let is_indexed = words.clone().any(says_indexed);
        let words = words.filter(|word| !says_indexed(word) && *word != "payable");
        let mut words = words.peekable();
        let kind = if kept.ends_with(')') { None } else { words.next() };
        if kind.is_none() && kept.ends_with(',') {
            return Err("a type is missing".into());
        }
        kept.extend(
            kind.into_iter()
                .chain(std::iter::from_fn(|| words.next_if(|word| word.starts_with('[')))),
        );
        let name = words.next();
        if let Some(word) = name.filter(|name| is_elementary(name)).or(words.next()) {
            return Err(format!("a comma is missing before `{word}`"));
        }
        kept += mark;
        let (name, members) = (name.unwrap_or_default().into(), std::mem::take(&mut closed));
        open.last_mut().ok_or(NOT_AN_EVENT)?.push(Label { name, is_indexed, members });
        if mark == ")" {
            closed = open.pop().unwrap_or_default();
        }
    }
    Ok((kept.trim_end().into(), closed))
}

fn is_elementary(word: &str) -> bool {
    let root = alloy_json_abi::parser::RootType::parse(word);
    !word.contains('.') && root.is_ok_and(|root| root.try_basic_solidity().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> Result<String, String> {
        parse(text).map(|event| event.signature())
    }

    #[test]
    fn names_and_indexes_are_kept() {
        let event = parse("Paid(indexed address, (uint a, (bool b)[] c) indexed all, int sum)");
        let event = event.unwrap();
        let labels = Vec::from_iter(event.inputs.iter().map(|it| (&*it.name, it.indexed)));
        assert_eq!(labels, [("", true), ("all", true), ("sum", false)]);
        let inner = &event.inputs[1].components[1];
        assert_eq!([&inner.name, &inner.components[0].name], ["c", "b"]);
    }

    #[test]
    fn declarations_become_canonical() {
        for (typed, expected) in [
            (
                "event Transfer(address indexed from, address to, uint value);",
                "Transfer(address,address,uint256)",
            ),
            ("Paused( )", "Paused()"),
            ("T(uint[ 2 ])", "T(uint256[2])"),
            (
                "/// Pays.\nevent Paid(\n  address to, // a, b\n  uint /* (wei) */ sum\n); // x",
                "Paid(address,uint256)",
            ),
            ("Paid (index_topic_1 address to, indexed uint256)", "Paid(address,uint256)"),
            (
                r#"{"type":"event","name":"Paid","anonymous":false,"inputs":[{"name":"","type":"tuple[]",
                    "indexed":false,"components":[{"name":"to","type":"address"}]}]}"#,
                "Paid((address)[])",
            ),
            (
                "Paid (address payable to, uint [2] sums, (uint a) [] indexed all)",
                "Paid(address,uint256[2],(uint256)[])",
            ),
            (
                "Filled(tuple(int a, bytes32[2])[] orders, (bool))",
                "Filled((int256,bytes32[2])[],(bool))",
            ),
        ] {
            assert_eq!(canonical(typed).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_slip_is_refused_and_not_hashed() {
        let slips = [
            "Transfer",
            "T(adress)",
            "T(uint7)",
            "T(address,)",
            "T(address uint)",
            "T(bool",
            "(bool)",
            "T() anonymous",
            "ERC20.T(bool)",
            "Tr-ansfer(bool)",
            "Two words(bool)",
            "T(uint0256)",
            "T(bytes01)",
            r#"{"type":"event","name":"T","inputs":[{"name":"a","type":"address."}]}"#,
        ];
        for typed in slips {
            assert!(canonical(typed).is_err(), "{typed}");
        }
    }
}
