//! A BIP37 wallet sends the server a filter of its own addresses, keys and coins each time it syncs.

use std::collections::BTreeSet;
use std::ops::Range;

use filterlab_bip37::{Capacity, Filter, Outpoints, Profile, TweakPolicy};
use filterlab_experiment::{Generator, Seed, random_bytes};
use rand::RngExt;
use serde::Serialize;

use crate::Error;
use crate::bip37::pushes;
use crate::leak::world::{Graph, Wallet};

/// The elements that a wallet with a fixed capacity gains between two filters. We take the headroom
/// of the other programs, so that all grow alike.
const GROWTH: usize = 100;

/// Why a server gets to see another filter of the same wallet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResendReason {
    /// The wallet was started again.
    Restart,
    /// The wallet outgrew its filter's headroom.
    Resize,
    /// The server is also another of the wallet's peers.
    Peer,
}

/// A wallet program, and the times at which it syncs.
pub(in crate::leak) struct Program<'a> {
    pub(in crate::leak) profile: &'a Profile,
    /// Whether random elements fill each filter up to its capacity.
    pub(in crate::leak) padded: bool,
    pub(in crate::leak) between: ResendReason,
    /// The blocks that each filter is sent for.
    pub(in crate::leak) syncs: &'a [Range<usize>],
}

/// One filter as it was sent, and how many elements it holds, padding included.
#[derive(Clone)]
pub(in crate::leak) struct SentFilter {
    pub(in crate::leak) filter: Filter,
    pub(in crate::leak) elements: u64,
}

impl Program<'_> {
    /// One filter for each sync.
    pub(in crate::leak) fn filters(
        &self,
        wallet: &Wallet,
        graph: &Graph,
        seed: Seed,
    ) -> Result<Vec<SentFilter>, Error> {
        self.build(|sync| self.elements(wallet, graph, sync), seed)
    }

    /// The filters of a wallet that is just like this one, but of which the chain holds nothing.
    /// They serve the null control.
    pub(in crate::leak) fn filters_of_absent_twin(
        &self,
        wallet: &Wallet,
        graph: &Graph,
        seed: Seed,
    ) -> Result<Vec<SentFilter>, Error> {
        let seed = seed.derive("absent twin", 0);
        let mask: [u8; 32] = random_bytes(&mut seed.derive("mask", 0).generator());
        let masked = |element: Vec<u8>| {
            element.iter().zip(mask.iter().cycle()).map(|(a, b)| a ^ b).collect()
        };
        self.build(
            |sync| self.elements(wallet, graph, sync).into_iter().map(masked).collect(),
            seed,
        )
    }

    /// Makes one filter for each sync, and changes the tweak or grows the wallet between them.
    fn build(
        &self,
        elements_for: impl Fn(&Range<usize>) -> Vec<Vec<u8>>,
        seed: Seed,
    ) -> Result<Vec<SentFilter>, Error> {
        let generator = &mut seed.derive("filters", 0).generator();
        let (mut tweak, mut grown, mut sent) = (generator.random(), Vec::new(), Vec::new());
        for sync in self.syncs {
            let elements = [elements_for(sync), grown.clone()].concat();
            let mut filter = self.profile.filter(&elements, tweak)?;
            let capacity = self.profile.capacity_for(elements.len() as u32) as usize;
            let padding = if self.padded { capacity.saturating_sub(elements.len()) } else { 0 };
            // The same padding each time: fresh padding would be one more thing to intersect away.
            filter.extend(fresh_elements(&mut seed.derive("padding", 0).generator()).take(padding));
            sent.push(SentFilter { filter, elements: (elements.len() + padding) as u64 });
            match (self.between, self.profile.tweak_policy()) {
                (ResendReason::Restart, TweakPolicy::PerStart)
                | (ResendReason::Peer, TweakPolicy::PerPeer) => {
                    tweak = generator.random();
                }
                (ResendReason::Resize, _) => {
                    grown.extend(fresh_elements(generator).take(self.growth()))
                }
                _ => {}
            }
        }
        Ok(sent)
    }

    /// The addresses that are used by the sync's last block, as many unused ones after them as the
    /// wallet looks ahead, and the coins that it holds before the sync's first block.
    fn elements(&self, wallet: &Wallet, graph: &Graph, sync: &Range<usize>) -> Vec<Vec<u8>> {
        let (public, first) = (graph.addresses(sync.end), graph.transactions_in_first(sync.start));
        let used_later = wallet.ids().filter(|&id| id >= public.count).count();
        let mut elements = BTreeSet::new();
        for address in &wallet.addresses[..wallet.addresses.len() - used_later] {
            elements.extend(pushes(&address.script).map(Vec::from));
            elements.extend(address.keys.iter().filter(|_| self.profile.inserts_keys()).cloned());
            let inserts_coins = match self.profile.outpoints() {
                Outpoints::All => true,
                Outpoints::ExceptP2pkh => !address.script.is_p2pkh(),
                _ => false,
            };
            let coins =
                address.id.filter(|_| inserts_coins).into_iter().flat_map(|id| graph.coins(id));
            let held = coins.filter(|coin| {
                coin.made_by.is_none_or(|one| one < first)
                    && coin.spender.is_none_or(|one| one >= first)
            });
            elements.extend(held.map(|coin| coin.outpoint.into()));
        }
        elements.into_iter().collect()
    }

    /// The new elements that make a wallet resize its filter.
    fn growth(&self) -> usize {
        match self.profile.capacity() {
            // A headroom beyond the largest useful filter changes nothing more.
            Capacity::Headroom(extra) => extra.min(100_000) as usize + 1,
            _ => GROWTH,
        }
    }
}

/// Random elements of the length of an address's hash.
fn fresh_elements(generator: &mut Generator) -> impl Iterator<Item = Vec<u8>> {
    std::iter::repeat_with(|| random_bytes::<20>(generator).into())
}
