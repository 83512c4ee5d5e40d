//! Finds an event in a contract's ABI, as compilers, explorers and libraries save one.

use alloy_json_abi::Event;
use serde_json::Value;

use crate::signature;

/// The event of this name or signature. With neither, the ABI's only event.
pub fn event_in(json: &str, name: Option<&str>) -> Result<Event, String> {
    let abi = serde_json::from_str(json).map_err(|error| format!("not an ABI in JSON: {error}"))?;
    let mut events: Vec<Event> = Vec::new();
    for event in entries(abi)?.into_iter().filter_map(event_of) {
        let event = event?;
        events.extend((!events.contains(&event)).then_some(event));
    }
    let wanted = name.filter(|name| name.contains('(')).map(signature::parse).transpose()?;
    let is_wanted = |event: &&Event| match &wanted {
        Some(wanted) => wanted.signature() == event.signature(),
        None => name.is_none_or(|name| name.trim() == event.name),
    };
    let list = |all: Vec<String>| all.join(", ");
    let names = list(events.iter().map(|event| event.name.clone()).collect());
    match (&Vec::from_iter(events.iter().filter(is_wanted))[..], name) {
        ([only], _) => signature::checked((*only).clone()),
        _ if events.is_empty() => Err("the ABI has no events; for a proxy, give the ABI of its \
            implementation"
            .into()),
        ([], Some(name)) => Err(format!("the ABI has no event `{name}`, only {names}")),
        (_, None) => Err(format!("name one of its events after a colon: {names}")),
        (several, Some(name)) => Err(format!(
            "the ABI has several events `{name}`; give the signature of one after the colon, or \
             its declaration without the file: {}",
            list(several.iter().map(|event| event.full_signature()).collect())
        )),
    }
}

/// Foundry and Hardhat keep the list under `abi`. Etherscan sends it as text, under `result`.
fn entries(abi: Value) -> Result<Vec<Value>, String> {
    let not_an_abi = || "not an ABI, which is a list of entries, alone or under `abi`".to_owned();
    match abi {
        Value::Array(entries) => Ok(entries),
        Value::String(text) if text.starts_with('[') => {
            serde_json::from_str(&text).map_err(|_| not_an_abi())
        }
        entry if entry["type"] == "event" => Ok(vec![entry]),
        Value::Object(mut members) => {
            let inner = ["abi", "result", "output"].iter().find_map(|key| members.remove(*key));
            entries(inner.ok_or_else(not_an_abi)?)
        }
        _ => Err(not_an_abi()),
    }
}

/// `None` for a function or an error. ethers also writes an entry as its declaration.
fn event_of(entry: Value) -> Option<Result<Event, String>> {
    match entry.as_str() {
        Some(text) => text.trim_start().starts_with("event ").then(|| signature::parse(text)),
        None => (entry["type"] == "event").then(|| signature::of_entry(entry)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_is_found_in_each_wrapping() {
        let to = json!({"name": "to", "type": "address", "indexed": true});
        let paid = json!({"type": "event", "name": "Paid", "inputs": [to]});
        let list = json!([{"type": "function", "name": "Paid"}, paid, paid]);
        let readable = json!(["function pay()", "event Paid(address indexed to)"]);
        for abi in [json!({"abi": list}), json!({"result": list.to_string()}), list, paid, readable]
        {
            for name in [None, Some("Paid"), Some("Paid(address)")] {
                let event = event_in(&abi.to_string(), name).unwrap();
                assert_eq!(event.full_signature(), "event Paid(address indexed to)");
            }
        }
    }

    #[test]
    fn no_event_is_guessed() {
        let abi = r#"["event A(bool b)", "event A(uint8 n)", "event B()"]"#;
        for (name, phrase) in [(None, "name one"), (Some("A"), "several"), (Some("b"), "only A")] {
            assert!(event_in(abi, name).unwrap_err().contains(phrase), "{name:?}");
        }
        assert_eq!(event_in(abi, Some("A(uint8)")).unwrap().inputs[0].name, "n");
        assert!(event_in(r#"{"result": "Contract source code not verified"}"#, None).is_err());
    }
}
