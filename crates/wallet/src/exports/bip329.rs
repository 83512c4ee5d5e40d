//! BIP329's labels: records of a `type` and a `ref`, some with the wallet's descriptor, without
//! its keys, as their `origin`.

use std::collections::BTreeSet;

use bitcoin::Address;
use filterlab_chain::Cause;
use serde_json::Value;

use super::export::Export;
use crate::descriptor::SINGLE_KEY;
use crate::line::is_address;
use crate::multisig::unclear;
use crate::slip132::is_extended_key;
use crate::unwatched::BEYOND_LABELS;

pub(super) fn read(records: &[Value]) -> Option<Result<Export, Cause>> {
    let is_label = |record: &Value| record["type"].is_string() && record["ref"].is_string();
    records.iter().all(is_label).then(|| labels(records))
}

fn labels(records: &[Value]) -> Result<Export, Cause> {
    let refs = records.iter().filter_map(|label| Some((label, label["ref"].as_str()?.trim())));
    let keys =
        refs.clone().filter(|&(label, text)| label["type"] == "xpub" || is_extended_key(text));
    let keys = Vec::from_iter(keys.map(|(_, text)| text).collect::<BTreeSet<_>>());
    // A damaged address is known by its type, and a damaged type by its address.
    let addresses = refs.filter(|&(label, text)| label["type"] == "addr" || is_address(text));
    let addresses: Vec<String> = addresses.map(|(_, text)| text.into()).collect();
    let origins: BTreeSet<_> =
        records.iter().filter_map(|label| label["origin"].as_str()).collect();
    let accounts = accounts(&keys, &origins, &addresses);
    let unwatched = accounts.is_empty().then_some(BEYOND_LABELS);
    if accounts.is_empty() && addresses.is_empty() && !keys.is_empty() {
        return Err(unclear("its labels name keys without their policy"));
    }
    let lines = [&accounts[..], &addresses].concat();
    Ok(Export { lines, likely_addresses: addresses, unwatched, ..Export::default() })
}

/// What the keys come to. Nothing, if they may be cosigners and no origin gives their policy.
fn accounts(keys: &[&str], origins: &BTreeSet<&str>, addresses: &[String]) -> Vec<String> {
    let only = origins.first().filter(|_| origins.len() == 1);
    if let Some(descriptor) = only.and_then(|origin| with_keys(origin, keys)) {
        return vec![descriptor];
    }
    let is_shared = |origin: &&str| origin.contains("multi") || origin.matches('[').count() > 1;
    // No wallet of one key has such addresses.
    let is_p2wsh = |text: &String| {
        text.parse::<Address<_>>().is_ok_and(|one| one.assume_checked().script_pubkey().is_p2wsh())
    };
    let pays_to_scripts = !addresses.is_empty() && addresses.iter().all(is_p2wsh);
    match keys {
        _ if origins.iter().any(is_shared) => Vec::new(),
        [key] if !pays_to_scripts => vec![key.to_string()],
        // Each origin is an account of one key, and nothing need tell which.
        _ if origins.len() >= keys.len() => {
            let of_key = |key| SINGLE_KEY.map(|form| form.replace('@', &format!("{key}/<0;1>/*")));
            keys.iter().flat_map(of_key).collect()
        }
        _ => Vec::new(),
    }
}

/// Nothing tells which key has which origin, so their order must not matter.
fn with_keys(origin: &str, keys: &[&str]) -> Option<String> {
    let mut pieces = origin.split('[');
    let mut descriptor = String::from(pieces.next()?);
    let unordered = keys.len() == 1 || descriptor.contains("sortedmulti(");
    (unordered && pieces.clone().count() == keys.len()).then_some(())?;
    for (piece, key) in pieces.zip(keys) {
        let after = piece.split_once(']')?.1;
        after.starts_with([',', ')']).then_some(())?;
        descriptor.extend([key, "/<0;1>/*", after]);
    }
    Some(descriptor)
}
