//! The branches that a wallet uses and its export leaves unsaid.

use bitcoin::bip32::{ChildNumber, DerivationPath, Xpub};
use filterlab_chain::bitcoin::Implied;
use miniscript::DescriptorPublicKey;
use miniscript::descriptor::{DescriptorType, Wildcard};

use crate::descriptor::with_extended_keys;
use crate::item::Descriptor;

/// Receiving and change, as BIP44 numbers them.
const BRANCHES: [u32; 2] = [0, 1];

pub(crate) fn branches(descriptor: &Descriptor) -> Vec<(Descriptor, Implied)> {
    let why = if descriptor.has_wildcard() { Implied::OtherBranch } else { Implied::Account };
    let pair = BRANCHES.into_iter().filter_map(|branch| on_branch(descriptor, branch));
    let own = directly_below(descriptor).map(|other| (other, Implied::OtherBranch));
    pair.map(|other| (other, why)).chain(own).filter(|(other, _)| other != descriptor).collect()
}

fn on_branch(descriptor: &Descriptor, branch: u32) -> Option<Descriptor> {
    let (ranged, mut usual) = (descriptor.has_wildcard(), false);
    let moved = with_extended_keys(descriptor, |key| {
        let (above, last) = match (key.derivation_path.as_ref(), key.wildcard) {
            (_, Wildcard::None) if ranged => return Some(()),
            // Some wallets write `KEY/*` for any path below the account.
            ([], _) => (&[][..], 0),
            (_, Wildcard::None) => return None,
            ([above @ .., last], _) => (above, u32::from(*last)),
        };
        usual |= BRANCHES.contains(&last);
        // A policy that uses a key again gives it the next pair, `<2;3>`.
        key.derivation_path = DerivationPath::from(above).child((last & !1 | branch).into());
        key.wildcard = Wildcard::Unhardened;
        Some(())
    });
    // Two branches of one key may have become one, and taproot allows no key twice in a script.
    moved.filter(|moved| usual && moved.to_string().parse::<Descriptor>().is_ok())
}

/// The P2WPKH change that goes with a `ypub`. LND shows one for an account that receives on
/// P2SH-P2WPKH and takes its change so, and the key alone does not tell that kind from BIP49's.
pub(crate) fn native_change(descriptor: &Descriptor) -> Option<(Descriptor, Implied)> {
    let is_change = |key: &DescriptorPublicKey| matches!(key, DescriptorPublicKey::XPub(key) if key.derivation_path.as_ref() == [1.into()]);
    let is_nested = descriptor.desc_type() == DescriptorType::ShWpkh;
    let key = descriptor.iter_pk().next().filter(|key| is_nested && is_change(key))?;
    Some((Descriptor::new_wpkh(key).ok()?, Implied::NativeChange))
}

/// Whether this is a key such as `m/84'/0'/0'/0`, which is a branch's own.
pub(crate) fn is_branch(key: &Xpub) -> bool {
    matches!((key.depth, key.child_number), (4 | 5, ChildNumber::Normal { index: 0 | 1 }))
}

/// The addresses of a branch's own key are one step below it, not two.
fn directly_below(descriptor: &Descriptor) -> Option<Descriptor> {
    let below = with_extended_keys(descriptor, |key| {
        let steps = usize::from(key.wildcard != Wildcard::None);
        (is_branch(&key.xkey) && key.derivation_path.len() == steps).then_some(())?;
        (key.derivation_path, key.wildcard) = (DerivationPath::master(), Wildcard::Unhardened);
        Some(())
    });
    below.filter(Descriptor::has_wildcard)
}
