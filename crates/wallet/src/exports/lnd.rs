//! LND's accounts, as `lncli wallet accounts list` or its REST and gRPC clients print them.

use filterlab_chain::Cause;
use filterlab_formats::lists::plain_name;
use serde_json::Value;

use super::export::Export;
use crate::descriptor::{NATIVE, NESTED, TAPROOT};
use crate::unwatched::ACCOUNT_WITHOUT_KEY;

/// `AddressType` in LND's `walletkit.proto`, from its number 1 on, with the scripts of the
/// receiving branch and of the change branch.
const TYPES: [(&str, [&str; 2]); 4] = [
    ("WITNESS_PUBKEY_HASH", [NATIVE, NATIVE]),
    ("NESTED_WITNESS_PUBKEY_HASH", [NESTED, NESTED]),
    ("HYBRID_NESTED_WITNESS_PUBKEY_HASH", [NESTED, NATIVE]),
    ("TAPROOT_PUBKEY", [TAPROOT, TAPROOT]),
];

pub(super) fn read(records: &[Value]) -> Option<Result<Export, Cause>> {
    let listed = records.iter().flat_map(|record| match member(record, "accounts") {
        Some(Value::Array(accounts)) => &accounts[..],
        _ => std::slice::from_ref(record),
    });
    let mut export = Export::default();
    for account in listed {
        let kind = member(account, "addresstype")?;
        // Protocol Buffers leave out a string that is empty.
        let key = member(account, "extendedpublickey").and_then(Value::as_str).unwrap_or_default();
        let forms = (1..).zip(TYPES).find(|&(number, (name, _))| *kind == name || *kind == number);
        let has_keys = |count| member(account, count).is_some_and(|it| *it != 0 && *it != "0");
        match forms {
            _ if key.is_empty() => {
                let is_used = ["externalkeycount", "internalkeycount"].into_iter().any(has_keys);
                export.unwatched = export.unwatched.or(is_used.then_some(ACCOUNT_WITHOUT_KEY));
            }
            Some((_, (_, forms))) => export.lines.extend(
                (0..)
                    .zip(forms)
                    .map(|(branch, form)| form.replace('@', &format!("{key}/{branch}/*"))),
            ),
            None => return None,
        }
    }
    (!export.lines.is_empty()).then_some(Ok(export))
}

/// Clients spell a name as `address_type` or as `addressType`.
fn member<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| plain_name(key) == name).map(|(_, value)| value)
}
