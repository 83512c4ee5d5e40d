//! The parts of a wallet that its file names and that are not watched. Each makes a run incomplete.

use std::collections::HashSet;

use bitcoin::bip32::{ChildNumber, Xpub};
use miniscript::DescriptorPublicKey;

use crate::content::Content;
use crate::item::{Descriptor, Item, Notation};
use crate::{implied, slip132};

/// What is not watched, as a clause that follows the file's name, and what to do about it.
#[derive(Clone, Copy)]
pub(crate) struct Unwatched {
    pub(crate) what: &'static str,
    pub(crate) remedy: &'static str,
}

const GIVE_DESCRIPTOR: &str = "Export the wallet's descriptor, and give that.";

pub(crate) const BEYOND_LABELS: Unwatched = Unwatched {
    what: "only the addresses that these labels name are watched, which may not be all of the \
           wallet's",
    remedy: GIVE_DESCRIPTOR,
};
pub(crate) const BEYOND_OLD_ELECTRUM: Unwatched = Unwatched {
    what: "its key is of Electrum's old kind, so only the addresses that it lists are watched",
    remedy: "Save the wallet again once Electrum is up to date, so that it lists every address.",
};
pub(crate) const OWNER_OF_ADDRESSES: Unwatched = Unwatched {
    what: "its keys give none of the addresses that it names, so they may be another wallet's, \
           or cosigners",
    remedy: GIVE_DESCRIPTOR,
};
pub(crate) const ACCOUNT_WITHOUT_KEY: Unwatched = Unwatched {
    what: "an account of imported keys is not watched, as the file does not list them",
    remedy: "Scan the output of `lncli wallet addresses list` too.",
};
const SILENT_PAYMENTS: Unwatched = Unwatched {
    what: "its silent-payment (BIP352) account is not watched, as no list of scripts can find \
           such payments",
    remedy: "Scan for those with the wallet itself.",
};
const OTHER_BRANCH: Unwatched = Unwatched {
    what: "it holds the key of one branch. The other branch cannot be derived from that, so \
           either change or receiving addresses are not watched",
    remedy: "Give the account's key, which is one step above, or the keys of both branches.",
};
const OTHER_ACCOUNT: Unwatched = Unwatched {
    what: "an account whose key it holds is not watched. That may be a multisig account, which \
           has no address without its cosigners",
    remedy: "If you use that account, scan its descriptor too.",
};

/// BIP352's first step of a path.
const SILENT_PURPOSE: ChildNumber = ChildNumber::Hardened { index: 352 };

/// What the file has beyond `items`. Only in a known export is every key expected to be in use.
pub(crate) fn beyond(items: &[Item], content: &Content, is_export: bool) -> Vec<Unwatched> {
    let words = || content.text.split(|c: char| !c.is_alphanumeric());
    let has_silent_payments = words().any(is_silent_payment_address)
        || content.paths().iter().any(|path| path[0] == SILENT_PURPOSE)
        || words().any(|word| word == "bip352");
    let keys = || items.iter().flat_map(Item::descriptors).flat_map(extended_keys);
    let watched: HashSet<_> = keys().map(|(key, _)| key.public_key).collect();
    // No account can be derived from a master key, and signers state theirs beside the accounts'.
    let is_unwatched = |key: Xpub| key.depth > 0 && !watched.contains(&key.public_key);
    let stated = words().filter(|word| is_export && slip132::is_extended_key(word));
    let mut stated = stated.filter_map(|word| slip132::respelled(word).ok()?.parse().ok());
    [
        (has_silent_payments, SILENT_PAYMENTS),
        (lacks_a_branch(items), OTHER_BRANCH),
        (stated.any(is_unwatched), OTHER_ACCOUNT),
    ]
    .into_iter()
    .filter_map(|(applies, unwatched)| applies.then_some(unwatched))
    .collect()
}

/// Whether the key of a branch stands without its sibling's, and without their parent's.
fn lacks_a_branch(items: &[Item]) -> bool {
    let (mut branches, mut accounts) = (HashSet::new(), HashSet::new());
    for item in items {
        let is_bare = item.written() != Some(Notation::Descriptor);
        for (key, has_steps) in item.descriptors().iter().flat_map(extended_keys) {
            match implied::is_branch(&key) && (is_bare || !has_steps) {
                true => branches.insert((key.parent_fingerprint, u32::from(key.child_number))),
                false => accounts.insert(key.fingerprint()),
            };
        }
    }
    let is_alone = |&(parent, branch): &(_, u32)| {
        !branches.contains(&(parent, branch ^ 1)) && !accounts.contains(&parent)
    };
    branches.iter().any(is_alone)
}

/// Each extended key, and whether the descriptor takes any fixed step below it.
fn extended_keys(descriptor: &Descriptor) -> impl Iterator<Item = (Xpub, bool)> {
    descriptor.iter_pk().filter_map(|key| match key {
        DescriptorPublicKey::XPub(key) => Some((key.xkey, !key.derivation_path.is_empty())),
        _ => None,
    })
}

/// One holds two public keys, so it is longer than any other address.
fn is_silent_payment_address(word: &str) -> bool {
    word.len() > 100
        && ["sp1", "tsp1", "sprt1"].iter().any(|hrp| word.to_lowercase().starts_with(hrp))
}
