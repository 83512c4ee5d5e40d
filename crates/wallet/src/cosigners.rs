//! Keeps the keys of a multisig wallet from being watched as wallets of their own, which would
//! find nothing and look like an empty wallet.

use std::collections::HashSet;

use bitcoin::bip32::{ChildNumber, Xpub};
use filterlab_chain::Cause;
use miniscript::DescriptorPublicKey;

use crate::content::Content;
use crate::item::{Descriptor, Item, Notation};
use crate::quorum;

/// The first step of a path under BIP44, BIP49, BIP84 and BIP86.
const SINGLE_KEY_PURPOSES: [u32; 4] = [44, 49, 84, 86];

/// Drops the bare keys that a descriptor of the file accounts for, and refuses the others if they
/// may be cosigners. `content` is the file, unless it is a known export.
pub(crate) fn settle(
    items: &mut Vec<Item>,
    aside: &mut Vec<Item>,
    content: Option<&Content>,
) -> Result<(), Cause> {
    // In a list, a key may be meant both for its descriptor and for the other types of address.
    let is_record = content.is_some_and(|it| it.records.is_some() && it.text.contains('{'));
    let described = items.iter().filter(|item| !is_bare(item)).flat_map(Item::descriptors);
    let described = described.filter(|one| is_record || one.iter_pk().nth(1).is_some());
    let accounted: HashSet<String> =
        described.flat_map(Descriptor::iter_pk).map(identity).collect();
    let is_new = |item: &Item| {
        !is_bare(item) || key_of(item).is_none_or(|key| !accounted.contains(&identity(key)))
    };
    items.retain(is_new);
    aside.retain(is_new);
    let is_untyped = |item: &&Item| item.written() == Some(Notation::KeyOfAnyType);
    let untyped = extended(items.iter().filter(is_untyped));
    let bare = extended(items.iter());
    // A list names wallets one by one, but the keys of one record belong together, unless it gives
    // each the path of an account of one key.
    let all = extended(items.iter().chain(&*aside));
    let are_accounts =
        || all.iter().all(is_account) && content.map_or(0, single_key_accounts) >= all.len();
    let may_be_shared = match is_record {
        true => !untyped.is_empty() && all.len() > 1 && !are_accounts(),
        false => untyped.len() > 1 && !untyped.iter().all(is_account),
    };
    let why = if items.iter().any(|item| item.written() == Some(Notation::Cosigner)) {
        "it holds a key whose prefix marks it as one of a multisig wallet"
    } else if bare.iter().any(has_multisig_path) {
        "it holds a key that is derived as a multisig wallet's are"
    } else if items.iter().any(is_bare) && content.is_some_and(quorum::is_stated) {
        "it holds bare keys, and the quorum, script type or path of a multisig wallet"
    } else if may_be_shared {
        "it holds several extended keys, which may be the cosigners of a multisig wallet"
    } else {
        return Ok(());
    };
    Err(Cause::Unsupported(format!(
        "{why}, and keys alone do not give such a wallet's addresses; export its output \
         descriptor (Sparrow: File > Export Wallet > Output Descriptor; Bitcoin Core: \
         `listdescriptors`). For a wallet of one key, write wpkh(KEY/<0;1>/*), or pkh, sh(wpkh) or tr"
    )))
}

/// What the bare keys that passed may still be.
pub(crate) fn doubts(items: &[Item]) -> impl Iterator<Item = &'static str> {
    let keys = extended(items.iter());
    let several = (keys.len() > 1).then_some(
        "each of its extended keys is watched as a wallet of its own; if they are cosigners, no \
         coin of their multisig wallet will be found, so give that wallet's descriptor",
    );
    let master = keys.iter().any(|key| key.depth == 0).then_some(
        "it holds a master key, and no account such as m/84'/0'/0' can be derived from a public \
         key; unless the wallet's addresses are at m/0/* and m/1/*, give the account's key",
    );
    several.into_iter().chain(master)
}

fn is_bare(item: &Item) -> bool {
    item.written().is_some_and(|how| how != Notation::Descriptor)
}

/// The bare extended keys among `items`.
fn extended<'a>(items: impl Iterator<Item = &'a Item>) -> HashSet<Xpub> {
    let keys = items.filter(|item| is_bare(item)).filter_map(|item| match key_of(item)? {
        DescriptorPublicKey::XPub(key) => Some(key.xkey),
        _ => None,
    });
    keys.collect()
}

fn key_of(item: &Item) -> Option<DescriptorPublicKey> {
    item.descriptors().first()?.iter_pk().next()
}

/// The same for a key under any origin and path.
fn identity(key: DescriptorPublicKey) -> String {
    match key {
        DescriptorPublicKey::XPub(key) => key.xkey.public_key.to_string(),
        DescriptorPublicKey::MultiXPub(key) => key.xkey.public_key.to_string(),
        single => single.to_string().rsplit(']').next().unwrap_or_default().into(),
    }
}

/// A key shows only its depth and its last step: `m/45'`, or BIP48's script type.
fn has_multisig_path(key: &Xpub) -> bool {
    matches!(
        (key.depth, key.child_number),
        (1, ChildNumber::Hardened { index: 45 }) | (4, ChildNumber::Hardened { index: 1..=3 })
    )
}

/// As BIP44, 49, 84 and 86 have it.
fn is_account(key: &Xpub) -> bool {
    key.depth == 3 && key.child_number.is_hardened()
}

/// How many different accounts of one key the file gives the path of.
fn single_key_accounts(content: &Content) -> usize {
    let account = |path: Vec<ChildNumber>| match path[..] {
        [ChildNumber::Hardened { index }, coin, account] => {
            SINGLE_KEY_PURPOSES.contains(&index).then_some((index, coin, account))
        }
        _ => None,
    };
    content.paths().into_iter().filter_map(account).collect::<HashSet<_>>().len()
}
