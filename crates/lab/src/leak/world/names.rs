//! What the numbers in a recorded graph stand for: real scripts, addresses, keys and coins.

use std::collections::HashMap;

use bitcoin::{OutPoint, Script, Txid};
use filterlab_bip37::attacker::{Candidate, CandidateKind};
use filterlab_chain::bitcoin::Block;

use super::AddressId;
use crate::bip37::pushes;

/// The bytes behind a recorded graph.
#[derive(Default)]
pub(in crate::leak) struct Names {
    pub(in crate::leak) scripts: Vec<Box<[u8]>>,
    /// The addresses, in the order in which they first appear. Scripts that share a hash share an
    /// address.
    pub(super) addresses: Vec<SeenAddress>,
    by_hash: HashMap<Box<[u8]>, AddressId>,
    pub(super) address_of_script: Vec<Option<AddressId>>,
    /// The id of each of the graph's transactions.
    pub(super) txids: Vec<Txid>,
    /// The outpoint that each input spends.
    pub(super) spent: Vec<OutPoint>,
    /// Each output's number within its transaction.
    pub(super) vouts: Vec<u32>,
}

/// An address or key that the blocks show.
pub(crate) struct SeenAddress {
    pub(super) candidate: Candidate,
    pub(super) spent: bool,
}

impl Names {
    pub(in crate::leak) fn address_with(&self, hash: &[u8]) -> Option<AddressId> {
        self.by_hash.get(hash).copied()
    }

    pub(super) fn address_paid_by(&self, script: &[u8]) -> Option<AddressId> {
        self.address_with(Candidate::from_script(script)?.hash())
    }

    pub(in crate::leak) fn candidate(&self, address: AddressId) -> &Candidate {
        &self.addresses[address as usize].candidate
    }

    pub(super) fn add(&mut self, seen: SeenAddress) {
        let next = self.addresses.len() as AddressId;
        let id = *self.by_hash.entry(seen.candidate.hash().into()).or_insert(next);
        match self.addresses.get_mut(id as usize) {
            Some(earlier) => earlier.merge(seen),
            None => self.addresses.push(seen),
        }
    }
}

impl SeenAddress {
    /// An address says more than a bare key does, and takes the key over.
    fn merge(&mut self, mut other: Self) {
        if self.candidate.kind() == CandidateKind::BareKey {
            std::mem::swap(self, &mut other);
        }
        self.candidate.learn_key(&other.candidate);
        self.spent |= other.spent;
    }
}

/// Every address that a block pays or spends from, and every public key that it reveals.
pub(super) fn addresses(block: &Block) -> Vec<SeenAddress> {
    let paid = block.output_scripts().map(|script| (script, false));
    let spent = block.prevouts.scripts().iter().flatten().map(|script| (&**script, true));
    let addresses = paid.chain(spent).filter_map(|(script, spent)| {
        Some(SeenAddress { candidate: Candidate::from_script(script.as_bytes())?, spent })
    });
    let unlocking =
        block.inputs().flat_map(|input| pushes(&input.script_sig).chain(&input.witness));
    // A key stands in a spend by itself, or inside the script that the spend reveals.
    let revealed = unlocking.flat_map(|item| {
        let script = Some(Script::from_bytes(item)).filter(|script| checks_signatures(script));
        script.into_iter().flat_map(pushes).chain([item])
    });
    let multisig = block.output_scripts().filter(|script| script.is_multisig()).flat_map(pushes);
    let keys = revealed.chain(multisig).filter_map(Candidate::from_key);
    addresses.chain(keys.map(|candidate| SeenAddress { candidate, spent: false })).collect()
}

/// Tells a script from a signature, which may parse as one by chance.
fn checks_signatures(script: &Script) -> bool {
    script.first_opcode().is_some_and(|opcode| opcode.to_u8() != DER_SEQUENCE)
        && script.instructions().all(|instruction| instruction.is_ok())
        && script.count_sigops() > 0
}

/// The first byte of a signature in DER.
const DER_SEQUENCE: u8 = 0x30;
