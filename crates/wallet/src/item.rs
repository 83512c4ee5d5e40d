//! What a wallet file can name.

use bitcoin::address::NetworkUnchecked;
use bitcoin::{Address, Network, ScriptBuf};
use filterlab_chain::Cause;
use filterlab_chain::bitcoin::NETWORKS;
use miniscript::DescriptorPublicKey;

use crate::sorting::Sorting;

/// An output descriptor whose keys are all public.
pub(crate) type Descriptor = miniscript::Descriptor<DescriptorPublicKey>;

/// How a file wrote something that we hold as descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Descriptor,
    /// A `ypub` or a `zpub`.
    KeyOfOneType,
    /// A bare key that leaves the type of script open.
    KeyOfAnyType,
    /// A `Ypub` or a `Zpub`, which has no address of its own.
    Cosigner,
}

/// What an item can be, as error messages put it.
pub(crate) const KINDS: &str = "address, script, extended public key or descriptor";

/// One thing that a wallet file names.
pub(crate) enum Item {
    /// An address with its network, or a bare script.
    Script(ScriptBuf, Option<Network>),
    /// A descriptor or a key. It may stand for several descriptors, one for each branch and type of
    /// address.
    Descriptors { descriptors: Vec<Descriptor>, written: Notation, sorting: Sorting },
}

/// An item, and whether its place in the file makes it the wallet's.
pub(crate) enum Found {
    /// Where the wallet's own items go, so it is watched.
    Listed(Item),
    /// Where the file does not say whose it is, such as in a column named `change`.
    Aside(Item),
    /// In a label, or in a column such as `sender`, where it is most likely someone else's.
    Mentioned(Item),
}

/// Takes each item as a reader finds it. An error stops the reading.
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

    pub(crate) fn written(&self) -> Option<Notation> {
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
