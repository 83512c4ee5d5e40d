//! A wallet that uses BIP37: the truth that its client starts from, and that the scorer marks against.

use bitcoin::hashes::Hash;
use bitcoin::{PubkeyHash, ScriptBuf, WPubkeyHash};
use filterlab_bip37::Scanner;
use filterlab_chain::bitcoin::Wallet as Supplied;
use filterlab_experiment::{Generator, random_bytes};

use super::addresses::{GENERATED, numbered_key};
use super::{AddressId, Addresses, Graph};
use crate::leak::random_key;

/// What the blocks show of one of the wallet's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::leak) enum Role {
    Spent,
    ReceiveOnly,
    Unused,
}

/// One of a wallet's addresses.
#[derive(Clone)]
pub(in crate::leak) struct OwnAddress {
    pub(in crate::leak) script: ScriptBuf,
    pub(in crate::leak) keys: Vec<Vec<u8>>,
    /// `None` if it is never on the chain.
    pub(in crate::leak) id: Option<AddressId>,
    /// Whether it counts as paid although the chain lacks it.
    is_assumed_paid: bool,
}

/// The addresses of one wallet.
#[derive(Clone, Default)]
pub(in crate::leak) struct Wallet {
    /// Those on the chain come first, in the order in which they appear.
    pub(in crate::leak) addresses: Vec<OwnAddress>,
}

impl OwnAddress {
    pub(in crate::leak) fn role(&self, public: Addresses) -> Role {
        match self.id.filter(|&id| id < public.count) {
            Some(id) if public.is_spent_from(id) => Role::Spent,
            None if !self.is_assumed_paid => Role::Unused,
            _ => Role::ReceiveOnly,
        }
    }
}

impl Wallet {
    fn new(mut addresses: Vec<OwnAddress>) -> Self {
        addresses.sort_by_key(|address| address.id.unwrap_or(AddressId::MAX));
        Self { addresses }
    }

    /// A wallet of these addresses of the chain. A generated one's are all segwit, or all not.
    pub(in crate::leak) fn of(graph: &Graph, addresses: &[AddressId], segwit: bool) -> Self {
        let own = |&id: &AddressId| {
            let (script, key) = match &graph.names {
                Some(names) => {
                    let candidate = names.candidate(id);
                    (candidate.address_script().into(), candidate.key().map(Vec::from))
                }
                None => (
                    paying(Scanner::numbered(GENERATED, id), segwit),
                    Some(numbered_key(id).into()),
                ),
            };
            OwnAddress { script, keys: Vec::from_iter(key), id: Some(id), is_assumed_paid: false }
        };
        Self::new(addresses.iter().map(own).collect())
    }

    /// The user's wallet, exactly as given, on recorded blocks.
    pub(in crate::leak) fn supplied(graph: &Graph, wallet: &Supplied, assume_paid: bool) -> Self {
        let own = |entry: &filterlab_chain::bitcoin::WatchedScript| {
            let names = graph.names.as_ref();
            let id = names.and_then(|names| names.address_paid_by(entry.script.as_bytes()));
            let mut keys: Vec<_> = entry.keys.iter().map(|key| key.to_bytes()).collect();
            if keys.is_empty() {
                keys.extend(id.and_then(|id| graph.all_addresses().key(id)).map(Vec::from));
            }
            OwnAddress { script: entry.script.clone(), keys, id, is_assumed_paid: assume_paid }
        };
        Self::new(wallet.entries.iter().map(own).collect())
    }

    /// Adds random addresses until `unused` are, and a random key wherever the wallet knows one that
    /// the chain does not. Those set as many bits as real ones.
    pub(in crate::leak) fn completed(mut self, unused: u64, generator: &mut Generator) -> Self {
        let is_unused = |address: &&OwnAddress| address.id.is_none() && !address.is_assumed_paid;
        for _ in self.addresses.iter().filter(is_unused).count() as u64..unused {
            let script = paying(random_bytes(generator), false);
            let address = OwnAddress { script, keys: Vec::new(), id: None, is_assumed_paid: false };
            self.addresses.push(address);
        }
        for OwnAddress { script, keys, .. } in &mut self.addresses {
            if keys.is_empty() && (script.is_p2pkh() || script.is_p2wpkh()) {
                keys.push(random_key(generator).into());
            }
        }
        self
    }

    /// Its addresses that are on the chain, ascending.
    pub(in crate::leak) fn ids(&self) -> impl Iterator<Item = AddressId> + Clone {
        self.addresses.iter().map_while(|address| address.id)
    }

    pub(in crate::leak) fn shares_an_address_with(&self, other: &Self) -> bool {
        let others = Vec::from_iter(other.ids());
        self.ids().any(|id| others.binary_search(&id).is_ok())
    }
}

fn paying(hash: [u8; 20], segwit: bool) -> ScriptBuf {
    match segwit {
        true => ScriptBuf::new_p2wpkh(&WPubkeyHash::from_byte_array(hash)),
        false => ScriptBuf::new_p2pkh(&PubkeyHash::from_byte_array(hash)),
    }
}
