//! A graph as BIP37 sees it: hashes, public keys and coins.
//!
//! A filter takes any bytes alike. So on a generated chain each script is an address, and its number
//! is spelled out to the length of a hash or a key.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use bitcoin::OutPoint;
use bitcoin::hashes::Hash;
use filterlab_bip37::Scanner;
use filterlab_bip37::attacker::CandidateKind;

use super::graph::{Graph, MaybeId, ScriptId, Side, TransactionId};

/// Addresses are numbered in the order in which they first appear.
pub(in crate::leak) type AddressId = u32;

/// The top bit of a place in [`CoinIndex`]. It is set for a place among the inputs, and clear for
/// one among the outputs.
const INPUT: u32 = 1 << 31;

/// One coin that an address has held.
pub(in crate::leak) struct Coin {
    /// As it goes into a filter.
    pub(in crate::leak) outpoint: [u8; 36],
    /// `None` for one from before the run.
    pub(in crate::leak) made_by: Option<TransactionId>,
    pub(in crate::leak) spender: Option<TransactionId>,
}

/// Where each address's coins are in the graph.
pub(super) struct CoinIndex {
    /// Where each address's `places` end.
    ends: Vec<u32>,
    /// An output, or for a coin from before the run the input that spends it.
    places: Vec<u32>,
    /// For each address, the first transaction that spends from it, and so reveals its key.
    first_spender: Vec<MaybeId>,
}

/// The addresses that the first blocks of a graph show. A recorded graph is always taken whole.
#[derive(Clone, Copy)]
pub(in crate::leak) struct Addresses<'a> {
    pub(in crate::leak) graph: &'a Graph,
    pub(in crate::leak) count: AddressId,
    transactions: TransactionId,
}

impl Graph {
    pub(in crate::leak) fn addresses(&self, blocks: usize) -> Addresses<'_> {
        let recorded = self.names.as_ref().map(|names| names.addresses.len() as AddressId);
        let count = recorded.unwrap_or_else(|| self.scripts_in_first(blocks));
        Addresses { graph: self, count, transactions: self.transactions_in_first(blocks) }
    }

    pub(in crate::leak) fn all_addresses(&self) -> Addresses<'_> {
        self.addresses(self.blocks.len())
    }

    /// `None` for a script that has no address, such as a bare multisig.
    pub(in crate::leak) fn address_of(&self, script: ScriptId) -> Option<AddressId> {
        self.names.as_ref().map_or(Some(script), |names| names.address_of_script[script as usize])
    }

    /// Every coin of an address, over the whole run.
    pub(in crate::leak) fn coins(&self, address: AddressId) -> impl Iterator<Item = Coin> {
        let CoinIndex { ends, places, .. } = self.coin_index();
        let start = address.checked_sub(1).map_or(0, |before| ends[before as usize]);
        places[start as usize..ends[address as usize] as usize]
            .iter()
            .map(|&place| self.coin(place))
    }

    /// The blocks in which any of these addresses is paid or spent from.
    pub(in crate::leak) fn blocks_with(
        &self,
        addresses: impl Iterator<Item = AddressId>,
    ) -> BTreeSet<usize> {
        let coins = addresses.flat_map(|address| self.coins(address));
        coins
            .flat_map(|coin| [coin.made_by, coin.spender])
            .flatten()
            .map(|one| self.block_of(one))
            .collect()
    }

    fn coin(&self, place: u32) -> Coin {
        let (at, is_earlier) = ((place & !INPUT) as usize, place & INPUT != 0);
        let side = if is_earlier { Side::Inputs } else { Side::Outputs };
        let transaction = self.transaction_of(at, side);
        let outpoint = match &self.names {
            None => OutPoint { vout: place, ..OutPoint::null() },
            Some(names) if is_earlier => names.spent[at],
            Some(names) => OutPoint::new(names.txids[transaction as usize], names.vouts[at]),
        };
        let mut bytes = [0; 36];
        bytes[..32].copy_from_slice(outpoint.txid.as_byte_array());
        bytes[32..].copy_from_slice(&outpoint.vout.to_le_bytes());
        match is_earlier {
            true => Coin { outpoint: bytes, made_by: None, spender: Some(transaction) },
            false => {
                let spender = self.outputs[at].spender.get();
                Coin { outpoint: bytes, made_by: Some(transaction), spender }
            }
        }
    }

    fn coin_index(&self) -> &CoinIndex {
        self.coin_index.get_or_init(|| CoinIndex::of(self))
    }
}

impl CoinIndex {
    /// A counting sort of the coins by their address.
    fn of(graph: &Graph) -> Self {
        let count = graph.all_addresses().count as usize;
        let coins = || {
            let earlier =
                (INPUT..).zip(&graph.inputs).filter(|(_, one)| one.parent.get().is_none());
            let earlier = earlier.filter_map(|(place, one)| Some((place, one.script.get()?)));
            let made = (0..).zip(&graph.outputs).map(|(place, one)| (place, one.script));
            let all = earlier.chain(made);
            all.filter_map(|(place, script)| Some((place, graph.address_of(script)? as usize)))
        };
        let (mut ends, mut total) = (vec![0; count], 0);
        coins().for_each(|(_, address)| ends[address] += 1);
        for start in &mut ends {
            total += std::mem::replace(start, total);
        }
        let mut places = vec![0; total as usize];
        coins().for_each(|(place, address)| {
            places[ends[address] as usize] = place;
            ends[address] += 1;
        });
        let mut first_spender = vec![MaybeId::NONE; count];
        for spend in (0..graph.next_transaction()).rev() {
            for input in graph.inputs(spend) {
                if let Some(address) = input.script.get().and_then(|id| graph.address_of(id)) {
                    first_spender[address as usize] = MaybeId(spend);
                }
            }
        }
        Self { ends, places, first_spender }
    }
}

/// What the hashes of a generated chain begin with.
pub(in crate::leak) const GENERATED: &[u8; 16] = b"generated script";

/// The bytes that stand for the public key of a generated address.
pub(super) fn numbered_key(address: AddressId) -> [u8; 33] {
    let mut key = [2; 33];
    key[1..5].copy_from_slice(&address.to_le_bytes());
    key
}

impl<'a> Addresses<'a> {
    pub(in crate::leak) fn hash(self, address: AddressId) -> Cow<'a, [u8]> {
        match &self.graph.names {
            Some(names) => names.candidate(address).hash().into(),
            None => Scanner::numbered(GENERATED, address).to_vec().into(),
        }
    }

    /// The address's public key, if the blocks reveal it.
    pub(in crate::leak) fn key(self, address: AddressId) -> Option<Cow<'a, [u8]>> {
        match &self.graph.names {
            Some(names) => names.candidate(address).key().map(Cow::from),
            None => self.is_spent_from(address).then(|| numbered_key(address).to_vec().into()),
        }
    }

    /// Whether it is a key that the blocks show by itself, and never as an address.
    pub(in crate::leak) fn is_bare_key(self, address: AddressId) -> bool {
        let names = self.graph.names.as_ref();
        names.is_some_and(|names| names.candidate(address).kind() == CandidateKind::BareKey)
    }

    pub(in crate::leak) fn is_spent_from(self, address: AddressId) -> bool {
        self.graph.coin_index().first_spender[address as usize].0 < self.transactions
    }

    pub(in crate::leak) fn has_happened(self, transaction: TransactionId) -> bool {
        transaction < self.transactions
    }

    /// The coins of an address that the blocks make or spend.
    pub(in crate::leak) fn coins(self, address: AddressId) -> impl Iterator<Item = Coin> {
        let is_public = move |coin: &Coin| coin.made_by.or(coin.spender) < Some(self.transactions);
        self.graph.coins(address).filter(is_public)
    }

    /// Counts the tests that a search of these addresses makes.
    pub(in crate::leak) fn tested(self, addresses: Range<AddressId>) -> TestCounts {
        let (with_key, bare) = match &self.graph.names {
            Some(_) => (
                addresses.clone().filter(|&one| self.key(one).is_some()).count(),
                addresses.clone().filter(|&one| self.is_bare_key(one)).count(),
            ),
            None => {
                let spenders = &self.graph.coin_index().first_spender;
                let spenders = &spenders[addresses.start as usize..addresses.end as usize];
                let is_spent = spenders.iter().map(|one| u32::from(one.0 < self.transactions));
                (is_spent.sum::<u32>() as usize, 0)
            }
        };
        TestCounts { with_key: with_key as u64, alone: (addresses.len() - with_key + bare) as u64 }
    }
}

/// How many tests of each kind a search makes. A bare key has one of each.
pub(in crate::leak) struct TestCounts {
    /// Tests of a hash together with its public key.
    pub(in crate::leak) with_key: u64,
    /// Tests of one element by itself.
    pub(in crate::leak) alone: u64,
}
