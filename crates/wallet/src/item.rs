//! What a wallet file can name.

use bitcoin::address::NetworkUnchecked;
use bitcoin::{Address, Network, ScriptBuf};
use filterlab_chain::Cause;
use filterlab_chain::bitcoin::NETWORKS;
use miniscript::DescriptorPublicKey;

use crate::sorting::Sorting;

pub(crate) type Descriptor = miniscript::Descriptor<DescriptorPublicKey>;

/// How a file gives some descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Written {
    Descriptor,
    /// A `ypub` or a `zpub`.
    KeyOfOneType,
    /// A bare key that leaves the type of script open.
    KeyOfAnyType,
    /// A `Ypub` or a `Zpub`, which has no address of its own.
    Cosigner,
}

pub(crate) const KINDS: &str = "address, script, extended public key or descriptor";

pub(crate) enum Item {
    Script(ScriptBuf, Option<Network>),
    Descriptors { descriptors: Vec<Descriptor>, written: Written, sorting: Sorting },
}

/// An item, and whether its place in the file makes it the wallet's.
pub(crate) enum Found {
    Listed(Item),
    /// Where the file does not say whose it is, such as in a column named `change`.
    Aside(Item),
    /// In a label, or in a column such as `sender`, where it is most likely someone else's.
    Mentioned(Item),
}

pub(crate) type Sink<'a> = &'a mut dyn FnMut(Found) -> Result<(), Cause>;

impl Item {
    pub(crate) fn network(&self) -> Option<Network> {
        match self {
            Self::Script(_, network) => *network,
            Self::Descriptors { descriptors, .. } => descriptors.iter().find_map(network),
        }
    }

    pub(crate) fn descriptors(&self) -> &[Descriptor] {
        match self {
            Self::Script(..) => &[],
            Self::Descriptors { descriptors, .. } => descriptors,
        }
    }

    pub(crate) fn written(&self) -> Option<Written> {
        match self {
            Self::Script(..) => None,
            Self::Descriptors { written, .. } => Some(*written),
        }
    }
}

pub(crate) fn bad_address() -> Cause {
    Cause::Malformed(
        "not a valid address: a character is wrong, missing or in the wrong case".into(),
    )
}

pub(crate) fn of_address(address: Address<NetworkUnchecked>) -> Item {
    let network = NETWORKS.into_iter().find(|&network| address.is_valid_for_network(network));
    Item::Script(address.assume_checked().script_pubkey(), network)
}

/// Every test network spells its extended keys alike.
fn network(descriptor: &Descriptor) -> Option<Network> {
    let kind = descriptor.iter_pk().find_map(|key| key.xkey_network())?;
    Some(if kind.is_mainnet() { Network::Bitcoin } else { Network::Testnet })
}
