//! An Electrum wallet file, of one key or of several. A newer one of imported addresses is a plain list.

use filterlab_chain::Cause;
use serde_json::Value;

use super::export::Export;
use crate::multisig::{Multisig, Wrapper};
use crate::unwatched::BEYOND_OLD_ELECTRUM;

/// Any further records are changes that Electrum has appended, and hold no keys.
pub(super) fn read(records: &[Value]) -> Option<Result<Export, Cause>> {
    let (wallet, changes) = records.split_first()?;
    changes.iter().all(|change| change.get("op").is_some()).then_some(())?;
    // Until 2.7, imported addresses were the keys of one account.
    let accounts = wallet["accounts"].as_object().filter(|accounts| accounts.len() == 1);
    if let Some(imported) = accounts.and_then(|it| it.get("/x")?["imported"].as_object()) {
        return Some(Ok(Export { lines: imported.keys().cloned().collect(), ..Export::default() }));
    }
    let line = match wallet["wallet_type"].as_str()? {
        "standard" if wallet["keystore"]["mpk"].is_string() => return Some(Ok(old(records))),
        // A signer's master key may stand beside it, and is not the wallet's.
        "standard" => Ok(wallet["keystore"]["xpub"].as_str()?.into()),
        "2fa" => multisig(wallet, 2, 3),
        quorum => {
            let (required, total) = quorum.split_once("of")?;
            multisig(wallet, required.parse().ok()?, total.parse().ok()?)
        }
    };
    let first_addresses = branches(wallet).filter_map(|mut addresses| addresses.next()).collect();
    Some(line.map(|line| Export { first_addresses, ..line.into() }))
}

fn branches(wallet: &Value) -> impl Iterator<Item = impl Iterator<Item = String>> {
    let listed = ["receiving", "change"].map(|branch| wallet["addresses"][branch].as_array());
    listed.into_iter().flatten().map(|list| list.iter().filter_map(Value::as_str).map(String::from))
}

fn multisig(wallet: &Value, required: u64, total: u64) -> Result<String, Cause> {
    let key = |number| {
        let store = wallet.get(format!("x{number}/")).or(wallet.get(format!("x{number}")))?;
        store["xpub"].as_str()
    };
    let keys: Vec<_> = (1..).map_while(key).collect();
    let wrapper = keys.first().and_then(|key| Wrapper::of_key(key)).unwrap_or(Wrapper::Legacy);
    Multisig { required, total, keys, wrapper, sorted: true }.descriptor()
}

/// Seeds from before Electrum 2.0 are not BIP32's, and no descriptor derives them.
fn old(records: &[Value]) -> Export {
    let is_address = |change: &&Value| {
        change["path"].as_str().is_some_and(|path| path.starts_with("/addresses/"))
    };
    let added = records.iter().filter(is_address).filter_map(|change| change["value"].as_str());
    let lines = records.iter().flat_map(branches).flatten().chain(added.map(String::from));
    Export { lines: lines.collect(), unwatched: Some(BEYOND_OLD_ELECTRUM), ..Export::default() }
}
