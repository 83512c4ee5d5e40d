//! Exports with one key for each type of address: Coldcard's generic JSON, and Wasabi's.

use filterlab_chain::Cause;
use serde_json::Value;

use super::export::Export;

/// Where a key stands, and the descriptor that it goes into.
const ACCOUNTS: [(&str, &str); 6] = [
    ("/bip44/xpub", "pkh(@)"),
    ("/bip49/xpub", "sh(wpkh(@))"),
    ("/bip84/xpub", "wpkh(@)"),
    ("/bip86/xpub", "tr(@)"),
    ("/ExtPubKey", "wpkh(@)"),
    ("/TaprootExtPubKey", "tr(@)"),
];

/// Fields that show a file to be from Wasabi itself.
const WASABI_ONLY: [&str; 2] = ["TaprootExtPubKey", "HdPubKeys"];

pub(super) fn read(records: &[Value]) -> Option<Result<Export, Cause>> {
    let [wallet] = records else { return None };
    // Devices borrow Wasabi's layout for keys of any type, but write none of its other fields.
    if wallet["ExtPubKey"].is_string() && WASABI_ONLY.iter().all(|key| wallet.get(key).is_none()) {
        return None;
    }
    let mut export = Export::default();
    for (place, form) in ACCOUNTS {
        let Some(key) = wallet.pointer(place).and_then(Value::as_str) else { continue };
        export.lines.push(form.replace('@', &format!("{key}/<0;1>/*")));
        let first = place.strip_suffix("xpub").and_then(|at| wallet.pointer(&format!("{at}first")));
        export.first_addresses.extend(first.and_then(Value::as_str).map(String::from));
    }
    (!export.lines.is_empty()).then_some(Ok(export))
}
