//! Wallets that are put together from a chain's addresses, where nobody knows the real owners.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use filterlab_bip37::attacker::CandidateKind;
use filterlab_experiment::Generator;
use rand::seq::IndexedRandom;

use super::{AddressId, Graph, ScriptId, TransactionId, Window};
use crate::Error;

/// The recorded addresses that a BIP37 wallet could own.
pub(in crate::leak) struct AddressPools {
    spent: Vec<AddressId>,
    receive_only: Vec<AddressId>,
}

impl AddressPools {
    pub(in crate::leak) fn of(graph: &Graph, segwit: bool) -> Self {
        let is_supported =
            |kind| kind == CandidateKind::P2pkh || (segwit && kind == CandidateKind::P2wpkh);
        let pool = |spent: bool| {
            let all = (0..).zip(graph.names.iter().flat_map(|names| &names.addresses));
            let usable = all.filter(|(_, seen)| {
                let has_key = seen.candidate.key().is_some();
                is_supported(seen.candidate.kind()) && seen.spent == spent && has_key == spent
            });
            usable.map(|(id, _)| id).collect()
        };
        Self { spent: pool(true), receive_only: pool(false) }
    }

    /// The largest wallet that the blocks can supply.
    pub(in crate::leak) fn available(&self) -> u64 {
        (self.spent.len() + self.receive_only.len()) as u64
    }

    /// Half of them spent from and half only paid, or as near as the pools allow.
    pub(in crate::leak) fn sample(
        &self,
        wanted: u64,
        generator: &mut Generator,
    ) -> Result<Vec<AddressId>, Error> {
        let (available, wanted) = (self.available() as usize, wanted as usize);
        if available < wanted {
            return Err(Error::TooFewAddresses { available, wanted });
        }
        let fewest = wanted.saturating_sub(self.receive_only.len());
        let spent = wanted.div_ceil(2).clamp(fewest, self.spent.len());
        let mut addresses = Vec::from_iter(self.spent.sample(generator, spent).copied());
        addresses.extend(self.receive_only.sample(generator, wanted - spent));
        Ok(addresses)
    }
}

/// The scripts that appear in a given number of a chain's blocks.
pub(in crate::leak) struct ScriptPool<'a> {
    graph: &'a Graph,
    /// Ascending.
    scripts: Vec<ScriptId>,
}

impl<'a> ScriptPool<'a> {
    pub(in crate::leak) fn of(window: &Window<'a>, blocks: RangeInclusive<u32>) -> Self {
        let all = (0..).zip(&window.scripts.appearances);
        let scripts = all.filter(|(_, count)| blocks.contains(count)).map(|(id, _)| id).collect();
        Self { graph: window.graph, scripts }
    }

    pub(in crate::leak) fn available(&self) -> usize {
        self.scripts.len()
    }

    /// So many unrelated scripts, ascending.
    pub(in crate::leak) fn sample(
        &self,
        wanted: usize,
        generator: &mut Generator,
    ) -> Vec<ScriptId> {
        Vec::from_iter(BTreeSet::from_iter(self.scripts.sample(generator, wanted).copied()))
    }

    /// About so many scripts, ascending, that are related as a wallet's are.
    ///
    /// Unrelated scripts would leave the server no change to follow. So a script comes with those that
    /// were spent together with it, and one output of that spend, at random, is taken for its change.
    pub(in crate::leak) fn sample_with_change(
        &self,
        wanted: usize,
        generator: &mut Generator,
    ) -> Vec<ScriptId> {
        let mut own = BTreeSet::new();
        // Many starts are of no use, as they were spent together with a reused script.
        for &start in self.scripts.sample(generator, 10 * wanted) {
            let mut next = Some(start);
            while let Some(script) = next.filter(|script| !own.contains(script)) {
                let spend = self.spender(script);
                let inputs = spend.iter().flat_map(|&spend| self.graph.inputs(spend));
                let is_usable = |id: &ScriptId| self.scripts.binary_search(id).is_ok();
                let together = inputs.map(|input| input.script.get().filter(is_usable));
                let together: Option<BTreeSet<_>> = together.chain([Some(script)]).collect();
                let Some(together) = together.filter(|all| own.len() + all.len() <= wanted) else {
                    break;
                };
                own.extend(together);
                let outputs = spend.map(|spend| self.graph.outputs(spend));
                let change =
                    outputs.filter(|all| all.len() > 1).and_then(|all| all.choose(generator));
                next = change.map(|output| output.script).filter(is_usable);
            }
        }
        Vec::from_iter(own)
    }

    fn spender(&self, script: ScriptId) -> Option<TransactionId> {
        self.graph.coins(self.graph.address_of(script)?).find_map(|coin| coin.spender)
    }
}
